package outline

import "github.com/unstick-k8s/unstick/model/board"

// marks is the pods that the user has picked, by UID. Marking a heading marks the pods beneath it
// at that moment, and none that join it later.
type marks struct {
	marked map[string]bool
	// beneath counts the marked pods under each heading of the current tree, and under its root.
	beneath map[*Row]int
	// first caches the start of the selection, which every frame asks for.
	first []*board.Item
}

// recount forgets the marks of pods that have left. Those that a filter hides are kept, but not counted.
func (m *marks) recount(tree *Tree) {
	clear(m.beneath)
	m.first = nil
	for uid := range m.marked {
		switch pod := tree.pods[uid]; {
		case pod != nil && pod.Item.Left == "":
			m.count(pod, 1)
		case pod != nil || tree.Shape.Filter == "":
			delete(m.marked, uid)
		}
	}
}

func (m *marks) count(pod *Row, change int) {
	m.first = nil
	for row := pod.parent; row != nil; row = row.parent {
		m.beneath[row] += change
	}
}

func (m *marks) set(pod *Row, marked bool) {
	if m.marked == nil {
		m.marked, m.beneath = map[string]bool{}, map[*Row]int{}
	}
	switch uid := pod.Item.Pod.UID; {
	case marked && !m.marked[uid]:
		m.marked[uid] = true
		m.count(pod, 1)
	case !marked && m.marked[uid]:
		delete(m.marked, uid)
		m.count(pod, -1)
	}
}

// MarksAt counts the marked pods at or beneath a row.
func (o *Outline) MarksAt(row *Row) int {
	if row.Level == Pod && o.marked[row.Item.Pod.UID] {
		return 1
	}
	return o.beneath[row]
}

// ToggleMark marks the pods at or beneath the cursor, or unmarks them if all are marked.
func (o *Outline) ToggleMark() {
	if o.cursor != nil {
		marked := o.MarksAt(o.cursor) < o.cursor.Count()
		o.cursor.eachStuck(func(pod *Row) { o.set(pod, marked) })
	}
}

// Unmark drops one pod's mark.
func (o *Outline) Unmark(uid string) {
	if pod := o.tree.pods[uid]; pod != nil {
		o.set(pod, false)
	}
	delete(o.marked, uid)
}

// ClearMarks drops every mark, hidden ones too.
func (o *Outline) ClearMarks() { o.marks = marks{} }

// Marks counts the marked pods that the filter lets through, and those that it hides.
func (o *Outline) Marks() (shown, hidden int) {
	if o.tree == nil {
		return 0, 0
	}
	shown = o.beneath[&o.tree.root]
	return shown, len(o.marked) - shown
}

// Selection lists the first pods, up to limit, that an action would take: the marked ones that the
// filter lets through, or without marks those at the cursor. Callers must not change the result.
func (o *Outline) Selection(limit int) []*board.Item {
	switch shown, hidden := o.Marks(); {
	case shown+hidden > 0:
		if limit = min(limit, shown); len(o.first) < limit {
			o.first = o.appendMarked(nil, &o.tree.root, limit)
		}
		return o.first[:limit:limit]
	case o.cursor != nil:
		return o.cursor.appendStuck(nil, limit)
	}
	return nil
}

func (m *marks) appendMarked(items []*board.Item, row *Row, limit int) []*board.Item {
	if row.Level == Pod && m.marked[row.Item.Pod.UID] {
		return append(items, row.Item)
	}
	for i := 0; i < len(row.children) && len(items) < limit && m.beneath[row] > 0; i++ {
		items = m.appendMarked(items, &row.children[i], limit)
	}
	return items
}
