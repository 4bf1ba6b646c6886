// Package kube reads a cluster, or a dump of one, as the trimmed facts of package model.
//
// It is a thin layer over unstick's internal packages, which the program itself uses directly.
// Its types wrap theirs, so that what those gain does not become public.
package kube

import (
	"errors"
	"net/http"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/unstick-k8s/unstick/internal/cluster"
	"github.com/unstick-k8s/unstick/model"
)

// What a read or a write can find instead of the pod that it was meant for.
var (
	ErrGone     = cluster.ErrGone
	ErrReplaced = cluster.ErrReplaced
	ErrChanged  = cluster.ErrChanged
)

// ErrReadOnly is the answer to every write in read-only mode.
var ErrReadOnly = cluster.ErrReadOnly

// Refused is the API server's definite no: the write did not happen.
type Refused struct {
	// Code is Budget, Throttled, Forbidden or Rejected.
	Code string
	Why  string
}

func (r *Refused) Error() string { return r.Why }

// writeResult gives a refusal the type that callers look for.
func writeResult(version string, err error) (string, error) {
	if refused, ok := errors.AsType[*cluster.Refused](err); ok {
		err = &Refused{Code: refused.Code, Why: refused.Why}
	}
	return version, err
}

// NodesHidden is the notice for a user who may not read nodes.
//
// Deprecated: look for "nodes" in board.Status.Unseen.
const NodesHidden = cluster.NodesHidden

// Target is the object that a step writes to: a pod, or for plan.WriteJob a Job.
type Target struct {
	model.Ref
	// ResourceVersion, if set, pins a step that asks for it.
	ResourceVersion string
}

func (t Target) internal() cluster.Target {
	return cluster.Target{Ref: t.Ref, ResourceVersion: t.ResourceVersion}
}

// Contexts returns the kubeconfig's current context, and all of them.
func Contexts(kubeconfig clientcmd.ClientConfig) (current string, all []string) {
	return cluster.Contexts(kubeconfig)
}

// ReadOnlyTransport lets through only reads, and the reviews by which a user asks about themselves.
func ReadOnlyTransport(next http.RoundTripper) http.RoundTripper {
	return cluster.ReadOnlyTransport(next)
}
