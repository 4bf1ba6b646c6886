package diagnose

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/unstick-k8s/unstick/internal/cause"
	"github.com/unstick-k8s/unstick/model"
)

func (e *exam) unschedulable() *model.Finding {
	pod := e.Pod
	scheduled := pod.Condition("PodScheduled")
	failures := e.find(pod.Created, reasonIs("FailedScheduling"))
	finding := &model.Finding{Reason: model.Unschedulable, Since: pod.Created, Message: scheduled.Message}
	switch {
	case len(pod.Gates) > 0:
		finding.Cause, finding.Waiting, finding.Queued = cause.Gated, true, true
		finding.Message = "held by scheduling gates: " + strings.Join(pod.Gates, ", ")
		return finding
	case scheduled.Reason == "SchedulingGated":
		// The gates are off, and no scheduler has looked yet. When that happened is not recorded.
		finding.Cause, finding.Waiting, finding.Queued = cause.Gated, true, true
		return finding
	case scheduled.Status == "" && len(failures) == 0:
		if queued := e.find(pod.Created, reasonIs("Scheduling")); len(queued) > 0 {
			// YuniKorn announces a pod that it queues, and sets no condition until its turn comes.
			finding.Cause, finding.Waiting, finding.Queued = cause.Gated, true, true
			finding.Message = text(queued.newest())
			return finding
		}
		finding.Cause, finding.Waiting = cause.NoScheduler, true
		finding.Message = "no scheduler has reported on this pod; it asks for " + pod.Scheduler
		return finding
	}

	if finding.Message == "" {
		finding.Message = text(failures.newest())
	}
	finding.Cause = schedulingCause(finding.Message)
	finding.Since = model.Latest(pod.Created, scheduled.Since)
	if scheduled.Since.IsZero() || pod.Generation > 1 || pod.Labels["kueue.x-k8s.io/managed"] != "" || e.wasGated(finding.Since) {
		// Lifting a gate moves no timestamp, and time spent queued is not time spent failing.
		failures.date(finding, finding.Since, time.Time{})
	}
	if finding.Cause == cause.MissingPVC || finding.Cause == cause.UnboundPVC || finding.Cause == cause.VolumeAffinity {
		finding.Subject = firstGroup(claimName, finding.Message)
		if finding.Subject == "" {
			finding.Subject = strings.Join(pod.Claims, ",")
		}
	}
	finding.Queued = pod.NominatedNode != "" || e.nodeIsComing()
	finding.Waiting = finding.Queued
	return finding
}

// wasGated reports whether a watcher saw the pod's gates, or has since dated it later than its condition.
func (e *exam) wasGated(conditionSince time.Time) bool {
	previous := e.memory.Previous
	return previous != nil && previous.Reason == model.Unschedulable && (previous.Cause == cause.Gated || previous.Since.After(conditionSince))
}

// scaleUpWindow is how long an autoscaler waits for a node by default before it gives up.
const scaleUpWindow = 15 * time.Minute

func (e *exam) nodeIsComing() bool {
	latest := e.find(e.Pod.Created, isScaleUp).newest()
	return (latest.Reason == "TriggeredScaleUp" || latest.Reason == "Nominated") && e.before(latest.Last.Add(scaleUpWindow))
}

// Refusal is one of the scheduler's reasons. Nodes is 0 when it concerns the pod as a whole.
type Refusal struct {
	Nodes int
	Text  string
}

var (
	claimName      = regexp.MustCompile(`(?i)persistentvolumeclaims? "([^"]+)"`)
	refusalsStart  = regexp.MustCompile(`\d+/\d+ nodes are (?:un)?available[:,] `)
	refusalsEnd    = regexp.MustCompile(`\.?,? (?:no new claims to deallocate|still not schedulable|preemption: )|\. not found$|\.+$`)
	countedRefusal = regexp.MustCompile(`(?:^|, )(\d+) `)
)

// Refusals splits the scheduler's "0/5 nodes are available" message; any other gives nothing.
func Refusals(message string) []Refusal {
	start := refusalsStart.FindStringIndex(message)
	if start == nil {
		return nil
	}
	list := message[start[1]:]
	if end := refusalsEnd.FindStringIndex(list); end != nil {
		list = list[:end[0]]
	}
	counts := countedRefusal.FindAllStringSubmatchIndex(list, -1)
	if len(counts) == 0 || counts[0][0] != 0 {
		return []Refusal{{Text: list}}
	}
	refusals := make([]Refusal, len(counts))
	for i, count := range counts {
		end := len(list)
		if i+1 < len(counts) {
			end = counts[i+1][0]
		}
		nodes, _ := strconv.Atoi(list[count[2]:count[3]]) // the pattern admits only digits
		refusals[i] = Refusal{Nodes: nodes, Text: list[count[1]:end]}
	}
	return refusals
}

// filterOrder is the order in which the scheduler's filters run. A node reports only the first
// that it fails, so the latest one in a message is what the best-fitting nodes lack.
// Unknown wording is taken to come after the filters that merely pick a node pool.
var filterOrder = []model.Cause{
	cause.Taint, cause.Affinity, model.Other, cause.Ports, cause.InsufficientResources,
	cause.VolumeAffinity, cause.UnboundPVC, cause.MissingPVC, cause.Topology, podAffinity,
}

// podAffinity is reported as Affinity, though its filter runs last.
const podAffinity model.Cause = "PodAffinity"

func schedulingCause(message string) model.Cause {
	found := refine(model.Unschedulable, message)
	if refusals := Refusals(message); len(refusals) > 0 && found != cause.NoNodes {
		found = filterOrder[0]
		for _, refusal := range refusals {
			next := refine(model.Unschedulable, refusal.Text)
			if slices.Index(filterOrder, next) > slices.Index(filterOrder, found) {
				found = next
			}
		}
	}
	if found == podAffinity {
		return cause.Affinity
	}
	return found
}

func firstGroup(pattern *regexp.Regexp, message string) string {
	if groups := pattern.FindStringSubmatch(message); groups != nil {
		return groups[1]
	}
	return ""
}
