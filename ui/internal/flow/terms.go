package flow

import (
	"slices"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/plan"
)

// terms is what a set of plans asks of the user.
type terms struct {
	runnable int
	guards   []model.Guard
	// words must be typed in turn; with none, a button is enough.
	words []string
	// instead is the action to offer when every pod refuses and suggests the same.
	instead model.Action
}

func termsOf(action model.Action, plans []plan.Plan) terms {
	var t terms
	var nodes []string
	var suggested []model.Action
	for i := range plans {
		if refusal := plans[i].Refusal; refusal != nil {
			suggested = append(suggested, refusal.Instead)
			continue
		}
		t.runnable++
		for _, objection := range plans[i].Objections {
			if !slices.Contains(t.guards, objection.Guard) {
				t.guards = append(t.guards, objection.Guard)
			}
			if objection.Guard == model.Unfenced && !slices.Contains(nodes, plans[i].Pod.Node) {
				nodes = append(nodes, plans[i].Pod.Node)
			}
		}
	}
	switch {
	case t.runnable == 0:
		if suggested = slices.Compact(suggested); len(suggested) == 1 && suggested[0] != action {
			t.instead = suggested[0]
		}
	case len(plans) == 1 && len(nodes) == 1:
		t.words = nodes
	case len(plans) > 1 || action == model.ForceDelete || len(t.guards) > 0:
		t.words = append([]string{string(action)}, nodes...)
	}
	return t
}
