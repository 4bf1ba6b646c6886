package kube

import (
	"context"
	"time"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/model/plan"
)

// Playground is a dump that takes writes, in memory.
//
// Deprecated: it imitates a cluster only as far as unstick --demo needs.
type Playground struct{ *Dump }

// Feed fills the store, and keeps it up to date with later writes.
func (p *Playground) Feed(scope Scope, store *board.Store) (*Feed, error) {
	return wrapFeed(p.playground.Feed(scope.internal(), store))
}

// Who is the demo's user.
func (p *Playground) Who() string { return p.playground.Who() }

// Write applies the step to the pod in memory.
func (p *Playground) Write(ctx context.Context, target Target, step plan.Step, dryRun bool) (string, error) {
	return writeResult(p.playground.Write(ctx, target.internal(), step, dryRun))
}

// KeepCrashing moves the containers' last restarts on by the span, so that the loops do not age away.
func (p *Playground) KeepCrashing(span time.Duration) { p.playground.KeepCrashing(span) }

// Await returns at once, as every effect here is immediate.
func (p *Playground) Await(ctx context.Context, ref model.Ref, done func(*model.Pod) bool) (*model.Pod, error) {
	return p.playground.Await(ctx, ref, done)
}

// Record adds the event to the pod's timeline.
func (p *Playground) Record(ctx context.Context, pod *model.Pod, reason, message string, onOwner bool) error {
	return p.playground.Record(ctx, pod, reason, message, onOwner)
}
