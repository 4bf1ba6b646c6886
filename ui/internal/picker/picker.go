// Package picker is the screen that chooses one name from a list, narrowed by typing.
package picker

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/keys"
	"github.com/unstick-k8s/unstick/ui/internal/outline"
	"github.com/unstick-k8s/unstick/ui/internal/screen"
	"github.com/unstick-k8s/unstick/ui/internal/widget"
)

// Options says what a picker offers.
type Options struct {
	Title string
	Names []string
	// Current is where the cursor starts.
	Current string
	// FreeText also offers what was typed.
	FreeText bool
	// ListMore, if set, reads further names in the background.
	ListMore func(context.Context) ([]string, error)
	// Pick returns the message to send once the picker has closed.
	Pick func(name string) tea.Msg
}

// Model is the picker.
type Model struct {
	options      Options
	field        widget.Field
	list         widget.List
	names, shown []string
	query        outline.Query
	note         string
}

// New returns a picker with nothing typed.
func New(options Options) *Model {
	m := &Model{options: options, field: widget.NewField("")}
	m.setNames(options.Names)
	return m
}

// Init implements screen.Initializer.
func (m *Model) Init(_ screen.Env, scope screen.Scope) tea.Msg {
	if m.options.ListMore == nil {
		return nil
	}
	m.note = "Reading…"
	return screen.Fetch(scope, m.options.ListMore, func(_ screen.Env, found []string, err error) tea.Msg {
		if m.note = ""; err != nil {
			m.note = "Type a name, as they could not be listed: " + err.Error()
		}
		found = slices.DeleteFunc(slices.Clone(found), func(name string) bool { return slices.Contains(m.names, name) })
		m.setNames(slices.Concat(m.names, found))
		return nil
	})
}

// setNames keeps the cursor on its name.
func (m *Model) setNames(names []string) {
	chosen := m.options.Current
	if len(m.shown) > 0 {
		chosen = m.shown[m.list.Cursor]
	}
	m.names = names
	m.filter()
	m.list.Cursor = max(slices.Index(m.shown, chosen), 0)
}

func (m *Model) filter() {
	candidates := make([][]string, len(m.names))
	for i := range m.names {
		candidates[i] = m.names[i : i+1]
	}
	typed := strings.TrimSpace(m.field.Value())
	query, matches := outline.Search(typed, candidates)
	m.query, m.shown = query, nil
	for _, match := range matches {
		m.shown = append(m.shown, m.names[match])
	}
	if m.options.FreeText && typed != "" && !slices.Contains(m.shown, typed) {
		m.shown = append(m.shown, typed)
	}
	m.list = widget.List{Count: len(m.shown)}
	if slices.Contains(m.names, typed) {
		m.list.Cursor = max(slices.Index(m.shown, typed), 0)
	}
}

// ReceiveText implements screen.TextReceiver.
func (m *Model) ReceiveText(msg tea.Msg) {
	m.field.Update(msg)
	m.filter()
}

// Draw implements screen.Screen.
func (m *Model) Draw(_ screen.Env, width, height int) []canvas.Line {
	rows := min(max(len(m.names)+1, 3), height-3, 15)
	list := m.list.Draw(width, rows, func(i int) canvas.Line {
		name := m.shown[i]
		remark := canvas.TextIf(name == m.options.Current, "  current") + canvas.TextIf(!slices.Contains(m.names, name), "  as typed")
		return canvas.Join(canvas.Plain.Text(name).Highlight(m.query.Offsets).CutMiddle(width-14), canvas.Muted.Text(remark))
	})
	if len(list) == 0 {
		list = []canvas.Line{canvas.Muted.Text("  No match")}
	}
	return slices.Concat(
		[]canvas.Line{canvas.Rule(canvas.Title.Text(m.options.Title), nil, width), canvas.Join(canvas.Key.Text(" /"), m.field.Draw(width-3))},
		canvas.Fill(list, rows), []canvas.Line{canvas.Caution.Text(" " + m.note)},
	)
}

// Bindings implements screen.Screen.
func (m *Model) Bindings(screen.Env) []keys.Binding {
	move := func(names string, rows int) keys.Binding {
		return keys.Bind(names, "", "", keys.Do(func() { m.list.Move(rows) }))
	}
	return []keys.Binding{
		keys.Bind("enter", "choose", "", m.choose),
		move("down ctrl+n tab", 1), move("up ctrl+p shift+tab", -1), move("pgdown", 10), move("pgup", -10),
		keys.Bind("esc", "cancel", "", screen.Close),
	}
}

func (m *Model) choose() tea.Msg {
	if len(m.shown) == 0 {
		return nil
	}
	return screen.CloseThen(m.options.Pick(m.shown[m.list.Cursor]))
}
