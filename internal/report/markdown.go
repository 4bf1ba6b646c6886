package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/unstick-k8s/unstick/model"
)

type markdown struct{ strings.Builder }

func (m *markdown) line(format string, args ...any) { fmt.Fprintf(m, format+"\n", args...) }

func (m *markdown) paragraph(format string, args ...any) { m.line("\n"+format, args...) }

// table takes its heading first.
func (m *markdown) table(rows [][]string) {
	for i, row := range rows {
		cells := make([]string, len(row))
		for j, cell := range row {
			cells[j] = prose(cell)
		}
		if i == 0 {
			m.paragraph("| %s |\n|%s", strings.Join(cells, " | "), strings.Repeat("---|", len(row)))
		} else {
			m.line("| %s |", strings.Join(cells, " | "))
		}
	}
}

// prose escapes what Markdown would act on within a line.
func prose(text string) string {
	var escaped strings.Builder
	for _, r := range model.Clean(text) {
		if strings.ContainsRune("\\`*_[]<>|#&~$", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

// code makes a code span, with more backticks around it than any run inside.
func code(text string) string {
	text = cmp.Or(model.Clean(text), " ")
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}
