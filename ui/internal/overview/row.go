package overview

import (
	"cmp"
	"strings"
	"time"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/describe"
	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/outline"
)

// NewFor is how long an arrival stands out.
const NewFor = time.Minute

// cells makes the text of one row. An open row omits what its children show.
func (m *Model) cells(row *outline.Row, c columns, now time.Time) cells {
	entry, open, role := row.Entry, m.outline.Open(row), canvas.Plain
	if row.Count() == 0 || (entry.Snoozed && row.Single()) {
		role = canvas.Muted
	}
	out := cells{gutter: m.gutter(row), pods: role.Text(model.Thousands(row.Count()))}
	since := entry.Since
	switch row.Level {
	case outline.Branch:
		out.name = m.nameCell(row, m.highlighted(canvas.Title, row.Branch.Title), c.name, now)
		if held := describe.Resources(row.Branch.Holding); held != "" {
			out.evidence = canvas.Muted.Text("holds " + held)
		}
		return out
	case outline.Cause:
		out.name = m.nameCell(row, m.highlighted(role, entry.Headline()), c.name, now)
		out.where, since = m.highlighted(canvas.Muted, row.Group.Where), cmp.Or(row.Group.Since, since)
		if name := m.highlighted(canvas.Muted, entry.Target.String()); row.Single() && name.Width() <= c.where {
			out.where = name
		}
	case outline.Leaf:
		out.name = m.nameCell(row, m.highlighted(role, entry.Target.Name), c.name, now)
		out.where, out.pods = m.highlighted(canvas.Muted, entry.Target.Namespace), nil
	}
	if !since.IsZero() {
		out.age = role.Text(model.Age(now.Sub(since)))
	}
	if c.evidence > 0 {
		out.evidence = evidence(row, open, c.evidence)
	} else {
		out.name = canvas.JoinWith("  ", out.name, evidence(row, open, c.name-out.name.Width()-3))
	}
	if open {
		return out
	}
	if row.Single() {
		out.node = m.highlighted(canvas.Muted, entry.Node)
	}
	out.policy = m.countdown(row, now, c.policy)
	if rule := entry.Item.Verdict.Rule; rule != nil {
		out.rule = canvas.Muted.Text(rule.Name)
	}
	return out
}

// highlighted is text with the filter's matches highlighted.
func (m *Model) highlighted(role canvas.Role, text string) canvas.Line {
	return role.Text(model.Bound(text, 400)).Highlight(m.outline.Tree().Query.Offsets)
}

func (m *Model) nameCell(row *outline.Row, name canvas.Line, width int, now time.Time) canvas.Line {
	lead, open := "▸ ", m.outline.Open(row)
	switch {
	case open:
		lead = "▾ "
	case row.Level == outline.Leaf:
		lead = "  "
	}
	indent := canvas.Muted.Text(canvas.TextIf(row.Level != outline.Branch, "  ") + lead)
	badge := canvas.Caution.Text(canvas.TextIf(!open && now.Sub(row.Arrived) < NewFor, " new"))
	return canvas.Join(indent, name.CutMiddle(width-indent.Width()-badge.Width()), badge)
}

// evidence returns as many whole phrases as fit the width.
func evidence(row *outline.Row, open bool, width int) canvas.Line {
	var phrases []canvas.Line
	if row.Level == outline.Cause && row.Group.Outage {
		phrases = append(phrases, canvas.FirstThatFits(max(width, 7), canvas.Danger.Text("no ready replica"), canvas.Danger.Text("0 ready")))
	}
	if row.Single() && !open {
		for phrase := range strings.SplitSeq(row.Entry.Evidence(), ", ") {
			phrases = append(phrases, canvas.Muted.Text(phrase))
		}
	}
	var line canvas.Line
	for _, phrase := range phrases {
		if longer := canvas.JoinWith(", ", line, phrase); longer.Width() <= width {
			line = longer
		}
	}
	return line
}

func (m *Model) gutter(row *outline.Row) canvas.Line {
	cursor, mark := " ", " "
	if row == m.outline.Cursor() {
		cursor = "›"
	}
	if marks := m.outline.MarksAt(row); marks > 0 {
		if mark = "○"; marks == row.Count() {
			mark = "●"
		}
	}
	return canvas.Join(canvas.Key.Text(cursor), canvas.Accent.Text(mark))
}
