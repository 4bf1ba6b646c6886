package view

import (
	"cmp"
	"slices"

	"github.com/unstick-k8s/unstick/internal/incident"
	"github.com/unstick-k8s/unstick/internal/narrate"
	"github.com/unstick-k8s/unstick/model/board"
)

// Incident is one that has entries in the view. A report can lag, and still have some that are over.
type Incident struct {
	*incident.Incident
	// Key identifies it from one view to the next.
	Key string
	// Harm says whom it hurts.
	Harm string
	// Lead is one of the root's own entries, if it has any left.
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
