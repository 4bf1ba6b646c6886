package triage

import (
	"strings"
	"testing"
)

// waiting is a pod that the scheduler has turned down, and running one that it has placed. Each belongs to the owner, if there is one.
func waiting(owner, spec, message string) string {
	return podOf(owner, "waits") + `spec: {` + spec + `}, status: {phase: Pending, conditions: [
  {type: PodScheduled, status: "False", reason: Unschedulable, message: "0/1 nodes are available: ` + message + `", lastTransitionTime: "2026-01-15T11:50:00Z"}]}}`
}

func running(owner, name, spec string) string {
	return podOf(owner, name) + `spec: {nodeName: node-1, ` + spec + `}, status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}`
}

func podOf(owner, name string) (start string) {
	start = `{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: ` + name + `, uid: ` + name + `, creationTimestamp: "2026-01-15T11:50:00Z"`
	if kind, name, owned := strings.Cut(owner, "/"); owned {
		start += `, ownerReferences: [{apiVersion: apps/v1, kind: ` + kind + `, name: ` + name + `, uid: ` + name + `, controller: true}]`
	}
	return start + "}, "
}

func wanting(cpu string) string {
	return `containers: [{name: app, image: app, resources: {requests: {cpu: ` + cpu + `}}}]`
}

const readyNode = `{apiVersion: v1, kind: Node, metadata: {name: node-1, uid: node-1},
  status: {allocatable: {cpu: "4", pods: "110"}, conditions: [{type: Ready, status: "True"}]}}`

func TestAFixSaysWhatItsCommandDoes(t *testing.T) {
	denied := podOf("StatefulSet/pdf", "pdf-0") + `spec: {nodeName: node-1, imagePullSecrets: [{name: regcred}], containers: [{name: app, image: r.example/pdf}]},
  status: {phase: Pending, startTime: "2026-01-15T11:50:00Z", containerStatuses: [{name: app, image: r.example/pdf,
    state: {waiting: {reason: ErrImagePull, message: "failed to authorize: 401 Unauthorized"}}}]}}`
	for _, each := range []struct{ pod, starts, command string }{
		{waiting("", "nodeSelector: {pool: ci}, "+wanting("1"), "1 node(s) didn't match Pod's node affinity/selector."), "label a node pool=ci", "label node/node-1 pool=ci"},
		{denied, "renew the credentials for r.example in pull secret regcred", "edit secret/regcred"},
	} {
		if fix := incidents(t, each.pod, readyNode)[0].Fix; !strings.HasPrefix(fix.Summary, each.starts) || !strings.HasSuffix(fix.Command, each.command) {
			t.Errorf("got %+v, want %q and %q", fix, each.starts, each.command)
		}
	}
}

func TestTheFixForAFullClusterNamesWhatIsInTheWay(t *testing.T) {
	const none = "lower its cpu request"
	for name, each := range map[string]struct {
		residents []any
		want      string
	}{
		"a hog":            {[]any{running("StatefulSet/hog", "hog-0", wanting("3")), running("StatefulSet/small", "small-0", wanting("100m"))}, "scale down shop/hog, if its owner agrees: each pod holds 3 cpu"},
		"its pods add up":  {[]any{running("StatefulSet/hog", "hog-0", wanting("900m")), running("StatefulSet/hog", "hog-1", wanting("900m")), running("", "bare", wanting("2"))}, "scale down shop/hog"},
		"too small":        {[]any{running("StatefulSet/small", "small-0", wanting("100m")), running("", "bare", wanting("3"))}, none},
		"its own replicas": {[]any{running("StatefulSet/web", "web-0", wanting("3"))}, none},
		"a DaemonSet":      {[]any{running("DaemonSet/agent", "agent-x", wanting("3"))}, none},
		"system-critical":  {[]any{running("StatefulSet/dns", "dns-0", "priorityClassName: system-cluster-critical, "+wanting("3"))}, none},
	} {
		fix := incidents(t, waiting("StatefulSet/web", wanting("2"), "1 Insufficient cpu."), readyNode, each.residents)[0].Fix
		if !strings.HasPrefix(fix.Summary, each.want) || strings.Contains(fix.Command, "scale statefulset/hog") == (each.want == none) {
			t.Errorf("%s: got %+v", name, fix)
		}
	}
}
