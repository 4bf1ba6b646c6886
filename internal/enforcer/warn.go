package enforcer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/unstick-k8s/unstick/internal/action"
	"github.com/unstick-k8s/unstick/model/plan"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/model/brakes"
)

const (
	warningReason = "UnstickWarning"
	// Each namespace has one warning under way at most, so a flood delays only its own.
	mostWarnings = 8
)

// warn leaves one Event on each pod that is halfway to its deadline.
func (p *pass) warn(runCtx context.Context) {
	if p.view.afterOutage {
		return
	}
	for _, item := range p.board.Items {
		pod := item.Pod
		if len(p.work.warning) >= mostWarnings || p.work.warning[pod.Namespace] || !p.needsWarning(item) {
			continue
		}
		p.pods[pod.UID].warned, p.work.warning[pod.Namespace] = item.Verdict.Rule.Name, true
		p.spawn(runCtx, func(workCtx context.Context) func() {
			if err := p.cluster.Record(workCtx, pod, warningReason, warning(item), false); err != nil {
				p.Log.Warn("could not warn", append(logFields(item), "error", err.Error())...)
			} else {
				p.Log.Info("warned", logFields(item)...)
			}
			return func() { delete(p.work.warning, pod.Namespace) }
		})
	}
}

func (p *pass) needsWarning(item *board.Item) bool {
	verdict := item.Verdict
	if !verdict.Deadline.After(p.now) || item.Held != "" || !p.enforces(verdict.Rule) || !p.enabled(item.Action) || p.owns(item.Pod) {
		return false
	}
	if halfway := verdict.Halfway(); p.now.Before(halfway) {
		p.wake = model.Earliest(p.wake, halfway)
		return false
	}
	if hold := p.holds[item.Pod.UID].Code; (hold != "" && hold != brakes.PerMinute) || p.pods[item.Pod.UID].warned == verdict.Rule.Name {
		return false
	}
	// An earlier leader may have warned.
	return !slices.ContainsFunc(item.Facts.Events, func(event model.Event) bool {
		return event.Source == model.Component && event.Reason == warningReason && !event.Last.Before(verdict.Start)
	})
}

// warning is read by the pod's users. A rule's own message stands in for the advice, which they may have no means to follow.
func warning(item *board.Item) string {
	rule := item.Verdict.Rule
	spec, _ := action.Find(plan.Actions(), item.Action)
	text := fmt.Sprintf("This pod is stuck (%s/%s). Unless it recovers by %s, unstick will %s (rule %s).",
		item.Reason, item.Cause, item.Verdict.Deadline.UTC().Format(time.RFC3339), cmp.Or(spec.Phrase, string(item.Action)+" it"), model.Bound(rule.Name, 200))
	switch {
	case rule.Message != "":
		text += " " + rule.Message
	case rule.OptOut:
		text += " To keep it, annotate it with " + model.AnnotationIgnore + "=true."
	}
	return text
}
