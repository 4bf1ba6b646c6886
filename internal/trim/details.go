package trim

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unstick-k8s/unstick/model"
)

// Manifest is the pod as JSON, whole but for its managed fields.
func Manifest(pod *corev1.Pod) ([]byte, error) {
	pod = pod.DeepCopy()
	pod.APIVersion, pod.Kind, pod.ManagedFields = "v1", "Pod", nil
	return json.Marshal(pod)
}

// NoteClaimUser adds the other pod to the users of those of the pod's claims that it mounts too.
func NoteClaimUser(claims []model.Claim, pod, other *model.Pod) {
	if other.UID == pod.UID || other.Namespace != pod.Namespace || other.Finished() {
		return
	}
	for i := range claims {
		if slices.Contains(other.Claims, claims[i].Name) {
			claims[i].UsedBy = append(claims[i].UsedBy, other)
		}
	}
}
