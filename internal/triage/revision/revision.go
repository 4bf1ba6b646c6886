// Package revision reads a workload's rollout history, and compares its templates. Incidents and
// rollback both use it, so that they name the same revision to go back to.
package revision

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unstick-k8s/unstick/internal/evidence"
	"github.com/unstick-k8s/unstick/internal/target"
	"github.com/unstick-k8s/unstick/internal/workload"
)

const (
	numberAnnotation = "deployment.kubernetes.io/revision"
	causeAnnotation  = "kubernetes.io/change-cause"
)

// Revision is one of a workload's ReplicaSets or ControllerRevisions.
type Revision struct {
	Name   string
	Number int
	// Hash is the value of its pods' pod-template-hash or controller-revision-hash.
	Hash     string
	Template *corev1.PodTemplateSpec
	// Stored is a ControllerRevision's own data, which also has the fields that Template does not know.
	Stored []byte
	// At is when it was first made. Reused says that a later rollout has gone back to it.
	At     time.Time
	Reused bool
	// Cause is its change-cause annotation, which may quote secrets.
	Cause string
	Ready int
	// Worked says that it is known to have had ready replicas.
	Worked bool
}

// List returns the workload's revisions, newest first. unseen says that it has some, which cannot be read.
// stuck counts the pods of the newest that are known not to be ready.
func List(reader *evidence.Reader, of workload.ID, stuck int) (all []Revision, unseen bool) {
	query := evidence.Query{Kind: "ControllerRevision", Namespace: of.Namespace}
	switch of.Kind {
	case target.KindDeployment:
		query.Kind = target.KindReplicaSet
	case target.KindStatefulSet, target.KindDaemonSet:
	default:
		return nil, false
	}
	ownerQuery := evidence.Query{Kind: of.Kind, Namespace: of.Namespace, Name: of.Name}
	answer, known := reader.Ask(ownerQuery)
	if !known && !reader.Failed(ownerQuery) {
		return nil, false
	}
	var owner metav1.Object
	for _, object := range answer.Objects {
		// Its selector keeps the templates of the namespace's other workloads from being read,
		// and its generation has them read afresh whenever it is seen to change.
		owner = object.(metav1.Object)
		query.Labels, query.Version = Selector(owner), strconv.FormatInt(owner.GetGeneration(), 10)
	}
	answer, known = reader.Ask(query)
	for _, object := range answer.Objects {
		if !controls(of, owner, object.(metav1.Object)) {
			continue
		}
		switch object := object.(type) {
		case *appsv1.ReplicaSet:
			all = append(all, ofReplicaSet(object))
		case *appsv1.ControllerRevision:
			all = append(all, ofControllerRevision(object, of.Kind))
		}
	}
	slices.SortFunc(all, func(a, b Revision) int { return cmp.Or(b.Number-a.Number, b.At.Compare(a.At)) })
	switch owner := owner.(type) {
	case *appsv1.StatefulSet:
		countByStatus(all, &owner.Status, stuck)
	case *appsv1.DaemonSet:
		// Its status names no revision, so its pods are read, but only where they could change the Baseline.
		if len(all) > 2 && owner.Status.UpdatedNumberScheduled < owner.Status.CurrentNumberScheduled {
			countByPods(all, reader, query)
		}
	}
	return all, reader.Failed(query) || (known && len(all) == 0)
}

// controls tells the workload from an earlier one of the same name, where both UIDs are known.
func controls(id workload.ID, owner, object metav1.Object) bool {
	controller := metav1.GetControllerOfNoCopy(object)
	if controller == nil || controller.Kind != id.Kind || controller.Name != id.Name {
		return false
	}
	return owner == nil || owner.GetUID() == "" || controller.UID == "" || controller.UID == owner.GetUID()
}

// Selector selects the pods and the revisions of a Deployment, StatefulSet or DaemonSet.
func Selector(owner any) string {
	var selector *metav1.LabelSelector
	switch owner := owner.(type) {
	case *appsv1.Deployment:
		selector = owner.Spec.Selector
	case *appsv1.StatefulSet:
		selector = owner.Spec.Selector
	case *appsv1.DaemonSet:
		selector = owner.Spec.Selector
	}
	parsed, err := metav1.LabelSelectorAsSelector(cmp.Or(selector, &metav1.LabelSelector{}))
	if err != nil {
		return ""
	}
	return parsed.String()
}

func ofReplicaSet(set *appsv1.ReplicaSet) Revision {
	number, _ := strconv.Atoi(set.Annotations[numberAnnotation]) // without one, time orders them
	_, reused := set.Annotations[numberAnnotation+"-history"]
	return Revision{
		Name: set.Name, Number: number, Hash: set.Spec.Template.Labels[appsv1.DefaultDeploymentUniqueLabelKey], Template: &set.Spec.Template,
		At: set.CreationTimestamp.Time, Reused: reused, Cause: set.Annotations[causeAnnotation],
		Ready: int(set.Status.ReadyReplicas), Worked: set.Status.AvailableReplicas > 0,
	}
}

func ofControllerRevision(stored *appsv1.ControllerRevision, kind string) Revision {
	var patch struct {
		Spec struct{ Template corev1.PodTemplateSpec }
	}
	_ = json.Unmarshal(stored.Data.Raw, &patch) // a template that cannot be read is empty, and is not compared
	found := Revision{
		Name: stored.Name, Number: int(stored.Revision), Hash: stored.Labels[appsv1.ControllerRevisionHashLabelKey], Template: &patch.Spec.Template,
		Stored: stored.Data.Raw, At: stored.CreationTimestamp.Time, Cause: stored.Annotations[causeAnnotation],
	}
	if kind == target.KindStatefulSet {
		found.Hash = stored.Name
	}
	return found
}

func countByStatus(all []Revision, status *appsv1.StatefulSetStatus, stuck int) {
	i := slices.IndexFunc(all, func(each Revision) bool { return each.Hash == status.CurrentRevision })
	if i < 0 {
		return
	}
	// The status does not say which revision the ready pods have. Those on the new one are taken first.
	others := int(status.UpdatedReplicas) - stuck
	if status.UpdateRevision == status.CurrentRevision {
		others = 0
	}
	all[i].Ready = max(min(int(status.CurrentReplicas), int(status.ReadyReplicas)-max(others, 0)), 0)
	all[i].Worked = all[i].Ready > 0
}

func countByPods(all []Revision, reader *evidence.Reader, selecting evidence.Query) {
	pods, _ := evidence.Select[corev1.Pod](reader, selecting)
	ready := map[string]int{}
	for _, pod := range pods {
		if slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue }) {
			ready[pod.Labels[appsv1.ControllerRevisionHashLabelKey]]++
		}
	}
	for i := range all {
		all[i].Ready = ready[all[i].Hash]
		all[i].Worked = all[i].Ready > 0
	}
}

// Baseline is the revision to compare the newest with: the last that is known to have worked, else the one before.
func Baseline(all []Revision) *Revision {
	if len(all) < 2 {
		return nil
	}
	return &all[max(slices.IndexFunc(all[1:], func(older Revision) bool { return older.Worked }), 0)+1]
}
