package plan

import (
	"slices"
	"strings"

	"github.com/unstick-k8s/unstick/model"
)

func (d *draft) ownerReaction() Consequence {
	pod, workload := d.Pod, d.Pod.Workload()
	owner := workload.Kind + " " + workload.Name
	switch kind := pod.Owner.Kind; {
	case kind == "" && !d.end.removes:
		return predict(Lost, "no owner: it stays Failed, and nothing recreates it")
	case kind == "":
		return predict(Lost, "no owner: gone for good")
	case pod.Owner.IsJob():
		return d.jobReaction()
	case !slices.Contains([]string{"ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet"}, kind):
		return predict(Unknown, "%s decides whether to recreate it; unstick does not know that controller", owner)
	case strings.HasPrefix(kind, "Replica") && (pod.Deleting() || pod.Finished()):
		return predict(Cleared, "%s no longer counts it, so only the old record goes", owner)
	case kind == "DaemonSet" && d.Finding.Cause == "Gone":
		return predict(Cleared, "%s needs no pod on a node that is gone, so only the old record goes", owner)
	case d.Related.TemplateChanged:
		return predict(Replaced, "%s recreates it from its newer template", owner)
	case kind == "DaemonSet" && d.nodeLost():
		return predict(Futile, "%s can recreate it only on the same lost node: this will not help", owner)
	case sameFault(d.Finding) != "":
		return predict(Futile, "%s recreates it with the same %s: this will not help", owner, sameFault(d.Finding))
	case kind == "DaemonSet":
		return predict(Replaced, "%s recreates it on the same node", owner)
	case kind == "StatefulSet":
		return predict(Replaced, "%s recreates it under the same name, once this one is gone", owner)
	}
	return predict(Replaced, "%s replaces it at once, perhaps on another node", owner)
}

// sameFault names the part of the template that a replacement would be stuck on too.
// It is empty when a fresh start or another node could help.
func sameFault(finding *model.Finding) string {
	switch cause := finding.Cause; finding.Reason {
	case model.ImagePull:
		if cause != "DiskFull" && cause != "Slow" && cause != model.Other {
			return "image"
		}
	case model.Config:
		return "configuration"
	case model.Volume:
		if strings.HasPrefix(string(cause), "Missing") || cause == "MultiAttach" {
			return "volume"
		}
	case model.Unschedulable:
		return "requirements"
	case model.StartError:
		return map[model.Cause]string{"Command": "command", "Hook": "hook"}[cause]
	case model.CrashLoop:
		if cause == "OOMKilled" {
			return "memory limit"
		}
		return "image and settings"
	}
	return ""
}
