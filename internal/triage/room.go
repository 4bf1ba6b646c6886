package triage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/unstick-k8s/unstick/internal/incident"
	"github.com/unstick-k8s/unstick/internal/triage/fit"
)

func (c *Case) noRoom(pod *corev1.Pod, obstacle fit.Obstacle, nearest []fit.Verdict) *conclusion {
	name := corev1.ResourceName(obstacle.Subject)
	room := func(on fit.Verdict) resource.Quantity {
		if obstacle.Code == incident.TooLarge {
			return on.Node.Status.Allocatable[name]
		}
		return on.Free(name)
	}
	roomiest := slices.MaxFunc(nearest, func(a, b fit.Verdict) int { return new(room(a)).Cmp(room(b)) })
	most, wanted := room(roomiest), fit.Amount(fit.Requests(pod)[name])+" "+obstacle.Subject
	root := incident.Root{Code: obstacle.Code, Field: obstacle.Subject, Certain: true}
	lower := "lower its " + obstacle.Subject + " request to " + fit.Amount(most) + " or less"
	if most.IsZero() {
		lower = "drop its " + obstacle.Subject + " request"
	}
	if obstacle.Code == incident.TooLarge {
		root.Headline, root.Summary = wanted+" fits no node", fmt.Sprintf("it requests %s, and the largest node that it may use has %s", wanted, fit.Amount(most))
		root.Fix = c.edit(lower + ", or add a node that has " + wanted)
		return &conclusion{Root: root}
	}
	root.Headline, root.Summary = "no room for "+wanted, "the nodes have too little "+obstacle.Subject+" free"
	root.Evidence, root.Fix = []string{"the room is held by " + holders(name, nearest)}, incident.Fix{Summary: "scale down what holds the room, or add a node"}
	found := shared(root, c.clusterObject("Capacity", obstacle.Subject))
	found.Summary = fmt.Sprintf("it requests %s, and the most that a node has free is %s, on %s", wanted, fit.Amount(most), roomiest.Node.Name)
	if name != corev1.ResourcePods {
		found.Fix = c.edit("scale down what holds the room, add a node, or " + lower)
	}
	return found
}

// holders names the workloads that have the most of a resource on those nodes.
func holders(name corev1.ResourceName, nodes []fit.Verdict) string {
	held := map[string]resource.Quantity{}
	for _, node := range nodes {
		for _, resident := range node.Residents {
			if amount := fit.Requests(resident)[name]; !amount.IsZero() {
				amount.Add(held[ownerOf(resident)])
				held[ownerOf(resident)] = amount
			}
		}
	}
	owners := slices.SortedFunc(maps.Keys(held), func(a, b string) int { return cmp.Or(new(held[b]).Cmp(held[a]), cmp.Compare(a, b)) })
	for i, owner := range owners {
		owners[i] += " (" + fit.Amount(held[owner]) + ")"
	}
	return few(owners)
}
