package report

import (
	"bufio"
	"cmp"
	"io"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/model/describe"
)

// Columns prints the rows aligned, each after the indent. A row's last cell is not padded.
func Columns(out io.Writer, indent string, rows [][]string) error {
	var widths []int
	for _, row := range rows {
		for i, cell := range row[:max(len(row)-1, 0)] {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], ansi.StringWidth(model.Clean(cell)))
		}
	}
	buffered := bufio.NewWriter(out)
	for _, row := range rows {
		line := indent
		for i, cell := range row {
			if cell = model.Clean(cell); i < len(row)-1 {
				cell += strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)+2)
			}
			line += cell
		}
		_, _ = buffered.WriteString(strings.TrimRight(line, " ") + "\n") // Flush reports it
	}
	return buffered.Flush()
}

// Table prints one row for each stuck pod, worst first.
func Table(out io.Writer, current *board.Board, now time.Time, wide, headers bool) error {
	var rows [][]string
	if headers {
		policy := "POLICY WOULD"
		if current.Status.Enforced {
			policy = "POLICY"
		}
		rows = append(rows, []string{"NAMESPACE", "POD", "REASON", "CAUSE", "FOR", policy, "SUBJECT"})
		if wide {
			rows[0] = append(rows[0], "NODE", "OWNER", "CONTAINER", "RULE", "MESSAGE")
		}
	}
	for _, item := range current.Sorted() {
		rows = append(rows, row(item, current.Status, now, wide))
	}
	return Columns(out, "", rows)
}

func row(item *board.Item, status board.Status, now time.Time, wide bool) []string {
	pod := item.Pod
	cells := []string{
		pod.Namespace, pod.Name, string(item.Reason), string(item.Cause), model.Age(now.Sub(item.Since)),
		countdown(item, status, now), item.Subject,
	}
	if wide {
		finding, owner := flatten(item), ""
		if finding.Owner != nil {
			owner = finding.Workload.Kind + "/" + finding.Workload.Name
		}
		for _, cell := range []string{pod.Node, owner, item.Container, finding.Rule, item.Message} {
			cells = append(cells, cmp.Or(cell, "-"))
		}
	}
	return cells
}

func countdown(item *board.Item, status board.Status, now time.Time) string {
	deadline := item.Verdict.Deadline
	if deadline.IsZero() {
		return "-"
	}
	text := string(item.Action) + " now"
	if now.Before(deadline) {
		text = string(item.Action) + " in " + model.Countdown(deadline.Sub(now))
	}
	switch {
	case item.Held != "":
		return text + ", hold: " + describe.Held(item.Held)
	case status.Enforced && item.Verdict.Rule.Enforce:
		return "WILL " + text
	case status.Enforced:
		return "would " + text
	}
	return text
}

// Names prints NAMESPACE/POD for each stuck pod, which is what the other commands take.
func Names(out io.Writer, current *board.Board) error {
	var rows [][]string
	for _, item := range current.Sorted() {
		rows = append(rows, []string{item.Pod.String()})
	}
	return Columns(out, "", rows)
}

// Sections prints explanations without wrapping, so that they can be searched and their commands copied.
func Sections(out io.Writer, sections []model.Section) error {
	var text strings.Builder
	for _, section := range sections {
		if text.Len() > 0 {
			text.WriteString("\n")
		}
		if section.Title != "" {
			text.WriteString(model.Clean(section.Title) + "\n")
		}
		var block [][]string
		for i, line := range section.Lines {
			block = append(block, cells(line))
			if last := i == len(section.Lines)-1; last || shape(section.Lines[i+1]) != shape(line) {
				_ = Columns(&text, "  ", block) // a builder takes everything
				block = nil
			}
		}
	}
	_, err := io.WriteString(out, text.String())
	return err
}

// shape tells lines that are aligned with each other: labelled paragraphs, or the rows of a table.
func shape(line model.Line) int {
	if line.Cells != nil {
		return 1
	}
	return 0
}

func cells(line model.Line) []string {
	switch {
	case line.Cells != nil:
		return line.Cells
	case line.Label != "":
		return []string{line.Label, line.Text}
	}
	return []string{line.Text}
}
