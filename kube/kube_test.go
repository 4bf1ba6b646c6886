package kube

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/unstick-k8s/unstick/internal/apitest"
	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/board"
	"github.com/unstick-k8s/unstick/model/plan"
	"github.com/unstick-k8s/unstick/model/policy"
)

var web = Target{Ref: model.Ref{Namespace: "shop", Name: "web", UID: "uid-web"}}

func newStore() *board.Store {
	return board.NewStore(board.Judge{Policy: policy.Builtin()}, board.Filter{})
}

func connect(t *testing.T, readOnly bool) *Client {
	t.Helper()
	pod := apitest.StuckPod("shop", "web")
	pod.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "PASSWORD", Value: "hunter2"}}
	server := apitest.New(t, apitest.Node("node-1", true), pod, apitest.StuckPod("shop", "other"), apitest.StuckPod("batch", "far"))
	client, err := Connect(t.Context(), Connection{Kubeconfig: server.Kubeconfig(), ReadOnly: readOnly})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

func stuck(feed *Feed) int {
	current, _ := feed.Board(time.Now())
	return len(current.Items)
}

func TestTheWrappersHaveOnlyTheReleasedMethods(t *testing.T) {
	const reads = "Denied ExplainClaims Facts Find Logs Manifest Namespaces Related "
	for value, released := range map[any]string{
		&Client{}:     reads + "Await Campaign Close Enforcer Namespace Now ReadState Record Snapshot Watch Who Write WriteState",
		&Dump{}:       reads + "Feed Taken",
		&Playground{}: reads + "Await Feed KeepCrashing Record Taken Who Write",
		&Feed{}:       "Board Changed Memory SetJudge Status",
	} {
		var methods []string
		for method := range reflect.TypeOf(value).Methods() {
			methods = append(methods, method.Name)
		}
		if !slices.Equal(methods, slices.Sorted(strings.FieldsSeq(released))) {
			t.Errorf("%T has %v", value, methods)
		}
	}
}

func TestAClientWatchesItsScopeAndSeesItsOwnWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := connect(t, false)
		feed := client.Watch(t.Context(), Scope{Namespaces: []string{"shop"}, Selector: "name!=other"}, newStore())
		apitest.Eventually(t, time.Minute, "one stuck pod", func() bool { return feed.Status(client.Now()).Current() && stuck(feed) == 1 })
		step := plan.Step{Write: plan.WriteDelete, Pinned: true}
		if _, err := client.Write(t.Context(), Target{Ref: web.Ref, ResourceVersion: "1"}, step, false); !errors.Is(err, ErrChanged) {
			t.Errorf("an old version: %v", err)
		}
		if _, err := connect(t, true).Write(t.Context(), web, step, false); !errors.Is(err, ErrReadOnly) {
			t.Errorf("read-only: %v", err)
		}
		_, err := client.Write(t.Context(), Target{}, step, false)
		if _, refused := errors.AsType[*Refused](err); !refused {
			t.Errorf("without a UID: %v", err)
		}
		if _, err := client.Write(t.Context(), web, step, false); err != nil {
			t.Fatal(err)
		}
		apitest.Eventually(t, time.Minute, "it to leave", func() bool { return stuck(feed) == 0 })
		if _, err := client.Facts(t.Context(), web.Ref); !errors.Is(err, ErrGone) {
			t.Errorf("afterwards: %v", err)
		}
	})
}

func TestASnapshotReopensAsADumpAndAsAPlayground(t *testing.T) {
	client := connect(t, true)
	var file bytes.Buffer
	if _, err := client.Snapshot(t.Context(), &file, "test", Scope{Namespaces: []string{"shop"}}); err != nil {
		t.Fatal(err)
	}
	dump, err := ReadDump([]string{"-"}, &file)
	if err != nil {
		t.Fatal(err)
	}
	live, _ := client.Manifest(t.Context(), web.Ref)
	redacted, _ := RedactManifest(live)
	if saved, err := dump.Manifest(t.Context(), web.Ref); err != nil || !bytes.Equal(saved, redacted) || bytes.Equal(saved, live) {
		t.Errorf("saved %s, %v", saved, err)
	}
	found, _ := dump.Find(t.Context(), "web", nil)
	if namespaces, _ := dump.Namespaces(t.Context()); !slices.Equal(found, []model.Ref{web.Ref}) || !slices.Equal(namespaces, []string{"shop"}) {
		t.Error(found, namespaces)
	}
	if feed, err := dump.Feed(Scope{}, newStore()); err != nil || stuck(feed) != 2 || feed.Status(dump.Taken()).State != board.File {
		t.Error("the dump's board:", err)
	}
	if feed, err := dump.Feed(Scope{Namespaces: []string{"batch"}}, newStore()); feed != nil || err == nil {
		t.Error("it showed a namespace that the snapshot does not cover")
	}

	playground := &Playground{Dump: dump}
	feed, err := playground.Feed(Scope{}, newStore())
	if err == nil {
		_, err = playground.Write(t.Context(), web, plan.Step{Write: plan.WriteDelete}, false)
	}
	if pod, _ := playground.Await(t.Context(), web.Ref, nil); err != nil || pod != nil || stuck(feed) != 1 {
		t.Errorf("after a delete: %v, %v", pod, err)
	}
}

func TestALeadersMandateAndStateCanBeReadBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, mandate, leading := connect(t, false), Mandate{PolicySHA256: "1", Enforcing: true, Scope: "shop", Filter: "app=web"}, make(chan struct{})
		go client.Campaign(t.Context(), Candidate{
			Namespace: "unstick", Identity: "a", Mandate: func() Mandate { return mandate }, Blind: func() bool { return false },
			Lead: func(term context.Context) {
				close(leading)
				<-term.Done()
			},
		})
		<-leading
		if found, err := client.Enforcer(t.Context(), "unstick"); err != nil || found.Mandate != mandate {
			t.Errorf("found %+v, %v", found, err)
		}
		_, err := client.WriteState(t.Context(), "unstick", State{Leader: "a"})
		if state, _ := client.ReadState(t.Context(), "unstick"); err != nil || state.Leader != "a" {
			t.Errorf("stored %+v, %v", state, err)
		}
	})
}

func TestRedactPodLeavesOutTheNoteAndCredentials(t *testing.T) {
	const message = "cannot reach https://ci:hunter2@example.com"
	shared := RedactPod(&model.Pod{Message: message, Annotations: map[string]string{model.AnnotationNote: "mine"}})
	if shared.Annotations != nil || shared.Message != RedactMessage(message) || strings.Contains(shared.Message, "hunter2") {
		t.Errorf("got %+v", shared)
	}
}

func TestAClientAnswersForOnePod(t *testing.T) {
	client := connect(t, false)
	pod, err := client.Await(t.Context(), web.Ref, func(*model.Pod) bool { return true })
	if err != nil || pod.Ref != web.Ref {
		t.Fatal(pod, err)
	}
	if related := client.Related(t.Context(), pod); related.Unread != nil || client.Denied(t.Context(), "shop") != nil {
		t.Errorf("got %+v", related)
	}
	if _, err := client.Logs(t.Context(), model.Ref{Namespace: "shop", Name: "web", UID: "earlier"}, "app", false, 1); !errors.Is(err, ErrReplaced) {
		t.Errorf("an earlier pod's log: %v", err)
	}
	err = client.Record(t.Context(), pod, "Checked", "by "+client.Who()+" from "+client.Namespace(), false)
	if facts, _ := client.Facts(t.Context(), web.Ref); err != nil || len(facts.Events) != 1 || facts.Events[0].Message != "by tester from default" {
		t.Errorf("got %+v, %v", facts.Events, err)
	}
}
