package kube

import (
	"context"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/plan"
)

// reader gives a Client and a Dump the reads that they share.
type reader struct{ source source }

type source interface {
	Facts(context.Context, model.Ref) (model.Facts, error)
	Related(context.Context, *model.Pod) model.Related
	ExplainClaims(context.Context, *model.Finding, []model.Claim) error
	Manifest(context.Context, model.Ref) ([]byte, error)
	Logs(ctx context.Context, ref model.Ref, container string, previous bool, lines int) (string, error)
	Namespaces(context.Context) ([]string, error)
	Find(ctx context.Context, name string, namespaces []string) ([]model.Ref, error)
	Denied(ctx context.Context, namespace string) []plan.Permission
}

// Facts returns the pod with its events and its node.
func (r *reader) Facts(ctx context.Context, ref model.Ref) (model.Facts, error) {
	return r.source.Facts(ctx, ref)
}

// Related returns what plans depend on: the pod's owner, budgets and claims.
func (r *reader) Related(ctx context.Context, pod *model.Pod) model.Related {
	return r.source.Related(ctx, pod)
}

// ExplainClaims adds the claims' own events, and their other users.
func (r *reader) ExplainClaims(ctx context.Context, finding *model.Finding, claims []model.Claim) error {
	return r.source.ExplainClaims(ctx, finding, claims)
}

// Manifest is the pod as JSON, without its managed fields.
func (r *reader) Manifest(ctx context.Context, ref model.Ref) ([]byte, error) {
	return r.source.Manifest(ctx, ref)
}

// Logs returns the container's last lines. A dump has none.
func (r *reader) Logs(ctx context.Context, ref model.Ref, container string, previous bool, lines int) (string, error) {
	return r.source.Logs(ctx, ref, container, previous, lines)
}

// Namespaces lists a cluster's namespaces, or those in which a dump has pods.
func (r *reader) Namespaces(ctx context.Context) ([]string, error) { return r.source.Namespaces(ctx) }

// Find returns the pods of that name in the namespaces, or in all when none is given.
func (r *reader) Find(ctx context.Context, name string, namespaces []string) ([]model.Ref, error) {
	return r.source.Find(ctx, name, namespaces)
}

// Denied lists what the user may not do in the namespace. A dump denies nothing.
func (r *reader) Denied(ctx context.Context, namespace string) []plan.Permission {
	return r.source.Denied(ctx, namespace)
}
