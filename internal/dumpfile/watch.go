package dumpfile

// A watch holds the events of kubectl get --watch --output-watch-events until the file ends, as a
// visit cannot be taken back when a later event deletes the object.
type watch struct {
	spool spool
	// latest has, for each object that still exists, the index of its last state in the spool.
	latest map[string]int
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
	object, err := openEnvelope(event.Object, event.at)
	switch {
	case err != nil:
		return err
	case event.Type == "ERROR":
		return event.at.wrap(explainStatus(object.raw))
	case object.Kind == "":
		return event.at.wrap(errNoKind)
	case event.Type == "BOOKMARK" || !object.isUsed():
		return nil
	case event.Type == "DELETED":
		f.info.Listed[object.Kind] = true
		delete(f.watch.latest, object.watchKey())
		return nil
	}
	if f.watch.latest == nil {
		f.watch.latest = map[string]int{}
	}
	f.watch.latest[object.watchKey()] = f.watch.spool.count
	return f.watch.spool.add(object.raw, event.at)
}

func (f *file) finishWatch() error {
	index := -1
	return f.watch.spool.replay(func(raw []byte, at position) error {
		index++
		object, err := openEnvelope(raw, at)
		if latest, exists := f.watch.latest[object.watchKey()]; err != nil || !exists || latest != index {
			return err
		}
		return f.accept(object)
	})
}
