package kube

import (
	"context"
	"io"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/unstick-k8s/unstick/internal/cluster"
	"github.com/unstick-k8s/unstick/internal/snapshot"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/model/plan"
	"github.com/unstick-k8s/unstick/model/policy"
)

// Connection says how to reach a cluster.
type Connection struct {
	// Kubeconfig has kubectl's flags applied to it.
	Kubeconfig clientcmd.ClientConfig
	Context    string
	ReadOnly   bool
	UserAgent  string
	// Unattended keeps a credential plugin from prompting.
	Unattended bool
}

// Client reads and writes one cluster.
type Client struct {
	reader
	inner *cluster.Client
}

// Connect makes first contact, so that a login can use the terminal before the caller takes it.
func Connect(ctx context.Context, c Connection) (*Client, error) {
	inner, err := cluster.Connect(ctx, cluster.Connection{
		Kubeconfig: c.Kubeconfig, Context: c.Context, ReadOnly: c.ReadOnly, UserAgent: c.UserAgent, Unattended: c.Unattended,
	})
	if err != nil {
		return nil, err
	}
	return &Client{reader{inner}, inner}, nil
}

// Close ends all connections.
func (c *Client) Close() { c.inner.Close() }

// Now is the API server's time.
func (c *Client) Now() time.Time { return c.inner.Now() }

// Namespace is the context's own.
func (c *Client) Namespace() string { return c.inner.Namespace() }

// Who is the user's name as the API server knows it.
func (c *Client) Who() string { return c.inner.Who() }

// Watch keeps the store current until ctx ends.
func (c *Client) Watch(ctx context.Context, scope Scope, store *board.Store) *Feed {
	return &Feed{c.inner.Watch(ctx, scope.internal(), store)}
}

// Snapshot writes what is needed to reopen the scope's board, redacted. It returns what had to be left out.
func (c *Client) Snapshot(ctx context.Context, out io.Writer, source string, scope Scope) (hidden []string, err error) {
	return snapshot.Save(ctx, c.inner, out, source, scope.internal(), board.Judge{Policy: policy.Builtin()})
}

// Await watches one pod until done says so or ctx ends, and returns its last state: nil once it is gone.
func (c *Client) Await(ctx context.Context, ref model.Ref, done func(*model.Pod) bool) (*model.Pod, error) {
	return c.inner.Await(ctx, ref, done)
}

// Write makes one request, once, pinned to the target's UID, and returns the version that it left.
//
// Deprecated: it skips unstick's guards and its journal. Run the unstick command for the action.
func (c *Client) Write(ctx context.Context, target Target, step plan.Step, dryRun bool) (string, error) {
	return writeResult(c.inner.Write(ctx, target.internal(), step, dryRun))
}

// Record leaves an Event on the pod, and on its owner too if asked.
//
// Deprecated: the Event passes for one of unstick's own.
func (c *Client) Record(ctx context.Context, pod *model.Pod, reason, message string, onOwner bool) error {
	return c.inner.Record(ctx, pod, reason, message, onOwner)
}
