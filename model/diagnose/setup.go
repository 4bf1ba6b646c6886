package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/unstick-k8s/unstick/internal/cause"
	"github.com/unstick-k8s/unstick/model"
)

// The kubelet mounts volumes, then makes the sandbox, then pulls and starts containers.
// A failure in the first two shows only in events, and holds until a later stage is reached.

// progressAt is the latest sign that the pod got past its volumes and its sandbox.
func (e *exam) progressAt() time.Time {
	progress := model.Latest(e.heldSince("PodReadyToStartContainers"), e.heldSince("PodHasNetwork"))
	for _, container := range e.Pod.Containers {
		progress = model.Latest(progress, container.State.Started, container.Last.Started)
	}
	return model.Latest(progress, e.find(e.Pod.Created, isProgress).newest().Last)
}

func (e *exam) failedSetup() *model.Finding {
	if e.Pod.Condition("PodReadyToStartContainers").True() || e.anyContainer(isRunning) {
		return nil
	}
	floor := model.Latest(e.onNodeSince(), e.progressAt())
	afterProgress := func(event model.Event) bool { return event.Last.After(e.progressAt()) }
	volumes := e.find(floor, isVolumeFailure).where(afterProgress).where(e.stillUnattached)
	sandboxes := e.find(floor, isSandboxFailure).where(afterProgress)

	// An unready network stops the pod before its volumes are even looked at.
	volumesFirst := sandboxes.newest().Reason != "NetworkNotReady" && volumes.newest().Last.After(sandboxes.newest().Last)
	switch {
	case len(volumes) > 0 && (volumesFirst || volumes.newest().Last.Sub(sandboxes.newest().Last) > retryWindow):
		finding := e.explainBy(model.Volume, volumes, floor)
		finding.Subject = e.volumeSubject(finding)
		return finding
	case len(sandboxes) > 0:
		finding := e.explainBy(model.Sandbox, sandboxes, floor)
		finding.Subject = e.Pod.Node
		return finding
	}
	return nil
}

var volumeName = regexp.MustCompile(`volume "([^"]+)"`)

func (e *exam) stillUnattached(failure model.Event) bool {
	if failure.Reason != "FailedAttachVolume" {
		return true
	}
	return len(e.find(failure.Last.Add(clockSlack), func(event model.Event) bool {
		return event.Reason == "SuccessfulAttachVolume" &&
			firstGroup(volumeName, event.Message) == firstGroup(volumeName, failure.Message)
	})) == 0
}

// retryWindow is a little more than the longest pause between the kubelet's mount attempts.
const retryWindow = 150 * time.Second

// explainBy picks the telling failure: among those still recurring, the one that began last.
// Taking the newest instead would flip between two faults as they take turns.
func (e *exam) explainBy(reason model.Reason, failures series, floor time.Time) *model.Finding {
	telling := failures.where(func(event model.Event) bool { return !isVagueMountFailure(event.Message) })
	if len(telling) == 0 {
		telling = failures
	}
	cutoff := telling.newest().Last.Add(-retryWindow)
	recurring := telling.where(func(event model.Event) bool { return !event.Last.Before(cutoff) })
	chosen := slices.MaxFunc(recurring, func(a, b model.Event) int {
		return cmp.Or(a.First.Compare(b.First), cmp.Compare(b.Message, a.Message))
	})

	finding := &model.Finding{Reason: reason, Cause: refine(reason, chosen.Message), Message: text(chosen)}
	if finding.Cause == model.Other {
		switch chosen.Reason {
		case "FailedAttachVolume":
			finding.Cause = cause.AttachFailed
		case "NetworkNotReady":
			finding.Cause = cause.Network
		}
	}
	finding.NotRecurring = e.setupStoppedRecurring(finding, recurring)
	failures.date(finding, floor, time.Time{})
	return finding
}

var (
	missingObject = regexp.MustCompile(`(?i)(?:secret|configmap)s? "([^"]+)" not found`)
	keyHolder     = regexp.MustCompile(`in (?:Secret|ConfigMap) [^/ ]+/(\S+)`)
	driverName    = regexp.MustCompile(`driver (?:name )?([a-z0-9-]+(?:\.[a-z0-9-]+)+)`)
)

func (e *exam) volumeSubject(finding *model.Finding) string {
	switch finding.Cause {
	case cause.MissingSecret, cause.MissingConfigMap:
		return firstGroup(missingObject, finding.Message)
	case cause.DriverMissing:
		return firstGroup(driverName, finding.Message)
	case cause.MultiAttach, cause.AttachFailed:
		return strings.Join(e.Pod.Claims, ",")
	}
	return ""
}

// starting explains a pod that has a container yet to start and no error to show.
func (e *exam) starting() *model.Finding {
	for _, container := range e.Pod.Containers {
		switch {
		case container.State.Stage == model.Waiting && hasRun(container) && container.State.Reason == "CrashLoopBackOff":
		case container.State.Stage == model.Waiting || container.State.Stage == "":
			if finding := e.pulling(container); finding != nil {
				return finding
			}
			if container.Init || !e.anyContainer(func(other model.Container) bool { return e.pulling(other) != nil }) {
				return e.stalled(container)
			}
		case container.Init && isRunning(container) && !e.Pod.Condition("Initialized").True():
			if !container.Sidecar || (!container.Started && len(e.probeFailures(container, "Startup")) == 0) {
				return &model.Finding{
					Reason: model.Init, Cause: cause.Waiting, Container: container.Name, Waiting: true,
					Since:   container.State.Started,
					Message: "init container " + container.Name + " is still running",
				}
			}
			if !container.Started {
				return e.unreadyContainer(container)
			}
		case container.Init && container.State.Stage == model.Terminated && container.State.ExitCode != 0:
			return e.stalled(container)
		}
	}
	return nil
}

func (e *exam) stalled(container model.Container) *model.Finding {
	_, floor := e.pullEvents(container)
	finding := &model.Finding{
		Reason: model.Stalled, Cause: cause.Unknown, Container: container.Name, Waiting: true,
		Since:   model.Latest(floor, e.progressAt()),
		Message: "the container has not started, and nothing says why",
	}
	if e.Pod.Started.IsZero() {
		finding.Message = "the kubelet of " + e.Pod.Node + " has not reported on this pod"
	}
	unexplained := e.find(finding.Since, func(event model.Event) bool {
		return event.Warning && !slices.Contains(noise, event.Reason) &&
			!isVolumeFailure(event) && !isSandboxFailure(event) && !isPullFailure(event)
	})
	if len(unexplained) > 0 {
		finding.Message = text(unexplained.newest())
	}
	return finding
}

// noise lists warnings that never keep a scheduled pod from starting.
var noise = []string{
	"MissingClusterDNS", "DNSConfigForming", "FailedScheduling", "FailedToRetrieveImagePullSecret",
	"NodeNotReady", "PolicyViolation", "LoggingDisabled", "ProbeWarning",
}
