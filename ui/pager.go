package ui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/outline"
)

// content lays out a page for a width.
type content func(width int) []canvas.Line

func sectionContent(sections []model.Section) content {
	return func(width int) []canvas.Line { return canvas.Sections(sections, width, true) }
}

// untitled drops the first title, which a screen's own title repeats.
func untitled(sections []model.Section) []model.Section {
	if len(sections) > 0 {
		sections[0].Title = ""
	}
	return sections
}

func messageContent(role canvas.Role, text string) content {
	return func(width int) []canvas.Line { return canvas.Hang(canvas.Space(1), role, text, width-1) }
}

// scroller is a window on content, which it lays out only when the width or the content changes.
type scroller struct {
	lines         []canvas.Line
	width, height int
	top           int
}

func (s *scroller) invalidate() { s.width = 0 }

func (s *scroller) window(layout content, width, height int) []canvas.Line {
	if width != s.width {
		s.lines, s.width = layout(width), width
	}
	s.height = max(height, 0)
	s.Move(0)
	return slices.Clone(s.lines[s.top:min(s.top+s.height, len(s.lines))])
}

func (s *scroller) Move(lines int) { s.top = max(min(s.top+lines, len(s.lines)-s.height), 0) }
func (s *scroller) Top()           { s.top = 0 }
func (s *scroller) Bottom()        { s.Move(len(s.lines)) }
func (s *scroller) page() int      { return max(s.height-1, 1) }

// position is nil when everything is in view.
func (s *scroller) position() canvas.Line {
	more := moreSign(s.top > 0, s.top+s.height < len(s.lines))
	if more == nil {
		return nil
	}
	return canvas.Join(more, canvas.Muted.Text(fmt.Sprintf(" %d/%d", s.top+s.height, len(s.lines))))
}

// pager is a full page of text.
type pager struct {
	app *app
	scroller
	title   string
	content content
	// ticking content is laid out again each second; fromEnd content opens at its end.
	ticking, fromEnd bool
	drawnAt          time.Time

	search string
	match  int

	// These are optional.
	targets  func() []*board.Item
	reload   func() tea.Cmd
	onBoard  func() tea.Cmd
	moreKeys func() []binding
}

func (p *pager) show(layout content) {
	p.content = layout
	p.invalidate()
	if p.fromEnd {
		p.window(layout, p.app.width, p.app.bodyHeight()-1)
		p.Bottom()
	}
}

func (p *pager) boardChanged() tea.Cmd {
	if p.onBoard == nil {
		return nil
	}
	return p.onBoard()
}

func (p *pager) draw(width, height int) []canvas.Line {
	if second := p.app.now.Truncate(time.Second); p.ticking && !second.Equal(p.drawnAt) {
		p.drawnAt = second
		p.invalidate()
	}
	lines := p.window(p.content, width, height-1)
	if p.search != "" {
		for i, line := range lines {
			lines[i] = line.Highlight(func(text string) []int { return outline.Occurrences(text, p.search) })
		}
	}
	return canvas.Fill(append([]canvas.Line{canvas.Rule(canvas.Title.Text(p.title), p.position(), width)}, lines...), height)
}

func (p *pager) bindings() []binding {
	var more []binding
	if p.moreKeys != nil {
		more = p.moreKeys()
	}
	read := p.readBindings()
	return slices.Concat(read[:1], more, read[1:], p.app.moveBindings(p, p.page), p.app.helpBindings())
}

func (p *pager) readBindings() []binding {
	return []binding{
		{"esc q", "back", "back", p.app.pop},
		{"/", "search", "search", p.askSearch},
		{"n", textIf(p.search != "", "next"), "next match", func() tea.Cmd { return p.find(p.match+1, 1) }},
		{"N", "", "previous match", func() tea.Cmd { return p.find(p.match-1, -1) }},
		{"space", "", "", do(func() { p.Move(p.page()) })},
		{"r ctrl+r", textIf(p.reload != nil, "reload"), "read again", func() tea.Cmd {
			if p.reload == nil {
				return nil
			}
			return p.reload()
		}},
	}
}

func (p *pager) askSearch() tea.Cmd {
	p.app.push(&prompt{app: p.app, field: newField(""), title: "Search", question: "Text to find:", accept: func(answer string) (tea.Cmd, error) {
		p.app.pop()
		p.search = answer
		return p.find(p.top, 1), nil
	}})
	return nil
}

// find scrolls to the nearest line that has the search text, going round the ends.
func (p *pager) find(from, direction int) tea.Cmd {
	if p.search == "" {
		return nil
	}
	for i := range p.lines {
		at := (from + i*direction + 2*len(p.lines)) % len(p.lines)
		if strings.Contains(strings.ToLower(p.lines[at].String()), strings.ToLower(p.search)) {
			p.match, p.top = at, max(at-2, 0)
			return nil
		}
	}
	return p.app.say(canvas.Caution, "Not found: "+p.search)
}
