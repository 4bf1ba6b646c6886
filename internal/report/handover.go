package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/unstick-k8s/unstick/internal/journal"
	"github.com/unstick-k8s/unstick/internal/redact"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/model/describe"
)

const (
	shiftLength = 24 * time.Hour
	// A node can stay lost over a weekend.
	mayRunMemory = 7 * 24 * time.Hour
	podsPerCause = 20
)

// HandOver prints a Markdown report for the next shift: what is stuck, what was done, and what may still be running.
func HandOver(out io.Writer, current *board.Board, history journal.History, now time.Time) error {
	// Redaction comes first: once a sentence has reworded or cut a message, what it quotes cannot be recognised.
	current, history = redact.Board(current), redact.Copy(history)
	status := current.Status
	page := &markdown{}
	page.line("# Stuck pods in %s", code(status.Source))
	page.paragraph("%s, %s: %s stuck of %s, %s overdue. Policy: %s.", stamp(now),
		prose(cmp.Or(strings.Join(status.Namespaces, ", "), "all namespaces")),
		model.Thousands(len(current.Items)), model.Plural(current.Pods, "pod"), model.Thousands(current.Overdue(now)), code(status.PolicyName))
	if !status.Current() {
		page.paragraph("**This view was not complete and current (%s).**", status.State)
	}
	if status.Filter != "" {
		page.paragraph("Only pods that match %s.", code(status.Filter))
	}
	for _, warning := range append(Warnings(status), history.Damage...) {
		page.paragraph("Warning: %s.", prose(warning))
	}

	actions := slices.DeleteFunc(slices.Clone(history.Actions), func(entry journal.Entry) bool {
		return entry.Context != status.Source || (len(status.Namespaces) > 0 && entry.About().Namespace != "" && !slices.Contains(status.Namespaces, entry.About().Namespace))
	})
	page.mayRun(actions, now)
	for _, branch := range board.Tree(current.Items, board.ByReason) {
		page.paragraph("## %s (%d)", branch.Title, branch.Stuck)
		for _, group := range branch.Groups {
			page.group(group, status, now)
		}
	}
	page.done(actions, now)
	_, err := io.WriteString(out, page.String())
	return err
}

type markdown struct{ strings.Builder }

func (m *markdown) line(format string, args ...any) { fmt.Fprintf(m, format+"\n", args...) }

func (m *markdown) paragraph(format string, args ...any) { m.line("\n"+format, args...) }

func (m *markdown) group(group *board.Group, status board.Status, now time.Time) {
	first := group.Items[0]
	m.paragraph("### %s\n", prose(describe.Headline(first.Finding)))
	for _, line := range describe.Summary(first, status, now).Lines {
		switch line.Label {
		case "WHY", "RISK", "NEXT":
			m.line("- %s: %s", line.Label[:1]+strings.ToLower(line.Label[1:]), prose(line.Text))
		case "RUN":
			m.line("- Run: %s", code(line.Text))
		}
	}
	for i, item := range group.Items {
		note := item.Pod.Annotations[model.AnnotationNote]
		if i >= podsPerCause && note == "" {
			continue
		}
		m.line("- %s: %s/%s for %s; policy: %s", code(item.Pod.String()), item.Reason, item.Cause, model.Age(now.Sub(item.Since)), prose(countdown(item, status, now)))
		if note != "" {
			m.line("  - Note: %s", prose(note))
		}
	}
	if len(group.Items) > podsPerCause {
		m.line("- %s in all; beyond the first %d, only those with a note are listed", model.Plural(len(group.Items), "pod"), podsPerCause)
	}
}

func (m *markdown) mayRun(actions []journal.Entry, now time.Time) {
	titled := false
	for _, entry := range actions {
		if !entry.MayRun || now.Sub(entry.Time) > mayRunMemory {
			continue
		}
		if !titled {
			m.paragraph("## Removed, but may still be running")
			m.paragraph("Their processes run on until their node is back in touch or is switched off.\n")
			titled = true
		}
		m.line("- %s on %s, %s at %s (%s)", code(entry.About().String()), code(entry.NodeName), prose(string(entry.Action)), stamp(entry.Time), prose(state(entry)))
	}
}

func (m *markdown) done(actions []journal.Entry, now time.Time) {
	m.paragraph("## Done in the last 24 hours\n")
	actions = slices.DeleteFunc(actions, func(entry journal.Entry) bool { return now.Sub(entry.Time) > shiftLength })
	if len(actions) == 0 {
		m.line("Nothing in this user's journal.")
	}
	for _, entry := range slices.Backward(actions) {
		m.line("- %s: %s %s by %s: **%s**, %s", stamp(entry.Time), prose(string(entry.Action)), code(entry.About().String()), prose(entry.Who), prose(state(entry)), prose(detail(entry)))
		for _, note := range []string{entry.Note, entry.EarlierNote} {
			if note != "" {
				m.line("  - Note: %s", prose(note))
			}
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
