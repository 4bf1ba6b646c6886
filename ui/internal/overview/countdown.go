package overview

import (
	"cmp"
	"time"

	"github.com/unstick-k8s/unstick/internal/action"
	"github.com/unstick-k8s/unstick/internal/view"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/model/describe"
	"github.com/unstick-k8s/unstick/model/plan"
	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/outline"
)

// imminent is when a countdown starts to stand out.
const imminent = time.Minute

var actions = plan.Actions()

func specOf(item *board.Item) action.Spec {
	spec, _ := action.Find(actions, item.Action)
	return spec
}

// countdown is the policy column: a sign of urgency, then the fullest wording that fits.
func (m *Model) countdown(row *outline.Row, now time.Time, width int) canvas.Line {
	role, sign, wordings := countdownWords(row.Entry, now)
	if last, shared := m.sharedOutcome(row); shared && (row.Entry.Stuck() || last.State == plan.Done) {
		role, sign, wordings = canvas.RoleOfState(last.State), " ", []string{string(last.Action) + ": " + string(last.State), string(last.State)}
	} else if row.Level == outline.Cause && row.Group.LikeLead < row.Group.Stuck {
		wordings = mixedWords(row.Group, wordings)
	}
	choices := make([]canvas.Line, len(wordings))
	for i, wording := range wordings {
		choices[i] = role.Text(sign + " " + wording)
	}
	return canvas.FirstThatFits(width, choices...)
}

// mixedWords qualifies one pod's countdown for a group whose pods the policy treats differently.
func mixedWords(group *view.Group, wordings []string) []string {
	share := model.Thousands(group.LikeLead) + " of " + model.Thousands(group.Stuck)
	switch {
	case group.Held == group.Stuck:
		return []string{"all " + model.Thousands(group.Held) + " held"}
	case group.Lead.Item.Held == "" && group.LikeLead+group.Held == group.Stuck:
		share = model.Thousands(group.Held) + " held"
	}
	qualified := make([]string, len(wordings))
	for i, wording := range wordings {
		qualified[i] = wording + ", " + share
	}
	return qualified
}

func countdownWords(entry *view.Entry, now time.Time) (role canvas.Role, sign string, wordings []string) {
	item := entry.Item
	switch {
	case entry.Left == "recovered":
		return canvas.Good, " ", []string{entry.Left}
	case entry.Left != "":
		return canvas.Accent, " ", []string{entry.Left}
	case item.Verdict.Deadline.IsZero() && item.Snoozed:
		return canvas.Muted, " ", []string{"snoozed"}
	case item.Verdict.Rule == nil:
		return canvas.Muted, " ", []string{"no rule"}
	case item.Verdict.Deadline.IsZero():
		return canvas.Muted, " ", []string{"do nothing"}
	}

	left := item.Verdict.Deadline.Sub(now)
	role, sign, wordings = canvas.Plain, " ", deadlineWords(item, left, entry.Enforcing())
	switch {
	case !entry.Board.Status.Current():
		role, sign = canvas.Muted, "?"
	case item.Held != "":
		role = canvas.Muted
	case left <= 0 && specOf(item).Destructive():
		role, sign = canvas.Danger, "!"
	case left <= imminent:
		role, sign = canvas.Caution, "!"
	}
	return role, sign, wordings
}

// deadlineWords returns several wordings, from the longest to the shortest.
func deadlineWords(item *board.Item, left time.Duration, enforced bool) []string {
	name, clock := string(item.Action), model.Countdown(left)
	short := cmp.Or(specOf(item).Short, name)
	hold := describe.Held(item.Held)
	switch {
	case item.Held == "Done":
		return []string{name + ": done"}
	case item.Held != "" && left <= 0:
		return []string{name + " now, hold: " + hold, "hold: " + hold}
	case item.Held != "":
		return []string{name + " in " + clock + ", hold: " + hold, short + " " + clock + " hold: " + hold, clock + " hold: " + hold, clock + " " + hold, clock + " held"}
	}
	wouldOrWill := ""
	if enforced {
		if wouldOrWill = "would "; item.Verdict.Rule.Enforce {
			wouldOrWill = "WILL "
		}
	}
	if left <= 0 {
		return []string{wouldOrWill + name + " now, " + model.Age(-left) + " overdue", wouldOrWill + name + " now", wouldOrWill + short + " now"}
	}
	return []string{wouldOrWill + name + " in " + clock, wouldOrWill + name + " " + clock, wouldOrWill + short + " " + clock, wouldOrWill + clock}
}
