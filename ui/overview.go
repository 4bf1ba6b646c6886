package ui

import (
	"math"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/outline"
)

// overview is the first screen: the tree, and a pane for the selected row.
type overview struct {
	app     *app
	outline outline.Outline
	pane    pane
	// touched is set once the user has pressed a key here.
	touched bool
}

// show keeps the cursor on the worst row for as long as nobody can have chosen another:
// until the first complete board, and on a wall screen.
func (o *overview) show(tree *outline.Tree) {
	before := o.outline.Tree().Board.Status
	o.outline.Show(tree)
	if !o.touched && (before.State == board.Loading || before.ReadOnly) {
		o.outline.Reset()
	}
}

// settle follows every message.
func (o *overview) settle() tea.Cmd {
	height := o.app.bodyHeight()
	if _, filtering := o.app.top().(*filterBar); filtering {
		height--
	}
	o.outline.Resize(o.tableHeight(height) - 1)
	return tea.Batch(o.pane.follow(o.app, o.selected()), o.app.readRights(o.sample()))
}

func (o *overview) paneHeight(height int) int {
	if height < 14 {
		return 0
	}
	return min(max(o.app.height/4+2, 6), 12)
}

func (o *overview) tableHeight(height int) int {
	if o.selectionLine() != nil {
		height--
	}
	return height - o.paneHeight(o.app.bodyHeight())
}

func (o *overview) draw(width, height int) []canvas.Line {
	lines := canvas.Fill(o.table(width, o.tableHeight(height)), o.tableHeight(height))
	if line := o.selectionLine(); line != nil {
		lines = append(lines, line)
	}
	if rest := height - len(lines); rest > 0 && o.outline.Cursor() != nil {
		lines = append(lines, o.pane.draw(o.app, o.outline.Cursor(), width, rest)...)
	}
	return canvas.Fill(lines, height)
}

// selectionLine tells of the filter and the marks; nil when there are none.
func (o *overview) selectionLine() canvas.Line {
	var parts []canvas.Line
	if _, typing := o.app.top().(*filterBar); !typing && o.outline.Tree().Shape.Filter != "" {
		parts = append(parts, canvas.Join(canvas.Key.Text("/"), canvas.Accent.Text(o.outline.Tree().Shape.Filter).Cut(o.app.width/3)), o.matchCount())
	}
	shown, hidden := o.outline.Marks()
	if shown > 0 {
		parts = append(parts, canvas.Accent.Text("● "+model.Thousands(shown)+" marked"))
	}
	if hidden > 0 {
		parts = append(parts, canvas.Caution.Text(model.Plural(hidden, "hidden mark")+" left out"))
	}
	if len(parts) == 0 {
		return nil
	}
	return canvas.Join(canvas.Space(1), canvas.List(" · ", parts...))
}

func (o *overview) matchCount() canvas.Line {
	tree := o.outline.Tree()
	text := model.Thousands(tree.Matches) + " of " + model.Thousands(len(tree.Board.Items)) + " match"
	if tree.Query.Loose() && tree.Matches > 0 {
		text += " loosely"
	}
	return canvas.Muted.Text(text)
}

func (o *overview) selected() *board.Item {
	if row := o.outline.Cursor(); row != nil {
		return row.Item
	}
	return nil
}

// targets is the marked pods that are in view, or without marks those at the cursor.
func (o *overview) targets() []*board.Item {
	return o.outline.Selection(math.MaxInt)
}

// sample is the first few pods that an action would take, on whichever screen is open.
func (o *overview) sample() []*board.Item {
	if page, isPage := o.app.top().(*pager); isPage && page.targets != nil {
		return page.targets()
	}
	return o.outline.Selection(sampleSize)
}

func (o *overview) bindings() []binding {
	a := o.app
	bindings := slices.Concat(
		o.rowBindings(), o.leaveBindings(), a.actionBindings(o.targets, o.outline.Selection(sampleSize)), o.elsewhereBindings(), o.arrangeBindings(),
		a.podBindings(o.selected()), a.moveBindings(&o.outline, func() int { return o.tableHeight(a.bodyHeight()) - 2 }), a.helpBindings(),
	)
	for i, bound := range bindings {
		bindings[i].run = func() tea.Cmd {
			o.touched = true
			return bound.run()
		}
	}
	return bindings
}

func (o *overview) rowBindings() []binding {
	row, hint := o.outline.Cursor(), ""
	switch {
	case row == nil:
	case row.Single():
		hint = "details"
	case o.outline.Open(row):
		hint = "fold"
	default:
		hint = "open"
	}
	return []binding{
		{"enter", hint, "open a group, or a pod's details", o.enter},
		{"/", "filter", "fuzzy filter; every word must match, and !word excludes", o.app.openFilter},
		{"right", "", "unfold", do(o.outline.Unfold)},
		{"h left", "", "fold, or go up to the heading", do(o.outline.Fold)},
		{"o", "", "unfold or fold every cause", do(o.outline.ToggleAll)},
	}
}

func (o *overview) arrangeBindings() []binding {
	return []binding{
		{"space", textIf(o.outline.Cursor() != nil, "mark"), "mark a pod or a whole group", do(o.outline.ToggleMark)},
		{"ctrl+\\", "", "clear the marks", do(o.outline.ClearMarks)},
		{"tab", textIf(o.outline.Cursor() != nil, "regroup"), "regroup by reason, namespace, node or owner", o.regroup},
	}
}

func (o *overview) leaveBindings() []binding {
	shown, hidden := o.outline.Marks()
	narrowed := shown+hidden > 0 || (o.outline.Tree() != nil && o.outline.Tree().Shape.Filter != "")
	return []binding{
		{"esc", textIf(narrowed, "clear"), "clear the filter, then the marks", o.clear},
		{"q", "", "the same, or else quit", func() tea.Cmd {
			if narrowed {
				return o.clear()
			}
			return tea.Quit
		}},
	}
}

func (o *overview) elsewhereBindings() []binding {
	a, empty := o.app, o.outline.Cursor() == nil
	return []binding{
		{"P", "policy", "preview the policy, and why each rule matches this pod or not", func() tea.Cmd { return a.openPreview(o.selected()) }},
		{"H", textIf(empty, "history"), "history of actions", a.openHistory},
		{"W", "", "write a hand-over report", a.handOver},
		{"n", textIf(empty && a.options.Open != nil, "namespaces"), "choose namespaces", a.pickNamespace},
		{"C", textIf(empty && len(a.options.Contexts) > 1, "contexts"), "choose a context", a.pickContext},
		{"!", "", "read the header's warnings in full", a.openNotices},
	}
}

func (o *overview) enter() tea.Cmd {
	switch row := o.outline.Cursor(); {
	case row == nil:
	case row.Single():
		return o.app.openDetails(row.Item)
	case o.outline.Open(row):
		o.outline.Fold()
	default:
		o.outline.Unfold()
	}
	return nil
}

func (o *overview) clear() tea.Cmd {
	if shape := o.app.link.shape; shape.Filter != "" {
		return o.app.link.reshape(outline.Shape{Grouping: shape.Grouping})
	}
	o.outline.ClearMarks()
	return nil
}

func (o *overview) regroup() tea.Cmd {
	order := []board.Grouping{board.ByReason, board.ByNamespace, board.ByNode, board.ByOwner}
	shape := o.app.link.shape
	shape.Grouping = order[(slices.Index(order, shape.Grouping)+1)%len(order)]
	return o.app.link.reshape(shape)
}
