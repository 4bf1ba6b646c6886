package fetcher

import (
	"sync/atomic"

	"golang.org/x/time/rate"
)

const (
	// refreshesPerSecond bounds how often one cluster is asked again for what has been read before.
	refreshesPerSecond = 2
	// A poll is such a read of what no watch tells of. All the clusters on a board share pollsPerSecond.
	pollsPerSecond = 3
)

// pollers counts the fetchers of this process that have something to keep current.
var pollers atomic.Int64

// rereads holds one fetcher to those limits.
type rereads struct {
	refreshes, polls *rate.Limiter
	sharing          bool
}

func newRereads() *rereads {
	return &rereads{refreshes: rate.NewLimiter(refreshesPerSecond, 10*refreshesPerSecond), polls: rate.NewLimiter(pollsPerSecond, 10*refreshesPerSecond)}
}

// share claims an equal part of the polls, or gives it back.
func (r *rereads) share(wanted bool) {
	if wanted && !r.sharing {
		pollers.Add(1)
	} else if !wanted && r.sharing {
		pollers.Add(-1)
	}
	r.sharing = wanted
	r.polls.SetLimit(pollsPerSecond / rate.Limit(max(pollers.Load(), 1)))
}

func (r *rereads) mayPoll() bool { return r.polls.Tokens() >= 1 }

func (r *rereads) allow(isPoll bool) bool { return r.refreshes.Allow() && (!isPoll || r.polls.Allow()) }
