package report

import (
	"cmp"
	"slices"

	"github.com/unstick-k8s/unstick/internal/incident"
	"github.com/unstick-k8s/unstick/internal/view"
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

// pods keeps those with one cause together, whichever clusters they are in.
func (c Clusters) pods(o Order) []located[*board.Item] {
	items, clusterOf := slices.Clip(c[0].Items), map[*board.Item]int{}
	for i, each := range c[1:] {
		items = append(items, each.Items...)
		for _, item := range each.Items {
			clusterOf[item] = i + 1
		}
	}
	pods := make([]located[*board.Item], 0, len(items))
	for _, branch := range board.Tree(items, board.ByReason) {
		for _, group := range branch.Groups {
			slices.SortStableFunc(group.Items, func(a, b *board.Item) int { return clusterOf[a] - clusterOf[b] })
			for _, item := range group.Items {
				pods = append(pods, locate(c, clusterOf[item], item))
			}
		}
	}
	slices.SortStableFunc(pods, func(first, second located[*board.Item]) int {
		switch a, b := first.row, second.row; o {
		case ByAge:
			return a.Since.Compare(b.Since)
		case ByName:
			return cmp.Or(cmp.Compare(first.context, second.context), cmp.Compare(a.Pod.Namespace, b.Pod.Namespace), cmp.Compare(a.Pod.Name, b.Pod.Name))
		case ByDeadline:
			one, other := a.Verdict.Deadline, b.Verdict.Deadline
			return cmp.Or(last[one.IsZero()]-last[other.IsZero()], one.Compare(other))
		}
		return 0
	})
	return pods
}

func (c Clusters) workloads(o Order) (rows []located[*workload.Uncreated]) {
	for i, each := range c {
		for _, row := range each.Uncreated {
			rows = append(rows, locate(c, i, row))
		}
	}
	slices.SortStableFunc(rows, func(a, b located[*workload.Uncreated]) int {
		switch o {
		case ByAge:
			return a.row.Since.Compare(b.row.Since)
		case ByName:
			return cmp.Or(cmp.Compare(a.context, b.context), a.row.Compare(b.row.ID))
		}
		return last[!a.row.NoneReady()] - last[!b.row.NoneReady()]
	})
	return rows
}

// numbered is an incident with its place in a report, which it shares with those that have its root in other clusters.
type numbered struct {
	located[*incident.Incident]
	number int
	alsoIn []string
	// first marks one incident of each number.
	first bool
}

func (c Clusters) incidents(o Order) (all []numbered) {
	lists, clusterOf := make([][]*incident.Incident, len(c)), map[*incident.Incident]int{}
	for i, each := range c {
		if each.Triage != nil {
			lists[i] = each.Triage.Incidents
		}
		for _, whole := range lists[i] {
			clusterOf[whole] = i
		}
	}
	for place, shared := range view.SharedRoots(lists...) {
		for i, whole := range shared {
			next := numbered{located: locate(c, clusterOf[whole], whole), number: place + 1, first: i == 0}
			for _, other := range shared {
				if other != whole {
					next.alsoIn = append(next.alsoIn, c.context(clusterOf[other]))
				}
			}
			all = append(all, next)
		}
	}
	slices.SortStableFunc(all, func(a, b numbered) int {
		switch o {
		case ByAge:
			return a.row.Since.Compare(b.row.Since)
		case ByName:
			return cmp.Compare(a.row.Object.String(), b.row.Object.String())
		}
		return 0
	})
	return all
}
