package view

import (
	"slices"

	"github.com/unstick-k8s/unstick/internal/incident"
	"github.com/unstick-k8s/unstick/internal/target"
	"github.com/unstick-k8s/unstick/internal/workload"
	"github.com/unstick-k8s/unstick/model/board"
)

// Narrow returns a board with only the rows of one workload, or of the pods on one node.
func Narrow(whole *board.Board, to target.Target) *board.Board {
	id := workload.ID{Namespace: to.Namespace, Kind: to.Kind, Name: to.Name}
	narrow := &board.Board{Status: whole.Status, Policy: whole.Policy, Triage: whole.Triage}
	narrow.Items = slices.DeleteFunc(slices.Clone(whole.Items), func(item *board.Item) bool {
		if to.Kind == target.KindNode {
			return item.Pod.Node != to.Name
		}
		owner := workload.ID{Namespace: item.Pod.Namespace, Kind: item.Pod.Owner.Kind, Name: item.Pod.Owner.Name}
		return id != owner && id != incident.WorkloadOf(item.Pod, item.Related)
	})
	narrow.Uncreated = slices.DeleteFunc(slices.Clone(whole.Uncreated), func(row *workload.Uncreated) bool {
		return row.ID != id && !slices.Contains(row.Refused, id)
	})
	return narrow
}
