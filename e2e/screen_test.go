//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

func TestALogIsFollowedAcrossARestart(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply(barePod("app", `$HERE, volumes: [{name: v, emptyDir: {}}], containers: [{name: app, image: $IMAGE, volumeMounts: [{name: v, mountPath: /v}],
  command: [sh, -c, 'echo >>/v/runs; echo run $(wc -l </v/runs) begins; until rm /v/say 2>/dev/null; do sleep 1; done; echo said so; until rm /v/stop 2>/dev/null; do sleep 1; done; exit 1'],
  readinessProbe: {exec: {command: ["false"]}}}]`))
	term := s.terminal(120, 35, "--patience", "1s")
	term.see("1 stuck", "readiness probe")
	term.press("l")
	term.see("run 1 begins", "following")
	s.kubectl("exec", "app", "--", "touch", "/v/say")
	term.see("said so")
	s.kubectl("exec", "app", "--", "touch", "/v/stop")
	term.see("run 1 begins", "restarted", "run 2 begins")
	if got := strings.Count(term.screen(), "said so"); got != 1 {
		t.Errorf("a line shows %d times:\n%s", got, term.screen())
	}
}

func TestAPluginThatAlwaysAsksGetsTheTerminalEachTime(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	s.apply(barePod("app", fitsNowhere))
	s.as("view")
	token := s.write("token", strings.TrimSpace(s.kubectl("create", "token", "view")))
	plugin := s.write("plugin", `echo >>"$1.runs"; printf 'Passcode %s: ' "$(wc -l <"$1.runs")" >&2; read -r _
echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "'"$(cat "$1")"'"}}'`)
	server := &clientcmdapi.Cluster{Server: restConfig.Host, CertificateAuthority: restConfig.CAFile, CertificateAuthorityData: restConfig.CAData}
	term := s.via(writeKubeconfig(t, server, &clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
		Command: "sh", Args: []string{plugin, token}, APIVersion: "client.authentication.k8s.io/v1", InteractiveMode: clientcmdapi.AlwaysExecInteractiveMode,
	}}, s.name)).terminal(120, 35)
	term.see("Passcode 1:")
	term.press(enter)
	term.see("live", "1 stuck")

	s.kubectl("create", "serviceaccount", "next")
	s.kubectl("create", "rolebinding", "next", "--clusterrole", "view", "--serviceaccount", s.name+":next")
	s.write("token", strings.TrimSpace(s.kubectl("create", "token", "next")))
	s.kubectl("delete", "serviceaccount", "view") // which ends the first token
	term.see("Passcode 2:")
	term.press(enter)
	s.apply(barePod("second", fitsNowhere))
	term.see("live", "2 stuck")
}

func TestTheReleasedRoleStillWorksAndSaysWhatItCannotSee(t *testing.T) {
	t.Parallel()
	s := newSpace(t)
	role, err := os.ReadFile(filepath.Join("testdata", "released-role.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	s.apply(string(role))
	viewer := s.as("view")
	s.kubectl("delete", "rolebinding", "view")
	s.kubectl("create", "rolebinding", "released", "--role", "released-viewer", "--serviceaccount", s.name+":view")
	s.poll("the notice", func() bool {
		got := viewer.run("list")
		return got.code == 0 && strings.Contains(got.stdout+got.stderr, "cannot see workloads")
	})
	term := viewer.terminal(120, 35)
	term.see("live", "stuck pods; cannot see workloads")
	term.seeNo("All clear")
	s.apply(barePod("app", needsConfig))
	term.see("1 stuck", "ConfigMap settings")
}
