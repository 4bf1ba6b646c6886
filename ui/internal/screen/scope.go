package screen

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	tea "charm.land/bubbletea/v2"
)

// Scope is the lifetime of a connection or a screen. When it ends, its background work is
// cancelled, and late results and timers are dropped.
type Scope struct {
	Context context.Context
	End     context.CancelFunc
}

// NewScope ends with its parent at the latest.
func NewScope(parent context.Context) Scope {
	ctx, end := context.WithCancel(parent)
	return Scope{ctx, end}
}

// Child ends with s at the latest.
func (s Scope) Child() Scope { return NewScope(s.Context) }

// Ended reports whether the scope is over.
func (s Scope) Ended() bool { return s.Context.Err() != nil }

// CallbackMsg has the app call Run on the UI loop, unless the scope has ended.
type CallbackMsg struct {
	Scope Scope
	Run   func(Env) tea.Msg
}

// TimerMsg has the app deliver a callback after a delay.
type TimerMsg struct {
	Delay    time.Duration
	Callback CallbackMsg
}

// Fetch runs work in the background, where it must not touch a component's state, and passes the
// result to then on the UI loop.
func Fetch[T any](s Scope, work func(context.Context) (T, error), then func(Env, T, error) tea.Msg) tea.Msg {
	return tea.Cmd(func() (msg tea.Msg) {
		// Bubble Tea prints a command's panic only after Run has returned, when the process may have
		// exited. So the panic is repeated on the UI loop.
		defer func() {
			if cause := recover(); cause != nil {
				report := fmt.Sprintf("%v\n\n%s", cause, debug.Stack())
				msg = CallbackMsg{NewScope(context.Background()), func(Env) tea.Msg { panic(report) }}
			}
		}()
		value, err := work(s.Context)
		return CallbackMsg{s, func(env Env) tea.Msg { return then(env, value, err) }}
	})
}

// After calls then on the UI loop once the delay has passed.
func After(s Scope, delay time.Duration, then func(Env) tea.Msg) tea.Msg {
	return TimerMsg{delay, CallbackMsg{s, then}}
}

// KeepRedrawing redraws five times a second until the scope ends, to show progress.
func KeepRedrawing(s Scope) tea.Msg {
	return After(s, 200*time.Millisecond, func(Env) tea.Msg { return KeepRedrawing(s) })
}
