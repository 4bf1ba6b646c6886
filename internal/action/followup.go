package action

import (
	"github.com/unstick-k8s/unstick/internal/target"
	"github.com/unstick-k8s/unstick/model"
)

// FollowUp is the action to offer once another has been taken. It is planned and confirmed like any other.
type FollowUp struct {
	Action model.Action
	// Targets are pods, each with its UID. There is at least one.
	Targets []target.Target
	// Summary is as in "evict the 3 stuck pods on node-2".
	Summary string
}
