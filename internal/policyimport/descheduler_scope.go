package policyimport

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/yamlfile"
)

// pluginKeys are the arguments that scope reads for every plugin.
var pluginKeys = []string{"namespaces", "labelSelector", "includingInitContainers"}

// evictor is which pods may be evicted at all: first by a profile's DefaultEvictor, then by one plugin.
type evictor struct {
	owners, selectors []string
	include, exclude  []string
	allow             []model.Guard
	minAge            time.Duration
	failedBarePods    bool
}

func (c *conversion) evictor(args yamlfile.Value) evictor {
	protections := get(args, "podProtections")
	c.noteUnreadKeys(args, deschedulerLosses, "labelSelector", "minPodAge", "podProtections",
		"evictLocalStoragePods", "evictDaemonSetPods", "evictSystemCriticalPods", "evictFailedBarePods")
	c.noteUnreadKeys(protections, deschedulerLosses, "defaultDisabled")
	unprotected := func(protection, olderKey string) bool {
		return slices.Contains(texts(get(protections, "defaultDisabled")), protection) || get(args, olderKey).Bool()
	}
	e := evictor{
		owners:         []string{"ReplicaSet", "StatefulSet", "Job", "ReplicationController"},
		selectors:      selector(get(args, "labelSelector")),
		minAge:         duration(get(args, "minPodAge")),
		failedBarePods: unprotected("FailedBarePods", "evictFailedBarePods"),
	}
	c.clockDiffers(get(args, "minPodAge"))
	if unprotected("DaemonSetPods", "evictDaemonSetPods") {
		e.owners = append(e.owners, "DaemonSet")
	}
	if unprotected("SystemCriticalPods", "evictSystemCriticalPods") {
		e.allow = []model.Guard{model.SystemCritical}
	}
	if !unprotected("PodsWithLocalStorage", "evictLocalStoragePods") {
		c.lost(args, "the default protection of pods with local storage: %s", wider)
	}
	return e
}

// scope narrows the profile's evictor by a plugin's arguments.
func (c *conversion) scope(args yamlfile.Value, e evictor, includeOwners []string, excludeOwners yamlfile.Value) evictor {
	for _, filter := range []string{"namespaces", "ownerKinds"} {
		c.noteUnreadKeys(get(args, filter), nil, "include", "exclude")
	}
	e.include, e.exclude = texts(get(args, "namespaces", "include")), texts(get(args, "namespaces", "exclude"))
	e.selectors = slices.Concat(e.selectors, selector(get(args, "labelSelector")))
	excluded := texts(excludeOwners)
	if !slices.Contains(e.owners, "DaemonSet") {
		excluded = append(excluded, "DaemonSet")
	}
	if len(includeOwners) > 0 {
		e.owners = includeOwners
	} else {
		c.differs(args, "owners: a rule lists the kinds that it takes, so add any custom controller to ownerKinds")
	}
	e.owners = slices.DeleteFunc(slices.Clone(e.owners), func(kind string) bool { return slices.Contains(excluded, kind) })
	if len(e.owners) == 0 {
		c.lost(args, "this plugin: no owner kind is left for it to take")
	}
	if setting := get(args, "includingInitContainers"); !setting.Bool() {
		c.differs(setting, "includingInitContainers: an init container's trouble always counts")
	}
	return e
}

func (c *conversion) addEviction(name string, e evictor, m match, after time.Duration) {
	if len(e.owners) == 0 {
		return // an empty list would take every owner
	}
	m.OwnerKinds, m.Namespaces, m.ExcludeNamespaces, m.Selector = e.owners, e.include, e.exclude, strings.Join(e.selectors, ",")
	c.add(rule{Name: name, Match: m, After: model.Span(max(after, e.minAge)), Action: model.Evict, Allow: e.allow})
}

// selector writes a LabelSelector as text, or as nothing if it selects every pod.
func selector(value yamlfile.Value) []string {
	value.Only("matchLabels", "matchExpressions")
	structured := &metav1.LabelSelector{MatchLabels: map[string]string{}}
	for _, label := range get(value, "matchLabels").Entries() {
		structured.MatchLabels[label.Key()] = label.Peek()
	}
	for _, item := range get(value, "matchExpressions").List() {
		item.Only("key", "operator", "values")
		structured.MatchExpressions = append(structured.MatchExpressions, metav1.LabelSelectorRequirement{
			Key: get(item, "key").Text(), Operator: metav1.LabelSelectorOperator(get(item, "operator").Text()), Values: texts(get(item, "values")),
		})
	}
	parsed, err := metav1.LabelSelectorAsSelector(structured)
	if err != nil {
		value.Errorf("labelSelector: %v", err)
	}
	if err != nil || parsed.Empty() {
		return nil
	}
	return []string{parsed.String()}
}
