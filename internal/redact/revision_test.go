package redact

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/unstick-k8s/unstick/internal/triage/revision"
)

// privateTemplate has the value in every private field, and one of each that never changes.
func privateTemplate(value string) string {
	return strings.ReplaceAll(`{"metadata":{"annotations":{"checksum":"VALUE","name":"VALUE","same":"`+secret+`"}},"spec":{
		"containers":[{"name":"app","image":"web:1","command":["`+secret+`"],"args":["-p","VALUE"],
			"env":[{"name":"A","value":"VALUE"},{"name":"SAME","value":"`+secret+`"},{"name":"EMPTY"}],
			"livenessProbe":{"exec":{"command":["VALUE"]}},
			"readinessProbe":{"httpGet":{"path":"/up?t=VALUE","port":80,"httpHeaders":[{"name":"H","value":"VALUE"}]}}}],
		"volumes":[{"name":"v","csi":{"driver":"d","volumeAttributes":{"a":"VALUE"}}}]}}`, "VALUE", value)
}

func TestRedactedRevisionsStillDifferInTheSameFields(t *testing.T) {
	paths := func(a, b *corev1.PodTemplateSpec) (paths []string) {
		for _, field := range revision.Diff(a, b) {
			paths = append(paths, field.Path)
		}
		return paths
	}
	for kind, field := range map[string]string{"ReplicaSet": `"spec":{"template":%s}`, "ControllerRevision": `"data":{"spec":{"template":%s}}`} {
		var objects Objects
		var originals, shared []*corev1.PodTemplateSpec
		for i, value := range []string{secret + "-old", secret + "-new", secret + "-old"} {
			object := decode(t, fmt.Sprintf(`{"apiVersion":"apps/v1","kind":%q,"metadata":{"name":"web-%d",
				"annotations":{"deployment.kubernetes.io/revision":"7","kubernetes.io/change-cause":"kubectl set env deploy/web A=%s"},
				"ownerReferences":[{"kind":"Deployment","name":"web","controller":true}]},`+field+`}`, kind, i, value, privateTemplate(value)))
			objects.Redact(object)
			text, _ := json.Marshal(object)
			if strings.Contains(string(text), secret) || !strings.Contains(string(text), `revision":"7"`) || !strings.Contains(string(text), "set env deploy/web A…") {
				t.Errorf("%s: %s", kind, text)
			}
			var data revisionData
			if stored, ok := object.(*appsv1.ControllerRevision); ok {
				text = stored.Data.Raw
			}
			original := &corev1.PodTemplateSpec{}
			wantEqual(t, nil, json.Unmarshal(text, &data))
			wantEqual(t, nil, json.Unmarshal([]byte(privateTemplate(value)), original))
			originals, shared = append(originals, original), append(shared, data.Spec.Template)
		}
		wantEqual(t, 8, len(paths(originals[0], originals[1])))
		wantEqual(t, paths(originals[0], originals[1]), paths(shared[0], shared[1]))
		wantEqual(t, shared[0], shared[2])
		wantEqual(t, []corev1.EnvVar{{Name: "A", Value: "[redacted 2]"}, {Name: "SAME", Value: "[redacted 1]"}, {Name: "EMPTY"}}, shared[1].Spec.Containers[0].Env)
	}
}

func TestOnlyTheNameOfASecretOrAConfigMapIsLeft(t *testing.T) {
	for _, kind := range []string{"Secret", "ConfigMap"} {
		object := decode(t, `{"apiVersion":"v1","kind":"`+kind+`","metadata":{"namespace":"shop","name":"db","labels":{"a":"b"}},"data":{"k":"eA=="}}`)
		new(Objects).Redact(object)
		text, _ := json.Marshal(object)
		wantEqual(t, `{"metadata":{"name":"db","namespace":"shop"}}`, string(text))
	}
}

func TestALogLosesItsPodsSettingsButNotItsAddresses(t *testing.T) {
	pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{
		Args: []string{"--token", "sesame", "--tenant=Acme-4711", "--upstream=cart-2", "serve"},
		Env: []corev1.EnvVar{
			{Name: "DB_PASS", Value: "tiger"}, {Name: "DB_USER", Value: "postgres"}, {Name: "DB_HOST", Value: "postgres-0.db"}, {Name: "X", Value: secret},
		},
	}}}}
	pod.Namespace, pod.Name = "shop", "web"
	var objects Objects
	objects.Redact(pod)
	const log = "starting to serve «Acme-4711» with «sesame», «tiger» and «" + secret + "»\n" +
		"-----BEGIN PRIVATE KEY-----\n«short»\n-----END PRIVATE KEY-----\npassword=«mounted»\ndial postgres-0.db:5432 as postgres for cart-2: refused\n"
	wantEqual(t, hiddenParts(log), objects.Log("shop", "web", withParts(log, true)))
}
