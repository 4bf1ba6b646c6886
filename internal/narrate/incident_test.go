package narrate

import (
	"testing"

	"github.com/unstick-k8s/unstick/internal/incident"
	"github.com/unstick-k8s/unstick/internal/workload"
)

func TestHarmTellsWorkloadsOfOneNameApart(t *testing.T) {
	state := func(namespace, name string, ready int) workload.State {
		return workload.State{ID: workload.ID{Namespace: namespace, Kind: "Deployment", Name: name}, Counted: true, Ready: ready, Desired: 3, Down: ready == 0}
	}
	got := Harm(&incident.Incident{Workloads: []workload.State{state("shop", "ads", 0), state("edge", "ads", 2), state("edge", "geo", 2)}})
	if want := "shop/ads is down, edge/ads 2/3, geo 2/3 are affected"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
