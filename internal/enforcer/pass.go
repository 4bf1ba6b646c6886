package enforcer

import (
	"context"
	"maps"
	"time"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/model/brakes"
	"github.com/unstick-k8s/unstick/model/plan"
)

// pass is one look at the board.
type pass struct {
	*Enforcer
	now time.Time
	// wake is when the next is needed.
	wake  time.Time
	holds map[string]brakes.Hold
}

// pass does all that is due, and returns when more may be.
func (e *Enforcer) pass(life context.Context) time.Time {
	status := e.source.Status() // the board's may be a moment old
	if status.Current() && !e.board.Status.Current() {
		status = e.board.Status
	}
	e.noteView(status)
	e.noteUnanswered()
	e.yieldIfBlind(e.source.Now())
	leads := e.mayAct(life, e.source.Now())
	if leads {
		leads = e.launch(life)
	}
	if e.work.prepared = nil; leads {
		e.term.problem = nil
	}
	e.enforcing.Store(leads && len(e.enforcedRules()) > 0)

	now := e.source.Now()
	p := &pass{Enforcer: e, now: now, wake: now.Add(longestPause), holds: map[string]brakes.Hold{}}
	speaks := e.term != nil || e.leaseless != nil || e.blind.Load()
	if e.view.current {
		e.noteSightings(now)
		if speaks {
			p.rehearse()
		}
		if leads {
			p.enforce(life)
			p.warn(life)
		}
	}
	var held map[[2]string]int
	if speaks {
		held = p.accountForHolds(leads)
	}
	e.metrics.publish(snapshot{
		board: e.board, status: status, held: held, leader: e.term != nil, now: now,
		stateless: e.term != nil && e.term.problem != nil,
	})
	return p.wake
}

// decide asks the brakes about the items that pass the test, less those due that the enforcer doubts.
func (p *pass) decide(ledger brakes.Ledger, test func(*board.Item) bool) []*board.Item {
	decision := brakes.Decide(p.board, ledger, p.now, func(item *board.Item) bool {
		if !test(item) {
			return false
		}
		if item.Verdict.Deadline.After(p.now) {
			p.wake = model.Earliest(p.wake, item.Verdict.Deadline)
			return !p.owns(item.Pod) && (p.enabled(item.Action) || !p.enforces(item.Verdict.Rule))
		}
		code, why, until := p.doubt(item, p.now)
		if code != "" {
			p.holds[item.Pod.UID], p.wake = brakes.Hold{Code: code, Why: why}, model.Earliest(p.wake, until)
		}
		return code == ""
	})
	maps.Copy(p.holds, decision.Holds)
	p.wake = model.Earliest(p.wake, decision.Revisit)
	return decision.Go
}

// rehearse logs, once for each pod, what the rules that are not enforced would do.
func (p *pass) rehearse() {
	var names []string
	for _, rule := range p.board.Policy.Rules {
		names = append(names, rule.Name)
	}
	p.rehearsed, _ = p.rehearsed.Enforcing(names, p.now)
	var plans []plan.Plan
	for _, item := range p.decide(p.rehearsed, func(item *board.Item) bool {
		return !p.enforces(item.Verdict.Rule) && p.pods[item.Pod.UID].rehearsed != item.Verdict.Rule.Name
	}) {
		p.pods[item.Pod.UID].rehearsed = item.Verdict.Rule.Name
		p.Log.Info("would act", about(item)...)
		plans = append(plans, plan.Make(item.Request(), item.Situation(p.now)))
	}
	if len(plans) > 0 {
		p.rehearsed = p.rehearsed.Spend(p.now, plans...)
	}
}

// accountForHolds counts the overdue pods by rule and hold, and logs each hold when it begins.
func (p *pass) accountForHolds(leads bool) map[[2]string]int {
	counts := map[[2]string]int{}
	for _, item := range p.board.Items {
		if item.Verdict.Deadline.IsZero() || item.Verdict.Deadline.After(p.now) || item.Held == "Done" {
			continue
		}
		hold := p.holds[item.Pod.UID]
		switch {
		case item.Held != "":
			hold = brakes.Hold{Code: item.Held}
		case !p.view.current:
			hold = brakes.Hold{Code: brakes.Stale}
		case !leads && p.enforces(item.Verdict.Rule):
			hold = brakes.Hold{Code: heldNoState}
		}
		if hold.Code == "" {
			continue
		}
		counts[[2]string{item.Verdict.Rule.Name, hold.Code}]++
		if seen := p.pods[item.Pod.UID]; seen != nil && seen.logged != hold.Code && worthALine(hold.Code) {
			seen.logged = hold.Code
			p.Log.Info("held", append(about(item), "held", hold.Code, "why", hold.Why)...)
		}
	}
	return counts
}

// worthALine leaves out the holds that pass by themselves in a moment, or that one line tells for all pods.
func worthALine(code string) bool {
	switch code {
	case heldSettling, heldNoState, brakes.Underway, "Recovering":
		return false
	}
	return true
}

// about names an item in a log line, in the words of the journal's entries.
func about(item *board.Item) []any {
	return []any{
		"rule", item.Verdict.Rule.Name, "action", item.Action, "pod", item.Pod.Ref,
		"reason", item.Reason, "cause", item.Cause, "deadline", item.Verdict.Deadline,
	}
}
