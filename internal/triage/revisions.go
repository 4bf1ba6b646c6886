package triage

import (
	"time"

	"github.com/unstick-k8s/unstick/internal/incident"
	"github.com/unstick-k8s/unstick/internal/triage/revision"
)

// changeWindow is how soon after a rollout trouble must begin to have come with it.
const changeWindow = 10 * time.Minute

// revisions lists the workload's, newest first. unseen says that it has some, which cannot be read.
func (c *Case) revisions() (all []revision.Revision, unseen bool) {
	all, unseen = revision.List(c.Evidence, c.Workload, len(c.Items))
	for i := range all {
		// A ReplicaSet that is used again keeps its age, so its pods date the change.
		if all[i].Reused && c.Item != nil && revisionOf(c.Item.Pod) == all[i].Hash {
			all[i].At = c.Item.Pod.Created
		}
	}
	return all, unseen
}

func (c *Case) addRevisions(detail *incident.Detail) {
	all, unseen := c.revisions()
	if detail.RevisionsUnseen = unseen; len(all) == 0 {
		return
	}
	for _, each := range all {
		if each.Ready > 0 {
			detail.Serving = append(detail.Serving, incident.Serving{Revision: each.Number, Ready: each.Ready})
		}
	}
	newest := all[0]
	detail.Change = &incident.Change{Revision: newest.Number, At: newest.At, Cause: incident.WithoutSettings(newest.Cause)}
	if older := revision.Baseline(all); older != nil {
		onNewest := c.Item == nil || revisionOf(c.Item.Pod) == newest.Hash
		change := detail.Change
		change.From, change.Worked, change.Fields = older.Number, older.Worked, revision.Diff(older.Template, newest.Template)
		change.Involved = onNewest && (older.Worked || c.since().Sub(newest.At) < changeWindow)
	}
}
