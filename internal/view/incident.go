package view

import (
	"cmp"
	"slices"

	"github.com/unstick-k8s/unstick/internal/incident"
	"github.com/unstick-k8s/unstick/internal/narrate"
	"github.com/unstick-k8s/unstick/model/board"
)

// Incident is one of the view's. A report can lag, and still have some whose entries have all left.
type Incident struct {
	*incident.Incident
	// Key identifies it from one view to the next.
	Key string
	// Harm says whom it hurts.
	Harm string
	// Lead is one of the root's own entries, if it has any left. It is nil for an incident that keeps nothing stuck.
	Lead *Entry
	// SpansRows says that it has more than one cause or workload, and Down that one of those has no ready replica.
	SpansRows, Down bool
}

func incidentsOf(entries []*Entry) (incidents []*Incident) {
	byIncident, firstKeys := map[*incident.Incident]*Incident{}, map[*Incident]board.GroupKey{}
	for _, entry := range entries {
		whole := entry.Incident()
		if whole == nil {
			continue
		}
		found := byIncident[whole]
		if found == nil {
			found = &Incident{Incident: whole, Key: entry.Target.Context + "/" + whole.ID, Harm: narrate.Harm(whole), Lead: entry}
			byIncident[whole], firstKeys[found], incidents = found, entry.Key(), append(incidents, found)
		}
		found.SpansRows = found.SpansRows || entry.Workload != found.Lead.Workload || entry.Key() != firstKeys[found]
		if found.Down = found.Down || entry.Down(); found.Lead.Member.Via != "" && entry.Member.Via == "" {
			found.Lead = entry
		}
	}
	slices.SortFunc(incidents, func(a, b *Incident) int { return cmp.Or(a.Rank-b.Rank, cmp.Compare(a.Key, b.Key)) })
	return incidents
}

func incidentsWithoutRows(boards []*board.Board) (incidents []*Incident) {
	for _, from := range boards {
		if from.Triage == nil {
			continue
		}
		for _, whole := range from.Triage.Incidents {
			if len(whole.Workloads) == 0 {
				incidents = append(incidents, &Incident{Incident: whole, Key: from.Status.Source + "/" + whole.ID, Harm: narrate.Harm(whole)})
			}
		}
	}
	return incidents
}

// OwnPods lists the stuck pods of the incident's root, without those that only wait on it.
func (v *View) OwnPods(of *incident.Incident) (pods []*Entry) {
	for _, entry := range v.Entries {
		if entry.Item != nil && entry.Incident() == of && entry.Member.Via == "" {
			pods = append(pods, entry)
		}
	}
	slices.SortFunc(pods, func(a, b *Entry) int { return cmp.Compare(a.Target.String(), b.Target.String()) })
	return pods
}
