//go:build e2e

package e2e

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// lab is a cluster of hack/lab.
type lab struct {
	dir  string
	port int
}

var startedLabs sync.Map

// startLab first takes down what a killed run has left on that port. nodes is a count, or "api".
func startLab(port int, nodes string, env ...string) (*lab, error) {
	started := &lab{dir: filepath.Join(os.TempDir(), fmt.Sprintf("unstick-lab-%d", port)), port: port}
	startedLabs.Store(started, true)
	if _, err := started.try("down"); err != nil {
		return nil, err
	}
	up := exec.Command("../hack/lab", "up", nodes)
	up.Env = append(started.env(), env...)
	if output, err := up.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("the lab did not start; it needs root and hack/lab install: %w\n%s", err, output)
	}
	return started, nil
}

func stopLabs() {
	for started := range startedLabs.Range {
		started.(*lab).stop()
	}
}

func (l *lab) stop() {
	startedLabs.Delete(l)
	if _, err := l.try("down"); err != nil {
		log.Print(err)
	}
}

func (l *lab) env() []string {
	return append(os.Environ(), "LAB_DIR="+l.dir, "LAB_PORT="+strconv.Itoa(l.port))
}

// kubeconfig is that of admin, or of viewer or tenant, whose requests go to audit.log.
func (l *lab) kubeconfig(user string) string { return filepath.Join(l.dir, user+".kubeconfig") }

func (l *lab) try(args ...string) (string, error) {
	command := exec.Command("../hack/lab", args...)
	command.Env = l.env()
	output, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("lab %v: %w\n%s", args, err, output)
	}
	return string(output), err
}

// run runs hack/lab with the arguments, as in run(t, "on", "node-1", "ps").
func (l *lab) run(t *testing.T, args ...string) string {
	t.Helper()
	output, err := l.try(args...)
	if err != nil {
		t.Fatal(err)
	}
	return output
}

// needLab skips only when a cluster has been named in the lab's place.
func needLab(t *testing.T) {
	t.Helper()
	if cluster == nil {
		t.Skip("needs the lab's own nodes")
	}
}

func needMinor(t *testing.T, least uint) {
	t.Helper()
	if minor < least {
		t.Skipf("needs Kubernetes 1.%d", least)
	}
}

// needLostNode waits until Kubernetes has noticed that node-2 is cut off. It is never healed.
func needLostNode(t *testing.T) {
	t.Helper()
	needLab(t)
	eventually(t, "node-2 to be unreachable", func() bool {
		node, err := api.CoreV1().Nodes().Get(t.Context(), "node-2", metav1.GetOptions{})
		for i := 0; err == nil && i < len(node.Status.Conditions); i++ {
			if condition := node.Status.Conditions[i]; condition.Type == corev1.NodeReady {
				return condition.Status == corev1.ConditionUnknown
			}
		}
		return false
	})
}
