package dumpfile

import (
	"encoding/json"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const eventsGroup = eventsv1.GroupName

// usedKinds has, by kind, the version that Read yields and a Writer writes.
var usedKinds = map[string]struct {
	version schema.GroupVersion
	empty   func() runtime.Object
}{
	"Pod":                   {corev1.SchemeGroupVersion, func() runtime.Object { return &corev1.Pod{} }},
	"Node":                  {corev1.SchemeGroupVersion, func() runtime.Object { return &corev1.Node{} }},
	"Event":                 {corev1.SchemeGroupVersion, func() runtime.Object { return &corev1.Event{} }},
	"PersistentVolumeClaim": {corev1.SchemeGroupVersion, func() runtime.Object { return &corev1.PersistentVolumeClaim{} }},
	"Job":                   {batchv1.SchemeGroupVersion, func() runtime.Object { return &batchv1.Job{} }},
	"StatefulSet":           {appsv1.SchemeGroupVersion, func() runtime.Object { return &appsv1.StatefulSet{} }},
	"PodDisruptionBudget":   {policyv1.SchemeGroupVersion, func() runtime.Object { return &policyv1.PodDisruptionBudget{} }},
}

type typeMeta struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
}

func (t typeMeta) isComplete() bool { return t.APIVersion != "" && t.Kind != "" }
func (t typeMeta) isList() bool     { return strings.HasSuffix(t.Kind, "List") }

// itemType is the type of a typed list's items. A plain List gives no kind.
func (t typeMeta) itemType() typeMeta {
	return typeMeta{APIVersion: t.APIVersion, Kind: strings.TrimSuffix(t.Kind, "List")}
}

func (t typeMeta) group() string {
	if group, _, found := strings.Cut(t.APIVersion, "/"); found {
		return group
	}
	return ""
}

func (t typeMeta) isUsed() bool {
	used, found := usedKinds[t.Kind]
	return found && (t.APIVersion == "" || t.group() == used.version.Group || t.Kind == "Event" && t.group() == eventsGroup)
}

// decode returns an object of a used kind. The beta versions of these kinds have the same fields.
func decode(t typeMeta, raw []byte) (runtime.Object, error) {
	used := usedKinds[t.Kind]
	object := used.empty()
	if t.group() == eventsGroup {
		object = &eventsv1.Event{}
	}
	if err := json.Unmarshal(raw, object); err != nil {
		return nil, err
	}
	switch typed := object.(type) {
	case *eventsv1.Event:
		object = coreEvent(typed)
	case *policyv1.PodDisruptionBudget:
		// An empty selector matches no pod in v1beta1, but every pod in v1.
		if selector := typed.Spec.Selector; t.APIVersion == "policy/v1beta1" && selector != nil &&
			len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
			typed.Spec.Selector = nil
		}
	}
	object.GetObjectKind().SetGroupVersionKind(used.version.WithKind(t.Kind))
	return object, nil
}

func coreEvent(event *eventsv1.Event) *corev1.Event {
	core := &corev1.Event{
		ObjectMeta:          event.ObjectMeta,
		InvolvedObject:      event.Regarding,
		Related:             event.Related,
		Type:                event.Type,
		Reason:              event.Reason,
		Action:              event.Action,
		Message:             event.Note,
		Source:              event.DeprecatedSource,
		FirstTimestamp:      event.DeprecatedFirstTimestamp,
		LastTimestamp:       event.DeprecatedLastTimestamp,
		Count:               event.DeprecatedCount,
		EventTime:           event.EventTime,
		ReportingController: event.ReportingController,
		ReportingInstance:   event.ReportingInstance,
	}
	if event.Series != nil {
		core.Series = &corev1.EventSeries{Count: event.Series.Count, LastObservedTime: event.Series.LastObservedTime}
	}
	return core
}
