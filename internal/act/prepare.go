// Package act carries out plans: a fresh read, a dry run, the journal, pinned writes, and a look at the result.
package act

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/unstick-k8s/unstick/internal/hub"
	"github.com/unstick-k8s/unstick/internal/journal"
	"github.com/unstick-k8s/unstick/kube"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/model/plan"
)

// Reader is a cluster or a dump.
type Reader interface {
	Facts(context.Context, model.Ref) (model.Facts, error)
	Related(context.Context, *model.Pod) model.Related
	Manifest(context.Context, model.Ref) ([]byte, error)
	Logs(ctx context.Context, pod model.Ref, container string, previous bool, lines int) (string, error)
	Forbids(ctx context.Context, permission plan.Permission, namespace, name string) bool
}

// Writer is a cluster or the demo.
type Writer interface {
	Who() string
	Write(ctx context.Context, target kube.Target, step plan.Step, dryRun bool) (resourceVersion string, err error)
	Await(ctx context.Context, pod model.Ref, done func(*model.Pod) bool) (*model.Pod, error)
	Record(ctx context.Context, pod *model.Pod, reason, message string, onOwner bool) error
}

// Actor plans and acts on one cluster.
type Actor struct {
	Reader Reader
	// Writer may be nil if Blocked always refuses.
	Writer  Writer
	Journal journal.Journal
	Context string
	// Hubs is by namespace.
	Hubs map[string]*hub.Client
	// Wait is how long an outcome is watched for; zero suits it to the pod's grace period.
	Wait time.Duration

	Now    func() time.Time
	Assess func(model.Facts, model.Related) board.Assessment
	// Blocked is asked again before every write.
	Blocked func() *plan.Refusal

	jobs         jobHistory
	replacements replacements
}

const concurrentReads = 8

// Prepare plans the request for each pod from a fresh read, and tries each step as a dry run.
func (a *Actor) Prepare(ctx context.Context, pods []model.Ref, request plan.Request, progress func(done int)) []plan.Plan {
	plans := make([]plan.Plan, len(pods))
	var readers errgroup.Group
	readers.SetLimit(concurrentReads)
	var mu sync.Mutex
	done := 0
	for i, pod := range pods {
		readers.Go(func() error {
			defer utilruntime.HandleCrash()
			plans[i], _ = a.prepare(ctx, pod, request, true)
			mu.Lock()
			defer mu.Unlock()
			if done++; progress != nil {
				progress(done)
			}
			return nil
		})
	}
	_ = readers.Wait() // failures are refusals
	plan.AddUp(plans)
	return plans
}

// prepare also returns the policy's view of the pod, which is nil if it is not stuck.
// Only a plan that has yet to be agreed mayFallBack to its rule's other action.
func (a *Actor) prepare(ctx context.Context, ref model.Ref, request plan.Request, mayFallBack bool) (plan.Plan, *board.Item) {
	situation := plan.Situation{Facts: model.Facts{Pod: &model.Pod{Ref: ref}}, Blocked: a.Blocked(), Now: a.Now()}
	if situation.Blocked != nil {
		return plan.Make(request, situation), nil
	}
	facts, err := a.Reader.Facts(ctx, ref)
	if err != nil {
		situation.Blocked = unreadable(err)
		return plan.Make(request, situation), nil
	}
	pod := facts.Pod
	situation.Facts, situation.Related, situation.Denied = facts, a.Reader.Related(ctx, pod), a.denied(ctx, pod)
	if request.Action.Destructive() && plan.UnderBudgets(pod) && !pod.Mirror && !slices.Contains(situation.Denied, plan.EvictPods) {
		situation.Related.Eviction = a.tryEviction(ctx, pod)
	}
	var hubRefusal *plan.Refusal
	if request.Action == model.StopServer {
		situation.Related.Server, hubRefusal = a.server(ctx, pod)
	}

	assessment := a.Assess(facts, situation.Related)
	item := assessment.Item
	if situation.WhyNot, situation.Now = assessment.WhyNot, a.Now(); item != nil {
		situation.Finding = item.Finding
		if rule := item.Verdict.Rule; mayFallBack && rule != nil && rule.Name == request.Rule && rule.Fallback != "" {
			request.Action = item.Action // the budget's real answer decides between evicting and its fallback
		}
	}
	request.Who = a.Writer.Who()
	if request.Finalizer == "" && len(pod.Finalizers) == 1 {
		request.Finalizer = pod.Finalizers[0]
	}
	made := plan.Make(request, situation)
	if made.Refusal == nil && hubRefusal != nil {
		made.Refuse(hubRefusal.Code, hubRefusal.Why)
	}
	a.dryRun(ctx, &made)
	return made, item
}

// denied asks about the very objects, since a role may name them.
func (a *Actor) denied(ctx context.Context, pod *model.Pod) []plan.Permission {
	var denied []plan.Permission
	for _, permission := range []plan.Permission{plan.EvictPods, plan.DeletePods, plan.PatchJobs, plan.PatchPods, plan.PatchStatus} {
		name := pod.Name
		if permission == plan.PatchJobs {
			name = pod.Owner.Name
		}
		if a.Reader.Forbids(ctx, permission, pod.Namespace, name) {
			denied = append(denied, permission)
		}
	}
	return denied
}

func unreadable(err error) *plan.Refusal {
	switch {
	case errors.Is(err, kube.ErrGone):
		return &plan.Refusal{Code: "Gone", Why: err.Error()}
	case errors.Is(err, kube.ErrReplaced):
		return &plan.Refusal{Code: "Replaced", Why: err.Error()}
	case errors.Is(err, context.Canceled):
		return &plan.Refusal{Code: "Stopped", Why: "stopped before anything was written"}
	}
	return &plan.Refusal{Code: "Unreadable", Why: err.Error()}
}

// tryEviction is nil when the server's answer says nothing about budgets.
func (a *Actor) tryEviction(ctx context.Context, pod *model.Pod) *model.EvictionAnswer {
	_, err := a.Writer.Write(ctx, kube.Target{Ref: pod.Ref}, plan.Step{Write: plan.WriteEviction}, true)
	if refused, ok := errors.AsType[*kube.Refused](err); ok && refused.Code == string(model.Budget) {
		return &model.EvictionAnswer{Refused: true, Why: refused.Why}
	} else if err != nil {
		return nil
	}
	return &model.EvictionAnswer{}
}

func (a *Actor) server(ctx context.Context, pod *model.Pod) (*model.Server, *plan.Refusal) {
	user, name := pod.Notebook()
	client := a.Hubs[pod.Namespace]
	if user == "" || client == nil {
		return nil, &plan.Refusal{Code: "NoHub", Why: fmt.Sprintf("no JupyterHub is configured for namespace %s; see --hub", pod.Namespace)}
	}
	server, err := client.Server(ctx, user, name)
	if err != nil {
		return nil, &plan.Refusal{Code: "Unreadable", Why: err.Error()}
	}
	return server, nil
}

// dryRun finds out about rights, quotas and admission before anything is half done.
func (a *Actor) dryRun(ctx context.Context, p *plan.Plan) {
	if p.Refusal == nil && p.Request.Action == model.FailJob && p.Related.Job == nil {
		p.Refuse("Unreadable", "Job "+p.Pod.Owner.Name+" is gone, or you may not read it")
	}
	for _, step := range p.Steps {
		if step.Write == plan.WriteHub {
			continue
		}
		target := targetOf(p, step)
		target.ResourceVersion = ""
		_, err := a.Writer.Write(ctx, target, step, true)
		if refused, ok := errors.AsType[*kube.Refused](err); ok {
			p.Refuse(refused.Code, fmt.Sprintf("the API server would refuse to %s: %s", step.Write, refused.Why))
			return
		} else if err != nil {
			refusal := unreadable(err)
			p.Refuse(refusal.Code, "in a dry run: "+refusal.Why)
			return
		}
	}
}

func targetOf(p *plan.Plan, step plan.Step) kube.Target {
	if job := p.Related.Job; step.Write == plan.WriteJob {
		return kube.Target{Ref: job.Ref, ResourceVersion: job.ResourceVersion}
	}
	return kube.Target{Ref: p.Pod.Ref, ResourceVersion: p.Pod.ResourceVersion}
}
