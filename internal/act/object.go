package act

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/unstick-k8s/unstick/internal/action"
	"github.com/unstick-k8s/unstick/internal/cluster"
	"github.com/unstick-k8s/unstick/internal/survey"
	"github.com/unstick-k8s/unstick/internal/target"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/describe"
	"github.com/unstick-k8s/unstick/model/plan"
)

// ObjectWriter is a Writer that also takes workloads and nodes, and so the fixes.
type ObjectWriter interface {
	// Object reads a node, a workload, or a Deployment's ReplicaSet, with its kind set. Without a UID it goes by name.
	Object(context.Context, target.Target) (*action.Object, error)
	// Patch applies the step's strategic merge patch, and returns the version that it left.
	Patch(ctx context.Context, to target.Target, resourceVersion string, step plan.Step, dryRun bool) (string, error)
	RecordOn(ctx context.Context, about target.Target, reason, message string) error
}

func (a *Actor) objects() ObjectWriter {
	client, _ := a.Writer.(ObjectWriter)
	return client
}

// readObject fills in the situation of a target that is not a pod, or blocks it.
func (a *Actor) readObject(ctx context.Context, situation *plan.Situation, request plan.Request, agreed *plan.Plan) {
	if a.objects() == nil {
		situation.Blocked = &plan.Refusal{Code: "NoAction", Why: "only pods can be acted on here"}
		return
	}
	object, err := a.objects().Object(ctx, situation.Target)
	if err != nil {
		situation.Blocked = unreadable(err)
		return
	}
	situation.Target.UID, situation.Object = string(object.GetUID()), object
	if !specOf(request.Action).Takes(situation.Target.Kind) {
		return // the plan refuses it
	}
	if agreed != nil && agreed.Survey.Rollout != nil {
		request.Revision = agreed.Survey.Rollout.To.Number // the default may have moved since
	}
	surveyor := survey.Surveyor{Source: a.Reader, Object: a.objects().Object, Stuck: a.stuck}
	if _, live := a.Writer.(*cluster.Client); live {
		surveyor.KubeContext = a.Context
	}
	if situation.Survey, err = surveyor.Read(ctx, object, request); err != nil || ctx.Err() != nil {
		situation.Survey, situation.Blocked = nil, unreadable(errors.Join(err, ctx.Err()))
		return
	}
	situation.Related.Unread = surveyor.Unread
	switch rollout := situation.Survey.Rollout; {
	case rollout == nil || rollout.To == nil || rollout.Paused || rollout.Well():
	case agreed != nil:
		rollout.Elsewhere = agreed.Survey.Rollout.Elsewhere
	case a.Incidents != nil:
		report, err := a.Incidents(ctx, situation.Target.Namespace)
		if rollout.Elsewhere = survey.Elsewhere(report, situation.Target, rollout); err != nil {
			situation.Related.Unread = append(situation.Related.Unread, "whether the root is elsewhere: "+err.Error())
		}
	}
}

// stuck reads a pod's events and node only where its status leaves the question open.
func (a *Actor) stuck(ctx context.Context, pods []*model.Pod) map[string]*model.Finding {
	findings := map[string]*model.Finding{}
	var mu sync.Mutex
	var readers errgroup.Group
	readers.SetLimit(concurrentReads)
	for _, pod := range pods {
		readers.Go(func() error {
			defer utilruntime.HandleCrash()
			assessment := a.Assess(model.Facts{Pod: pod}, model.Related{})
			if assessment.Item == nil && assessment.Finding != nil {
				if facts, err := a.Reader.Facts(ctx, pod.Ref); err == nil {
					assessment = a.Assess(facts, model.Related{})
				}
			}
			mu.Lock()
			defer mu.Unlock()
			if assessment.Item != nil {
				findings[pod.UID] = assessment.Item.Finding
			}
			return nil
		})
	}
	_ = readers.Wait() // a pod that cannot be read is not known to be stuck
	return findings
}

// deleteBlockingPods takes a rollback's steps on pods. Half a rollback would leave the workload
// stuck, so they are seen through even if the user has stopped.
func (r *run) deleteBlockingPods(ctx context.Context) error {
	steps := slices.DeleteFunc(slices.Clone(r.current.Steps), func(step plan.Step) bool { return !step.IfKept })
	if len(steps) == 0 {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	waiting, cancel := context.WithTimeout(ctx, baseWait)
	defer cancel()
	// A controller that has yet to see the template would make the same pod again.
	watch, undone := observer{r.Actor, r.current}, false
	if !watch.Until(waiting, func() bool {
		progress, template, err := watch.Progress(waiting)
		undone = reflect.DeepEqual(template, r.current.Survey.Rollout.Template)
		return err == nil && progress.Observed
	}) {
		return fmt.Errorf("its controller has not seen that yet, so pod %s was not deleted", steps[0].Pod.Name)
	} else if undone {
		return nil // the verification says so
	}
	for _, step := range steps {
		if err := r.deleteIfUnready(ctx, step); err != nil {
			return fmt.Errorf("pod %s was not deleted: %w", step.Pod.Name, err)
		}
	}
	return nil
}

func (r *run) deleteIfUnready(ctx context.Context, step plan.Step) (err error) {
	for range conflictRetries {
		var facts model.Facts
		switch facts, err = r.Reader.Facts(ctx, step.Pod); {
		case errors.Is(err, cluster.ErrGone), errors.Is(err, cluster.ErrReplaced):
			return nil
		case err != nil:
			return err
		case facts.Pod.Deleting() || facts.Pod.Condition("Ready").True():
			return nil
		case facts.Node.Lost():
			return fmt.Errorf("node %s is lost", facts.Pod.Node)
		}
		if blocked := r.Blocked(); blocked != nil {
			return errors.New(blocked.Why)
		}
		if _, err = r.write(ctx, r.current, step, facts.Pod.ResourceVersion, false); errors.Is(err, cluster.ErrGone) {
			return nil
		} else if !errors.Is(err, cluster.ErrChanged) {
			break
		}
	}
	return err
}

func (o observer) Object(ctx context.Context) (*action.Object, error) {
	return o.objects().Object(ctx, o.plan.Target)
}

func (o observer) Progress(ctx context.Context) (action.Progress, map[string]any, error) {
	object, err := o.Object(ctx)
	if err != nil {
		return action.Progress{}, nil, err
	}
	return survey.Progress(object)
}

func (o observer) Pods(ctx context.Context) ([]*model.Pod, error) {
	return survey.Pods(ctx, o.Reader, o.plan.Object)
}

func (o observer) Trouble(pod *model.Pod) string {
	if finding := o.Assess(model.Facts{Pod: pod}, model.Related{}).Finding; finding != nil && !finding.Waiting {
		return describe.Headline(finding)
	}
	return ""
}
