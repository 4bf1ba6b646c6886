package ui

import (
	"slices"
	"time"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/model/describe"
	"github.com/unstick-k8s/unstick/model/plan"
	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/outline"
)

// imminent is when a countdown starts to stand out.
const imminent = time.Minute

// acted is what the user has just done to a pod.
type acted struct {
	action model.Action
	state  plan.State
}

func stateRole(state plan.State) canvas.Role {
	switch state {
	case plan.Done:
		return canvas.Good
	case plan.Failed:
		return canvas.Danger
	}
	return canvas.Caution
}

// countdown is the policy column: a sign of urgency, then the fullest wording that fits.
func (a *app) countdown(row *outline.Row, width int, enforced bool) canvas.Line {
	role, sign, wordings := a.countdownWords(row.Item, enforced)
	if last, alike := a.actedOnAll(row); alike && (row.Item.Left == "" || last.state == plan.Done) {
		role, sign, wordings = stateRole(last.state), " ", []string{string(last.action) + ": " + string(last.state), string(last.state)}
	} else if row.Level == outline.Cause && row.Alike < row.Count() {
		wordings = mixedWords(row, wordings)
	}
	choices := make([]canvas.Line, len(wordings))
	for i, wording := range wordings {
		choices[i] = role.Text(sign + " " + wording)
	}
	return canvas.First(width, choices...)
}

// actedOnAll is what was just done to the row's pods, if it was the same for each.
func (a *app) actedOnAll(row *outline.Row) (last acted, alike bool) {
	last, alike = a.link.acted[row.Item.Pod.UID]
	if alike && row.Level == outline.Cause {
		alike = !slices.ContainsFunc(row.Group.Items, func(item *board.Item) bool { return item.Left == "" && a.link.acted[item.Pod.UID] != last })
	}
	return last, alike
}

// mixedWords qualifies one pod's countdown for a group whose pods the policy treats differently.
func mixedWords(row *outline.Row, wordings []string) []string {
	share := model.Thousands(row.Alike) + " of " + model.Thousands(row.Count())
	switch {
	case row.Held == row.Count():
		return []string{"all " + model.Thousands(row.Held) + " held"}
	case row.Item.Held == "" && row.Alike+row.Held == row.Count():
		share = model.Thousands(row.Held) + " held"
	}
	qualified := make([]string, len(wordings))
	for i, wording := range wordings {
		qualified[i] = wording + ", " + share
	}
	return qualified
}

func (a *app) countdownWords(item *board.Item, enforced bool) (role canvas.Role, sign string, wordings []string) {
	switch {
	case item.Left == "recovered":
		return canvas.Good, " ", []string{item.Left}
	case item.Left != "":
		return canvas.Accent, " ", []string{item.Left}
	case item.Verdict.Deadline.IsZero() && item.Snoozed:
		return canvas.Muted, " ", []string{"snoozed"}
	case item.Verdict.Rule == nil:
		return canvas.Muted, " ", []string{"no rule"}
	case item.Verdict.Deadline.IsZero():
		return canvas.Muted, " ", []string{"do nothing"}
	}

	left := item.Verdict.Deadline.Sub(a.now)
	role, sign, wordings = canvas.Plain, " ", deadlineWords(item, left, enforced)
	switch {
	case !a.link.status().Current():
		role, sign = canvas.Muted, "?"
	case item.Held != "":
		role = canvas.Muted
	case left <= 0 && item.Action.Destructive():
		role, sign = canvas.Danger, "!"
	case left <= imminent:
		role, sign = canvas.Caution, "!"
	}
	return role, sign, wordings
}

// deadlineWords gives ever shorter wordings.
func deadlineWords(item *board.Item, left time.Duration, enforced bool) []string {
	action, clock := string(item.Action), model.Countdown(left)
	short := action
	if item.Action == model.ForceDelete {
		short = "force-del"
	}
	hold := describe.Held(item.Held)
	switch {
	case item.Held == "Done":
		return []string{action + ": done"}
	case item.Held != "" && left <= 0:
		return []string{action + " now, hold: " + hold, "hold: " + hold}
	case item.Held != "":
		return []string{action + " in " + clock + ", hold: " + hold, short + " " + clock + " hold: " + hold, clock + " hold: " + hold, clock + " " + hold, clock + " held"}
	}
	mood := ""
	if enforced {
		if mood = "would "; item.Verdict.Rule.Enforce {
			mood = "WILL "
		}
	}
	if left <= 0 {
		return []string{mood + action + " now, " + model.Age(-left) + " overdue", mood + action + " now", mood + short + " now"}
	}
	return []string{mood + action + " in " + clock, mood + action + " " + clock, mood + short + " " + clock, mood + clock}
}
