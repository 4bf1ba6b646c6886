package ui

import (
	"context"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/model/plan"
	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/outline"
)

// link is one Source, and everything that the dashboard knows through it.
type link struct {
	app    *app
	scope  scope
	source Source
	close  func()

	overview *overview
	trend    trend
	rights   rights
	acted    map[string]acted

	// latest is the newest board; the overview's tree may be one behind while building is set.
	latest   *board.Board
	shape    outline.Shape
	building bool
	// postponed holds keys typed ahead of a change of shape, as they are meant for the new rows.
	postponed []tea.Msg
}

// boardInterval is the least time between boards, which keeps a storm of updates from setting the redraw rate.
const boardInterval = 150 * time.Millisecond

func (a *app) newLink(life scope, source Source, closeSource func()) *link {
	l := &link{
		app: a, scope: life, source: source, close: closeSource, acted: map[string]acted{},
		latest: &board.Board{Status: board.Status{State: board.Loading}}, shape: outline.Shape{Grouping: board.ByReason},
	}
	l.rights.denied = map[string][]plan.Permission{}
	l.overview = &overview{app: a}
	l.overview.outline.Show(outline.Build(l.latest, l.shape))
	return l
}

// closer closes a source once, after any action has returned.
func (a *app) closer(source Source) func() {
	return sync.OnceFunc(func() {
		a.writing <- struct{}{}
		defer func() { <-a.writing }()
		source.Close()
	})
}

// board is the one on screen.
func (l *link) board() *board.Board { return l.overview.outline.Tree().Board }

func (l *link) status() board.Status { return l.board().Status }

// item finds a pod on the board, or among those that just left, whatever the filter.
func (l *link) item(uid string) *board.Item {
	for _, items := range [][]*board.Item{l.board().Items, l.board().Departed} {
		for _, item := range items {
			if item.Pod.UID == uid {
				return item
			}
		}
	}
	return nil
}

func (l *link) await(previous *board.Board) tea.Cmd {
	return fetch(l.scope, func(ctx context.Context) (*board.Board, error) {
		return l.source.Next(ctx, previous)
	}, func(next *board.Board, err error) tea.Cmd {
		// A large board takes longer to arrange, so it is asked for less often.
		delay := boardInterval
		if err != nil {
			next, delay = cutOff(l.latest, err, l.app.now), time.Second
		} else {
			if next.Status.State == board.Loading {
				delay /= 5 // the user is waiting for the last of these
			}
			delay += time.Duration(len(next.Items)) * 15 * time.Microsecond
		}
		l.latest = next
		return tea.Batch(l.build(), l.app.after(l.scope, delay, func() tea.Cmd { return l.await(next) }))
	})
}

// cutOff keeps the rows of a source that has failed, and stops them from passing for current.
func cutOff(last *board.Board, err error, now time.Time) *board.Board {
	stale := *last
	if stale.Status.Current() {
		stale.Status.CurrentAt = now
	}
	stale.Status.State, stale.Status.Problem = board.Disconnected, err.Error()
	return &stale
}

func (l *link) reshape(shape outline.Shape) tea.Cmd {
	l.shape = shape
	return l.build()
}

// build arranges the latest board in the background, one tree at a time.
func (l *link) build() tea.Cmd {
	if tree := l.overview.outline.Tree(); l.building || (tree.Board == l.latest && tree.Shape == l.shape) {
		return nil
	}
	l.building = true
	latest, shape := l.latest, l.shape
	return fetch(l.scope, func(context.Context) (*outline.Tree, error) {
		return outline.Build(latest, shape), nil
	}, func(tree *outline.Tree, _ error) tea.Cmd {
		l.building = false
		return tea.Batch(l.show(tree), l.build(), l.replay())
	})
}

func (l *link) show(tree *outline.Tree) tea.Cmd {
	changed := tree.Board != l.board()
	if tree.Board.Status.Current() && !l.status().Current() && l.app.flash.role == canvas.Caution {
		l.app.clearFlash() // it may say that actions are off
	}
	l.overview.show(tree)
	var commands []tea.Cmd
	for _, layer := range l.app.layers {
		if screen, watches := layer.screen.(watcher); watches && changed {
			commands = append(commands, screen.boardChanged())
		}
	}
	return tea.Batch(commands...)
}

func (l *link) postpone(msg tea.Msg) bool {
	if l.overview.outline.Tree().Shape == l.shape {
		return false
	}
	l.postponed = append(l.postponed, msg)
	return true
}

func (l *link) replay() tea.Cmd {
	keys := l.postponed
	l.postponed = nil
	commands := make([]tea.Cmd, len(keys))
	for i, key := range keys {
		commands[i] = l.app.input(key)
	}
	return tea.Batch(commands...)
}
