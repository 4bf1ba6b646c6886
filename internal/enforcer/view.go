package enforcer

import (
	"time"

	"github.com/unstick-k8s/unstick/model/board"
)

// After an outage the API server's facts are as old as the outage, until kubelets and
// controllers have caught up. A start may follow one too, unknown to the enforcer.
const delayAfterStart, delayAfterOutage = 10 * time.Second, 30 * time.Second

// view tracks whether the board is current, and since when.
type view struct {
	current, everCurrent bool
	state                board.State
	// actsFrom is when the view will have been current for long enough to act on. staleSince is when it last went stale.
	actsFrom, staleSince time.Time
	// afterOutage is set from an outage until actsFrom.
	afterOutage bool
}

func (e *Enforcer) updateView(status board.Status) {
	v, now := &e.view, e.source.Now()
	switch {
	case status.State == v.state:
	case status.Current():
		v.actsFrom = now.Add(delayAfterStart)
		if v.afterOutage {
			v.actsFrom = now.Add(delayAfterOutage)
		}
		v.everCurrent = true
		e.Log.Info("view current", "namespaces", status.Namespaces, "actsFrom", v.actsFrom, "notices", status.Notices)
	case v.everCurrent || status.State != board.Loading:
		// Nothing that was seen or begun before counts any more.
		clear(e.pods)
		e.work.interrupt()
		v.afterOutage = true
		e.Log.Warn("view stale", "state", status.State, "problem", status.Problem)
	}
	if !status.Current() && (v.current || v.staleSince.IsZero()) {
		v.staleSince = now
	}
	v.state, v.current = status.State, status.Current()
	v.afterOutage = v.afterOutage && (!v.current || now.Before(v.actsFrom))
}

// checkLeaseRequests catches an outage of the API server's storage that the probe has yet to report.
// The watches stay open, so the view looks current, while no kubelet can report.
func (e *Enforcer) checkLeaseRequests() {
	if !e.leaseRequestFailed.Swap(false) {
		return
	}
	if !e.view.afterOutage {
		e.Log.Warn("view in doubt", "problem", "a request for the Lease failed")
	}
	e.view.afterOutage, e.view.actsFrom = true, e.source.Now().Add(delayAfterOutage)
}
