package flow

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/unstick-k8s/unstick/internal/action"
	"github.com/unstick-k8s/unstick/internal/view"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/plan"
	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/keys"
	"github.com/unstick-k8s/unstick/ui/internal/screen"
	"github.com/unstick-k8s/unstick/ui/internal/widget"
)

// menu lists every action that takes such targets, the fitting one first. Those that cannot be taken keep their places, and say why.
type menu struct {
	source  Source
	entries []*view.Entry
	actions []action.Spec
	list    widget.List
	// refusals holds the reasons, once the user's rights are known.
	refusals map[model.Action]string
}

func openMenu(source Source, entries []*view.Entry) tea.Msg {
	if entries = pods(entries); len(entries) == 0 {
		return NothingSelectedMsg{}
	}
	m := &menu{source: source, entries: entries}
	fitting := plan.Fitting(entries[0].Item.Finding)
	for _, spec := range actions {
		if spec.Name == fitting {
			m.actions = slices.Insert(m.actions, 0, spec)
		} else if slices.ContainsFunc(entries, func(entry *view.Entry) bool { return spec.Takes(entry.Target.Kind) }) {
			m.actions = append(m.actions, spec)
		}
	}
	m.list.Count = len(m.actions)
	return screen.Open(m)
}

func (m *menu) Init(env screen.Env, scope screen.Scope) tea.Msg {
	return screen.Fetch(scope, func(ctx context.Context) (map[model.Action]string, error) {
		return m.findRefusals(ctx, env), nil
	}, func(_ screen.Env, refusals map[model.Action]string, _ error) tea.Msg {
		m.refusals = refusals
		return nil
	})
}

// findRefusals gives the first entry's reason for each action that every entry refuses.
func (m *menu) findRefusals(ctx context.Context, env screen.Env) map[model.Action]string {
	byNamespace, off := map[string]limits{}, whyOff(env)
	refusalOf := func(name model.Action, entry *view.Entry) *plan.Refusal {
		within, known := byNamespace[entry.Target.Namespace]
		if !known {
			if within.blocked = (&plan.Refusal{Why: off}); off == "" {
				within.blocked, within.denied = m.source.Limits(ctx, entry.Target.Namespace)
			}
			byNamespace[entry.Target.Namespace] = within
		}
		return refusal(name, entry, within, env.Now)
	}
	reasons := map[model.Action]string{}
	for _, spec := range m.actions {
		if !slices.ContainsFunc(m.entries, func(entry *view.Entry) bool { return refusalOf(spec.Name, entry) == nil }) {
			reasons[spec.Name] = refusalOf(spec.Name, m.entries[0]).Why
		}
	}
	return reasons
}

func (m *menu) Draw(_ screen.Env, width, height int) []canvas.Line {
	lines := []canvas.Line{canvas.Rule(canvas.Title.Text("Actions for "+nameOrCount(m.entries)), nil, width)}
	lines = append(lines, m.list.Draw(width, height-3, func(i int) canvas.Line {
		spec := m.actions[i]
		role, text := canvas.Plain, spec.Help
		if why, refused := m.refusals[spec.Name]; refused {
			role, text = canvas.Muted, "no: "+why
		} else if i == 0 {
			role, text = canvas.Good, "fits: "+text
		}
		return canvas.Join(canvas.Key.Text(spec.Key).Fit(7), role.Text(string(spec.Name)).Fit(17), role.Text(text)).Cut(width - 3)
	})...)
	var why []canvas.Line
	if reason, refused := m.refusals[m.actions[m.list.Cursor].Name]; refused {
		why = canvas.Wrap(canvas.Space(2), canvas.Caution, "Unavailable: "+reason, width-1)
	}
	return append(lines, canvas.Fill(why, min(3, height-len(lines)))...)
}

func (m *menu) Bindings(env screen.Env) []keys.Binding {
	bindings := keys.Movement(&m.list, func() int { return m.list.Count })
	for i, spec := range m.actions {
		bindings = append(bindings, keys.Bind(spec.Key, "", "", func() tea.Msg {
			m.list.Cursor = i
			return m.choose(env)
		}))
	}
	return append(bindings, keys.Bind("enter", "review", "", func() tea.Msg { return m.choose(env) }), keys.Bind("esc q .", "cancel", "", screen.Close))
}

func (m *menu) choose(env screen.Env) tea.Msg {
	name := m.actions[m.list.Cursor].Name
	if _, refused := m.refusals[name]; refused {
		return nil
	}
	return screen.CloseThen(begin(env, m.source, name, m.entries))
}
