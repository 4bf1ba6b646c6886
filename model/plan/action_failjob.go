package plan

import (
	"cmp"
	"context"

	"github.com/unstick-k8s/unstick/internal/action"
	"github.com/unstick-k8s/unstick/model"
)

var failJob = definition{
	Spec: action.Spec{
		Name: model.FailJob, Kinds: podsOnly, Rights: rights(PatchJobs),
		Risk: action.Destructive, Takers: action.PeopleAndPolicies, Asks: action.NoInput,
		Summary: "End the Job that owns stuck pods, with all its other pods",
		Help:    "end the whole Job, with its other pods", Phrase: "fail its Job",
		Writes: "`activeDeadlineSeconds: 1` on the Job",
		Caveat: "The Job's healthy pods die too",
	},
	ending: leavesPod, needs: always(PatchJobs),
	refusal: func(d *draft) *Refusal {
		switch job := d.Related.Job; {
		case !d.Pod.Owner.IsJob():
			return refuse("NoJob", "", "no Job owns it")
		case job != nil && job.Ended != "":
			return refuse("Finished", "", "Job %s has already ended (%s)", job.Name, job.Ended)
		}
		return nil
	},
	guards: func(d *draft) []Objection { return d.endingGuards(cmp.Or(d.budgetRefusal(), d.budgetOfSiblings())) },
	steps: func(d *draft) []Step {
		return []Step{deadlineStep(WriteJob, "set activeDeadlineSeconds of Job "+d.Pod.Owner.Name+" to 1")}
	},
	predict: func(d *draft) []Consequence { return []Consequence{d.jobEnding()} },
	verify: func(ctx context.Context, d *draft, observer action.Observer) (State, string) {
		var job *model.Job
		ended := observer.Until(ctx, func() bool {
			job = observer.Job(ctx)
			return job != nil && job.Ended != ""
		})
		switch name := "Job " + d.Pod.Owner.Name; {
		case !ended:
			return Pending, "its deadline is set, but the Job controller has not acted yet"
		case job.Succeeded:
			return Failed, name + " completed before its deadline took effect"
		default:
			return Done, name + " has failed"
		}
	},
}
