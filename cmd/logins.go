package cmd

import (
	"fmt"
	"sync/atomic"
)

// terminalLender lets a credential plugin use the terminal, before the dashboard has it and after.
type terminalLender struct {
	stray *strayOutput
	// taken is set once the dashboard has the terminal, which it lends to whatever is sent on logins.
	taken  atomic.Bool
	logins chan func()
	// ended is closed when the dashboard has gone, and with it anyone who could log in.
	ended <-chan struct{}
}

func (l *terminalLender) lend(use func()) {
	if !l.taken.Load() {
		use()
		return
	}
	done := make(chan struct{})
	select {
	case l.logins <- func() {
		defer close(done)
		l.stray.hold(false)
		defer l.stray.hold(true)
		fmt.Fprintln(l.stray, "unstick: the cluster asks you to log in again. The dashboard comes back afterwards.")
		use()
	}:
	case <-l.ended:
	}
	select {
	case <-done:
	case <-l.ended:
	}
}
