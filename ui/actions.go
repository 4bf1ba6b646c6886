package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	tea "charm.land/bubbletea/v2"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/model/plan"
	"github.com/unstick-k8s/unstick/ui/internal/canvas"
)

// actionInfo is how an action is offered. Those without a key are only in the menu.
type actionInfo struct {
	action    model.Action
	key, help string
}

var actionTable = []actionInfo{
	{model.Annotate, "a", "leave a note on the pod"},
	{model.Snooze, "z", "dim it, and hold policies off for a while"},
	{model.Fail, "F", "end it as Failed, so that its owner can react"},
	{model.FailJob, "", "end the whole Job, with its other pods"},
	{model.Evict, "E", "remove it if its disruption budget allows"},
	{model.Delete, "ctrl+d", "remove it gracefully, whatever its budget"},
	{model.ForceDelete, "X", "drop its record without waiting for its node"},
	{model.RemoveFinalizer, "", "let its deletion finish without a clean-up"},
	{model.StopServer, "", "have JupyterHub stop its server"},
}

// actionBindings act on the pods that targets returns. The footer hints only at actions that
// the first few of them, in sample, would accept, and leads with the fitting one.
func (a *app) actionBindings(targets func() []*board.Item, sample []*board.Item) []binding {
	var fitting model.Action
	if len(sample) > 0 && a.actionsOff() == "" {
		fitting = plan.Fitting(sample[0].Finding)
	}
	bindings := []binding{{".", textIf(fitting != "", "actions"), "every action for the row or the marks, the fitting one first", func() tea.Cmd {
		return a.openMenu(targets())
	}}}
	for _, info := range actionTable {
		if info.key == "" {
			continue
		}
		bound := binding{info.key, "", string(info.action) + ": " + info.help, func() tea.Cmd { return a.begin(info.action, targets()) }}
		if fitting != "" && (info.action == fitting || slices.Contains([]model.Action{model.Annotate, model.Fail, model.ForceDelete}, info.action)) &&
			a.allows(info.action, sample) {
			bound.hint = string(info.action)
		}
		if info.action == fitting {
			bindings = slices.Insert(bindings, 1, bound)
		} else {
			bindings = append(bindings, bound)
		}
	}
	return bindings
}

// actionsOff says why nothing can be done just now, or is empty. The Source refuses too.
func (a *app) actionsOff() string {
	switch status := a.link.status(); {
	case status.State == board.File:
		return "this is a saved file"
	case status.ReadOnly:
		return "unstick is read-only"
	case !status.Current():
		return "the view is not current (" + string(status.State) + ")"
	}
	return ""
}

func (a *app) noTargets() tea.Cmd {
	if _, hidden := a.link.overview.outline.Marks(); hidden > 0 && len(a.layers) == 0 {
		return a.say(canvas.Caution, "The filter hides every marked pod. Mark one that is in view, or clear the filter with esc.")
	}
	return a.say(canvas.Caution, "There is no stuck pod here to act on.")
}

// task is a request for a set of pods, frozen by UID when the user asked.
type task struct {
	items   []*board.Item
	request plan.Request
}

func (t task) title() string {
	if len(t.items) == 1 {
		return string(t.request.Action) + " " + t.items[0].Pod.String()
	}
	return string(t.request.Action) + " " + model.Plural(len(t.items), "pod")
}

// begin asks for whatever the action needs, and then for a confirmation.
func (a *app) begin(action model.Action, items []*board.Item) tea.Cmd {
	if why := a.actionsOff(); why != "" {
		return a.say(canvas.Caution, "Actions are off: "+why+".")
	}
	if len(items) == 0 {
		return a.noTargets()
	}
	t := task{items, plan.Request{Action: action}}
	switch action {
	case model.Annotate:
		return a.askNote(t, "Note (leave it empty to write the diagnosis):", a.pop)
	case model.Snooze:
		return a.askSnooze(t)
	case model.RemoveFinalizer:
		return a.askFinalizer(t)
	}
	return a.prepare(t)
}

// askNote calls leave once there is an answer, to close the prompt and whatever it replaces.
func (a *app) askNote(t task, question string, leave func() tea.Cmd) tea.Cmd {
	a.push(&prompt{app: a, field: newField(t.request.Note), title: t.title(), question: question, accept: func(answer string) (tea.Cmd, error) {
		leave()
		t.request.Note = strings.TrimSpace(answer)
		return a.prepare(t), nil
	}})
	return nil
}

func (a *app) askSnooze(t task) tea.Cmd {
	const question = "For how long? Such as 30m, 4h or 1d (1h if empty):"
	a.push(&prompt{app: a, field: newField(""), title: t.title(), question: question, accept: func(answer string) (tea.Cmd, error) {
		length, err := model.ParseDuration(cmp.Or(strings.TrimSpace(answer), "1h"))
		if err != nil {
			return nil, err
		}
		if length <= 0 {
			return nil, errors.New("a snooze must last some time")
		}
		a.pop()
		t.request.SnoozeFor = length
		return a.prepare(t), nil
	}})
	return nil
}

func (a *app) askFinalizer(t task) tea.Cmd {
	var names []string
	for _, item := range t.items {
		names = append(names, item.Pod.Finalizers...)
	}
	slices.Sort(names)
	pick := func(name string) tea.Cmd {
		t.request.Finalizer = name
		return a.prepare(t)
	}
	if names = slices.Compact(names); len(names) < 2 {
		return pick(strings.Join(names, ""))
	}
	finalizers := &picker{app: a, field: newField(""), title: "Which finalizer? " + t.title(), pick: pick}
	finalizers.offer(names)
	a.push(finalizers)
	return nil
}

// prepare reads the pods again and plans. Keys typed meanwhile are thrown away.
func (a *app) prepare(t task) tea.Cmd {
	var read atomic.Int64
	life := a.push(&waiting{app: a, title: t.title(), status: func() string {
		return fmt.Sprintf("Reading again before anything is written: %d of %d", read.Load(), len(t.items))
	}})
	source := a.link.source
	return tea.Batch(a.pulse(life, func() bool { return true }), fetch(life, func(ctx context.Context) ([]plan.Plan, error) {
		pods := make([]model.Ref, len(t.items))
		for i, item := range t.items {
			pods[i] = item.Pod.Ref
		}
		return source.Prepare(ctx, pods, t.request, func(done int) { read.Store(int64(done)) }), nil
	}, func(plans []plan.Plan, _ error) tea.Cmd {
		a.pop()
		return a.confirm(t, plans)
	}))
}
