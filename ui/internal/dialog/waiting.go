package dialog

import (
	tea "charm.land/bubbletea/v2"

	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/keys"
	"github.com/unstick-k8s/unstick/ui/internal/screen"
)

// Waiting covers some background work. It ignores every key but those that cancel.
type Waiting struct {
	Title  string
	Status func() string
	// Start begins the work, which must close the screen when it is done.
	Start func(screen.Scope) tea.Msg
}

// Init implements screen.Initializer.
func (w *Waiting) Init(_ screen.Env, scope screen.Scope) tea.Msg { return w.Start(scope) }

// Draw implements screen.Screen.
func (w *Waiting) Draw(_ screen.Env, width, _ int) []canvas.Line {
	return []canvas.Line{canvas.Rule(canvas.Title.Text(w.Title), nil, width), canvas.Muted.Text(" " + w.Status()), nil}
}

// Bindings implements screen.Screen.
func (w *Waiting) Bindings(screen.Env) []keys.Binding {
	return []keys.Binding{keys.Bind("esc q", "cancel", "", screen.Close)}
}
