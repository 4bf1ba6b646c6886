package narrate

import (
	"github.com/unstick-k8s/unstick/internal/incident"
	"github.com/unstick-k8s/unstick/model"
)

// Evidence is what the root of a member's incident rests on, if anything. The member may be nil.
func Evidence(member *incident.Membership) []model.Section { return evidenceFor(member) }
