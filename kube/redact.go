package kube

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"

	"github.com/unstick-k8s/unstick/internal/redact"
	"github.com/unstick-k8s/unstick/model"
)

func manifest(pod *corev1.Pod) ([]byte, error) {
	pod = pod.DeepCopy()
	pod.APIVersion, pod.Kind, pod.ManagedFields = "v1", "Pod", nil
	return json.Marshal(pod)
}

// RedactManifest removes env values, commands and arguments from a pod's manifest, as a snapshot does.
func RedactManifest(whole []byte) ([]byte, error) { return redact.Manifest(whole) }

// RedactMessage removes the commands and values that a kubelet or a runtime quotes in a message.
func RedactMessage(message string) string { return redact.Message(message) }

// RedactPod returns a copy of the trimmed pod that is fit to share: without its note, without
// what its processes wrote as they ended, and without the commands that its messages quote.
func RedactPod(original *model.Pod) *model.Pod { return redact.PodWithoutNote(original) }
