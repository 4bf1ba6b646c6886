package overview

import (
	"strings"

	"github.com/unstick-k8s/unstick/internal/view"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/screen"
)

// columns holds widths. A column of width 0 is left out.
type columns struct{ name, evidence, where, node, pods, age, policy, rule int }

// columnsFor adds columns as the room grows, the most needed first.
func columnsFor(width int, enforced bool) columns {
	c := columns{age: 5, policy: 21}
	switch {
	case width >= 190:
		c = columns{evidence: 32, where: 32, node: 16, pods: 6, age: 5, policy: 40, rule: 16}
	case width >= 140:
		c = columns{evidence: 24, where: 28, pods: 6, age: 5, policy: 32}
	case width >= 100:
		c = columns{where: 22, pods: 6, age: 5, policy: 24}
	case width >= 72:
		c = columns{where: 14, pods: 4, age: 5, policy: 21}
	case width < 56:
		c = columns{policy: 16}
	}
	if enforced && width < 140 {
		c.policy += 3
	}
	c.name = width - 2
	for _, other := range []int{c.evidence, c.where, c.node, c.pods, c.age, c.policy, c.rule} {
		if other > 0 {
			c.name -= other + 1
		}
	}
	if spare := c.name - 64; spare > 0 && c.node > 0 {
		c.name, c.where, c.node = 64, c.where+spare/2, c.node+spare-spare/2
	}
	return c
}

// cells is one row's text, by column.
type cells struct{ gutter, name, evidence, where, node, pods, age, policy, rule canvas.Line }

var gap = canvas.Space(1)

// join appends to one line, as this is where most of a frame's allocations would be.
func (c columns) join(row cells) canvas.Line {
	line := append(make(canvas.Line, 0, 32), row.gutter.Fit(2)...)
	line = append(line, row.name.Fit(c.name)...)
	for _, column := range []struct {
		cell  canvas.Line
		width int
		right bool
	}{
		{row.evidence, c.evidence, false}, {row.where, c.where, false}, {row.node.CutMiddle(c.node), c.node, false},
		{row.pods, c.pods, true}, {row.age, c.age, true}, {row.policy, c.policy, false}, {row.rule, c.rule, false},
	} {
		if column.width == 0 {
			continue
		}
		first := column.cell.Cut(column.width)
		second := canvas.Space(column.width - first.Width())
		if column.right {
			first, second = second, first
		}
		line = append(append(append(line, gap...), first...), second...)
	}
	return line
}

// DrawTable draws the rows alone, which is what shows above a dialog.
func (m *Model) DrawTable(env screen.Env, width, height int) []canvas.Line {
	tree := m.outline.Tree()
	if m.outline.Cursor() == nil {
		return emptyTable(tree.View, width, height)
	}
	enforced := tree.View.Enforcing()
	c, title := columnsFor(width, enforced), canvas.Muted.Text
	rows, above, below := m.outline.Window(height - 1)
	head := cells{
		name: title(strings.ToUpper(string(tree.Shape.Grouping)) + " / CAUSE"), evidence: title("EVIDENCE"), where: title("WHERE"),
		node: title("NODE"), pods: title("PODS"), age: title("FOR"), policy: title("  POLICY WOULD"), rule: title("RULE"),
	}
	if enforced {
		head.policy = title("  POLICY")
	}
	head.name = canvas.JoinWith("  ", head.name, canvas.More(above, below))
	lines := []canvas.Line{c.join(head)}
	for _, row := range rows {
		line := c.join(m.cells(row, c, env.Now))
		if row == m.outline.Cursor() {
			line = line.Select()
		}
		lines = append(lines, line)
	}
	return lines
}

// emptyTable says why there are no rows, as only one of the reasons is good news.
func emptyTable(current *view.View, width, height int) []canvas.Line {
	status := current.Status()
	role, title, detail := canvas.Good, "All clear", "No pod is stuck."
	switch {
	case current.Stuck > 0:
		role, title, detail = canvas.Caution, "No match", "The filter hides "+model.Plural(current.Stuck, "stuck pod")+"; esc clears it."
	case status.State == board.Loading:
		role, title, detail = canvas.Caution, "Loading", "Stuck pods appear as they are found."
	case status.State == board.Forbidden:
		role, title, detail = canvas.Danger, "Forbidden", "You may not read pods here. Choose another namespace with n, or a context with C."
	case !status.Current():
		role, title, detail = canvas.Danger, "Disconnected", "Pods may be stuck unseen. Retrying."
	case current.Pods == 0:
		role, title, detail = canvas.Caution, "No pods", "There are no pods in this scope."
	case status.Filter != "":
		role, title, detail = canvas.Caution, "No match", "No stuck pod matches "+status.Filter+"."
	case len(status.Unseen) > 0:
		role, title, detail = canvas.Caution, "Nothing found", "No pod looks stuck, but "+strings.Join(status.Unseen, " and ")+" could not be read."
	}
	lines := make([]canvas.Line, height/2)
	for _, line := range append([]canvas.Line{role.Text(title)}, canvas.Wrap(nil, canvas.Muted, detail, width-4)...) {
		lines = append(lines, canvas.Join(canvas.Space((width-line.Width())/2), line))
	}
	return lines
}
