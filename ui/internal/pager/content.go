package pager

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/screen"
)

// Content lays out a page for a width.
type Content func(env screen.Env, width int) []canvas.Line

// Sections is a page of titled sections.
func Sections(sections []model.Section) Content {
	return func(_ screen.Env, width int) []canvas.Line { return canvas.Sections(sections, width, true) }
}

// Message is a page of one paragraph.
func Message(role canvas.Role, text string) Content {
	return func(_ screen.Env, width int) []canvas.Line { return canvas.Wrap(canvas.Space(1), role, text, width-1) }
}

// Text is a page that keeps its line breaks and drops its colours, such as a log.
func Text(text string) Content {
	return func(_ screen.Env, width int) []canvas.Line {
		var lines []canvas.Line
		for line := range strings.Lines(text) {
			lines = append(lines, canvas.Plain.Text(" "+Printable(line)).HardWrap(width)...)
		}
		return lines
	}
}

// Printable is a line of a file without its end, its tabs and its colours.
func Printable(line string) string {
	return model.Bound(ansi.Strip(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")), 16<<10)
}
