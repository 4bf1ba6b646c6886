package report

import (
	"cmp"
	"slices"

	"github.com/unstick-k8s/unstick/internal/workload"
	"github.com/unstick-k8s/unstick/model/board"
)

// Order is how a list is sorted.
type Order string

// The orders. Rows that tie stay worst first.
const (
	ByHarm     Order = "harm"
	ByAge      Order = "age"
	ByName     Order = "name"
	ByDeadline Order = "deadline"
)

// Orders has the default first.
func Orders() []Order { return []Order{ByHarm, ByAge, ByName, ByDeadline} }

// last sorts what a condition holds for after the rest.
var last = map[bool]int{true: 1}

func (o Order) pods(current *board.Board) []*board.Item {
	items := current.Sorted()
	slices.SortStableFunc(items, func(a, b *board.Item) int {
		switch o {
		case ByAge:
			return a.Since.Compare(b.Since)
		case ByName:
			return cmp.Or(cmp.Compare(a.Pod.Namespace, b.Pod.Namespace), cmp.Compare(a.Pod.Name, b.Pod.Name))
		case ByDeadline:
			one, other := a.Verdict.Deadline, b.Verdict.Deadline
			return cmp.Or(last[one.IsZero()]-last[other.IsZero()], one.Compare(other))
		}
		return 0
	})
	return items
}

func (o Order) workloads(current *board.Board) []*workload.Uncreated {
	return slices.SortedStableFunc(slices.Values(current.Uncreated), func(a, b *workload.Uncreated) int {
		switch o {
		case ByAge:
			return a.Since.Compare(b.Since)
		case ByName:
			return a.Compare(b.ID)
		}
		return last[!a.NoneReady()] - last[!b.NoneReady()]
	})
}
