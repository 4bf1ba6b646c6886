package narrate

import (
	"slices"
	"testing"

	"github.com/unstick-k8s/unstick/internal/incident"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
)

func TestASymptomsOutlookGoesWhereTheRootContradictsIt(t *testing.T) {
	for root, kept := range map[*incident.Root]bool{
		{Code: incident.ClusterFull}: true, {Code: incident.TooLarge}: false, {Code: incident.PullSecretMissing, Repaired: true}: false,
	} {
		symptom := model.Section{Lines: []model.Line{{Label: "WHY"}, {Label: "HEALS", Text: "yes, when pods end"}}}
		got := withTriage(symptom, nil, &incident.Membership{Incident: &incident.Incident{Root: root}, Own: root}, board.Live).Lines
		if slices.ContainsFunc(got, func(line model.Line) bool { return line.Label == "HEALS" }) != kept {
			t.Errorf("for %+v, got %+v", root, got)
		}
	}
}

func TestARolloutRestartIsCalledOne(t *testing.T) {
	if got := Difference(incident.Field{Path: "metadata.annotations.kubectl.kubernetes.io/restartedAt", New: "2026-01-15T12:00:00Z"}); got != "a rollout restart" {
		t.Errorf("got %q", got)
	}
}

func TestARootThatWhyHasSaidIsNotRepeated(t *testing.T) {
	root := &incident.Root{Code: incident.PodSecurity, Certain: true, Summary: "it violates Pod Security"}
	symptom := model.Section{Lines: []model.Line{{Label: "WHY", Text: "it cannot create its pods: " + root.Summary}}}
	if got := withTriage(symptom, nil, &incident.Membership{Incident: &incident.Incident{Root: root}, Own: root}, board.Live).Lines; len(got) != 1 {
		t.Errorf("got %+v", got)
	}
}
