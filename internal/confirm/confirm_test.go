package confirm

import (
	"slices"
	"testing"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/plan"
)

func guarded(node string, guards ...model.Guard) plan.Plan {
	var p plan.Plan
	p.Pod = &model.Pod{Node: node}
	for _, guard := range guards {
		p.Objections = append(p.Objections, plan.Objection{Guard: guard})
	}
	return p
}

func TestWhatMustBeTyped(t *testing.T) {
	refused := plan.Plan{Refusal: &plan.Refusal{Instead: model.Delete}}
	for name, test := range map[string]struct {
		action model.Action
		plans  []plan.Plan
		want   []string
	}{
		"one plain pod":      {model.Delete, []plan.Plan{guarded("a")}, nil},
		"a dangerous action": {model.ForceDelete, []plan.Plan{guarded("a")}, []string{"force-delete"}},
		"several pods":       {model.Annotate, []plan.Plan{guarded("a"), guarded("a")}, []string{"annotate"}},
		"a guard":            {model.Delete, []plan.Plan{guarded("a", model.BarePod)}, []string{"delete"}},
		"an unfenced node":   {model.ForceDelete, []plan.Plan{guarded("a", model.Unfenced)}, []string{"a"}},
		"two unfenced nodes": {model.ForceDelete, []plan.Plan{guarded("a", model.Unfenced), guarded("b", model.Unfenced)}, []string{"force-delete", "a", "b"}},
		"nothing to run":     {model.Evict, []plan.Plan{refused, refused}, nil},
	} {
		if got := TermsOf(test.action, test.plans).Words; !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
	if got := TermsOf(model.Evict, []plan.Plan{refused, refused}).Instead; got != model.Delete {
		t.Errorf("got %q instead", got)
	}
}
