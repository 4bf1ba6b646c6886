// Package outline is the dashboard's tree of reasons, causes and pods, with its cursor, folds and
// marks. Build does all the work that grows with the board, off the UI loop; moving and drawing
// touch only the rows in view.
package outline

import (
	"slices"
	"time"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
)

// Shape is how the user wants a board arranged.
type Shape struct {
	Grouping board.Grouping
	Filter   string
}

// Tree is a board in one shape. It is never changed once built.
type Tree struct {
	Board *board.Board
	Shape Shape
	Query Query
	// Causes counts those of the whole board, and Matches the stuck pods that pass the filter.
	Causes, Matches int

	root Row
	pods map[string]*Row
	// headings holds branches and causes, by Row.key.
	headings map[board.GroupKey]*Row
}

// Level is a row's depth.
type Level int

// The levels.
const (
	Branch Level = iota + 1
	Cause
	Pod
)

// Row is a branch, a cause or a pod.
type Row struct {
	Level Level
	// Branch is set on every row, and Group on causes and pods.
	Branch *board.Branch
	Group  *board.Group
	// Item is the pod, or the one that speaks for those beneath the row.
	Item *board.Item
	// Arrived is when the newest stuck pod at or beneath the row joined the board.
	Arrived time.Time
	// Alike counts a cause's stuck pods that the policy treats as it does Item, and Held those that it holds.
	Alike, Held int

	parent   *Row
	children []Row
	index    int
}

// Build filters and arranges a board, with the pods that have just left it.
func Build(from *board.Board, shape Shape) *Tree {
	query, items := narrow(slices.Concat(from.Items, from.Departed), shape.Filter)
	tree := &Tree{
		Board: from, Shape: shape, Query: query, Causes: countCauses(from.Items),
		pods: make(map[string]*Row, len(items)), headings: map[board.GroupKey]*Row{},
	}
	branches := board.Tree(items, shape.Grouping)
	tree.root.children = make([]Row, len(branches))
	for i, branch := range branches {
		row := &tree.root.children[i]
		*row = Row{Level: Branch, Branch: branch, parent: &tree.root, index: i, children: make([]Row, len(branch.Groups))}
		for j := range branch.Groups {
			tree.addCause(row, j)
		}
		row.Item = row.children[0].Item
		tree.headings[row.key()] = row
		tree.Matches += branch.Stuck
	}
	return tree
}

func (t *Tree) addCause(branch *Row, index int) {
	group, row := branch.Branch.Groups[index], &branch.children[index]
	*row = Row{
		Level: Cause, Branch: branch.Branch, Group: group, Item: group.Next,
		parent: branch, index: index, children: make([]Row, len(group.Items)),
	}
	for i, item := range group.Items {
		pod := &row.children[i]
		*pod = Row{Level: Pod, Branch: branch.Branch, Group: group, Item: item, parent: row, index: i}
		t.pods[item.Pod.UID] = pod
		if item.Left == "" {
			pod.Arrived, row.Arrived = item.Arrived, model.Latest(row.Arrived, item.Arrived)
		}
		if row.Item == nil || (row.Item.Left != "" && item.Left == "") {
			row.Item = item
		}
	}
	for _, item := range group.Items {
		if item.Left == "" && outlookOf(item) == outlookOf(row.Item) {
			row.Alike++
		}
		if item.Left == "" && item.Held != "" && item.Held != "Done" {
			row.Held++
		}
	}
	branch.Arrived = model.Latest(branch.Arrived, row.Arrived)
	t.headings[row.key()] = row
}

// outlook is what the policy would do about a pod, whenever that is.
type outlook struct {
	action            model.Action
	held              string
	enforced, snoozed bool
}

func outlookOf(item *board.Item) outlook {
	rule := item.Verdict.Rule
	return outlook{item.Action, item.Held, rule != nil && rule.Enforce, item.Snoozed && item.Verdict.Deadline.IsZero()}
}

func countCauses(items []*board.Item) int {
	causes := map[board.GroupKey]bool{}
	for _, item := range items {
		causes[item.Key()] = true
	}
	return len(causes)
}

// key identifies a branch or a cause from one tree to the next.
func (r *Row) key() board.GroupKey {
	if r.Level == Branch {
		return board.GroupKey{Branch: r.Branch.Title}
	}
	return r.Group.Key
}

// Single reports whether the row stands for exactly one pod.
func (r *Row) Single() bool { return r.Level == Pod || (r.Level == Cause && len(r.children) == 1) }

// Count is the number of stuck pods at or beneath the row.
func (r *Row) Count() int {
	switch {
	case r.Level == Branch:
		return r.Branch.Stuck
	case r.Level == Cause:
		return r.Group.Stuck
	case r.Item.Left == "":
		return 1
	}
	return 0
}

// appendStuck adds the pods at or beneath the row that have not left the board, until there are limit.
func (r *Row) appendStuck(items []*board.Item, limit int) []*board.Item {
	if r.Level == Pod && r.Item.Left == "" {
		return append(items, r.Item)
	}
	for i := 0; i < len(r.children) && len(items) < limit; i++ {
		items = r.children[i].appendStuck(items, limit)
	}
	return items
}

func (r *Row) eachStuck(visit func(pod *Row)) {
	if r.Level == Pod && r.Item.Left == "" {
		visit(r)
	}
	for i := range r.children {
		r.children[i].eachStuck(visit)
	}
}

// twin finds the same branch, cause or pod as a row of another tree; nil if it is not there.
func (t *Tree) twin(row *Row) *Row {
	if row.Level == Pod {
		return t.pods[row.Item.Pod.UID]
	}
	return t.headings[row.key()]
}
