package outline

import (
	"slices"

	"github.com/unstick-k8s/unstick/internal/view"
	"github.com/unstick-k8s/unstick/model"
)

// Outline is a tree as one user sees it. The zero value is empty.
type Outline struct {
	tree   *Tree
	cursor *Row
	// line is how far down the window the cursor is, and height the window's size.
	line, height int
	folds, saved folds
	marks
}

// folds is what the user has opened and closed.
type folds struct {
	open      map[view.GroupKey]bool
	allCauses *bool
}

// Tree is nil until the first Show.
func (o *Outline) Tree() *Tree { return o.tree }

// Cursor is nil when there are no rows.
func (o *Outline) Cursor() *Row { return o.cursor }

// Show moves on to a new tree. The cursor keeps to its object, or else goes to a neighbour.
func (o *Outline) Show(tree *Tree) {
	previous := ""
	if o.tree != nil {
		previous = o.tree.Shape.Filter
	}
	_, scrolled, _ := o.Window(o.height)
	cursor, filter := o.follow(tree), tree.Shape.Filter
	switch {
	case filter == previous:
	case filter == "":
		o.folds = o.saved
	case previous == "":
		o.saved = o.folds
		fallthrough
	default:
		o.folds, cursor = folds{}, nil
	}
	o.tree, o.cursor = tree, cursor
	o.recount(tree)
	if cursor == nil {
		o.home()
		return
	}
	if cursor.Level == Leaf && cursor.parent.Single() && !o.Open(cursor.parent) {
		o.cursor = cursor.parent
	}
	for row := o.cursor.parent; row.Level != 0; row = row.parent {
		o.setOpen(row, true)
	}
	if !scrolled {
		o.line = o.height // keep the top in view, where worse trouble arrives
	}
	o.settle()
}

func (o *Outline) follow(tree *Tree) *Row {
	if o.cursor == nil {
		return nil
	}
	// A cause of one pod is that pod, wherever it goes and whoever joins it.
	if leaf := tree.leaves[o.cursor.Entry.Target]; leaf != nil && o.cursor.Single() {
		if o.cursor.Level == Cause && leaf.parent.Single() {
			return leaf.parent
		}
		return leaf
	}
	if twin := tree.twin(o.cursor); twin != nil {
		return twin
	}
	if leaf := tree.leaves[o.cursor.Entry.Target]; leaf != nil {
		return leaf.parent
	}
	for _, step := range []func(*Row) *Row{o.next, o.previous} {
		for row := step(o.cursor); row != nil; row = step(row) {
			if twin := tree.twin(row); twin != nil {
				return twin
			}
		}
	}
	return nil
}

// home puts the cursor on the worst cause, or under a filter on the first pod that matches.
func (o *Outline) home() {
	o.cursor, o.line = nil, o.height
	if len(o.tree.root.children) == 0 {
		return
	}
	o.cursor = &o.tree.root.children[0]
	if o.Open(o.cursor) {
		o.cursor = &o.cursor.children[0]
		if o.tree.Shape.Filter != "" && o.Open(o.cursor) {
			o.cursor = &o.cursor.children[0]
		}
	}
	o.settle()
}

// Open reports whether the row's children are shown.
func (o *Outline) Open(row *Row) bool {
	const fewPods = 6
	if row.Level == Leaf {
		return false
	}
	if open, chosen := o.folds.open[row.key()]; chosen {
		return open
	}
	if row.Level == Cause && o.folds.allCauses != nil {
		return *o.folds.allCauses
	}
	// A lost node's pods have little in common but the node, and each needs its own decision.
	return row.Level == Branch || o.tree.Shape.Filter != "" || (row.Group.Key.Reason == model.NodeLost && len(row.children) <= fewPods)
}

func (o *Outline) setOpen(row *Row, open bool) {
	if o.folds.open == nil {
		o.folds.open = map[view.GroupKey]bool{}
	}
	o.folds.open[row.key()] = open
}

// Unfold shows what is beneath the cursor.
func (o *Outline) Unfold() {
	if o.cursor != nil && o.cursor.Level != Leaf {
		o.setOpen(o.cursor, true)
		o.settle()
	}
}

// Fold hides what is beneath the cursor, or else moves up to its heading.
func (o *Outline) Fold() {
	switch {
	case o.cursor == nil:
	case o.Open(o.cursor):
		o.setOpen(o.cursor, false)
	case o.cursor.Level != Branch:
		rows, _, _ := o.Window(o.height)
		o.cursor = o.cursor.parent
		o.line = slices.Index(rows, o.cursor)
	}
	o.settle()
}

// ToggleAll opens every cause, or folds them all if they are open.
func (o *Outline) ToggleAll() {
	open := o.folds.allCauses == nil || !*o.folds.allCauses
	o.folds = folds{allCauses: &open}
	if !open && o.cursor != nil && o.cursor.Level == Leaf {
		o.cursor = o.cursor.parent
	}
	o.settle()
}

func (o *Outline) next(row *Row) *Row {
	if o.Open(row) {
		return &row.children[0]
	}
	for ; row.parent != nil; row = row.parent {
		if row.index+1 < len(row.parent.children) {
			return &row.parent.children[row.index+1]
		}
	}
	return nil
}

func (o *Outline) previous(row *Row) *Row {
	switch {
	case row.index > 0:
		return o.lastUnder(&row.parent.children[row.index-1])
	case row.Level == Branch:
		return nil
	}
	return row.parent
}

func (o *Outline) lastUnder(row *Row) *Row {
	for o.Open(row) {
		row = &row.children[len(row.children)-1]
	}
	return row
}

// Move goes down that many rows, or up if negative.
func (o *Outline) Move(rows int) {
	step, direction := o.next, 1
	if rows < 0 {
		step, direction = o.previous, -1
	}
	for ; rows != 0 && o.cursor != nil && step(o.cursor) != nil; rows -= direction {
		o.cursor, o.line = step(o.cursor), o.line+direction
	}
	o.settle()
}

// Top goes to the first row.
func (o *Outline) Top() {
	if o.cursor != nil {
		o.cursor, o.line = &o.tree.root.children[0], 0
	}
}

// Bottom goes to the last row.
func (o *Outline) Bottom() {
	if o.cursor != nil {
		branches := o.tree.root.children
		o.cursor, o.line = o.lastUnder(&branches[len(branches)-1]), o.height
		o.settle()
	}
}

// Resize sets the height of the window that moves scroll.
func (o *Outline) Resize(height int) {
	if height == o.height {
		return
	}
	if _, scrolled, _ := o.Window(o.height); !scrolled {
		o.line = height
	}
	o.height = height
	o.settle()
}

func (o *Outline) settle() {
	rows, _, _ := o.Window(o.height)
	o.line = max(slices.Index(rows, o.cursor), 0)
}

// Window returns the rows in view, and whether there are more above and below them.
func (o *Outline) Window(height int) (rows []*Row, above, below bool) {
	if o.cursor == nil || height <= 0 {
		return nil, false, false
	}
	first, last, count := o.cursor, o.cursor, 1
	for ; count <= min(o.line, height-1) && o.previous(first) != nil; count++ {
		first = o.previous(first)
	}
	for ; count < height && o.next(last) != nil; count++ {
		last = o.next(last)
	}
	for ; count < height && o.previous(first) != nil; count++ {
		first = o.previous(first)
	}
	for row := first; len(rows) < count; row = o.next(row) {
		rows = append(rows, row)
	}
	return rows, o.previous(first) != nil, o.next(last) != nil
}

// Reset forgets the folds, and goes to the worst cause.
func (o *Outline) Reset() {
	o.folds = folds{}
	o.home()
}
