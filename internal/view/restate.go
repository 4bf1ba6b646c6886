package view

import (
	"slices"

	"github.com/unstick-k8s/unstick/model/board"
)

// Restate is New at no cost, for boards that differ from the view's in their status alone. It is nil for any others.
// The two views share their entries.
func (v *View) Restate(boards ...*board.Board) *View {
	if !slices.EqualFunc(v.Boards, boards, sameButForStatus) {
		return nil
	}
	next := *v
	if next.Boards = boards; v.clusters == nil {
		return &next
	}
	next.clusters = new(*v.clusters)
	next.clusters.parts = make([]*View, len(boards))
	for i, old := range v.clusters.parts {
		part := *old
		part.Boards, part.clusters = boards[i:i+1], next.clusters
		next.clusters.parts[i] = &part
	}
	return &next
}

// sameButForStatus compares all that New reads of a board.
func sameButForStatus(a, b *board.Board) bool {
	return a.Status.Source == b.Status.Source && a.Triage == b.Triage && a.Pods == b.Pods && a.Waiting == b.Waiting && a.LostNodes == b.LostNodes &&
		slices.Equal(a.Items, b.Items) && slices.Equal(a.Departed, b.Departed) && slices.Equal(a.Uncreated, b.Uncreated) &&
		slices.Equal(a.Down, b.Down) && slices.Equal(a.Standing, b.Standing)
}
