package kube

import (
	"time"

	"github.com/unstick-k8s/unstick/internal/feed"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/model/diagnose"
)

// Scope is which pods to look at.
type Scope struct {
	// Namespaces is empty for all of them.
	Namespaces []string
	// OwnIfForbidden falls back from all namespaces to the context's own.
	OwnIfForbidden bool
	Selector       string
}

func (s Scope) internal() feed.Scope {
	return feed.Scope{Namespaces: s.Namespaces, OwnIfForbidden: s.OwnIfForbidden, Selector: s.Selector}
}

// Feed keeps a store supplied with facts, and knows whether they are current. It is safe for concurrent use.
type Feed struct{ inner *feed.Feed }

func wrapFeed(inner *feed.Feed, err error) (*Feed, error) {
	if err != nil {
		return nil, err
	}
	return &Feed{inner}, nil
}

// Changed receives when Board may have something new to say, other than by time passing.
func (f *Feed) Changed() <-chan struct{} { return f.inner.Changed() }

// Board returns the board, which is the same while no pod on it has changed, and its present status.
func (f *Feed) Board(now time.Time) (*board.Board, board.Status) { return f.inner.Board(now) }

// Status is Board's status alone.
func (f *Feed) Status(now time.Time) board.Status { return f.inner.Status(now) }

// SetJudge applies another policy from now on.
func (f *Feed) SetJudge(judge board.Judge) { f.inner.SetJudge(judge) }

// Memory is what the feed has seen of the pod so far.
func (f *Feed) Memory(uid string) diagnose.Memory { return f.inner.Memory(uid) }
