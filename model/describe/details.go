package describe

import (
	"slices"
	"strings"
	"time"

	"github.com/unstick-k8s/unstick/internal/cause"
	"github.com/unstick-k8s/unstick/internal/phrase"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/model/diagnose"
)

// Details is everything known about one pod; for one that is not stuck, it starts with why not.
func Details(in board.Inspection, status board.Status, now time.Time) []model.Section {
	pod := in.Facts.Pod
	head := section{Title: pod.String()}
	if in.Item == nil {
		head.say("STATE", "not stuck: "+in.WhyNot, when(in.Finding == nil, model.Good))
		head.say("NOTE", note(pod, now), model.Caution)
	} else {
		item := *in.Item
		item.Related = in.Related
		head.say("STUCK", stuckFor(item.Finding, now), model.Caution)
		head.Lines = append(head.Lines, Summary(&item, status, now).Lines...)
		if item.Cause != cause.Exit && item.Cause != cause.OOMKilled && !strings.Contains(why(item.Finding, item.Related, now), item.Message) {
			head.say("MESSAGE", item.Message, model.Plain)
		}
	}
	unread := section{Title: "Not seen"}
	for _, kind := range status.Unseen {
		if !slices.ContainsFunc(in.Related.Unread, func(text string) bool { return strings.HasPrefix(text, kind) }) {
			unread.say("", kind+" were not available, so the diagnosis goes without them", model.Caution)
		}
	}
	for _, text := range in.Related.Unread {
		unread.say("", text, model.Caution)
	}
	return sections(head, unread, refusals(in.Finding), claims(in.Related.Claims, now), containers(pod, in.Finding, now),
		conditions(pod, now), timeline(in.Facts, len(in.Facts.Events), now), identity(pod, in.Related.Job, now), node(in.Facts, now))
}

func stuckFor(finding *model.Finding, now time.Time) string {
	return string(finding.Reason) + "/" + string(finding.Cause) + " for " + age(finding.Since, now) +
		when(finding.Estimated, " (estimated)") + when(Evidence(finding) != "", ": "+Evidence(finding))
}

func refusals(finding *model.Finding) section {
	table := section{Title: "Scheduler"}
	if finding == nil || finding.Reason != model.Unschedulable {
		return table
	}
	for i, refusal := range diagnose.Refusals(finding.Message) {
		if i == 0 {
			table.row(model.Muted, "NODES", "REASON")
		}
		nodes := "all"
		if refusal.Nodes > 0 {
			nodes = model.Thousands(refusal.Nodes)
		}
		table.row(model.Plain, nodes, strings.TrimPrefix(refusal.Text, "node(s) "))
	}
	return table
}

func claims(all []model.Claim, now time.Time) section {
	list := section{Title: "Claims"}
	for _, claim := range all {
		list.say("CLAIM", claim.Name+": "+join(", ", claim.Phase, when(claim.Class != "", "class "+claim.Class),
			when(claim.Volume != "", "volume "+claim.Volume), when(claim.Shared, "shared")), when(claim.Phase != "Bound", model.Caution))
		users := make([]string, len(claim.UsedBy))
		for i, pod := range claim.UsedBy {
			users[i] = pod.Name + when(pod.Node != "", " on "+pod.Node) + when(pod.Deleting(), " (terminating)")
		}
		list.say("USERS", phrase.Few(users, 5), model.Plain)
		list.events(claim.Events, recentEvents, now)
	}
	return list
}

func identity(pod *model.Pod, job *model.Job, now time.Time) section {
	about := section{Title: "Pod"}
	about.say("PHASE", join(", ", pod.Phase, pod.Reason, when(!pod.Created.IsZero(), "created "+ago(pod.Created, now))), model.Plain)
	switch workload := pod.Workload(); {
	case pod.Mirror:
		about.say("OWNER", "a static manifest on "+pod.Node, model.Plain)
	case pod.Owner.Kind == "":
		about.say("OWNER", "none: nothing recreates it", model.Plain)
	default:
		about.say("OWNER", workload.Kind+" "+workload.Name+
			when(workload.Kind != pod.Owner.Kind, ", through "+pod.Owner.Kind+" "+pod.Owner.Name), model.Plain)
	}
	if job != nil {
		about.say("JOB", join(", ", model.Plural(job.Failures, "failure"), when(!job.PerIndex, "backoffLimit "+model.Thousands(job.BackoffLimit)),
			model.Thousands(job.Active)+" active", when(job.Ended != "", "ended: "+job.Ended), when(job.CronJob != "", "from CronJob "+job.CronJob)), model.Plain)
	}
	if pod.Deleting() {
		about.say("DELETE", "requested "+ago(pod.Deleted.Add(-pod.Grace), now)+", with a grace period of "+model.Span(pod.Grace), model.Caution)
	}
	about.say("KEEPS", when(len(pod.Finalizers) > 0, "finalizers: "+strings.Join(pod.Finalizers, ", ")), model.Plain)
	about.say("ASKS", Resources(pod.Requests), model.Plain)
	about.say("UID", pod.UID, model.Muted)
	return about
}
