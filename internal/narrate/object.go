package narrate

import (
	"fmt"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/unstick-k8s/unstick/internal/incident"
	"github.com/unstick-k8s/unstick/internal/trim"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
)

const (
	// An explanation of a workload or a node spells out this many of its causes, and names this many of its pods.
	mostCauses = 10
	mostPods   = 20
)

// State says how a workload or a node is doing by its own status, as in "3 of 3 ready".
func State(object runtime.Object, now time.Time) string {
	switch object := object.(type) {
	case nil:
		return "it cannot be seen, so this goes by its pods alone"
	case *corev1.Node:
		return nodeState(trim.Node(object), now)
	case *batchv1.CronJob:
		active := model.Plural(len(object.Status.Active), "active Job")
		if ptr.Deref(object.Spec.Suspend, false) {
			return "suspended, with " + active
		}
		return active
	case *batchv1.Job:
		if job := trim.Job(object); job.Ended != "" {
			return "ended: " + job.Ended
		} else if job.Suspended {
			return "suspended"
		}
	}
	controller := trim.Controller(object)
	text := fmt.Sprintf("%d of %d ready", controller.Ready, controller.Desired)
	if controller.RollingOut {
		text += ", in a rollout"
	}
	return text
}

func nodeState(node *model.Node, now time.Time) string {
	parts := []string{"Ready"}
	if !node.Ready.True() {
		parts[0] = "not Ready for " + model.Age(now.Sub(node.Ready.Since))
	}
	if node.Cordoned {
		parts = append(parts, "cordoned")
	}
	if node.OutOfService {
		parts = append(parts, "marked out-of-service")
	}
	return strings.Join(append(parts, node.Pressures...), ", ")
}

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
