package ui

import (
	"context"
	"io"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/flow"
	"github.com/unstick-k8s/unstick/ui/internal/keys"
	"github.com/unstick-k8s/unstick/ui/internal/pages"
	"github.com/unstick-k8s/unstick/ui/internal/screen"
)

// wheelLines is how far one notch of the wheel scrolls a page.
const wheelLines = 3

// mouse scrolls whatever is on top, and takes clicks on the list alone. So a click never answers a question.
func (a *app) mouse(msg tea.MouseMsg) {
	env, at := a.env(), msg.Mouse()
	if a.tooSmall() {
		return
	}
	switch arrow := (map[tea.MouseButton]rune{tea.MouseWheelUp: tea.KeyUp, tea.MouseWheelDown: tea.KeyDown})[at.Button]; {
	case arrow != 0:
		steps := 1
		if _, isPage := a.top().(*pages.Page); isPage {
			steps = wheelLines
		}
		if bound, found := keys.Find(a.bindings(), tea.KeyPressMsg{Code: arrow}); found {
			for range steps {
				bound.Run()
			}
		}
	case at.Button == tea.MouseLeft && a.top() == nil:
		a.conn.overview.Click(env, at.X, at.Y-len(a.conn.header.Draw(env, a.width)))
	default:
		return
	}
	a.conn.overview.Touch()
}

// windowTitle never gives a count that is not current.
func (a *app) windowTitle() string {
	current := a.conn.view()
	status := current.Status()
	state := string(status.State)
	if status.Current() {
		state = model.Thousands(current.Stuck) + " stuck"
		if len(current.Down) > 0 {
			state += ", " + model.Thousands(len(current.Down)) + " down"
		}
	}
	return model.Clean(strings.TrimSpace("unstick "+model.Bound(status.Source, 100)) + ": " + state)
}

func (a *app) suspend() tea.Msg {
	if _, executing := a.top().(*flow.Execution); executing {
		return screen.Flash(canvas.Caution, "Suspending now could leave the action half done. Close it first.")
	}
	return tea.Cmd(tea.Suspend)
}

// awaitLogin lends the terminal to each login that asks for it.
func (a *app) awaitLogin() tea.Msg {
	if a.options.Logins == nil {
		return nil
	}
	return screen.Fetch(a.root, func(ctx context.Context) (login, error) {
		select {
		case next := <-a.options.Logins:
			return next, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}, func(_ screen.Env, next login, _ error) tea.Msg {
		return tea.Exec(next, func(error) tea.Msg {
			return screen.CallbackMsg{Scope: a.root, Run: func(screen.Env) tea.Msg { return a.awaitLogin() }}
		})
	})
}

// login is a tea.ExecCommand that uses the process's own streams.
type login func()

func (l login) Run() error {
	l()
	return nil
}

func (login) SetStdin(io.Reader)  {}
func (login) SetStdout(io.Writer) {}
func (login) SetStderr(io.Writer) {}
