package narrate

import (
	"time"

	"github.com/unstick-k8s/unstick/internal/incident"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
)

const (
	// An explanation of a workload or a node spells out this many of its causes, and names this many of its pods.
	mostCauses = 10
	mostPods   = 20
)

// Object explains a workload or a node. rows is a board with that object's rows alone.
func Object(title, state string, rows *board.Board, now time.Time) []model.Section {
	var head lines
	head.say("STATE", state, model.Plain)
	if len(rows.Items) > 0 {
		head.say("STUCK", model.Plural(len(rows.Items), "pod"), model.Caution)
	}
	sections := []model.Section{{Title: title, Lines: head}}
	evidenced := map[*incident.Incident]bool{}
	add := func(section model.Section, member *incident.Membership) {
		if sections = append(sections, section); member != nil && !evidenced[member.Incident] {
			evidenced[member.Incident], sections = true, append(sections, evidenceFor(member)...)
		}
	}
	for _, row := range rows.Uncreated {
		section := UncreatedDetails(row, rows, now)
		section.Title = "Pods that are never created"
		add(section, rows.Triage.OfWorkload(row.ID))
	}
	items, explained := rows.Sorted(), map[board.GroupKey]bool{}
	for _, item := range items {
		if !explained[item.Key()] && len(explained) < mostCauses {
			explained[item.Key()] = true
			add(Pod(item, rows, now), rows.Triage.OfPod(item.Pod.UID))
		}
	}
	if len(items) > 1 {
		sections = append(sections, stuckPods(items, now))
	}
	return sections
}

func stuckPods(items []*board.Item, now time.Time) model.Section {
	section := model.Section{Title: "Stuck pods"}
	for _, item := range items[:min(len(items), mostPods)] {
		cells := []string{item.Pod.String(), string(item.Reason) + "/" + string(item.Cause), model.Age(now.Sub(item.Since)), item.Pod.Node}
		section.Lines = append(section.Lines, model.Line{Cells: cells})
	}
	if len(items) > mostPods {
		section.Lines = append(section.Lines, model.Line{Text: "and " + model.Thousands(len(items)-mostPods) + " more", Tone: model.Muted})
	}
	return section
}
