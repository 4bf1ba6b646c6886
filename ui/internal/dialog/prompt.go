// Package dialog has two small screens: one that asks for a line of text, and one that waits.
package dialog

import (
	tea "charm.land/bubbletea/v2"

	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/keys"
	"github.com/unstick-k8s/unstick/ui/internal/screen"
	"github.com/unstick-k8s/unstick/ui/internal/widget"
)

// Prompt asks for one line of text.
type Prompt struct {
	title, question string
	field           widget.Field
	accept          func(answer string) (tea.Msg, error)
	problem         error
}

// NewPrompt closes and sends the message that accept returns, or stays open and shows its error.
func NewPrompt(title, question, value string, accept func(answer string) (tea.Msg, error)) *Prompt {
	return &Prompt{title: title, question: question, field: widget.NewField(value), accept: accept}
}

// ReceiveText implements screen.TextReceiver.
func (p *Prompt) ReceiveText(msg tea.Msg) { p.field.Update(msg) }

// Draw implements screen.Screen.
func (p *Prompt) Draw(_ screen.Env, width, _ int) []canvas.Line {
	lines := []canvas.Line{
		canvas.Rule(canvas.Title.Text(p.title), nil, width),
		canvas.Muted.Text(" " + p.question),
		canvas.Join(canvas.Key.Text(" › "), p.field.Draw(width-4)),
		nil,
	}
	if p.problem != nil {
		lines[3] = canvas.Danger.Text(" " + p.problem.Error())
	}
	return lines
}

// Bindings implements screen.Screen.
func (p *Prompt) Bindings(screen.Env) []keys.Binding {
	return []keys.Binding{keys.Bind("enter", "continue", "", p.submit), keys.Bind("esc", "cancel", "", screen.Close)}
}

func (p *Prompt) submit() tea.Msg {
	next, err := p.accept(p.field.Value())
	if p.problem = err; err != nil {
		return nil
	}
	return screen.CloseThen(next)
}
