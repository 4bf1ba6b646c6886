//go:build e2e

package e2e

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// These tests, like those of owners_test.go, compare a plan with what the real controller then does.

func TestBulkActionSaysThatItEndsTheJob(t *testing.T) {
	t.Parallel()
	for _, action := range []string{"fail", "evict", "delete"} {
		t.Run(action, func(t *testing.T) {
			t.Parallel()
			s := newSpace(t)
			s.apply(job("shards", "parallelism: 10, completions: 10, backoffLimit: 6", fitsNowhere))
			s.awaitStuck("shards", "Unschedulable", 10)
			done := s.run(action, "--reason", "Unschedulable", "--patience", "0", "--yes").expect(0, "10 failures exceed backoffLimit 6", "[10/10]")
			if strings.Contains(done.stdout, "retried by their Job") || strings.Contains(done.stdout, "its Job retries") {
				t.Errorf("%s", done)
			}
			s.awaitJobFailure("shards", "BackoffLimitExceeded")
		})
	}
}

func TestPodThatEndsItsJobIsGuardedForItsSiblings(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply(job("ring", "completionMode: Indexed, parallelism: 3, completions: 3, backoffLimit: 0",
		`$HERE, containers: [{name: app, image: $IMAGE, command: [sleep, "86400"], readinessProbe: {periodSeconds: 1, exec: {command: [sh, -c, 'test $JOB_COMPLETION_INDEX != 0']}}}]`),
		`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: ring}, spec: {minAvailable: 2, selector: {matchLabels: {app: ring}}}}`)
	eventually(t, "two healthy pods", func() bool { return s.kubectl("get", "pdb", "ring", "-o", "jsonpath={.status.currentHealthy}") == "2" })
	stuck := s.awaitStuck("ring", "NotReady", 1)[0]
	s.run("evict", stuck.Name, "--patience", "0", "--yes").expect(1, "its 2 other pods will die too", "protects its Job's other pods")
	s.run("evict", stuck.Name, "--patience", "0", "--yes", "--allow", "Budget").expect(0)
	s.awaitJobFailure("ring", "BackoffLimitExceeded")
}

func TestIndexedJobEndsAtItsMaxFailedIndexes(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply(job("grid", "completionMode: Indexed, parallelism: 1, completions: 3, backoffLimitPerIndex: 1, maxFailedIndexes: 0", fitsNowhere))
	first := s.awaitStuck("grid", "Unschedulable", 1)[0]
	s.run("fail", first.Name, "--patience", "0", "--yes").expect(0, "retries this index")
	var retry string
	eventually(t, "the retry of that index", func() bool {
		retry = s.awaitStuck("grid", "Unschedulable", 1)[0].Name
		return retry != first.Name && strings.HasPrefix(retry, "grid-0-")
	})
	s.run("fail", retry, "--patience", "0", "--yes").expect(0, "maxFailedIndexes is 0")
	s.awaitJobFailure("grid", "MaxFailedIndexesExceeded")
}

func TestJobDoesNotCountAnUntrackedPod(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply(job("train", "backoffLimit: 0", fitsNowhere))
	first := s.awaitStuck("train", "Unschedulable", 1)[0]
	s.kubectl("patch", "pod", first.Name, "-p", `{"metadata": {"finalizers": null}}`)
	s.run("delete", first.Name, "--patience", "0", "--yes").expect(0, "without counting a failure")
	s.awaitReplacement("train", "Unschedulable", first)
	if failed := s.job("train").Status.Failed; failed != 0 {
		t.Errorf("the Job counted %d failures", failed)
	}
}

// A pod that is bound to the lost node never starts, and is stuck there like one that ran.
const boundToLostNode = `nodeName: node-2, tolerations: [{operator: Exists}], terminationGracePeriodSeconds: 1, containers: [{name: app, image: $IMAGE}]`

func TestJobsOnALostNodeWaitForTheirPods(t *testing.T) {
	t.Parallel()
	needLostNode(t)
	s := newSpace(t)
	s.apply(job("waits", "podReplacementPolicy: Failed", boundToLostNode), job("ends", "", boundToLostNode), job("paused", "", boundToLostNode))
	pod := func(app string) string { return s.awaitStuck(app, "NodeLost", 1)[0].Name }

	waits := pod("waits")
	s.run("delete", waits, "--yes").expect(1, "no retry starts while this one is Terminating")
	eventually(t, "the Job to see it terminating", func() bool { return ptr.Deref(s.job("waits").Status.Terminating, 0) == 1 })
	if status := s.job("waits").Status; status.Active != 0 || status.Failed != 0 {
		t.Errorf("the Job went on: %+v", status)
	}

	ends := pod("ends")
	if failing := s.run("fail-job", ends, "--yes"); minor >= 31 {
		failing.expect(1, "Job ends stays active", "pending", "is failing, but stays active")
	} else {
		failing.expect(0, "on Kubernetes 1.31 or later", "Job ends has failed")
	}
	s.run("force-delete", ends, "--yes").expect(0)
	s.awaitJobFailure("ends", "DeadlineExceeded")

	paused := pod("paused")
	s.kubectl("patch", "job", "paused", "-p", `{"spec": {"suspend": true}}`)
	s.awaitPod(paused, "Terminating", func(pod *corev1.Pod) bool { return pod.DeletionTimestamp != nil })
	s.run("fail-job", paused, "--yes").expect(1, "Job paused is suspended")
	s.run("force-delete", paused, "--yes").expect(0, "does not count it")
	if job := s.job("paused"); job.Spec.ActiveDeadlineSeconds != nil || job.Status.Failed != 0 {
		t.Errorf("got %+v", job)
	}
	s.kubectl("delete", "job", "waits", "--cascade=orphan")
	s.kubectl("delete", "pod", waits, "--force", "--wait=false")
}

func TestOrderedStatefulSetWaitsForItsLowerPod(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply(workload("StatefulSet", "db", "replicas: 2",
		`$HERE, containers: [{name: app, image: $IMAGE, command: [sleep, "86400"], readinessProbe: {periodSeconds: 1, exec: {command: [test, "!", -e, /tmp/down]}}}]`))
	s.awaitPod("db-1", "Ready", isReady)
	for _, name := range []string{"db-0", "db-1"} {
		s.kubectl("exec", name, "--", "touch", "/tmp/down")
	}
	s.awaitStuck("db", "NotReady", 2)
	s.run("delete", "db-1", "--patience", "0", "--yes").expect(0, "will not recreate this one until db-0 is Ready", "its replacement waits for db-0")
	eventually(t, "the controller to miss db-1", func() bool { return s.kubectl("get", "sts", "db", "-o", "jsonpath={.status.replicas}") == "1" })
	if s.pod("db-1") != nil {
		t.Error("db-1 is back")
	}
	s.kubectl("exec", "db-0", "--", "rm", "/tmp/down")
	s.awaitPod("db-1", "Ready", isReady)
}

func TestRoleThatNamesItsPodsIsARight(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply(barePod("mine", fitsNowhere), barePod("theirs", fitsNowhere))
	s.awaitStuck("mine", "Unschedulable", 1)
	s.awaitStuck("theirs", "Unschedulable", 1)
	s.kubectl("create", "role", "own", "--verb", "patch", "--resource", "pods", "--resource-name", "mine")
	s.kubectl("create", "rolebinding", "own", "--role", "own", "--serviceaccount", s.name+":view")
	user := s.as("view")
	user.run("annotate", "mine", "--patience", "0", "--yes").expect(0, "annotated")
	user.run("annotate", "theirs", "--patience", "0", "--yes").expect(1, "you may not patch pods")
}

// This needs a second healthy node, and so a lab of its own.
func TestEvictingFromACordonedSickNodeHelps(t *testing.T) {
	t.Parallel()
	needLab(t)
	own, err := startLab(labPort+200, "2")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(own.stop)
	s := existingSpace(t, "sick").via(own.kubeconfig("admin"))
	own.run(t, "on", "node-1", "sh", "-c", "mkdir /var/lib/scratch && touch /var/lib/scratch/ok")
	// With node-1 cordoned the pod begins on node-2, whatever the scheduler makes of its preference.
	s.kubectl("cordon", "node-1", "--kubeconfig", s.kubeconfig)
	s.kubectl("apply", "-f", "testdata/incidents/evict-helps.yaml", "--kubeconfig", s.kubeconfig)
	pod := s.awaitStuck("ads", "CrashLoop", 1)[0]
	s.kubectl("uncordon", "node-1", "--kubeconfig", s.kubeconfig)
	s.kubectl("cordon", "node-2", "--kubeconfig", s.kubeconfig)
	var done result
	eventually(t, "an eviction between its Ready moments", func() bool {
		done = s.run("evict", pod.Name, "--yes")
		return done.code == 0
	})
	done.expect(0, "on another node, as node-2 is cordoned", "it is gone; its replacement ads-", "on node-1")
	s.kubectl("rollout", "status", "deploy/ads", "--timeout", "4m", "--kubeconfig", s.kubeconfig)
}
