package ui

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/screen"
)

const flashFor = 20 * time.Second

// flash is a message above the footer, which stays until the next key or for a while.
type flash struct {
	screen.FlashMsg
	scope screen.Scope
}

func (f *flash) show(parent screen.Scope, msg screen.FlashMsg) tea.Msg {
	f.clear()
	*f = flash{msg, parent.Child()}
	return screen.After(f.scope, flashFor, func(screen.Env) tea.Msg {
		f.clear()
		return nil
	})
}

func (f *flash) clear() {
	if f.Text != "" {
		f.scope.End()
		*f = flash{}
	}
}

// drawOver replaces the last lines of the body, three at most.
func (f *flash) drawOver(body []canvas.Line, width int) {
	if f.Text != "" {
		lines := canvas.Wrap(f.Role.Text(" » "), f.Role, f.Text, width-1)
		lines = lines[:min(len(lines), 3)]
		copy(body[len(body)-len(lines):], lines)
	}
}
