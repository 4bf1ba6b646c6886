package overview

import (
	tea "charm.land/bubbletea/v2"

	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/keys"
	"github.com/unstick-k8s/unstick/ui/internal/screen"
	"github.com/unstick-k8s/unstick/ui/internal/widget"
)

// filterBar is the overview with a line beneath it, which narrows the list as the user types.
type filterBar struct {
	overview *Model
	field    widget.Field
}

func (m *Model) openFilter() tea.Msg {
	m.filtering = true
	return screen.Open(&filterBar{m, widget.NewField(m.shape.Filter)})
}

func (f *filterBar) close() tea.Msg {
	f.overview.filtering = false
	return screen.Close()
}

func (f *filterBar) ReceiveText(msg tea.Msg) {
	f.field.Update(msg)
	f.overview.shape.Filter = f.field.Value()
}

func (f *filterBar) Draw(env screen.Env, width, height int) []canvas.Line {
	line := canvas.Join(canvas.Key.Text(" /"), f.field.Draw(width*2/3))
	return append(f.overview.Draw(env, width, height-1), canvas.Justify(line, f.overview.matchCount(), width-1))
}

func (f *filterBar) Bindings(screen.Env) []keys.Binding {
	rows := &f.overview.outline
	return []keys.Binding{
		keys.Bind("enter", "keep", "", f.close),
		keys.Bind("down", "", "", keys.Do(func() { rows.Move(1) })),
		keys.Bind("up", "", "", keys.Do(func() { rows.Move(-1) })),
		keys.Bind("esc", "clear", "", func() tea.Msg {
			f.overview.shape.Filter = ""
			return f.close()
		}),
	}
}
