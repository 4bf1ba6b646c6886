package dumpfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/unstick-k8s/unstick/model"
)

// A file holds the state of reading one file.
type file struct {
	*reader
	// recognized is set once anything shows that this is a Kubernetes dump.
	recognized bool
	// inSnapshot is set after a snapshot's header, which alone says what was listed.
	inSnapshot bool
	// lastPodUnfinished is set while the latest object is a stored pod without a phase.
	lastPodUnfinished bool
	listDepth         int
	watch             watch
}

// An envelope is an object of which only the identity is decoded.
type envelope struct {
	typeMeta
	Metadata *struct {
		Namespace, Name, UID string
		// SnakeCase marks the Python client's own field names, which would all be skipped as unknown.
		SnakeCase json.RawMessage `json:"creation_timestamp"`
	} `json:"metadata"`
	// Type and Object are those of a watch event.
	Type   string          `json:"type"`
	Object json.RawMessage `json:"object"`

	raw []byte
	at  position
}

// openEnvelope takes valid JSON.
func openEnvelope(raw []byte, at position) envelope {
	object := envelope{raw: raw, at: at}
	if unmarshal(raw, &object) != nil {
		// This slower call goes on past a field of another type. In a foreign kind that is no concern, and in a known one decode reports it.
		_ = json.Unmarshal(raw, &object)
	}
	return object
}

// A heldObject is one that cannot be visited yet.
type heldObject struct {
	packed []byte
	at     position
}

func (r *reader) hold(e envelope) heldObject { return heldObject{r.packer.Pack(e.raw), e.at} }

func (r *reader) reopen(held heldObject) envelope {
	return openEnvelope(r.packer.Unpack(held.packed), held.at)
}

// within fills in the type that the items of a typed list leave out.
func (e envelope) within(list typeMeta) envelope {
	item := list.itemType()
	if e.Kind == "" {
		e.Kind = item.Kind
	}
	if e.APIVersion == "" && e.Kind == item.Kind {
		e.APIVersion = item.APIVersion
	}
	return e
}

func (e envelope) String() string {
	if e.Metadata == nil || e.Metadata.Name == "" {
		return e.Kind
	}
	name := e.Metadata.Name
	if e.Metadata.Namespace != "" {
		name = e.Metadata.Namespace + "/" + name
	}
	return e.Kind + " " + model.Bound(name, 320)
}

// accept visits the object if unstick uses its kind.
func (f *file) accept(e envelope) error {
	f.lastPodUnfinished = false
	switch {
	case e.isWatchEvent():
		return f.acceptWatchEvent(e)
	case e.Metadata != nil && e.Metadata.SnakeCase != nil:
		return e.at.wrap(errors.New("the fields are in snake_case, as from Python's to_dict(); " + makeDumpHint))
	case e.Kind == "":
		return e.at.wrap(errNoKind)
	case e.isEvidence():
		return f.acceptEvidence(e)
	case e.Kind == "Status" && e.group() == "":
		return explainStatus(e.raw)
	case e.Kind == "Table" && e.group() == "meta.k8s.io":
		return errTable
	case e.Kind == "List" || e.isList() && e.itemType().isUsed():
		return f.acceptWholeList(e)
	case !e.isUsed():
		// A kubeconfig or a policy has a kind too, but no metadata.
		f.recognized = f.recognized || e.Metadata != nil
		return nil
	}
	f.recognized = true
	object, err := decode(e.typeMeta, e.raw)
	if unnamed := e.Metadata == nil || e.Metadata.Name == ""; (err != nil || unnamed) && !slices.Contains(essentialKinds, e.Kind) {
		f.info.Damaged = append(f.info.Damaged, e.Kind)
		return nil
	}
	if err != nil {
		return e.at.wrap(fmt.Errorf("%s: %w", e, explainDecoding(err)))
	}
	if e.Metadata == nil || e.Metadata.Name == "" && e.Kind != "Event" {
		return e.at.wrap(fmt.Errorf("the %s has no metadata.name; is the file truncated?", e.Kind))
	}
	if pod, ok := object.(*corev1.Pod); ok {
		f.lastPodUnfinished = pod.UID != "" && pod.Status.Phase == ""
	}
	f.info.Listed[e.Kind] = true
	if !f.inSnapshot {
		f.survey.see(e.Kind, e.Metadata.Namespace)
	}
	f.usable++
	f.visit(object)
	return nil
}
