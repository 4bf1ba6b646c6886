package overview

import (
	"strconv"

	"github.com/unstick-k8s/unstick/internal/incident"
	"github.com/unstick-k8s/unstick/internal/view"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/ui/internal/canvas"
	"github.com/unstick-k8s/unstick/ui/internal/screen"
)

// leading is the incidents that stand above the tree: the worst few that span rows, or on a wall the worst of all.
func (m *Model) leading(env screen.Env) []*view.Incident {
	tree := m.Tree()
	if tree.Shape.Grouping == view.ByIncident || tree.Shape.Filter != "" || m.height < 12 {
		return nil
	}
	if env.Wall {
		return tree.View.Incidents[:min(len(tree.View.Incidents), env.Height/6)]
	}
	return tree.View.Spanning[:min(len(tree.View.Spanning), env.Height/10)]
}

// leadingHeight includes a gap beneath them, if there are lines to spare.
func (m *Model) leadingHeight(env screen.Env) int {
	height := len(m.leading(env))
	if height > 0 && env.Roomy() {
		height++
	}
	return height
}

func (m *Model) drawLeading(env screen.Env, width int) []canvas.Line {
	var lines []canvas.Line
	for _, each := range m.leading(env) {
		fix := canvas.Key.Text(canvas.TextIf(!env.Wall, string(each.Fix.Action)))
		room := min(width-1, 140)
		text := canvas.Join(canvas.Space(1), incidentLine(each, room-fix.Width()-3))
		lines = append(lines, canvas.Justify(text, fix, room))
	}
	return canvas.Fill(lines, m.leadingHeight(env))
}

// incidentLine has the root and the harm, each as fully as the width allows.
func incidentLine(of *view.Incident, width int) canvas.Line {
	role := canvas.Caution
	if of.Down {
		role = canvas.Danger
	}
	lead := role.Text(numberOf(of.Incident) + " " + canvas.TextIf(!of.Certain && of.Code != incident.Unknown, "likely: "))
	summary, harm := canvas.Join(lead, role.Text(model.Bound(of.Summary, 400))), canvas.Plain.Text(of.Harm)
	count := canvas.Plain.Text(model.Plural(len(of.Workloads), "workload"))
	return canvas.FirstThatFits(width,
		canvas.JoinWith(": ", summary, harm), canvas.JoinWith(": ", canvas.Join(lead, role.Text(of.Headline)), harm), canvas.JoinWith(": ", summary, count), summary)
}

func numberOf(of *incident.Incident) string { return "#" + strconv.Itoa(of.Rank) }
