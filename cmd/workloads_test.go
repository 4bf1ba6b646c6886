package cmd

import (
	"strings"
	"testing"
)

func listOf(items ...string) string {
	return `{apiVersion: v1, kind: List, items: [` + strings.Join(items, ", ") + `]}`
}

func statefulSet(status string) string {
	return `{apiVersion: apps/v1, kind: StatefulSet, metadata: {namespace: shop, name: db, uid: db, creationTimestamp: "2026-01-15T11:00:00Z"},
  spec: {replicas: 2, selector: {matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}}}, status: {` + status + `}}`
}

func refusal(uid, message string) string {
	return `{apiVersion: v1, kind: Event, metadata: {namespace: shop, name: db.1}, reason: FailedCreate, type: Warning, message: '` + message + `',
  involvedObject: {kind: StatefulSet, namespace: shop, name: db, uid: ` + uid + `}, firstTimestamp: "2026-01-15T11:50:00Z", lastTimestamp: "2026-01-15T11:59:00Z"}`
}

func TestARefusalIsARowOnlyWhileItsControllerLacksPods(t *testing.T) {
	const quota = `create Pod db-1 in StatefulSet db failed error: pods "db-1" is forbidden: exceeded quota: compute, requested: pods=1, used: pods=1, limited: pods=1`
	for name, test := range map[string]struct {
		dump string
		rows int
	}{
		"one replica is refused":                   {listOf(statefulSet("replicas: 1, readyReplicas: 1"), refusal("db", quota)), 1},
		"it has its pods now":                      {listOf(statefulSet("replicas: 2, readyReplicas: 2"), refusal("db", quota)), 0},
		"the event is of an earlier one so named":  {listOf(statefulSet("replicas: 1, readyReplicas: 1"), refusal("earlier", quota)), 0},
		"it lacks a pod, and nothing refuses that": {listOf(statefulSet("replicas: 1, readyReplicas: 1")), 0},
	} {
		rows := listed(t, test.dump, "list", "-f", "-", "--now", "2026-01-15T12:00:00Z").Workloads
		if len(rows) != test.rows || (len(rows) > 0 && !strings.Contains(rows[0].Why, "quota compute has run out of pods: 1 of 1 used")) {
			t.Errorf("%s: got %+v", name, rows)
		}
	}
}

func TestADumpWithoutWorkloadsIsNotAllClear(t *testing.T) {
	const pod = `{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: done, uid: done}, status: {phase: Succeeded}}`
	if got := unstick(listOf(pod), "list", "-f", "-").String(); !strings.Contains(got, "cannot see workloads") {
		t.Error(got)
	}
}

func TestTheDemoHasEachKindOfIncident(t *testing.T) {
	for target, says := range map[string]string{
		"web/deploy/cart":        "revision 1 → 2",
		"orders/deploy/invoicer": "ConfigMap pg-conf is missing",
		"node/node-3":            "well elsewhere",
		"orders/sts/kafka":       "ServiceAccount kafka does not exist",
		"web/deploy/search":      "Service search has no ready endpoint",
	} {
		if got := unstick("", "explain", target, "--demo").String(); !strings.Contains(got, says) {
			t.Errorf("want %q: %s", says, got)
		}
	}
}

func TestFixesWorkInTheDemo(t *testing.T) {
	for args, says := range map[string]string{
		"rollback web/deploy/cart":      "3 of 3 ready and none stuck",
		"cordon node-3":                 "cordon done",
		"fence node-2 --allow Unfenced": "fence done",
		"fence node-1 --allow Unfenced": "Ready",
	} {
		if got := unstick("", append(strings.Fields(args), "--demo", "--yes")...).String(); !strings.Contains(got, says) {
			t.Errorf("%s: want %q: %s", args, says, got)
		}
	}
}
