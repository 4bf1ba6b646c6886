package plan

import (
	"slices"

	"github.com/unstick-k8s/unstick/model"
)

// jobReaction follows the Job controller: podFailurePolicy first, then backoffLimit.
func (d *draft) jobReaction() Consequence {
	job, name := d.Related.Job, "Job "+d.Pod.Owner.Name
	switch {
	case job == nil:
		return predict(Retried, "%s counts a failure, and retries up to its backoffLimit", name)
	case job.Ended != "":
		return predict(Cleared, "%s has ended (%s), so nothing replaces it", name, job.Ended)
	case d.Pod.Finished() || (d.Pod.Deleting() && !job.WaitsForFailure):
		return predict(Cleared, "%s has already counted it, so only the old record goes", name)
	}
	action, caveat := d.failureRule(job)
	switch {
	case action == "FailJob":
		return predict(JobEnds, "%s fails at once, by its podFailurePolicy%s%s", name, caveat, nextRun(job))
	case action == "FailIndex":
		return predict(JobEnds, "%s gives up on this index, by its podFailurePolicy%s", name, caveat)
	case action == "Ignore" && sameFault(d.Finding) != "":
		return predict(Futile, "%s ignores the failure and retries with the same %s, without limit: this will not help", name, sameFault(d.Finding))
	case action == "Ignore":
		return predict(Retried, "%s retries without counting a failure%s", name, caveat)
	case job.PerIndex:
		return predict(Retried, "%s retries this index, up to its backoffLimitPerIndex%s", name, caveat)
	case job.Failures >= job.BackoffLimit:
		return predict(JobEnds, "%s fails: its backoffLimit of %d is used up%s%s", name, job.BackoffLimit, caveat, nextRun(job))
	}
	retry := predict(Retried, "%s starts retry %d of %d", name, job.Failures+1, job.BackoffLimit)
	if fault := sameFault(d.Finding); fault != "" {
		retry.Text += ", with the same " + fault
	}
	retry.Text += caveat
	return retry
}

// failureRule returns the action of the first rule that the pod's conditions will match.
func (d *draft) failureRule(job *model.Job) (action, caveat string) {
	added := d.addedConditions()
	if d.end.evicts {
		added = append(added, "DisruptionTarget")
	}
	holds := func(wanted model.Condition) bool {
		if slices.Contains(added, wanted.Type) {
			return wanted.True()
		}
		return d.Pod.Condition(wanted.Type).Status == wanted.Status
	}
	for _, rule := range job.Rules {
		if len(rule.Conditions) == 0 && d.Pod.Node != "" {
			caveat = ", unless a rule on exit codes decides otherwise"
		}
		if slices.ContainsFunc(rule.Conditions, holds) {
			return rule.Action, caveat
		}
	}
	return "", caveat
}

func (d *draft) jobEnding() Consequence {
	job := d.Related.Job
	switch {
	case job == nil:
		return predict(JobEnds, "Job %s fails, and all its pods are deleted", d.Pod.Owner.Name)
	case job.Active > 1:
		return predict(JobEnds, "Job %s fails, and its %s too, healthy or not%s", job.Name, model.Plural(job.Active-1, "other pod")+" will die", nextRun(job))
	}
	return predict(JobEnds, "Job %s fails, and this pod is deleted%s", job.Name, nextRun(job))
}

func nextRun(job *model.Job) string {
	if job.CronJob == "" {
		return ""
	}
	return "; CronJob " + job.CronJob + " starts another on schedule"
}
