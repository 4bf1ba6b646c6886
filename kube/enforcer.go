package kube

import (
	"context"

	"github.com/unstick-k8s/unstick/internal/coordination"
)

// The ConfigMaps that hold the enforcer's policy, and what its brakes have spent.
const (
	PolicyConfigMap = coordination.PolicyConfigMap
	StateConfigMap  = coordination.StateConfigMap
)

// Mandate is what a leader notes on its Lease, for dashboards to tell whether their countdowns will come true.
type Mandate struct {
	PolicySHA256 string
	Enforcing    bool
	// Scope is the comma-separated namespaces that it is limited to, and Filter any other limit.
	Scope, Filter string
}

// Enforcer is what a dashboard can find out about the enforcer.
type Enforcer struct {
	// Policy is nil when there is none, or the user may not read it.
	Policy []byte
	// Mandate is zero unless a leader is alive.
	Mandate
}

// Enforcer looks for the enforcer in the namespace.
func (c *Client) Enforcer(ctx context.Context, namespace string) (Enforcer, error) {
	found, err := c.coordination().Enforcer(ctx, namespace)
	return Enforcer{found.Policy, Mandate{found.PolicySHA256, found.Enforcing, found.Scope, found.Filter}}, err
}

func (c *Client) coordination() coordination.Client { return coordination.Client{Client: c.inner} }

// Candidate is one replica of the enforcer.
//
// Deprecated: only unstick enforce should hold its Lease.
type Candidate struct {
	Namespace string
	// Identity must be unique to the process.
	Identity string
	// Mandate is asked before each write of the Lease.
	Mandate func() Mandate
	// Blind is asked before each election: such a replica leaves the Lease to the others.
	Blind func() bool
	// Refused is told when the Lease can never be had as things are, for want of rights or of the namespace.
	Refused func(error)
	// Unanswered is told of a request that failed otherwise. It must not block.
	Unanswered func()
	// Lead runs for each term, whose ctx ends when the Lease is lost. Returning gives the Lease up.
	Lead func(ctx context.Context)
}

// Campaign runs for leader, again and again, until ctx ends and the last term has returned.
//
// Deprecated: only unstick enforce should hold its Lease.
func (c *Client) Campaign(ctx context.Context, candidate Candidate) {
	c.coordination().Campaign(ctx, coordination.Candidate{
		Namespace: candidate.Namespace, Identity: candidate.Identity,
		Ineligible: candidate.Blind, OnRefused: candidate.Refused, OnRequestFailed: candidate.Unanswered, Lead: candidate.Lead,
		Settings: func() coordination.Settings {
			m := candidate.Mandate()
			return coordination.Settings{PolicySHA256: m.PolicySHA256, Enforcing: m.Enforcing, Scope: m.Scope, Filter: m.Filter}
		},
	})
}

// State is the content of the StateConfigMap. All of it is empty while there is none.
type State struct {
	Ledger []byte
	// Leader is the identity that wrote it last.
	Leader string
	// Version is its resourceVersion.
	Version string

	// read carries the ConfigMap's labels and annotations from a read to a write.
	read coordination.State
}

// ReadState reads the enforcer's state afresh.
func (c *Client) ReadState(ctx context.Context, namespace string) (State, error) {
	read, err := c.coordination().ReadState(ctx, namespace)
	return State{read.Ledger, read.Leader, read.Version, read}, err
}

// WriteState stores the state and returns its new version, or ErrChanged if the stored one is not of its Version.
//
// Deprecated: only the enforcer's leader should write its state.
func (c *Client) WriteState(ctx context.Context, namespace string, state State) (version string, err error) {
	written := state.read
	written.Ledger, written.Leader, written.Version = state.Ledger, state.Leader, state.Version
	return c.coordination().WriteState(ctx, namespace, written)
}
