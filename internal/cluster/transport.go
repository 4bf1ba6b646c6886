package cluster

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// ErrReadOnly is the answer to every write in read-only mode.
var ErrReadOnly = errors.New("read-only mode refuses every write")

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

var selfReviews = []string{
	"/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
	"/apis/authentication.k8s.io/v1/selfsubjectreviews",
}

// ReadOnlyTransport lets through only reads, and the reviews by which a user asks about themselves.
func ReadOnlyTransport(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		// An upgraded GET is exec or attach.
		reads := (request.Method == http.MethodGet || request.Method == http.MethodHead) && request.Header.Get("Upgrade") == ""
		reviews := request.Method == http.MethodPost &&
			slices.ContainsFunc(selfReviews, func(path string) bool { return strings.HasSuffix(request.URL.Path, path) })
		if reads || reviews {
			return next.RoundTrip(request)
		}
		if request.Body != nil {
			_ = request.Body.Close() // a RoundTripper must close the body, even of a request that it does not send
		}
		return nil, ErrReadOnly
	})
}

// serverClock follows the API server's time through the Date of its responses.
type serverClock struct {
	local func() time.Time

	mu     sync.Mutex
	offset time.Duration
}

func (c *serverClock) now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.local().Add(c.offset).UTC()
}

func (c *serverClock) observe(next http.RoundTripper) http.RoundTripper {
	return roundTripper(func(request *http.Request) (*http.Response, error) {
		sent := c.local()
		response, err := next.RoundTrip(request)
		if err == nil {
			if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
				c.adjust(date, sent, c.local())
			}
		}
		return response, err
	})
}

// adjust moves the clock only when a Date, which is cut to the second, contradicts it.
// It then takes the earliest time that fits, so that no deadline passes too soon.
func (c *serverClock) adjust(date, sent, received time.Time) {
	least, most := date.Sub(received), date.Add(time.Second).Sub(sent)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.offset < least || c.offset > most {
		c.offset = least
	}
}
