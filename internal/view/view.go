// Package view joins the boards of one or more sessions into what the dashboard shows: totals for
// the header, and entries for the list. Like the model, it is pure.
package view

import (
	"slices"
	"time"

	"github.com/unstick-k8s/unstick/internal/target"
	"github.com/unstick-k8s/unstick/model/board"
)

// View is some boards at one moment. It and its entries are never changed once made.
type View struct {
	Boards []*board.Board
	// Entries holds what is stuck and what has just left, in no particular order.
	Entries []*Entry
	// Stuck counts the entries that have not left, and Causes their distinct causes.
	Stuck, Causes int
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
		causes := map[board.GroupKey]bool{}
		for _, item := range from.Items {
			causes[item.Key()] = true
		}
		v.Stuck += len(from.Items)
		v.Causes += len(causes)
		v.Pods += from.Pods
		v.LostNodes += from.LostNodes
	}
	return v
}

// Primary is the board whose status stands for the view's. It is one that sees least, so that the
// view never looks healthy while a part of it is blind.
func (v *View) Primary() *board.Board {
	primary := v.Boards[0]
	for _, other := range v.Boards {
		if !other.Status.Current() {
			return other
		}
		if len(other.Status.Unseen) > len(primary.Status.Unseen) {
			primary = other
		}
	}
	return primary
}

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
