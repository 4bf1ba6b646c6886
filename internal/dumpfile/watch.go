package dumpfile

// A watch holds the events of kubectl get --watch --output-watch-events until the file ends, as a
// visit cannot be taken back when a later event deletes the object.
type watch struct {
	// latest has the last state of each object that still exists.
	latest map[string]heldObject
	order  []string
}

func (e envelope) isWatchEvent() bool {
	switch e.Type {
	case "ADDED", "MODIFIED", "DELETED", "BOOKMARK", "ERROR":
		return e.Object != nil && (e.Kind == "" || e.Kind == "WatchEvent")
	}
	return false
}

func (e envelope) watchKey() string {
	if e.Metadata == nil {
		return e.Kind
	}
	return e.Kind + "/" + e.Metadata.Namespace + "/" + e.Metadata.Name
}

func (f *file) acceptWatchEvent(event envelope) error {
	f.recognized = true
	object := openEnvelope(event.Object, event.at)
	switch {
	case event.Type == "ERROR":
		return event.at.wrap(explainStatus(object.raw))
	case object.Kind == "":
		return event.at.wrap(errNoKind)
	case event.Type == "BOOKMARK" || !object.isUsed():
		return nil
	case event.Type == "DELETED":
		f.list(object.Kind)
		delete(f.watch.latest, object.watchKey())
		return nil
	}
	if _, exists := f.watch.latest[object.watchKey()]; !exists {
		f.watch.order = append(f.watch.order, object.watchKey())
	}
	f.watch.latest[object.watchKey()] = f.hold(object)
	return nil
}

func (f *file) finishWatch() error {
	for _, key := range f.watch.order {
		if held, exists := f.watch.latest[key]; exists {
			if err := f.accept(f.reopen(held)); err != nil {
				return err
			}
			delete(f.watch.latest, key)
		}
	}
	return nil
}
