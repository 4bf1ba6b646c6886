package view

import (
	"slices"
	"strings"
	"testing"

	"github.com/unstick-k8s/unstick/internal/incident"
	"github.com/unstick-k8s/unstick/internal/target"
	"github.com/unstick-k8s/unstick/internal/workload"
)

func TestOnlyTheSameRootIsSharedAndTheWorstComesFirst(t *testing.T) {
	made := func(id string, code incident.Code, kind, name, words string, ready int) *incident.Incident {
		return &incident.Incident{
			ID: id, Root: &incident.Root{Code: code, Object: target.Target{Context: id[:2], Kind: kind, Name: name}, Summary: words, Quote: words},
			Workloads: []workload.State{{ID: workload.ID{Kind: "Deployment"}, Counted: true, Ready: ready, Desired: 2, Down: ready == 0}},
		}
	}
	eu := []*incident.Incident{
		made("eu-image", incident.ImageMissing, "Deployment", "cart", "cart:9", 1),
		made("eu-node", incident.NodeUnreachable, "Node", "node-2", "", 1),
		made("eu-secret", incident.SecretMissing, "Secret", "db", "", 1),
		made("eu-panic", incident.AppError, "Deployment", "api", "nil map", 2),
		made("eu-unknown", incident.Unknown, "Deployment", "web", "", 0),
	}
	us := []*incident.Incident{
		made("us-node", incident.NodeUnreachable, "Node", "node-2", "", 0),
		made("us-secret", incident.SecretMissing, "Secret", "db", "", 0),
		made("us-image", incident.ImageMissing, "Image", "cart:9", "cart:9", 1),
		made("us-panic", incident.AppError, "Deployment", "api", "no column", 2),
		made("us-unknown", incident.Unknown, "Deployment", "web", "", 2),
	}
	var got []string
	for _, shared := range SharedRoots(eu, us) {
		var ids []string
		for _, each := range shared {
			ids = append(ids, each.ID)
		}
		got = append(got, strings.Join(ids, " "))
	}
	if want := []string{"us-node", "eu-secret us-secret", "eu-image us-image", "eu-node", "eu-panic", "us-panic", "eu-unknown", "us-unknown"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if alone := slices.Concat(SharedRoots(append(eu, eu[0]))...); !slices.Equal(alone, append(eu, eu[0])) {
		t.Errorf("one cluster's order has changed: %v", alone)
	}
}
