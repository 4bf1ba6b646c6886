package cluster

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/unstick-k8s/unstick/internal/cluster/wire"
	"github.com/unstick-k8s/unstick/model/board"
)

const (
	firstRetry, slowestRetry = 250 * time.Millisecond, 3 * time.Second
	forbiddenRetry           = 5 * time.Second
	// Nodes and workloads may stay hidden from a tenant for good, and each refusal is a line in someone's audit log.
	hiddenRetry, quickRetries = 5 * time.Minute, 4
	// A watch that ends within shortestWatch was dropped by the server, not timed out.
	shortestWatch = time.Second
	// maxThrottles is how many 429s in a row count as slow, not yet as down.
	maxThrottles = 5
	// renewalGrace is how long the view stays current while a renewal lists again.
	renewalGrace = 2 * time.Second
)

// stream lists and then watches one query for ever. It stands in for client-go's Reflector,
// which hides refused connections, withholds items until a list has ended, and decodes them whole.
type stream struct {
	query
	// life is how long one watch lasts. The server checks rights only when a watch begins.
	life time.Duration
	// noBookmarks is set where the server sends no bookmarks, so a quiet watch's resource version expires before it is renewed.
	noBookmarks bool
	// controllers is the kind, for a stream of controllers.
	controllers string
	// listed applies an item of a list, and changed one of a watch.
	listed  func(wire.Object) error
	changed func(deleted bool, object wire.Object) (resourceVersion string, err error)
	sweep   func(store *board.Store, listing uint32)

	// These are guarded by the feed's lock.
	watching, everListed bool
	err                  error
	throttles, refusals  int
}

func (s *stream) forbidden() bool { return apierrors.IsForbidden(s.err) }

// failing is true of an error other than a 403 or the first few 429s.
func (s *stream) failing() bool {
	return s.err != nil && !s.forbidden() && (s.throttles == 0 || s.throttles > maxThrottles)
}

func (w *watcher) run(ctx context.Context, s *stream) {
	defer utilruntime.HandleCrash()
	for pause := firstRetry; ctx.Err() == nil; pause = min(2*pause, slowestRetry) {
		began := time.Now()
		err := w.listAndWatch(ctx, s)
		if time.Since(began) > slowestRetry {
			pause = firstRetry
		}
		w.feed.Update(func(store *board.Store) {
			s.watching, s.err = false, err
			if s.throttles++; !apierrors.IsTooManyRequests(err) {
				s.throttles = 0
			}
			if expired(err) {
				s.err = nil // routine: the server has compacted its history
			}
			w.onStreamStateChange(store)
		})
		wait := pause
		if seconds, asked := apierrors.SuggestsClientDelay(err); asked {
			wait = max(wait, time.Duration(min(seconds, 8))*time.Second)
		} else if apierrors.IsForbidden(err) {
			wait = w.forbiddenPause(s)
		}
		sleep(ctx, wait/2+rand.N(wait/2))
	}
}

func (w *watcher) forbiddenPause(s *stream) time.Duration {
	pause := forbiddenRetry
	w.feed.WithLock(func(*board.Store) {
		// A server that is starting refuses everything for a moment, so neither a first refusal nor a new one is final.
		if s.refusals++; (s.resource == "nodes" || s.controllers != "") && !s.everListed && s.refusals > quickRetries {
			pause = hiddenRetry
		}
	})
	return pause
}

func sleep(ctx context.Context, pause time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
}

func expired(err error) bool { return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) }

// listAndWatch returns only with an error. After any, it starts from a list again: resuming
// would replay what was missed with nothing to say when it has caught up.
func (w *watcher) listAndWatch(ctx context.Context, s *stream) error {
	version, err := w.list(ctx, s)
	for renewal := false; err == nil; {
		began := time.Now()
		err = w.client.watch(ctx, s.query, &version, s.life, s.changed, func() { w.setWatching(s, true) })
		switch atOnce := time.Since(began) < shortestWatch; {
		case renewal && s.noBookmarks && atOnce && expired(err):
			version, err = w.listWithinGrace(ctx, s)
			renewal = false
		case err == nil && atOnce:
			err = errors.New("the API server keeps closing the watch")
		default:
			renewal = true
		}
	}
	return err
}

func (w *watcher) list(ctx context.Context, s *stream) (version string, err error) {
	var listing uint32
	w.feed.Update(func(store *board.Store) { listing = store.BeginListing() })
	if version, err = w.client.list(ctx, s.query, s.listed); err == nil {
		w.feed.Update(func(store *board.Store) { s.sweep(store, listing) })
	}
	return version, err
}

// listWithinGrace lists again after a watch expired. The view stays live unless that takes longer than renewalGrace.
func (w *watcher) listWithinGrace(ctx context.Context, s *stream) (version string, err error) {
	listed := make(chan struct{})
	go func() {
		defer utilruntime.HandleCrash()
		version, err = w.list(ctx, s)
		close(listed)
	}()
	select {
	case <-listed:
	case <-time.After(renewalGrace):
		w.setWatching(s, false)
		<-listed
	}
	return version, err
}

func (w *watcher) setWatching(s *stream, watching bool) {
	w.feed.Update(func(store *board.Store) {
		if s.watching != watching {
			s.watching, s.everListed, s.err, s.throttles = watching, true, nil, 0
			w.onStreamStateChange(store)
		}
	})
}

// watch applies changes from the version on, which it keeps up to date, until the server ends the watch.
func (c *Client) watch(ctx context.Context, q query, version *string, life time.Duration,
	apply func(deleted bool, object wire.Object) (string, error), established func(),
) error {
	life += rand.N(life / 4)
	seconds := int64(life / time.Second)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	overdue := time.AfterFunc(cmp.Or(c.timeout, contactTimeout), func() { cancel(context.DeadlineExceeded) })
	defer overdue.Stop()

	body, err := c.open(ctx, q, metav1.ListOptions{Watch: true, ResourceVersion: *version, AllowWatchBookmarks: true, TimeoutSeconds: &seconds})
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer body.Close()
	overdue.Reset(life + contactTimeout)
	established()
	err = wire.ReadWatch(body, func(change watch.EventType, object wire.Object) (err error) {
		switch change {
		case watch.Error:
			var status metav1.Status
			return cmp.Or(object.Into(&status), apierrors.FromObject(&status))
		case watch.Bookmark:
			var bookmark metav1.PartialObjectMetadata
			err = object.Into(&bookmark)
			*version = bookmark.ResourceVersion
		default:
			*version, err = apply(change == watch.Deleted, object)
		}
		return err
	})
	return cmp.Or(context.Cause(ctx), err)
}
