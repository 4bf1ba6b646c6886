package board

import (
	"cmp"
	"slices"

	"github.com/unstick-k8s/unstick/model"
)

// maxEventsPerPod bounds the memory that one noisy pod can take.
const maxEventsPerPod = 64

type podEvents struct {
	events []storedEvent
	// orphaned marks events whose pod was unknown at the last DropOrphans.
	orphaned bool
}

type storedEvent struct {
	model.Event
	listing uint32
}

// routine reports whether events of this reason tell of a normal start. A healthy pod needs
// none of them: if it starts again, they are sent again.
func routine(reason string) bool {
	switch reason {
	case "Scheduled", "Pulling", "Pulled", "Created", "Started", "SuccessfulAttachVolume", "AddedInterface":
		return true
	}
	return false
}

// SetEvent adds or updates an event about a pod, which need not have arrived yet.
func (s *Store) SetEvent(event model.Event) {
	if _, healthy := s.summaries[event.About]; healthy && routine(event.Reason) {
		return
	}
	entry := s.tracked[event.About]
	if entry != nil && entry.pod.Namespace != event.Namespace {
		return
	}
	// Another namespace's events are kept apart, so that they can never crowd out the pod's own.
	key := eventsKey{event.Namespace, event.About}
	stored := s.events[key]
	if stored == nil {
		stored = &podEvents{}
		s.events[key] = stored
	}
	if i := slices.IndexFunc(stored.events, func(old storedEvent) bool { return old.Name == event.Name }); i >= 0 {
		stored.events[i] = storedEvent{event, s.listing}
	} else if stored.events = append(stored.events, storedEvent{event, s.listing}); len(stored.events) > maxEventsPerPod {
		stored.dropOne()
	}
	if entry != nil {
		s.dirty[event.About] = entry
	}
}

type eventsKey struct{ namespace, uid string }

// dropOne thins the reason with the most events, but spares its first and its newest,
// which date the trouble and explain it.
func (p *podEvents) dropOne() {
	slices.SortFunc(p.events, func(a, b storedEvent) int {
		return cmp.Or(a.First.Compare(b.First), cmp.Compare(a.Name, b.Name))
	})
	byReason := map[string][]int{}
	var crowded []int
	for i, event := range p.events {
		byReason[event.Reason] = append(byReason[event.Reason], i)
		if len(byReason[event.Reason]) > len(crowded) {
			crowded = byReason[event.Reason]
		}
	}
	victim := 0
	if len(crowded) > 1 {
		victim = slices.MinFunc(crowded[1:], func(a, b int) int { return p.events[a].Last.Compare(p.events[b].Last) })
	}
	p.events = slices.Delete(p.events, victim, victim+1)
}

// DeleteEvent forgets an event that has expired.
func (s *Store) DeleteEvent(event model.Event) {
	s.dropEvents(eventsKey{event.Namespace, event.About}, func(stored storedEvent) bool { return stored.Name == event.Name })
}

// SweepEvents deletes the namespace's events that were not set since the listing began; "" is all.
func (s *Store) SweepEvents(namespace string, listing uint32) {
	for key := range s.events {
		if namespace == "" || key.namespace == namespace {
			s.dropEvents(key, func(stored storedEvent) bool { return stored.listing < listing })
		}
	}
}

// DropOrphans forgets events whose pod has been unknown since the previous call.
func (s *Store) DropOrphans() {
	for key, stored := range s.events {
		_, healthy := s.summaries[key.uid]
		if stored.orphaned && !healthy && s.tracked[key.uid] == nil {
			delete(s.events, key)
		}
		stored.orphaned = !healthy && s.tracked[key.uid] == nil
	}
}

func (s *Store) dropEvents(key eventsKey, drop func(storedEvent) bool) {
	stored := s.events[key]
	if stored == nil {
		return
	}
	before := len(stored.events)
	if stored.events = slices.DeleteFunc(stored.events, drop); len(stored.events) == 0 {
		delete(s.events, key)
	}
	if entry := s.tracked[key.uid]; entry != nil && len(stored.events) < before {
		s.dirty[key.uid] = entry
	}
}

func (s *Store) facts(pod *model.Pod) model.Facts {
	facts := model.Facts{Pod: pod, Nodes: s.nodeCoverage}
	if s.nodeCoverage != model.Unseen {
		facts.Node = s.nodes[pod.Node].Node
	}
	if stored := s.events[eventsKey{pod.Namespace, pod.UID}]; stored != nil {
		facts.Events = stored.list()
	}
	return facts
}

// Events collects one object's events within the store's own bound, so that a fresh read
// sees what the board sees. Of two versions of an event it keeps the later.
type Events struct{ kept podEvents }

// Add takes one more event.
func (e *Events) Add(event model.Event) {
	kept := &e.kept
	if i := slices.IndexFunc(kept.events, func(old storedEvent) bool { return old.Name == event.Name && old.Name != "" }); i >= 0 {
		if !event.Last.Before(kept.events[i].Last) {
			kept.events[i].Event = event
		}
	} else if kept.events = append(kept.events, storedEvent{Event: event}); len(kept.events) > maxEventsPerPod {
		kept.dropOne()
	}
}

// List returns the events kept; none for a nil collection.
func (e *Events) List() []model.Event {
	if e == nil {
		return nil
	}
	return e.kept.list()
}

func (p *podEvents) list() []model.Event {
	events := make([]model.Event, len(p.events))
	for i, stored := range p.events {
		events[i] = stored.Event
	}
	return events
}
