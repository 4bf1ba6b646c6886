//go:build e2e

package e2e

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"syscall"
	"testing"
)

func TestDashboardSaysWillOnlyOfWhatTheEnforcerWillDo(t *testing.T) {
	t.Parallel()
	s := stuckSpace(t)
	enforcer := s.enforce(failAfter("5h") + "limits: {maxOwners: 2}")
	s.kubectl("create", "configmap", "unstick-policy", "--from-file", s.home+"/policy.yaml")
	term := s.terminal(120, 30, "--enforcer-namespace", s.name)
	term.see("unstick-policy", "ENFORCED", "WILL fail 4h")

	other := s.write("other.yaml", failAfter("9h"))
	s.run("list", "--enforcer-namespace", s.name, "--policy", other).expect(0, "an enforcer is acting on another policy")

	s.apply(barePod("second", fitsNowhere))
	term.see("2 stuck", "too many owners")
	term.seeNo("WILL")

	enforcer.signal(syscall.SIGTERM)
	term.see("not enforced")
}

func TestAnEnforcerWhoseClockIsBehindIsSeen(t *testing.T) {
	t.Parallel()
	s := stuckSpace(t)
	policy := failAfter("5h")
	s.kubectl("create", "configmap", "unstick-policy", "--from-file", s.write("policy.yaml", policy))
	s.apply(fmt.Sprintf(`{apiVersion: coordination.k8s.io/v1, kind: Lease,
  metadata: {name: unstick-enforcer, annotations: {unstick/mode: enforce, unstick/policy-sha256: "%x"}},
  spec: {holderIdentity: a, leaseDurationSeconds: 3}}`, sha256.Sum256([]byte(policy))))
	renewals := 0
	renew := func() {
		renewals++
		s.kubectl("patch", "lease", "unstick-enforcer", "-p", fmt.Sprintf(`{"spec": {"renewTime": "2020-01-01T00:00:00.%06dZ"}}`, renewals))
	}
	will := func() bool {
		return strings.Contains(s.run("list", "--enforcer-namespace", s.name).stdout, "WILL fail")
	}
	for range 2 { // the second time, the server has stamped an entry that it already had
		eventually(t, "WILL while it renews", func() bool { renew(); return will() })
		eventually(t, "the end of WILL once it stops", func() bool { return !will() })
	}
}
