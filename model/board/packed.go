package board

import (
	"strings"
	"time"
	"unique"

	"github.com/unstick-k8s/unstick/model"
)

// packedEvent is a model.Event in a third of the memory, with times to the microsecond as in the API.
// In a mass outage, events are the largest part of the heap.
type packedEvent struct {
	object *eventObject
	kind   unique.Handle[eventKind]
	// suffix is the name less the object's prefix.
	suffix, message string
	first, last     int64
	count           int
}

// eventObject is what one object's events have in common. Recorders name an event OBJECT.TIMESTAMP.
type eventObject struct{ namespace, uid, prefix string }

// eventKind is what many objects' events have in common.
type eventKind struct {
	container, source, reason string
	warning                   bool
}

// pack shares what it can with the object's other events.
func pack(event model.Event, siblings []packedEvent) packedEvent {
	cut := strings.LastIndexByte(event.Name, '.') + 1
	object := eventObject{event.Namespace, event.About, event.Name[:cut]}
	packed := packedEvent{
		kind:   unique.Make(eventKind{event.Container, event.Source, event.Reason, event.Warning}),
		suffix: strings.Clone(event.Name[cut:]), message: event.Message,
		first: event.First.UnixMicro(), last: event.Last.UnixMicro(), count: event.Count,
	}
	for _, sibling := range siblings {
		if *sibling.object == object {
			packed.object = sibling.object
		}
		if sibling.message == event.Message {
			packed.message = sibling.message
		}
	}
	if packed.object == nil {
		packed.object = new(object)
	}
	return packed
}

func (p packedEvent) named(name string) bool {
	suffix, found := strings.CutPrefix(name, p.object.prefix)
	return found && suffix == p.suffix
}

func (p packedEvent) reason() string { return p.kind.Value().reason }

func unpack(packed []packedEvent) []model.Event {
	if len(packed) == 0 {
		return nil
	}
	events := make([]model.Event, len(packed))
	for i, p := range packed {
		kind := p.kind.Value()
		events[i] = model.Event{
			Namespace: p.object.namespace, Name: p.object.prefix + p.suffix, About: p.object.uid,
			Container: kind.container, Source: kind.source, Reason: kind.reason, Warning: kind.warning,
			Message: p.message, Count: p.count, First: time.UnixMicro(p.first).UTC(), Last: time.UnixMicro(p.last).UTC(),
		}
	}
	return events
}

// PackEvents saves memory by leaving Facts.Events out of the items from now on. Item.AllFacts has them.
func (s *Store) PackEvents() { s.packsEvents = true }

// AllFacts is Facts with its events, also where the store has packed them.
func (i *Item) AllFacts() model.Facts {
	facts := i.Facts
	if facts.Events == nil {
		facts.Events = unpack(i.events)
	}
	return facts
}
