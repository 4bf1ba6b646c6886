package incident

import (
	"testing"

	"github.com/unstick-k8s/unstick/internal/workload"
)

func TestReportsDifferInAnyOfTheirParts(t *testing.T) {
	made := func() *Report {
		only := &Incident{ID: "a", Rank: 1, Root: &Root{}}
		member := func() *Membership { return &Membership{Incident: only, Own: &Root{}} }
		return &Report{
			Incidents: []*Incident{only}, Details: map[workload.ID]*Detail{{}: {}},
			ByPod: map[string]*Membership{"uid": member()}, ByWorkload: map[workload.ID]*Membership{{}: member()},
		}
	}
	if !made().Equal(made()) || made().Equal(nil) {
		t.Fatal("a report should equal its like, and not none")
	}
	for name, change := range map[string]func(*Report){
		"pending":  func(r *Report) { r.Pending++ },
		"warnings": func(r *Report) { r.Warnings = []string{"unread"} },
		"incident": func(r *Report) { r.Incidents[0].Fix.Summary = "roll back" },
		"detail":   func(r *Report) { r.Details[workload.ID{}].Cleared = "it exists now" },
		"own root": func(r *Report) { r.ByPod["uid"].Own.Quote = "panic" },
		"via":      func(r *Report) { r.ByWorkload[workload.ID{}].Via = "postgres" },
	} {
		changed := made()
		if change(changed); changed.Equal(made()) {
			t.Errorf("a change of %s goes unnoticed", name)
		}
	}
}
