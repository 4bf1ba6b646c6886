package triage

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unstick-k8s/unstick/internal/evidence"
	"github.com/unstick-k8s/unstick/internal/incident"
	"github.com/unstick-k8s/unstick/internal/target"
)

const (
	revisionAnnotation    = "deployment.kubernetes.io/revision"
	changeCauseAnnotation = "kubernetes.io/change-cause"
	// changeWindow is how soon after a rollout trouble must begin to have come with it.
	changeWindow = 10 * time.Minute
)

// revision is one of a workload's ReplicaSets or ControllerRevisions.
type revision struct {
	number int
	// hash is the value of its pods' pod-template-hash or controller-revision-hash.
	hash     string
	template *corev1.PodTemplateSpec
	at       time.Time
	cause    string
	ready    int
	// worked says that it is known to have had ready replicas.
	worked bool
}

// revisionsQuery is answered afresh whenever the workload is seen to change.
func (c *Case) revisionsQuery() (evidence.Query, bool) {
	query := evidence.Query{Kind: "ControllerRevision", Namespace: c.Workload.Namespace}
	switch c.Workload.Kind {
	case target.KindDeployment:
		query.Kind = target.KindReplicaSet
	case target.KindStatefulSet, target.KindDaemonSet:
	default:
		return query, false
	}
	// Its selector keeps the templates of the namespace's other workloads from being read.
	owner := evidence.Query{Kind: c.Workload.Kind, Namespace: c.Workload.Namespace, Name: c.Workload.Name}
	answer, known := c.Evidence.Ask(owner)
	if !known && !c.Evidence.Failed(owner) {
		return query, false
	}
	for _, object := range answer.Objects {
		if selector, err := metav1.LabelSelectorAsSelector(selectorOf(object)); err == nil {
			query.Labels, query.Version = selector.String(), strconv.FormatInt(object.(metav1.Object).GetGeneration(), 10)
		}
	}
	return query, true
}

func selectorOf(object any) (selector *metav1.LabelSelector) {
	switch object := object.(type) {
	case *appsv1.Deployment:
		selector = object.Spec.Selector
	case *appsv1.StatefulSet:
		selector = object.Spec.Selector
	case *appsv1.DaemonSet:
		selector = object.Spec.Selector
	}
	return cmp.Or(selector, &metav1.LabelSelector{})
}

// revisions lists the workload's, newest first. unseen says that it has some, which cannot be read.
func (c *Case) revisions() (all []revision, unseen bool) {
	query, askable := c.revisionsQuery()
	if !askable {
		return nil, false
	}
	answer, known := c.Evidence.Ask(query)
	for _, object := range answer.Objects {
		if owner := metav1.GetControllerOfNoCopy(object.(metav1.Object)); owner == nil || owner.Kind != c.Workload.Kind || owner.Name != c.Workload.Name {
			continue
		}
		switch object := object.(type) {
		case *appsv1.ReplicaSet:
			all = append(all, c.ofReplicaSet(object))
		case *appsv1.ControllerRevision:
			all = append(all, c.ofControllerRevision(object))
		}
	}
	slices.SortFunc(all, func(a, b revision) int { return cmp.Or(b.number-a.number, b.at.Compare(a.at)) })
	return all, c.Evidence.Failed(query) || (known && len(all) == 0)
}

func (c *Case) ofReplicaSet(set *appsv1.ReplicaSet) revision {
	number, _ := strconv.Atoi(set.Annotations[revisionAnnotation]) // without one, time orders them
	found := revision{
		number: number, hash: set.Spec.Template.Labels[appsv1.DefaultDeploymentUniqueLabelKey], template: &set.Spec.Template,
		at: set.CreationTimestamp.Time, cause: set.Annotations[changeCauseAnnotation], ready: int(set.Status.ReadyReplicas), worked: set.Status.AvailableReplicas > 0,
	}
	// A ReplicaSet that is used again keeps its age, so its pods date the change.
	if _, reused := set.Annotations[revisionAnnotation+"-history"]; reused && c.Item != nil && revisionOf(c.Item.Pod) == found.hash {
		found.at = c.Item.Pod.Created
	}
	return found
}

func (c *Case) ofControllerRevision(stored *appsv1.ControllerRevision) revision {
	var patch struct {
		Spec struct{ Template corev1.PodTemplateSpec }
	}
	_ = json.Unmarshal(stored.Data.Raw, &patch) // a template that cannot be read is empty, and is not compared
	found := revision{
		number: int(stored.Revision), hash: stored.Labels[appsv1.ControllerRevisionHashLabelKey], template: &patch.Spec.Template,
		at: stored.CreationTimestamp.Time, cause: stored.Annotations[changeCauseAnnotation],
	}
	if c.Workload.Kind != target.KindStatefulSet {
		return found
	}
	found.hash = stored.Name
	if set, _ := evidence.Get[appsv1.StatefulSet](c.Evidence, c.Workload.Namespace, c.Workload.Name); set != nil && set.Status.CurrentRevision == stored.Name {
		// The status does not say which revision the ready pods have. Those on the new one are taken first.
		others := int(set.Status.UpdatedReplicas) - len(c.Items)
		if set.Status.UpdateRevision == stored.Name {
			others = 0
		}
		found.ready = max(min(int(set.Status.CurrentReplicas), int(set.Status.ReadyReplicas)-max(others, 0)), 0)
		found.worked = found.ready > 0
	}
	return found
}

// baseline is the revision to compare the newest with: the last that is known to have worked, else the one before.
func baseline(all []revision) *revision {
	if len(all) < 2 {
		return nil
	}
	return &all[max(slices.IndexFunc(all[1:], func(older revision) bool { return older.worked }), 0)+1]
}

func (c *Case) addRevisions(detail *incident.Detail) {
	all, unseen := c.revisions()
	if detail.RevisionsUnseen = unseen; len(all) == 0 {
		return
	}
	for _, each := range all {
		if each.ready > 0 {
			detail.Serving = append(detail.Serving, incident.Serving{Revision: each.number, Ready: each.ready})
		}
	}
	newest := all[0]
	detail.Change = &incident.Change{Revision: newest.number, At: newest.at, Cause: hideSettings(newest.cause)}
	if older := baseline(all); older != nil {
		onNewest := c.Item == nil || revisionOf(c.Item.Pod) == newest.hash
		change := detail.Change
		change.From, change.Worked, change.Fields = older.number, older.worked, diff(older.template, newest.template)
		change.Involved = onNewest && (older.worked || c.since().Sub(newest.at) < changeWindow)
	}
}

var setting = regexp.MustCompile(`(?s)(\b(?:env|patch|run|create|annotate)\b[^=]*?)(?:=|-p\b|--patch\b|\s--\s).*`)

// hideSettings cuts a recorded command, such as kubectl set env, before the first value.
func hideSettings(cause string) string { return setting.ReplaceAllString(cause, "$1…") }
