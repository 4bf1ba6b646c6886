// Package pager shows a full page of text, which scrolls and can be searched.
package pager

import (
	"math"
	"regexp"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/dialog"
	"github.com/unstick-k8s/unstick/ui/internal/keys"
	"github.com/unstick-k8s/unstick/ui/internal/screen"
	"github.com/unstick-k8s/unstick/ui/internal/widget"
)

// Model is the pager. It can be drawn once it has content.
type Model struct {
	Title string
	// Status stands at the right of the title.
	Status canvas.Line
	// ShowsAges has the content laid out again each second.
	ShowsAges bool

	content  Content
	viewport widget.Viewport
	drawnAt  time.Time
	// jump gives the line to scroll to after the next layout.
	jump func() int

	search *regexp.Regexp
	// match is the line where the search was last found.
	match int
}

// SetContent replaces the page's text.
func (m *Model) SetContent(content Content) {
	m.content = content
	m.Invalidate()
}

// Jump brings a line into view once the content is laid out, which is when the function is called.
func (m *Model) Jump(line func() int) { m.jump = line }

// AtEnd reports whether the last line is in view.
func (m *Model) AtEnd() bool { return m.jump == nil && m.viewport.AtBottom() }

// Reflow is Invalidate for content whose lines break in other places. A reader at the end stays there.
func (m *Model) Reflow() {
	if m.Invalidate(); m.AtEnd() {
		m.Jump(func() int { return math.MaxInt })
	}
}

// Invalidate has the content laid out again, as what it shows has changed.
func (m *Model) Invalidate() { m.viewport.Invalidate() }

// Layout prepares for Draw.
func (m *Model) Layout(env screen.Env, width, height int) {
	if second := env.Now.Truncate(time.Second); m.ShowsAges && !second.Equal(m.drawnAt) {
		m.drawnAt = second
		m.Invalidate()
	}
	m.viewport.SetSize(width, height-1, func(width int) []canvas.Line { return m.content(env, width) })
	if m.jump != nil {
		m.viewport.SetOffset(m.jump() - height/3)
		m.jump = nil
	}
}

// Draw fills the height.
func (m *Model) Draw(width, height int) []canvas.Line {
	lines := m.viewport.Draw()
	if m.search != nil {
		for i, line := range lines {
			lines[i] = line.Highlight(m.offsets)
		}
	}
	remark := canvas.JoinWith(" · ", m.Status.Cut(width/2), m.viewport.Position())
	title := canvas.Title.Text(m.Title).CutMiddle(width - remark.Width() - 8)
	return canvas.Fill(append([]canvas.Line{canvas.Rule(title, remark, width)}, lines...), height)
}

func (m *Model) offsets(text string) (offsets []int) {
	for _, match := range m.search.FindAllStringIndex(text, -1) {
		for offset := match[0]; offset < match[1]; offset++ {
			offsets = append(offsets, offset)
		}
	}
	return offsets
}

// SearchBindings are the keys that find text.
func (m *Model) SearchBindings() []keys.Binding {
	return []keys.Binding{
		keys.Bind("/", "search", "search, by text or a regular expression", m.askSearch),
		keys.Bind("n", canvas.TextIf(m.search != nil, "next"), "next match", func() tea.Msg { return m.find(m.match+1, 1) }),
		keys.Bind("N", "", "previous match", func() tea.Msg { return m.find(m.match-1, -1) }),
	}
}

// ScrollBindings are the keys that move.
func (m *Model) ScrollBindings() []keys.Binding {
	pageDown := keys.Bind("space", "", "", keys.Do(func() { m.viewport.Move(m.viewport.PageSize()) }))
	return append(keys.Movement(&m.viewport, m.viewport.PageSize), pageDown)
}

func (m *Model) askSearch() tea.Msg {
	return screen.Open(dialog.NewPrompt("Search", "Text or a regular expression to find:", "", func(answer string) (tea.Msg, error) {
		if m.search = nil; answer != "" {
			m.search = compile(answer)
		}
		return m.find(m.viewport.Offset(), 1), nil
	}))
}

// find scrolls to the nearest line that has the search text, and wraps round at the ends.
func (m *Model) find(from, direction int) tea.Msg {
	if m.search == nil {
		return nil
	}
	lines := m.viewport.Text()
	for i := range lines {
		at := (from + i*direction + 2*len(lines)) % len(lines)
		if m.search.MatchString(lines[at]) {
			m.match = at
			m.viewport.SetOffset(at - 2)
			return nil
		}
	}
	return screen.Flash(canvas.Caution, "Not found.")
}

// compile finds the text as it is typed, and also what it matches if it is a regular expression.
func compile(text string) *regexp.Regexp {
	literal := "(?i)" + regexp.QuoteMeta(strings.ToValidUTF8(text, ""))
	if either, err := regexp.Compile(literal + "|" + text); err == nil {
		return either
	}
	return regexp.MustCompile(literal)
}
