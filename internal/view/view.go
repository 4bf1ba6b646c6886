// Package view joins the boards of one or more sessions into what the dashboard shows: totals for
// the header, and entries for the list. Like the model, it is pure.
package view

import (
	"slices"
	"strings"
	"time"

	"github.com/unstick-k8s/unstick/internal/action"
	"github.com/unstick-k8s/unstick/internal/target"
	"github.com/unstick-k8s/unstick/internal/workload"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
)

// View is some boards at one moment. It and its entries are never changed once made.
type View struct {
	Boards []*board.Board
	// Entries holds what is stuck and what has just left, in no particular order.
	Entries []*Entry
	// Stuck counts the stuck pods, and Uncreated the workloads that cannot create theirs. Causes counts the distinct causes of both.
	Stuck, Uncreated, Causes int
	// Down holds the workloads that have no ready replica.
	Down []workload.State
	// Incidents is worst first, and Spanning has those of them that no single row stands for.
	Incidents, Spanning []*Incident
	// Standing holds the cordons, fences and suspensions that the user has left in place.
	Standing []action.Standing
	// Pods counts all pods in scope, and LostNodes the nodes that are not Ready.
	Pods, LostNodes int
}

// New takes at least one board, each of another context. Its cost grows with the boards.
func New(boards ...*board.Board) *View {
	v := &View{Boards: boards}
	for _, from := range boards {
		items := slices.Concat(from.Items, from.Departed)
		entries := make([]Entry, len(items))
		v.Entries = slices.Grow(v.Entries, len(items))
		for i, item := range items {
			entries[i] = podEntry(from, item)
			v.Entries = append(v.Entries, &entries[i])
		}
		for _, row := range from.Uncreated {
			entry := uncreatedEntry(from, row)
			v.Entries = append(v.Entries, &entry)
		}
		causes := map[board.GroupKey]bool{}
		for _, item := range from.Items {
			causes[item.Key()] = true
		}
		v.Stuck += len(from.Items)
		v.Uncreated += len(from.Uncreated)
		v.Causes += len(causes) + len(from.Uncreated)
		v.Down = append(v.Down, from.Down...)
		v.Standing = append(v.Standing, from.Standing...)
		v.Pods += from.Pods
		v.LostNodes += from.LostNodes
	}
	v.Incidents = append(incidentsOf(v.Entries), incidentsWithoutRows(boards)...)
	v.Spanning = slices.DeleteFunc(slices.Clone(v.Incidents), func(each *Incident) bool { return !each.SpansRows && each.Lead != nil })
	return v
}

// Names lists the first few workloads, and counts the rest.
func Names(workloads []workload.State) string {
	names := make([]string, min(len(workloads), 3))
	for i := range names {
		names[i] = workloads[i].Namespace + "/" + workloads[i].Name
	}
	if more := len(workloads) - len(names); more > 0 {
		return strings.Join(names, ", ") + " and " + model.Thousands(more) + " more"
	}
	return strings.Join(names, ", ")
}

// Primary is the board whose status stands for the view's. It is one that sees least, so that the
// view never looks healthy while a part of it is blind.
func (v *View) Primary() *board.Board {
	primary := v.Boards[0]
	for _, other := range v.Boards {
		if !other.Status.Current() {
			return other
		}
		if blindSpots(other) > blindSpots(primary) {
			primary = other
		}
	}
	return primary
}

func blindSpots(of *board.Board) int { return len(of.Status.Unseen) + len(of.Status.MissingNamespaces) }

// Status is that of the primary board.
func (v *View) Status() board.Status { return v.Primary().Status }

// Overdue counts the entries whose deadline has passed.
func (v *View) Overdue(now time.Time) int {
	overdue := 0
	for _, each := range v.Boards {
		overdue += each.Overdue(now)
	}
	return overdue
}

// Enforcing reports whether anything can happen by itself.
func (v *View) Enforcing() bool { return slices.ContainsFunc(v.Boards, enforcing) }

// Find returns the target's entry if it is still stuck, or else nil. It scans every entry.
func (v *View) Find(wanted target.Target) *Entry {
	for _, entry := range v.Entries {
		if entry.Target == wanted && entry.Stuck() {
			return entry
		}
	}
	return nil
}
