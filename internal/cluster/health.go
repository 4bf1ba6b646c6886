package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/unstick-k8s/unstick/internal/feed"
	"github.com/unstick-k8s/unstick/model/board"
)

const (
	// A frozen server keeps its connections open, so only a probe can tell. Together these stay under ten seconds.
	probeEvery, probeTimeout = 2 * time.Second, 6 * time.Second
	// unprobedLimit catches a process that was itself suspended, before its next probe has run.
	unprobedLimit = probeEvery + probeTimeout + 4*time.Second
)

// NodesHidden is the notice for a user who may not read nodes.
const NodesHidden = "you may not list nodes, so a lost node can only be guessed from its pods"

var errUnprobed = errors.New("unstick was suspended, and is checking the connection")

func (w *watcher) probe(ctx context.Context) {
	defer utilruntime.HandleCrash()
	var previous error
	for sleep(ctx, probeEvery); ctx.Err() == nil; sleep(ctx, probeEvery) {
		heard := w.heard.Load()
		err := w.client.ping(ctx, probeTimeout)
		// A busy etcd fails one check now and then.
		once := errors.Is(err, errNoStorage) && previous == nil
		if previous = err; once {
			err = nil
		}
		w.feed.Update(func(*board.Store) {
			now := w.client.Now()
			if loading := !w.settled() && w.heard.Load() != heard; loading {
				err = nil
			} else if err == nil && w.silence == nil && now.Sub(w.probedAt) > unprobedLimit {
				err = errUnprobed
			}
			if w.silence = err; err == nil {
				w.probedAt = now
			}
		})
		if err != nil {
			w.client.Close() // the watches end with their connections, and start again from a list
		}
	}
}

// trust sums up the health of the server and of each watch. The feed's lock is held.
func (w *watcher) trust(now time.Time) feed.Health {
	t := feed.Health{Status: board.Status{State: board.Live, Namespaces: w.scope.Namespaces, Notices: slices.Clone(w.notices)}}
	t.MissingNamespaces = w.missingNamespaces
	for _, namespace := range w.missingNamespaces {
		t.Notices = append(t.Notices, missingNamespaceError(namespace).Error())
	}
	if w.unselectedErr != nil {
		t.Notices = append(t.Notices, "a workload that is down may not show as such: "+w.unselectedErr.Error())
	}
	down, refused := cmp.Or(w.silence, w.supplyErr), ""
	if down == nil && now.Sub(w.probedAt) > unprobedLimit {
		down = errUnprobed
	}
	revoked, throttled := false, false
	for _, s := range w.streams {
		throttled = throttled || s.throttles > 0
		switch {
		case s.failing() && down == nil:
			down = fmt.Errorf("%s: %w", s.query, Shorten(s.err))
		case !s.forbidden():
		case s.resource == "nodes":
			t.Unseen = append(t.Unseen, s.resource)
			t.Notices = append(t.Notices, NodesHidden)
		default:
			refused, revoked = cmp.Or(refused, "you may not list and watch "+s.String()), revoked || s.everListed
			if s.resource == "events" && !slices.Contains(t.Unseen, s.resource) {
				t.Unseen = append(t.Unseen, s.resource)
			}
		}
	}

	t.Complete = down == nil && !revoked && w.settled() && w.supplied
	w.everWhole = w.everWhole || t.Complete
	t.Frozen = w.everWhole && !t.Complete
	switch {
	case down != nil:
		t.State, t.Problem = board.Disconnected, down.Error()
	case refused != "" && (t.Complete || revoked):
		t.State, t.Problem = board.Forbidden, refused
	case !t.Complete:
		t.State = board.Loading
		if throttled {
			t.Notices = append(t.Notices, "the API server is throttling requests")
		}
	default:
		w.currentAt = now
	}
	if w.silence != nil && w.probedAt.Before(w.currentAt) {
		w.currentAt = w.probedAt // it was silent for a while before that showed
	}
	t.CurrentAt = w.currentAt
	return t
}
