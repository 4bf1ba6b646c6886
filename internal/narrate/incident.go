package narrate

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/unstick-k8s/unstick/internal/incident"
	"github.com/unstick-k8s/unstick/internal/phrase"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
)

// Root is a root cause in one line, with the decisive line of its log, and "likely" before an inference.
func Root(root *incident.Root) string {
	if !root.Certain && root.Code != incident.Unknown {
		return "likely: " + Quoted(root)
	}
	return Quoted(root)
}

// Quoted is a root's summary, with the decisive line of its log.
func Quoted(root *incident.Root) string {
	if root.Quote == "" {
		return root.Summary
	}
	return root.Summary + ": " + root.Quote
}

// Harm says whom an incident hurts, as in "postgres is down, and 4 workloads wait on it".
func Harm(of *incident.Incident) string {
	whole, _ := Harms(of)
	return whole
}

// Harms is Harm, and the part of it to keep on a narrow screen: what is down, or else a count.
func Harms(of *incident.Incident) (whole, worst string) {
	var parts []string
	down, others := ownWorkloads(of)
	if worst = model.Plural(len(of.Workloads), "workload"); len(down) > 0 {
		worst = phrase.Few(down, 3) + agree(len(down), " is down", " are down")
		parts = append(parts, worst)
	}
	if len(others) > 0 {
		parts = append(parts, phrase.Few(others, 3)+agree(len(others), " is affected", " are affected"))
	}
	if of.Waiting > 0 {
		parts = append(parts, "and "+model.Plural(of.Waiting, "workload")+agree(of.Waiting, " waits on it", " wait on it"))
	}
	return cmp.Or(strings.Join(parts, ", "), "no pod waits for it"), worst
}

// ownWorkloads names those that do not merely wait on the others.
func ownWorkloads(of *incident.Incident) (down, others []string) {
	own, withName := of.Workloads[:len(of.Workloads)-of.Waiting], map[string]int{}
	for _, state := range own {
		withName[state.Name]++
	}
	for _, state := range own {
		name := state.Name
		if withName[name] > 1 {
			name = state.Namespace + "/" + name
		}
		if state.NoneReady() {
			down = append(down, name)
		} else {
			others = append(others, strings.TrimSpace(name+" "+Ready(&state)))
		}
	}
	return down, others
}

func agree(count int, singular, plural string) string {
	if count == 1 {
		return singular
	}
	return plural
}

// aboutIncident is what a pane adds about the root cause, and about the fix. Both are empty while no root is known.
func aboutIncident(member *incident.Membership, source board.State) (root, fix lines) {
	if member == nil || (member.Incident.Code == incident.Unknown && member.Via == "") {
		return nil, nil
	}
	whole := member.Incident
	text := Root(whole.Root)
	if member.Via != "" {
		text = fmt.Sprintf("it waits on Service %s, which is down: %s", member.Via, text)
	}
	root.say("ROOT", text, model.Caution)
	fix.say("FIX", whole.Fix.Summary, model.Plain)
	fix.offer(whole.Fix.Command, source)
	return root, fix
}

// evidenceOf is the section that shows what an incident's root rests on.
func evidenceOf(whole *incident.Incident) model.Section {
	var all lines
	for _, text := range whole.Evidence {
		all.say("", text, model.Plain)
	}
	for i, cells := range whole.Table {
		all = append(all, model.Line{Cells: cells})
		if i == 0 {
			all[len(all)-1].Tone = model.Muted
		}
	}
	return model.Section{Title: "Evidence", Lines: all}
}
