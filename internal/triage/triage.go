// Package triage looks across objects: it finds the root cause of each stuck workload, and joins
// those with one root into an incident. Like the model it is pure. It asks an evidence.Reader for
// what it needs, and concludes what it can from the answers so far.
package triage

import (
	"time"

	"github.com/unstick-k8s/unstick/internal/evidence"
	"github.com/unstick-k8s/unstick/internal/incident"
	"github.com/unstick-k8s/unstick/internal/workload"
	"github.com/unstick-k8s/unstick/model/board"
)

// Triager triages one cluster's boards in turn. The zero value is ready for use.
type Triager struct {
	// last holds each case's conclusion, which stands while the evidence of its next crash is being read.
	last     map[caseKey]*conclusion
	readings readings
}

// Run triages the board. It asks about the worst cases first.
func (t *Triager) Run(current *board.Board, reader *evidence.Reader, now time.Time) *incident.Report {
	report := &incident.Report{Details: map[workload.ID]*incident.Detail{}}
	t.readings.turn()
	run := &scene{Board: current, Evidence: reader, Now: now, derived: map[any]any{}, readings: &t.readings}
	run.all = run.cases()
	concluded := make(map[caseKey]*conclusion, len(run.all))
	for _, c := range run.all {
		if report.Details[c.Workload] == nil {
			report.Details[c.Workload] = c.detail()
		}
		c.Detail = report.Details[c.Workload]
		var final bool
		if c.found, final = c.conclude(); !final && t.last[c.key] != nil {
			c.found, final = t.last[c.key], true
		}
		if final {
			concluded[c.key] = c.found
		}
	}
	t.last = concluded
	run.blameSickNodes()
	run.addIncidents(report)
	run.addFencedNodes(report)
	report.Warnings, report.Pending = reader.Warnings, reader.Pending
	return report
}

// Refusals is Run for the workloads that cannot create their pods alone, and asks only whether each is still refused.
func Refusals(current *board.Board, reader *evidence.Reader, _ time.Time) *incident.Report {
	report := &incident.Report{Details: map[workload.ID]*incident.Detail{}}
	for _, row := range current.Uncreated {
		report.Details[row.ID] = &incident.Detail{Cleared: cleared(row, reader)}
	}
	report.Warnings, report.Pending = reader.Warnings, reader.Pending
	return report
}
