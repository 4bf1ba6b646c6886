package board

import (
	"slices"
	"time"
	"unique"

	"github.com/unstick-k8s/unstick/model"
	"github.com/unstick-k8s/unstick/model/diagnose"
)

// Store holds a cluster's trimmed facts, and diagnoses again only what has changed.
// It is not safe for concurrent use.
type Store struct {
	judge  Judge
	filter Filter

	// A pod is in exactly one of these, by UID: watched while it is or may soon be in trouble.
	watched map[string]*watchedPod
	settled map[string]settledPod
	events  map[eventsKey]*podEvents
	nodes   map[string]storedNode
	// readyReplicas counts the ready pods of each workload.
	readyReplicas map[workloadID]int

	nodeCoverage model.Coverage
	surroundings surroundings
	// listing numbers the relists, so that a sweep can tell what the latest one left out.
	listing uint32
	// steady is set once the first complete view has been diagnosed: only then is history kept.
	steady bool
	// completeAt is the latest Refresh of a whole and current view.
	completeAt time.Time
	dirty      map[string]*watchedPod
	revisit    time.Time
	departed   map[string]departure
	changed    bool
}

type workloadID = unique.Handle[workload]

type workload struct{ namespace, kind, name string }

func workloadOf(pod *model.Pod) workloadID {
	owner := pod.Workload()
	return unique.Make(workload{pod.Namespace, owner.Kind, owner.Name})
}

func isReady(pod *model.Pod) bool {
	return !pod.Finished() && !pod.Deleting() && (pod.Skimmed || pod.Condition("Ready").True())
}

// settledPod is all that is kept of a pod that needs no attention.
type settledPod struct {
	workload workloadID
	node     unique.Handle[string]
	listing  uint32
	ready    bool
	running  bool
}

type watchedPod struct {
	settledPod
	pod     *model.Pod
	memory  diagnose.Memory
	item    *Item
	revisit time.Time
	// wasSettled asks for the memory's HealthyAt to be set at the next diagnosis.
	wasSettled bool
	// outdated marks a pod whose newest version was skimmed while its node seemed lost.
	outdated bool
}

type storedNode struct {
	*model.Node
	listing uint32
}

// NewStore returns an empty store.
func NewStore(judge Judge, filter Filter) *Store {
	return &Store{
		judge: judge, filter: filter, changed: true,
		watched: map[string]*watchedPod{}, settled: map[string]settledPod{}, events: map[eventsKey]*podEvents{},
		nodes: map[string]storedNode{}, readyReplicas: map[workloadID]int{},
		dirty: map[string]*watchedPod{}, departed: map[string]departure{},
	}
}

// SetJudge applies another policy or patience from now on.
func (s *Store) SetJudge(judge Judge) {
	s.judge = judge
	s.touchWhere(func(*model.Pod) bool { return true })
}

// SetPod adds or updates a pod.
func (s *Store) SetPod(pod *model.Pod) {
	summary := settledPod{workload: workloadOf(pod), node: unique.Make(pod.Node), listing: s.listing, running: !pod.Finished(), ready: isReady(pod)}
	previous, wasSettled := s.settled[pod.UID]
	entry := s.watched[pod.UID]
	if entry != nil {
		previous = entry.settledPod
	}
	s.countReady(previous, -1)
	s.countReady(summary, +1)
	s.changed = s.changed || previous.ready != summary.ready || (!wasSettled && entry == nil)

	switch {
	case pod.Skimmed && entry != nil && s.onLostNode(summary):
		entry.settledPod, entry.outdated = summary, true // nothing on a lost node is as healthy as it looks
	case pod.Skimmed:
		if entry != nil {
			s.depart(entry, howItLeft(pod, nil))
		}
		s.settle(pod.UID, summary)
	default:
		if entry == nil {
			entry = &watchedPod{wasSettled: wasSettled}
			s.watched[pod.UID] = entry
			delete(s.settled, pod.UID)
		}
		entry.settledPod, entry.pod, entry.outdated = summary, pod, false
		s.dirty[pod.UID] = entry
	}
}

// FillPod supplies in full a skimmed pod of a lost node. It yields to anything the watch has said since.
func (s *Store) FillPod(pod *model.Pod) {
	if summary, settled := s.settled[pod.UID]; settled && s.onLostNode(summary) {
		s.SetPod(pod)
	}
}

func (s *Store) settle(uid string, summary settledPod) {
	delete(s.watched, uid)
	delete(s.dirty, uid)
	s.settled[uid] = summary
	s.dropEvents(eventsKey{summary.workload.Value().namespace, uid}, func(event storedEvent) bool { return routine(event.Reason) })
}

func (s *Store) countReady(summary settledPod, delta int) {
	if !summary.ready {
		return
	}
	if s.readyReplicas[summary.workload] += delta; s.readyReplicas[summary.workload] == 0 {
		delete(s.readyReplicas, summary.workload)
	}
}

// DeletePod forgets a pod and its events.
func (s *Store) DeletePod(uid string) {
	summary, known := s.settled[uid]
	if entry := s.watched[uid]; entry != nil {
		summary, known = entry.settledPod, true
		s.depart(entry, "gone")
	}
	if !known {
		return
	}
	s.countReady(summary, -1)
	delete(s.settled, uid)
	delete(s.watched, uid)
	delete(s.dirty, uid)
	delete(s.events, eventsKey{summary.workload.Value().namespace, uid})
	s.changed = true
}

// SetNode adds or updates a node.
func (s *Store) SetNode(node *model.Node) {
	old := s.nodes[node.Name].Node
	if old != nil && old.Ready == node.Ready && old.Cordoned == node.Cordoned && old.OutOfService == node.OutOfService &&
		slices.Equal(old.Taints, node.Taints) && slices.Equal(old.Pressures, node.Pressures) {
		s.nodes[node.Name] = storedNode{old, s.listing}
		return
	}
	s.nodes[node.Name] = storedNode{node, s.listing}
	if s.nodeCoverage != model.Unseen {
		s.touchWhere(func(pod *model.Pod) bool { return pod.Node == node.Name })
	}
}

// DeleteNode forgets a node.
func (s *Store) DeleteNode(name string) {
	delete(s.nodes, name)
	s.touchWhere(func(pod *model.Pod) bool { return pod.Node == name })
}

// SetNodeCoverage says how much the absence of a node proves. While Unseen, no node is consulted.
func (s *Store) SetNodeCoverage(coverage model.Coverage) {
	if s.nodeCoverage != coverage {
		s.nodeCoverage = coverage
		s.touchWhere(func(*model.Pod) bool { return true })
	}
}

func (s *Store) touchWhere(test func(*model.Pod) bool) {
	for uid, entry := range s.watched {
		if test(entry.pod) {
			s.dirty[uid] = entry
		}
	}
	s.changed = true
}

func (s *Store) onLostNode(summary settledPod) bool {
	if !summary.running || s.nodeCoverage == model.Unseen || summary.node.Value() == "" {
		return false
	}
	node, found := s.nodes[summary.node.Value()]
	return node.Lost() || (!found && s.nodeCoverage == model.Complete)
}

// UnreadNodes names the lost nodes that have pods which still look healthy. The node controller
// does not always mark those, so they must be read in full and given to FillPod.
func (s *Store) UnreadNodes() []string {
	seen := map[unique.Handle[string]]bool{}
	var names []string
	for _, summary := range s.settled {
		if summary.running && !seen[summary.node] {
			seen[summary.node] = true
			if s.onLostNode(summary) {
				names = append(names, summary.node.Value())
			}
		}
	}
	return names
}

// Memory is what the store has seen of the pod, for a fresh diagnosis to agree with.
func (s *Store) Memory(uid string) diagnose.Memory {
	if entry := s.watched[uid]; entry != nil {
		return entry.memory
	}
	return diagnose.Memory{}
}

// BeginListing starts a relist. Pass its number to a Sweep once everything has been set.
func (s *Store) BeginListing() uint32 {
	s.listing++
	return s.listing
}

// SweepPods deletes the namespace's pods that were not set since the listing began; "" is all.
func (s *Store) SweepPods(namespace string, listing uint32) {
	sweep := func(uid string, summary settledPod) {
		if summary.listing < listing && (namespace == "" || summary.workload.Value().namespace == namespace) {
			s.DeletePod(uid)
		}
	}
	for uid, summary := range s.settled {
		sweep(uid, summary)
	}
	for uid, entry := range s.watched {
		sweep(uid, entry.settledPod)
	}
}

// SweepNodes deletes the nodes that were not set since the listing began.
func (s *Store) SweepNodes(listing uint32) {
	for name, node := range s.nodes {
		if node.listing < listing {
			s.DeleteNode(name)
		}
	}
}
