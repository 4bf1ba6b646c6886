package kube

import (
	"github.com/unstick-k8s/unstick/internal/redact"
	"github.com/unstick-k8s/unstick/model"
)

// RedactManifest removes env values, commands and arguments from a pod's manifest, as a snapshot does.
func RedactManifest(whole []byte) ([]byte, error) { return redact.Manifest(whole) }

// RedactMessage removes the commands and values that a kubelet or a runtime quotes in a message.
func RedactMessage(message string) string { return redact.Message(message) }

// RedactPod returns a copy of the trimmed pod that is fit to share: without its note, without
// what its processes wrote as they ended, and without the commands that its messages quote.
func RedactPod(original *model.Pod) *model.Pod { return redact.PodWithoutNote(original) }
