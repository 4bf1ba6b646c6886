package ui

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/model/plan"
	"github.com/unstick-k8s/unstick/ui/internal/canvas"
)

// menu lists every action, and says why some cannot be taken. Entries keep their places.
type menu struct {
	app *app
	choices
	items   []*board.Item
	entries []actionInfo
	// unavailable holds the reasons, once the user's rights are known.
	unavailable map[model.Action]string
}

func (a *app) openMenu(items []*board.Item) tea.Cmd {
	if len(items) == 0 {
		return a.noTargets()
	}
	fitting := slices.IndexFunc(actionTable, func(info actionInfo) bool { return info.action == plan.Fitting(items[0].Finding) })
	m := &menu{app: a, items: items, choices: choices{count: len(actionTable)}}
	m.entries = slices.Concat(actionTable[fitting:fitting+1], actionTable[:fitting], actionTable[fitting+1:])

	source, now, off := a.link.source, a.now, a.actionsOff()
	return fetch(a.push(m), func(ctx context.Context) (map[model.Action]string, error) {
		situations := make([]plan.Situation, len(items))
		limits := map[string]plan.Situation{}
		for i, item := range items {
			limit, known := limits[item.Pod.Namespace]
			if !known {
				if limit.Blocked = (&plan.Refusal{Why: off}); off == "" {
					limit.Blocked, limit.Denied = source.Limits(ctx, item.Pod.Namespace)
				}
				limits[item.Pod.Namespace] = limit
			}
			situations[i] = item.Situation(now)
			situations[i].Blocked, situations[i].Denied = limit.Blocked, limit.Denied
		}
		return refusals(situations), nil
	}, func(unavailable map[model.Action]string, _ error) tea.Cmd {
		m.unavailable = unavailable
		return nil
	})
}

// refusals gives the first pod's reason for each action that every pod refuses.
func refusals(situations []plan.Situation) map[model.Action]string {
	reasons := map[model.Action]string{}
	for _, action := range model.Actions() {
		if !slices.ContainsFunc(situations, func(situation plan.Situation) bool { return refusal(action, situation) == nil }) {
			reasons[action] = refusal(action, situations[0]).Why
		}
	}
	return reasons
}

func (m *menu) draw(width, height int) []canvas.Line {
	title := task{m.items, plan.Request{Action: "Actions for"}}.title()
	lines := []canvas.Line{canvas.Rule(canvas.Title.Text(title), nil, width)}
	lines = append(lines, m.window(width, height-3, func(i int) canvas.Line {
		entry := m.entries[i]
		role, text := canvas.Plain, entry.help
		if why, off := m.unavailable[entry.action]; off {
			role, text = canvas.Muted, "no: "+why
		} else if i == 0 {
			role, text = canvas.Good, "fits: "+text
		}
		return canvas.Join(canvas.Key.Text(entry.key).Fit(7), role.Text(string(entry.action)).Fit(17), role.Text(text)).Cut(width - 3)
	})...)
	var why []canvas.Line
	if reason, off := m.unavailable[m.entries[m.at].action]; off {
		why = canvas.Hang(canvas.Space(2), canvas.Caution, "Unavailable: "+reason, width-1)
	}
	return append(lines, canvas.Fill(why, min(3, height-len(lines)))...)
}

func (m *menu) bindings() []binding {
	bindings := m.app.moveBindings(m, func() int { return m.count })
	for i, entry := range m.entries {
		bindings = append(bindings, binding{entry.key, "", "", func() tea.Cmd {
			m.at = i
			return m.choose()
		}})
	}
	return append(bindings, binding{"enter", "review", "", m.choose}, binding{"esc q .", "cancel", "", m.app.pop})
}

func (m *menu) choose() tea.Cmd {
	action := m.entries[m.at].action
	if _, off := m.unavailable[action]; off {
		return nil
	}
	m.app.pop()
	return m.app.begin(action, m.items)
}
