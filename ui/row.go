package ui

import (
	"cmp"
	"strings"
	"time"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/describe"
	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/outline"
)

// newFor is how long an arrival stands out.
const newFor = time.Minute

// cells words one row. An open row leaves to its children what they would repeat.
func (o *overview) cells(row *outline.Row, c columns, enforced bool) cells {
	item, open, role := row.Item, o.outline.Open(row), canvas.Plain
	if row.Count() == 0 || (item.Snoozed && row.Single()) {
		role = canvas.Muted
	}
	out := cells{gutter: o.gutter(row), pods: role.Text(model.Thousands(row.Count()))}
	since := item.Since
	switch row.Level {
	case outline.Branch:
		out.name = o.nameCell(row, o.searched(canvas.Title, row.Branch.Title), c.name)
		if held := describe.Resources(row.Branch.Holding); held != "" {
			out.evidence = canvas.Muted.Text("holds " + held)
		}
		return out
	case outline.Cause:
		out.name = o.nameCell(row, o.searched(role, describe.Headline(item.Finding)), c.name)
		out.where, since = o.searched(canvas.Muted, row.Group.Where), cmp.Or(row.Group.Since, since)
		if pod := o.searched(canvas.Muted, item.Pod.String()); row.Single() && pod.Width() <= c.where {
			out.where = pod
		}
	case outline.Pod:
		out.name = o.nameCell(row, o.searched(role, item.Pod.Name), c.name)
		out.where, out.pods = o.searched(canvas.Muted, item.Pod.Namespace), nil
	}
	if !since.IsZero() {
		out.age = role.Text(model.Age(o.app.now.Sub(since)))
	}
	if c.evidence > 0 {
		out.evidence = evidence(row, open, c.evidence)
	} else {
		out.name = canvas.List("  ", out.name, evidence(row, open, c.name-out.name.Width()-3))
	}
	if open {
		return out
	}
	if row.Single() {
		out.node = o.searched(canvas.Muted, item.Pod.Node)
	}
	out.policy = o.app.countdown(row, c.policy, enforced)
	if item.Verdict.Rule != nil {
		out.rule = canvas.Muted.Text(item.Verdict.Rule.Name)
	}
	return out
}

// searched is text with the filter's matches highlighted.
func (o *overview) searched(role canvas.Role, text string) canvas.Line {
	return role.Text(model.Bound(text, 400)).Highlight(o.outline.Tree().Query.Offsets)
}

func (o *overview) nameCell(row *outline.Row, name canvas.Line, width int) canvas.Line {
	lead, open := "▸ ", o.outline.Open(row)
	switch {
	case open:
		lead = "▾ "
	case row.Level == outline.Pod:
		lead = "  "
	}
	indent := canvas.Muted.Text(textIf(row.Level != outline.Branch, "  ") + lead)
	badge := canvas.Caution.Text(textIf(!open && o.app.now.Sub(row.Arrived) < newFor, " new"))
	return canvas.Join(indent, name.Squeeze(width-indent.Width()-badge.Width()), badge)
}

// evidence has as many whole phrases as fit.
func evidence(row *outline.Row, open bool, width int) canvas.Line {
	var phrases []canvas.Line
	if row.Level == outline.Cause && row.Group.Outage {
		phrases = append(phrases, canvas.First(max(width, 7), canvas.Danger.Text("no ready replica"), canvas.Danger.Text("0 ready")))
	}
	if row.Single() && !open {
		for phrase := range strings.SplitSeq(describe.Evidence(row.Item.Finding), ", ") {
			phrases = append(phrases, canvas.Muted.Text(phrase))
		}
	}
	var line canvas.Line
	for _, phrase := range phrases {
		if longer := canvas.List(", ", line, phrase); longer.Width() <= width {
			line = longer
		}
	}
	return line
}

func (o *overview) gutter(row *outline.Row) canvas.Line {
	cursor, mark := " ", " "
	if row == o.outline.Cursor() {
		cursor = "›"
	}
	if marks := o.outline.MarksAt(row); marks > 0 {
		if mark = "○"; marks == row.Count() {
			mark = "●"
		}
	}
	return canvas.Join(canvas.Key.Text(cursor), canvas.Accent.Text(mark))
}
