package triage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/unstick-k8s/unstick/internal/evidence"
	"github.com/unstick-k8s/unstick/internal/incident"
	"github.com/unstick-k8s/unstick/internal/target"
	"github.com/unstick-k8s/unstick/internal/triage/fit"
	"github.com/unstick-k8s/unstick/internal/trim"
	"github.com/unstick-k8s/unstick/internal/workload"
	"github.com/unstick-k8s/unstick/model"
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
	root.Fix = incident.Fix{Summary: "add a node, or scale down what holds the room"}
	holders := holdersOf(name, fit.Requests(pod)[name], nearest)
	root.Evidence = []string{"the room is held by " + few(holderNames(holders))}
	hog := slices.IndexFunc(holders, func(each *holder) bool { return each.ID != c.Workload && each.inTheWay && each.scalable })
	if hog >= 0 {
		root.Fix = c.scaleDown(holders[hog], obstacle.Subject)
	}
	found := shared(root, c.clusterObject("Capacity", obstacle.Subject))
	found.Summary = fmt.Sprintf("it requests %s, and the most that a node has free is %s, on %s", wanted, fit.Amount(most), roomiest.Node.Name)
	switch {
	case name == corev1.ResourcePods:
	case hog >= 0:
		found.Fix.Summary += "; or " + lower
	default:
		found.Fix = c.edit(lower + "; or " + root.Fix.Summary)
	}
	return found
}

func (c *Case) scaleDown(hog *holder, resource string) incident.Fix {
	from := ""
	if replicas := c.replicasOf(hog.ID); replicas != nil {
		from = " from " + model.Plural(int(*replicas), "replica")
	}
	return incident.Fix{
		Summary: fmt.Sprintf("scale down %s/%s%s, if its owner agrees: each pod holds %s %s; or add a node", hog.Namespace, hog.Name, from, fit.Amount(hog.each), resource),
		Command: c.kubectlIn(hog.Namespace, "scale", strings.ToLower(hog.Kind)+"/"+hog.Name, "--replicas=<fewer>"),
	}
}

// replicasOf is nil where that is not seen.
func (s *scene) replicasOf(id workload.ID) *int32 {
	switch id.Kind {
	case target.KindDeployment:
		if found, _ := evidence.Get[appsv1.Deployment](s.Evidence, id.Namespace, id.Name); found != nil {
			return found.Spec.Replicas
		}
	case target.KindStatefulSet:
		if found, _ := evidence.Get[appsv1.StatefulSet](s.Evidence, id.Namespace, id.Name); found != nil {
			return found.Spec.Replicas
		}
	}
	return nil
}

// holder is a workload's share of one resource on some nodes.
type holder struct {
	workload.ID
	// held is its share, and each that of one pod.
	held, each resource.Quantity
	// inTheWay says that one of the nodes would have room without it.
	inTheWay bool
	// scalable is false for a kind without replicas, and for what the cluster itself depends on.
	scalable bool
}

// holdersOf lists the workloads that have some of the resource on those nodes, the largest first.
func holdersOf(name corev1.ResourceName, wanted resource.Quantity, nodes []fit.Verdict) []*holder {
	byID := map[workload.ID]*holder{}
	for _, node := range nodes {
		onNode := map[workload.ID]resource.Quantity{}
		for _, resident := range node.Residents {
			amount, pod := fit.Requests(resident)[name], trim.Pod(resident)
			if amount.IsZero() {
				continue
			}
			id := incident.WorkloadOf(pod, model.Related{})
			if byID[id] == nil {
				byID[id] = &holder{ID: id, each: amount, scalable: id.Replicated() && id.Kind != target.KindDaemonSet && !pod.Critical}
			}
			byID[id].held.Add(amount)
			share := onNode[id]
			share.Add(amount)
			onNode[id] = share
		}
		free := node.Free(name)
		for id, share := range onNode {
			if share.Add(free); share.Cmp(wanted) >= 0 {
				byID[id].inTheWay = true
			}
		}
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b *holder) int { return cmp.Or(b.held.Cmp(a.held), a.Compare(b.ID)) })
}

func holderNames(all []*holder) []string {
	names := make([]string, len(all))
	for i, each := range all {
		names[i] = each.String() + " (" + fit.Amount(each.held) + ")"
	}
	return names
}
