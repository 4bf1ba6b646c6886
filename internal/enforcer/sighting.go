package enforcer

import (
	"fmt"
	"slices"
	"time"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
)

const (
	// shortestSighting is how long the enforcer must itself have seen a pod stuck.
	shortestSighting = 5 * time.Second
	// After an outage the API server's facts are as old as the outage, until kubelets and
	// controllers have caught up. A start may follow one too, unknown to the enforcer.
	calmAfterStart, calmAfterOutage = 10 * time.Second, 30 * time.Second
)

// The holds that only an enforcer has.
const (
	HeldOwnPod = "OwnPod"
	// HeldNotEnabled is an action that is not among Options.Actions.
	HeldNotEnabled = "NotEnabled"
	// heldSettling is a pod, or a whole view, that has not been watched for long enough.
	heldSettling = "Settling"
	// heldUnconfirmedLoop is a crash loop that has not failed since it was first seen.
	heldUnconfirmedLoop = "AwaitingCrash"
	// heldNoState is every action while the ledger cannot be stored.
	heldNoState = "NoState"
)

// view is how far the board can be trusted.
type view struct {
	current, everCurrent bool
	state                board.State
	// calmAt is when it will have been current for long enough, and staleSince when it last ceased to be.
	calmAt, staleSince time.Time
	// doubtful is set from an outage until calmAt.
	doubtful bool
}

func (e *Enforcer) noteView(status board.Status) {
	v, now := &e.view, e.source.Now()
	switch {
	case status.State == v.state:
	case status.Current():
		v.calmAt = now.Add(calmAfterStart)
		if v.doubtful {
			v.calmAt = now.Add(calmAfterOutage)
		}
		v.everCurrent = true
		e.Log.Info("view current", "namespaces", status.Namespaces, "actsFrom", v.calmAt, "notices", status.Notices)
	case v.everCurrent || status.State != board.Loading:
		// Nothing that was seen or begun before counts any more.
		clear(e.pods)
		e.work.interrupt()
		v.doubtful = true
		e.Log.Warn("view stale", "state", status.State, "problem", status.Problem)
	}
	if !status.Current() && (v.current || v.staleSince.IsZero()) {
		v.staleSince = now
	}
	v.state, v.current = status.State, status.Current()
	v.doubtful = v.doubtful && (!v.current || now.Before(v.calmAt))
}

// noteUnanswered catches an outage of the API server's storage that the probe has yet to report.
// The watches stay open, so the view looks current, while no kubelet can report.
func (e *Enforcer) noteUnanswered() {
	if !e.unanswered.Swap(false) {
		return
	}
	if !e.view.doubtful {
		e.Log.Warn("view in doubt", "problem", "a request for the Lease failed")
	}
	e.view.doubtful, e.view.calmAt = true, e.source.Now().Add(calmAfterOutage)
}

// sighting is what the enforcer itself has seen of one stuck pod.
type sighting struct {
	board  *board.Board
	reason model.Reason
	since  time.Time
	// lastExit is the pod's latest exit when it was first seen.
	lastExit time.Time

	// warned and rehearsed name the rule for which that has been done, and logged the last hold logged.
	warned, rehearsed, logged string
	// refusal is what the last fresh read objected, which stands until retryAt.
	refusal, why string
	retryAt      time.Time
	pause        time.Duration
}

func (e *Enforcer) noteSightings(now time.Time) {
	for _, item := range e.board.Items {
		seen := e.pods[item.Pod.UID]
		if seen == nil || seen.reason != item.Reason {
			seen = &sighting{reason: item.Reason, since: now, lastExit: lastExit(item.Pod)}
			e.pods[item.Pod.UID] = seen
		}
		seen.board = e.board
	}
	for uid, seen := range e.pods {
		if seen.board != e.board {
			delete(e.pods, uid)
		}
	}
}

func lastExit(pod *model.Pod) (last time.Time) {
	for _, container := range pod.Containers {
		last = model.Latest(last, container.LastExit().Finished)
	}
	return last
}

// doubt is the enforcer's own reason to leave a due pod alone for now, and when that runs out.
func (e *Enforcer) doubt(item *board.Item, now time.Time) (code, why string, until time.Time) {
	seen := e.pods[item.Pod.UID]
	looping := item.Reason == model.CrashLoop || (item.Reason == model.StartError && item.Attempts > 0)
	switch settled := model.Latest(seen.since.Add(shortestSighting), e.view.calmAt); {
	case e.owns(item.Pod):
		return HeldOwnPod, "it is one of the enforcer's own pods", until
	case e.enforces(item.Verdict.Rule) && !e.enabled(item.Action):
		return HeldNotEnabled, notEnabled(item.Action), until
	case now.Before(settled):
		return heldSettling, "the enforcer has not watched it for long enough", settled
	case looping && !lastExit(item.Pod).After(seen.lastExit):
		return heldUnconfirmedLoop, "the enforcer has yet to see it fail once more", until
	case now.Before(seen.retryAt):
		return seen.refusal, seen.why, seen.retryAt
	}
	return "", "", until
}

func (e *Enforcer) enabled(action model.Action) bool {
	return len(e.Actions) == 0 || slices.Contains(e.Actions, action)
}

func notEnabled(action model.Action) string {
	return fmt.Sprintf("%s is not among the enforcer's --actions", action)
}

func (e *Enforcer) owns(pod *model.Pod) bool {
	return (pod.Namespace == e.Self.Namespace && pod.Name == e.Self.Name) || IsReplica(pod, e.Namespace) || IsReplica(pod, e.Self.Namespace)
}

// IsReplica reports whether the pod is labelled as one of an enforcer in the namespace.
func IsReplica(pod *model.Pod, namespace string) bool {
	return pod.Namespace == namespace && pod.Labels["app.kubernetes.io/name"] == model.Component
}
