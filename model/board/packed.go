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
	words *eventWords
	kind  unique.Handle[eventKind]
	// suffix is the name less its prefix.
	suffix      string
	first, last int64
	count       int
}

// eventWords is what an object's repeated events have in common. Recorders name an event OBJECT.TIMESTAMP, and prefix is OBJECT.
type eventWords struct{ namespace, uid, prefix, message string }

// eventKind is what many objects' events have in common.
type eventKind struct {
	container, source, reason string
	warning                   bool
}

// pack shares what it can with the object's other events.
func pack(event model.Event, siblings []packedEvent) packedEvent {
	cut := strings.LastIndexByte(event.Name, '.') + 1
	words := eventWords{event.Namespace, event.About, event.Name[:cut], event.Message}
	packed := packedEvent{
		kind: unique.Make(eventKind{event.Container, event.Source, event.Reason, event.Warning}), suffix: strings.Clone(event.Name[cut:]),
		first: event.First.UnixMicro(), last: event.Last.UnixMicro(), count: event.Count,
	}
	for _, sibling := range siblings {
		if *sibling.words == words {
			packed.words = sibling.words
			return packed
		}
		if sibling.words.uid == words.uid && sibling.words.prefix == words.prefix {
			words.uid, words.prefix = sibling.words.uid, sibling.words.prefix
		}
	}
	packed.words = new(words)
	return packed
}

func (p packedEvent) named(name string) bool {
	suffix, found := strings.CutPrefix(name, p.words.prefix)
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
			Namespace: p.words.namespace, Name: p.words.prefix + p.suffix, About: p.words.uid,
			Container: kind.container, Source: kind.source, Reason: kind.reason, Warning: kind.warning,
			Message: p.words.message, Count: p.count, First: time.UnixMicro(p.first).UTC(), Last: time.UnixMicro(p.last).UTC(),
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
