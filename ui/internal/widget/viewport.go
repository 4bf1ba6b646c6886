package widget

import (
	"fmt"
	"slices"

	"charm.land/bubbles/v2/viewport"

	"github.com/unstick-k8s/unstick/ui/internal/canvas"
)

// Viewport scrolls over lines, which it lays out again only for a new width or after Invalidate.
// The zero value is ready to use.
type Viewport struct {
	model viewport.Model
	lines []canvas.Line
	// text is the same lines without their styles.
	text []string
}

// Invalidate has the next SetSize lay the lines out again.
func (v *Viewport) Invalidate() { v.model.SetWidth(0) }

// SetSize calls layout if the lines are out of date.
func (v *Viewport) SetSize(width, height int, layout func(width int) []canvas.Line) {
	v.model.SetHeight(max(height, 0))
	if width != v.model.Width() {
		v.lines = layout(width)
		v.text = make([]string, len(v.lines))
		for i, line := range v.lines {
			v.text[i] = line.String()
		}
		v.model.SetWidth(width)
		v.model.SetContentLines(v.text)
	}
	if v.model.PastBottom() {
		v.model.GotoBottom()
	}
}

// Draw returns the lines in view.
func (v *Viewport) Draw() []canvas.Line { return slices.Clone(v.lines[v.Offset():v.end()]) }

func (v *Viewport) end() int { return min(v.Offset()+v.model.Height(), len(v.lines)) }

// Text is every line, without its styles.
func (v *Viewport) Text() []string { return v.text }

// Offset is the index of the first line in view.
func (v *Viewport) Offset() int { return v.model.YOffset() }

// SetOffset scrolls as near to the line as the content allows.
func (v *Viewport) SetOffset(line int) { v.model.SetYOffset(line) }

// Move scrolls down, or up if lines is negative.
func (v *Viewport) Move(lines int) { v.SetOffset(v.Offset() + lines) }

// Top scrolls to the start.
func (v *Viewport) Top() { v.model.GotoTop() }

// Bottom scrolls to the end.
func (v *Viewport) Bottom() { v.model.GotoBottom() }

// AtBottom reports whether the last line is in view.
func (v *Viewport) AtBottom() bool { return v.model.AtBottom() }

// PageSize keeps one line of the page before in view.
func (v *Viewport) PageSize() int { return max(v.model.Height()-1, 1) }

// Position is nil when everything is in view.
func (v *Viewport) Position() canvas.Line {
	more := canvas.More(!v.model.AtTop(), !v.model.AtBottom())
	if more == nil {
		return nil
	}
	return canvas.Join(more, canvas.Muted.Text(fmt.Sprintf(" %d/%d", v.end(), len(v.lines))))
}
