package ui

import (
	"context"
	"errors"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/unstick-k8s/unstick/internal/view"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/ui/internal/flow"
	"github.com/unstick-k8s/unstick/ui/internal/header"
	"github.com/unstick-k8s/unstick/ui/internal/outline"
	"github.com/unstick-k8s/unstick/ui/internal/overview"
	"github.com/unstick-k8s/unstick/ui/internal/screen"
)

// boardInterval is the least time between boards, which keeps a storm of updates from setting the redraw rate.
const boardInterval = 150 * time.Millisecond

// connection is one Source, with the components that start afresh when the user switches to another.
type connection struct {
	scope  screen.Scope
	source *guardedSource

	header   header.Model
	overview *overview.Model
	actions  *flow.Model

	// latest is the newest board. The overview's tree may be of an older one while building is set.
	latest   *board.Board
	building bool
}

// treeMsg brings a tree that was built in the background.
type treeMsg struct{ tree *outline.Tree }

func newConnection(scope screen.Scope, source *guardedSource, grouping board.Grouping) *connection {
	loading := &board.Board{Status: board.Status{State: board.Loading}}
	return &connection{
		scope: scope, source: source, latest: loading,
		overview: overview.New(scope, source, view.New(loading), grouping), actions: flow.New(scope, source),
	}
}

// view is the one on screen.
func (c *connection) view() *view.View { return c.overview.Tree().View }

// awaitBoard takes the source's next board, and then waits for the one after it.
func (c *connection) awaitBoard(previous *board.Board) tea.Msg {
	return screen.Fetch(c.scope, func(ctx context.Context) (*board.Board, error) {
		return c.source.Next(ctx, previous)
	}, func(env screen.Env, next *board.Board, err error) tea.Msg {
		delay := time.Second
		if err != nil {
			next = markDisconnected(c.latest, err, env.Now)
		} else {
			delay = delayAfter(next)
		}
		c.latest = next
		return screen.After(c.scope, delay, func(screen.Env) tea.Msg { return c.awaitBoard(next) })
	})
}

// delayAfter is longer for a large board, which takes longer to arrange.
func delayAfter(last *board.Board) time.Duration {
	delay := boardInterval
	if last.Status.State == board.Loading {
		delay /= 5 // the user is waiting for the complete one
	}
	return delay + time.Duration(len(last.Items))*15*time.Microsecond
}

// markDisconnected keeps the rows of a source that has failed, and stops them from passing for current.
func markDisconnected(last *board.Board, err error, now time.Time) *board.Board {
	stale := *last
	if stale.Status.Current() {
		stale.Status.CurrentAt = now
	}
	stale.Status.State, stale.Status.Problem = board.Disconnected, err.Error()
	return &stale
}

// buildTree arranges the latest board in the background if the rows are out of date, one tree at a time.
func (c *connection) buildTree() tea.Msg {
	shown, latest, shape := c.view(), c.latest, c.overview.Shape()
	sameBoard := slices.Contains(shown.Boards, latest)
	if c.building || (sameBoard && !c.overview.Reshaping()) {
		return nil
	}
	c.building = true
	return screen.Fetch(c.scope, func(context.Context) (*outline.Tree, error) {
		if sameBoard {
			return outline.Build(shown, shape), nil
		}
		return outline.Build(view.New(latest), shape), nil
	}, func(_ screen.Env, tree *outline.Tree, _ error) tea.Msg {
		c.building = false
		return treeMsg{tree}
	})
}

// doubt stops the rows from passing for current after a suspension, ahead of the source's own word.
func (c *connection) doubt(now time.Time) {
	if c.source.Recheck() {
		c.latest = markDisconnected(c.latest, errors.New("unstick was suspended, and is checking the connection"), now)
	}
}
