package ui

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/model/plan"
)

// sampleSize is how many of the selected pods the footer's hints are checked against on each frame.
const sampleSize = 8

// rights remembers what the user may not do in each namespace, so that the footer need not ask.
type rights struct {
	denied map[string][]plan.Permission
	// reading is set while a request is in flight. namespace and board are those of the last one.
	reading   bool
	namespace string
	board     *board.Board
}

// readRights asks when the selection enters a namespace, and with each board until there is an answer.
func (a *app) readRights(sample []*board.Item) tea.Cmd {
	r := &a.link.rights
	if len(sample) == 0 || r.reading || a.actionsOff() != "" {
		return nil
	}
	namespace, source := sample[0].Pod.Namespace, a.link.source
	if _, known := r.denied[namespace]; namespace == r.namespace && (known || r.board == a.link.board()) {
		return nil
	}
	r.reading, r.namespace, r.board = true, namespace, a.link.board()
	return fetch(a.link.scope, func(ctx context.Context) (limits plan.Situation, _ error) {
		limits.Blocked, limits.Denied = source.Limits(ctx, namespace)
		return limits, nil
	}, func(limits plan.Situation, _ error) tea.Cmd {
		if r.reading = false; limits.Blocked == nil {
			r.denied[namespace] = limits.Denied
		}
		return nil
	})
}

// allows reports whether some pod is known to accept the action, so that the menu would too.
func (a *app) allows(action model.Action, sample []*board.Item) bool {
	return slices.ContainsFunc(sample, func(item *board.Item) bool {
		situation, known := item.Situation(a.now), false
		situation.Denied, known = a.link.rights.denied[item.Pod.Namespace]
		return known && refusal(action, situation) == nil
	})
}

func refusal(action model.Action, situation plan.Situation) *plan.Refusal {
	request := plan.Request{Action: action}
	if len(situation.Pod.Finalizers) > 0 {
		request.Finalizer = situation.Pod.Finalizers[0]
	}
	return plan.Check(request, situation).Refusal
}
