//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// patience is far more than anything takes, so that a busy machine fails no test.
const patience = 4 * time.Minute

// eventually waits for a condition. what may be a fmt.Stringer, to tell the last state on failure.
func eventually(t *testing.T, what any, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %v", what)
		}
	}
}

// space is one test's own namespace, with its own config and state folders.
type space struct {
	t    *testing.T
	name string
	// home is XDG_CONFIG_HOME, XDG_STATE_HOME and the working folder of the programs that it runs.
	home string
	// kubeconfig is what they connect with.
	kubeconfig string
	// admin is what kubectl connects with.
	admin string
}

var notInNames = regexp.MustCompile(`[^a-z0-9]+`)

// newSpace makes a namespace, which is deleted when the test ends.
func newSpace(t *testing.T) *space {
	t.Helper()
	name := notInNames.ReplaceAllString(strings.ToLower(strings.TrimPrefix(t.Name(), "Test")), "")
	s := existingSpace(t, fmt.Sprintf("e2e-%.12s-%04x", name, rand.N(1<<16)))
	if _, err := api.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.name}}, metav1.CreateOptions{}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = api.CoreV1().Namespaces().Delete(context.Background(), s.name, metav1.DeleteOptions{}) })
	eventually(t, "the default ServiceAccount", func() bool {
		_, err := api.CoreV1().ServiceAccounts(s.name).Get(t.Context(), "default", metav1.GetOptions{})
		return err == nil
	})
	return s
}

func existingSpace(t *testing.T, name string) *space {
	return &space{t: t, name: name, home: t.TempDir(), kubeconfig: kubeconfig, admin: kubeconfig}
}

// space is a namespace of a lab other than the shared one. Its kubectl goes there too, but the api client does not.
func (l *lab) space(t *testing.T, name string) *space {
	return &space{t: t, name: name, home: t.TempDir(), kubeconfig: l.kubeconfig("admin"), admin: l.kubeconfig("admin")}
}

// via returns the same space, whose programs connect with another kubeconfig.
func (s *space) via(kubeconfig string) *space {
	other := *s
	other.kubeconfig = kubeconfig
	return &other
}

// as returns the same space for a new user who has only that built-in role, and only here.
func (s *space) as(role string) *space {
	s.t.Helper()
	s.kubectl("create", "serviceaccount", role)
	s.kubectl("create", "rolebinding", role, "--clusterrole", role, "--serviceaccount", s.name+":"+role)
	eventually(s.t, "the role to take effect", func() bool {
		_, err := s.tryKubectl("", "auth", "can-i", "list", "pods", "--as", "system:serviceaccount:"+s.name+":"+role)
		return err == nil
	})
	server := &clientcmdapi.Cluster{Server: restConfig.Host, CertificateAuthority: restConfig.CAFile, CertificateAuthorityData: restConfig.CAData}
	return s.via(writeKubeconfig(s.t, server, &clientcmdapi.AuthInfo{Token: strings.TrimSpace(s.kubectl("create", "token", role))}, s.name))
}

// writeKubeconfig makes a file whose only context is named lab.
func writeKubeconfig(t *testing.T, server *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo, namespace string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "kubeconfig")
	err := clientcmd.WriteToFile(clientcmdapi.Config{
		CurrentContext: "lab", Contexts: map[string]*clientcmdapi.Context{"lab": {Cluster: "lab", AuthInfo: "lab", Namespace: namespace}},
		Clusters: map[string]*clientcmdapi.Cluster{"lab": server}, AuthInfos: map[string]*clientcmdapi.AuthInfo{"lab": user},
	}, path)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func (s *space) tryKubectl(stdin string, args ...string) (string, error) {
	command := exec.Command("kubectl", append([]string{"--kubeconfig", s.admin, "-n", s.name}, args...)...)
	var stderr strings.Builder
	command.Stdin, command.Stderr = strings.NewReader(stdin), &stderr
	output, err := command.Output()
	if err != nil {
		err = fmt.Errorf("kubectl %v: %w\n%s", args, err, stderr.String())
	}
	return string(output), err
}

// kubectl runs as the administrator, in the namespace.
func (s *space) kubectl(args ...string) string {
	s.t.Helper()
	output, err := s.tryKubectl("", args...)
	if err != nil {
		s.t.Fatal(err)
	}
	return output
}

// apply applies YAML documents. In them $IMAGE, $MISSING and $NS are replaced, and $HERE by
// the keys of a pod's spec that put it on the healthy node and let it stop at once.
func (s *space) apply(documents ...string) {
	s.t.Helper()
	text := strings.NewReplacer("$IMAGE", `"`+image+`"`, "$MISSING", `"`+missingImage+`"`, "$NS", s.name,
		"$HERE", "nodeSelector: "+healthyNode+", terminationGracePeriodSeconds: 1").Replace(strings.Join(documents, "\n---\n"))
	if _, err := s.tryKubectl("---\n"+text, "apply", "-f", "-"); err != nil {
		s.t.Fatal(err)
	}
}

// The keys of pod specs, for the makers below.
const (
	cannotPull  = `$HERE, containers: [{name: app, image: $MISSING}]`
	crashes     = `$HERE, containers: [{name: app, image: $IMAGE, command: [sh, -c, "echo fatal: no database; exit 3"]}]`
	neverReady  = `$HERE, containers: [{name: app, image: $IMAGE, command: [sleep, "86400"], readinessProbe: {exec: {command: ["false"]}}}]`
	fitsNowhere = `nodeSelector: {pool: none}, containers: [{name: app, image: $IMAGE}]`
	// needsConfig is repaired by creating the ConfigMap named settings.
	needsConfig = `$HERE, containers: [{name: app, image: $IMAGE, command: [sleep, "86400"], envFrom: [{configMapRef: {name: settings}}]}]`
)

// barePod, like the makers that follow, labels its pods app=NAME.
func barePod(name, spec string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {app: %[1]s}}, spec: {%s}}`, name, spec)
}

// workload makes a Deployment, StatefulSet or DaemonSet. more holds further keys of its own spec.
func workload(kind, name, more, spec string) string {
	if kind == "StatefulSet" && !strings.Contains(more, "serviceName") {
		more = "serviceName: " + name + ", " + more // Kubernetes 1.29 requires it
	}
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {selector: {matchLabels: {app: %[2]s}},
  template: {metadata: {labels: {app: %[2]s}}, spec: {%[4]s}}, %[3]s}}`, kind, name, more, spec)
}

func job(name, more, spec string) string {
	return fmt.Sprintf(`{apiVersion: batch/v1, kind: Job, metadata: {name: %s}, spec: {
  template: {metadata: {labels: {app: %[1]s}}, spec: {restartPolicy: Never, %[3]s}}, %[2]s}}`, name, more, spec)
}

// pod is nil when there is none of that name.
func (s *space) pod(name string) *corev1.Pod {
	s.t.Helper()
	pod, err := api.CoreV1().Pods(s.name).Get(s.t.Context(), name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		s.t.Fatal(err)
	}
	return pod
}

// pods returns those labelled app=NAME.
func (s *space) pods(app string) []corev1.Pod {
	s.t.Helper()
	list, err := api.CoreV1().Pods(s.name).List(s.t.Context(), metav1.ListOptions{LabelSelector: "app=" + app})
	if err != nil {
		s.t.Fatal(err)
	}
	return list.Items
}

func (s *space) awaitPod(name, what string, holds func(*corev1.Pod) bool) (pod *corev1.Pod) {
	s.t.Helper()
	eventually(s.t, "pod "+name+" to be "+what, func() bool {
		pod = s.pod(name)
		return holds(pod)
	})
	return pod
}

func isGone(pod *corev1.Pod) bool   { return pod == nil }
func isFailed(pod *corev1.Pod) bool { return pod != nil && pod.Status.Phase == corev1.PodFailed }
func isReady(pod *corev1.Pod) bool  { return condition(pod, "Ready") == "True" }

func condition(pod *corev1.Pod, conditionType string) string {
	if pod == nil {
		return ""
	}
	if i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return string(c.Type) == conditionType }); i >= 0 {
		return string(pod.Status.Conditions[i].Status)
	}
	return ""
}

// write puts a file in the space's home, whole or not at all, and returns its path.
func (s *space) write(name, content string) string {
	s.t.Helper()
	path := filepath.Join(s.home, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path+".new", []byte(content), 0o700), os.Rename(path+".new", path)); err != nil {
		s.t.Fatal(err)
	}
	return path
}
