package cluster

import (
	"context"
	"io"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/unstick-k8s/unstick/internal/cluster/wire"
	"github.com/unstick-k8s/unstick/internal/dumpfile"
	"github.com/unstick-k8s/unstick/internal/feed"
)

// Snapshot writes what is needed to reopen the scope's board, redacted. It returns what
// the user may not read, which is left out; pods must be readable.
func (c *Client) Snapshot(ctx context.Context, out io.Writer, source string, scope feed.Scope) (hidden []string, err error) {
	if c.ownNamespaceOnly(ctx, scope) {
		scope.Namespaces, hidden = []string{c.namespace}, []string{"all namespaces but " + c.namespace}
	}
	// The header says which kinds were listed, so that an empty list differs from a hidden one.
	info := dumpfile.Info{Now: c.Now(), Context: source, Selector: scope.Selector, Namespaces: scope.Namespaces, Listed: map[string]bool{}}
	for kind, resource := range snapshotKinds {
		for _, namespace := range scope.Each() {
			if err := c.tryListing(ctx, kind, namespace); apierrors.IsForbidden(err) && kind != "Pod" {
				hidden = append(hidden, resource)
				break
			} else if err != nil {
				return nil, ReadError(resource, err)
			}
		}
		info.Listed[kind] = !slices.Contains(hidden, resource)
	}
	for _, namespace := range scope.Namespaces {
		if isMissing(c.getNamespace(ctx, namespace)) {
			hidden = append(hidden, "namespace "+namespace+" (it does not exist)")
		}
	}
	slices.Sort(hidden)

	writer := &snapshotWriter{Writer: dumpfile.NewWriter(out, info), client: c, listed: info.Listed, kept: map[string]bool{}}
	writer.core(ctx, "Node", query{resource: "nodes"}, decoded(func(node *corev1.Node) error { return writer.Add(node) }))
	for _, namespace := range scope.Each() {
		writer.namespace(ctx, namespace, scope.Selector)
	}
	if writer.err != nil {
		return nil, writer.err
	}
	return hidden, writer.Close()
}

var snapshotKinds = map[string]string{
	"Pod": "pods", "Event": "events", "Node": "nodes", "PersistentVolumeClaim": "persistentvolumeclaims",
	"Job": "jobs", "PodDisruptionBudget": "poddisruptionbudgets",
}

func (c *Client) tryListing(ctx context.Context, kind, namespace string) error {
	ctx, cancel := c.WithTimeout(ctx)
	defer cancel()
	client := c.api.CoreV1().RESTClient()
	switch kind {
	case "Job":
		client = c.api.BatchV1().RESTClient()
	case "PodDisruptionBudget":
		client = c.api.PolicyV1().RESTClient()
	}
	return client.Get().NamespaceIfScoped(namespace, namespace != "" && kind != "Node").Resource(snapshotKinds[kind]).Param("limit", "1").Do(ctx).Error()
}

// snapshotWriter does nothing more after its first error.
type snapshotWriter struct {
	*dumpfile.Writer
	client *Client
	listed map[string]bool
	// kept holds the UIDs of the pods and claims written, and of the pods' owners.
	kept map[string]bool
	err  error
}

func (w *snapshotWriter) core(ctx context.Context, kind string, q query, visit func(wire.Object) error) {
	if w.err == nil && w.listed[kind] {
		_, err := w.client.list(ctx, q, visit)
		w.err = ReadError(q.String(), err)
	}
}

func (w *snapshotWriter) namespace(ctx context.Context, namespace, selector string) {
	w.core(ctx, "Pod", podQuery(namespace, selector), decoded(func(pod *corev1.Pod) error {
		if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
			w.kept[string(owner.UID)] = true
		}
		w.kept[string(pod.UID)] = true
		return w.Add(pod)
	}))
	w.core(ctx, "PersistentVolumeClaim", query{resource: "persistentvolumeclaims", namespace: namespace},
		decoded(func(claim *corev1.PersistentVolumeClaim) error {
			w.kept[string(claim.UID)] = true
			return w.Add(claim)
		}))
	w.core(ctx, "Event", query{resource: "events", namespace: namespace}, decoded(func(event *corev1.Event) error {
		if about := event.InvolvedObject; w.kept[string(about.UID)] && (about.Kind == "Pod" || about.Kind == "PersistentVolumeClaim") {
			return w.Add(event)
		}
		return nil
	}))

	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	var objects []runtime.Object
	if w.err == nil && w.listed["Job"] {
		jobs, err := w.client.api.BatchV1().Jobs(namespace).List(ctx, metav1.ListOptions{})
		for i := 0; err == nil && i < len(jobs.Items); i++ {
			if w.kept[string(jobs.Items[i].UID)] {
				objects = append(objects, &jobs.Items[i])
			}
		}
		w.err = ReadError("jobs", err)
	}
	if w.err == nil && w.listed["PodDisruptionBudget"] {
		budgets, err := w.client.api.PolicyV1().PodDisruptionBudgets(namespace).List(ctx, metav1.ListOptions{})
		for i := 0; err == nil && i < len(budgets.Items); i++ {
			objects = append(objects, &budgets.Items[i])
		}
		w.err = ReadError("disruption budgets", err)
	}
	for i := 0; w.err == nil && i < len(objects); i++ {
		w.err = w.Add(objects[i])
	}
}
