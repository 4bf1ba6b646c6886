package act

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/unstick-k8s/unstick/internal/cluster"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/plan"
)

const (
	baseWait, longestGraceWaited = 20 * time.Second, 40 * time.Second
	// finalizerWait is how long a controller gets to let go of a pod by itself.
	finalizerWait = 3 * time.Second
	pollEvery     = 250 * time.Millisecond
	// listEvery is for a workload or a node, where each look lists pods.
	listEvery = time.Second
)

// verify watches for the effect of the writes.
func (r *run) verify(ctx context.Context) (plan.State, string) {
	p := r.current
	wait := baseWait + longestGraceWaited
	if p.Target.IsPod() {
		wait = baseWait + min(p.Pod.Grace, longestGraceWaited)
	} else if err := r.deleteBlockingPods(ctx); err != nil {
		return plan.Failed, "its template is rolled back, but " + err.Error()
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(r.Wait, wait))
	defer cancel()
	if last := p.Steps[len(p.Steps)-1]; last.IfKept && p.Target.IsPod() {
		if err := r.releaseFromJob(ctx, last); err != nil {
			return plan.Failed, "it is deleted, but its Job's finalizer keeps it, and its phase could not be set: " + err.Error()
		}
	}
	return plan.Verify(ctx, p, observer{r.Actor, p})
}

// observer is the action.Observer of one plan.
type observer struct {
	*Actor
	plan *plan.Plan
}

func (o observer) Until(ctx context.Context, seen func() bool) bool {
	pause := pollEvery
	if !o.plan.Target.IsPod() {
		pause = listEvery
	}
	for !seen() {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pause):
		}
	}
	return true
}

func (o observer) Pod(ctx context.Context, done func(*model.Pod) bool) (*model.Pod, error) {
	return o.Writer.Await(ctx, o.plan.Pod.Ref, done)
}

func (o observer) Job(ctx context.Context) *model.Job { return o.Reader.Related(ctx, o.plan.Pod).Job }

func (o observer) Server(ctx context.Context) (*model.Server, error) {
	user, name := o.plan.Pod.Notebook()
	return o.Hubs[o.plan.Pod.Namespace].Server(ctx, user, name)
}

// releaseFromJob gives a force-deleted pod the terminal phase that its Job waits for, if the Job keeps it.
func (r *run) releaseFromJob(ctx context.Context, step plan.Step) (err error) {
	released := func(pod *model.Pod) bool {
		return pod.Finished() || !slices.Contains(pod.Finalizers, plan.JobFinalizer)
	}
	for range conflictRetries {
		// The deletion cannot be taken back, so this step is seen through even if the user has stopped.
		waiting, cancel := context.WithTimeout(context.WithoutCancel(ctx), finalizerWait)
		pod, awaitErr := r.Writer.Await(waiting, r.current.Pod.Ref, released)
		cancel()
		if awaitErr != nil || pod == nil || released(pod) {
			return awaitErr
		}
		_, err = r.Writer.Write(context.WithoutCancel(ctx), cluster.Target{Ref: pod.Ref, ResourceVersion: pod.ResourceVersion}, step, false)
		if errors.Is(err, cluster.ErrGone) {
			return nil
		} else if !errors.Is(err, cluster.ErrChanged) {
			break
		}
	}
	return err
}
