package cmd

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFolderSaysWhatWasReadAndWhatWasNot(t *testing.T) {
	const (
		stuck = `{"kind": "Pod", "metadata": {"namespace": "shop", "name": "web", "uid": "w", "creationTimestamp": "2026-01-15T11:00:00Z"},
  "spec": {"nodeName": "n", "containers": [{"name": "app"}]},
  "status": {"phase": "Pending", "containerStatuses": [{"name": "app", "state": {"waiting": {"reason": "InvalidImageName"}}}]}}`
		manifest = "apiVersion: v1\nkind: Pod\nmetadata: {name: example}\nspec: {containers: [{name: app}]}\n"
		event    = `{"kind": "Event", "metadata": {"name": "a"}, "involvedObject": {"uid": "w"}}`
	)
	for name, test := range map[string]struct {
		files  map[string]string
		code   int
		stdout string
		stderr []string
	}{
		"a dump as text, among manifests": {
			map[string]string{"dump.txt": stuck, "pod.yaml": manifest, "notes.txt": "Hello"}, 0, "shop/web\n",
			[]string{"left out 1 manifest that no cluster has run", "read 2 files, and skipped 1"},
		},
		"a damaged file": {
			map[string]string{"a.json": stuck, "b\x1b.json": stuck[:90]}, 0, "shop/web\n",
			[]string{"some pods may be missing", "b.json: line 1: the file is truncated"},
		},
		"only manifests":            {map[string]string{"pod.yaml": manifest}, exitFailed, "", []string{"no pods in it, only 1 manifest"}},
		"only events":               {map[string]string{"events.json": event}, exitFailed, "", []string{"without their pods; save them with kubectl get pods"}},
		"events, and unusable pods": {map[string]string{"events.json": event, "pods.json": ""}, exitFailed, "", []string{"pods.json: the file is empty"}},
	} {
		folder := t.TempDir()
		for file, content := range test.files {
			if err := os.WriteFile(filepath.Join(folder, file), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		got := unstick("", "list", "-A", "-o", "name", "--now", "2026-01-15T12:00:00Z", "-f", folder)
		for _, want := range test.stderr {
			if got.code != test.code || got.stdout != test.stdout || !strings.Contains(got.stderr, want) {
				t.Errorf("%s: got %s, want %q", name, got, want)
			}
		}
	}
}
