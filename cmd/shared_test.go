package cmd

import (
	"strings"
	"testing"
)

const probeSecretsDump = "../testdata/upstream/probe-output-secrets.json"

func TestTheHandOverLeavesOutWhatAProbeCommandPrinted(t *testing.T) {
	got := unstick("", "list", "-f", probeSecretsDump, "-o", "markdown")
	if got.code != 0 || strings.Contains(got.stdout, "SECRET") || strings.Count(got.stdout, "Readiness probe failed") != 2 {
		t.Error(got)
	}
}
