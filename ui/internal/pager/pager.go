// Package pager shows a full page of text, which scrolls and can be searched.
package pager

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/dialog"
	"github.com/unstick-k8s/unstick/ui/internal/keys"
	"github.com/unstick-k8s/unstick/ui/internal/outline"
	"github.com/unstick-k8s/unstick/ui/internal/screen"
	"github.com/unstick-k8s/unstick/ui/internal/widget"
)

// Model is the pager. It can be drawn once it has content.
type Model struct {
	Title string
	// ShowsAges has the content laid out again each second, and OpensAtEnd scrolls new content to its end.
	ShowsAges, OpensAtEnd bool

	content   Content
	viewport  widget.Viewport
	drawnAt   time.Time
	jumpToEnd bool

	search string
	// match is the line where the search text was last found.
	match int
}

// SetContent replaces the page's text.
func (m *Model) SetContent(content Content) {
	m.content, m.jumpToEnd = content, m.OpensAtEnd
	m.Invalidate()
}

// Invalidate has the content laid out again, as what it shows has changed.
func (m *Model) Invalidate() { m.viewport.Invalidate() }

// Draw fills the height.
func (m *Model) Draw(env screen.Env, width, height int) []canvas.Line {
	if second := env.Now.Truncate(time.Second); m.ShowsAges && !second.Equal(m.drawnAt) {
		m.drawnAt = second
		m.Invalidate()
	}
	m.viewport.SetSize(width, height-1, func(width int) []canvas.Line { return m.content(env, width) })
	if m.jumpToEnd {
		m.jumpToEnd = false
		m.viewport.Bottom()
	}
	lines := m.viewport.Draw()
	if m.search != "" {
		for i, line := range lines {
			lines[i] = line.Highlight(func(text string) []int { return outline.Occurrences(text, m.search) })
		}
	}
	return canvas.Fill(append([]canvas.Line{canvas.Rule(canvas.Title.Text(m.Title), m.viewport.Position(), width)}, lines...), height)
}

// SearchBindings are the keys that find text.
func (m *Model) SearchBindings() []keys.Binding {
	return []keys.Binding{
		keys.Bind("/", "search", "search", m.askSearch),
		keys.Bind("n", canvas.TextIf(m.search != "", "next"), "next match", func() tea.Msg { return m.find(m.match+1, 1) }),
		keys.Bind("N", "", "previous match", func() tea.Msg { return m.find(m.match-1, -1) }),
	}
}

// ScrollBindings are the keys that move.
func (m *Model) ScrollBindings() []keys.Binding {
	pageDown := keys.Bind("space", "", "", keys.Do(func() { m.viewport.Move(m.viewport.PageSize()) }))
	return append(keys.Movement(&m.viewport, m.viewport.PageSize), pageDown)
}

func (m *Model) askSearch() tea.Msg {
	return screen.Open(dialog.NewPrompt("Search", "Text to find:", "", func(answer string) (tea.Msg, error) {
		m.search = answer
		return m.find(m.viewport.Offset(), 1), nil
	}))
}

// find scrolls to the nearest line that has the search text, and wraps round at the ends.
func (m *Model) find(from, direction int) tea.Msg {
	if m.search == "" {
		return nil
	}
	lines := m.viewport.Text()
	for i := range lines {
		at := (from + i*direction + 2*len(lines)) % len(lines)
		if strings.Contains(strings.ToLower(lines[at]), strings.ToLower(m.search)) {
			m.match = at
			m.viewport.SetOffset(at - 2)
			return nil
		}
	}
	return screen.Flash(canvas.Caution, "Not found: "+m.search)
}
