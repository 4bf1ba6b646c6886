package header

import (
	"slices"
	"strings"

	"github.com/unstick-k8s/unstick/internal/view"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/screen"
)

// warningLines takes at most a sixth of the screen. What does not fit is on the page that ! opens.
func warningLines(env screen.Env, width int) []canvas.Line {
	notices, room := Warnings(env.View), max(env.Height/6, 1)
	var lines []canvas.Line
	cut := false
	for i, notice := range notices {
		role := canvas.RoleOfTone(notice.Tone)
		block := canvas.Wrap(role.Text("! "), role, model.Bound(notice.Text, 2000), width)
		share := min(len(block), max(room-len(lines)-(len(notices)-1-i), 1), room-len(lines))
		if share > 0 && share < len(block) {
			block[share-1] = canvas.Join(block[share-1], role.Text(" …")).Cut(width)
		}
		lines, cut = append(lines, block[:share]...), cut || share < len(block)
	}
	if cut {
		more := canvas.Join(canvas.Key.Text(" !"), canvas.Muted.Text(" for more"))
		lines[len(lines)-1] = canvas.Join(lines[len(lines)-1].Fit(width-more.Width()), more)
	}
	return lines
}

// Warnings lists what is wrong with each board.
func Warnings(current *view.View) []model.Line {
	var notices []model.Line
	for _, each := range current.Boards {
		notices = append(notices, warningsOf(each.Status)...)
		if each.Triage != nil && len(each.Triage.Warnings) > 0 {
			notices = append(notices, model.Line{Text: "root causes may be missed: " + strings.Join(each.Triage.Warnings, "; "), Tone: model.Caution})
		}
	}
	return notices
}

func warningsOf(status board.Status) []model.Line {
	var notices []model.Line
	if status.Problem != "" {
		notices = append(notices, model.Line{Text: status.Problem, Tone: model.Danger})
	}
	if status.PolicyProblem != "" {
		notices = append(notices, model.Line{Text: "policy not reloaded, the last good one holds: " + status.PolicyProblem, Tone: model.Danger})
	}
	for _, kind := range status.Unseen {
		if !slices.ContainsFunc(status.Notices, func(notice string) bool { return strings.Contains(notice, kind) }) {
			notices = append(notices, model.Line{Text: "cannot see " + kind + ", so some causes may be missed", Tone: model.Caution})
		}
	}
	for _, notice := range status.Notices {
		notices = append(notices, model.Line{Text: notice, Tone: model.Caution})
	}
	return notices
}
