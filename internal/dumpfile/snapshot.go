package dumpfile

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/unstick-k8s/unstick/internal/evidence"
	"github.com/unstick-k8s/unstick/internal/jsonline"
	"github.com/unstick-k8s/unstick/internal/redact"
	"github.com/unstick-k8s/unstick/internal/target"
	"github.com/unstick-k8s/unstick/internal/workload"
)

const (
	snapshotKey     = "unstick"
	snapshotVersion = "unstick/v1"
	snapshotKind    = "Snapshot"
)

// A snapshotHeader is the one field that a snapshot adds to a v1 List. Within a version, fields
// may be added but never changed.
type snapshotHeader struct {
	typeMeta
	Now        time.Time `json:"now,omitzero"`
	Context    string    `json:"context,omitempty"`
	Selector   string    `json:"selector,omitempty"`
	Namespaces []string  `json:"namespaces,omitempty"`
	Listed     []string  `json:"listed"`
}

// hasAll is false for a listed kind of which a snapshot keeps only what its board needs.
func (h snapshotHeader) hasAll(kind string) bool {
	followsPods := kind == podKind || kind == target.KindJob || workload.ID{Kind: kind}.Replicated()
	return kind != target.KindReplicaSet && (h.Selector == "" || !followsPods)
}

var versionName = regexp.MustCompile(`^unstick/v\d{1,3}((alpha|beta)\d{1,3})?$`)

func (f *file) readSnapshotHeader(raw []byte) error {
	var header snapshotHeader
	err := unmarshal(raw, &header)
	switch {
	case header.APIVersion != snapshotVersion && versionName.MatchString(header.APIVersion):
		return fmt.Errorf("the snapshot has the format %s, and this release reads %s; upgrade unstick", header.APIVersion, snapshotVersion)
	case header.APIVersion != snapshotVersion || header.Kind != snapshotKind:
		return fmt.Errorf("the field %q is not the header of an %s %s", snapshotKey, snapshotVersion, snapshotKind)
	case err != nil:
		return fmt.Errorf("snapshot header: %w", explainDecoding(err))
	}
	f.recognized, f.inSnapshot = true, true
	f.addSnapshot(header)
	for _, kind := range header.Listed {
		f.kinds[kind] = true
	}
	return nil
}

// addSnapshot widens Info to cover one more snapshot.
func (r *reader) addSnapshot(header snapshotHeader) {
	info := &r.info
	for _, kind := range header.Listed {
		if _, used := usedKinds[kind]; used {
			if info.Listed[kind] = true; !header.hasAll(kind) {
				continue
			}
			if len(header.Namespaces) == 0 || evidence.Kinds[kind].ClusterScoped {
				info.Covered.add(kind, "")
			}
			info.Covered.add(kind, header.Namespaces...)
		}
	}
	info.Selector = cmp.Or(info.Selector, header.Selector)
	if r.snapshots++; r.snapshots == 1 {
		info.Now, info.Context, info.Namespaces = header.Now, header.Context, header.Namespaces
		return
	}
	if header.Now.After(info.Now) {
		info.Now = header.Now
	}
	// Suggested commands carry the context, and none is better than the wrong one.
	if header.Context != info.Context {
		info.Context = ""
	}
	if len(info.Namespaces) == 0 || len(header.Namespaces) == 0 {
		info.Namespaces = nil
		return
	}
	info.Namespaces = append(info.Namespaces, header.Namespaces...)
	slices.Sort(info.Namespaces)
	info.Namespaces = slices.Compact(info.Namespaces)
}

// A Writer streams a snapshot, one object per line. Until Close succeeds, the output reads as truncated.
type Writer struct {
	// Written, if set, is given each object that Add has written.
	Written func(runtime.Object)

	header    snapshotHeader
	out       *bufio.Writer
	redactor  redact.Objects
	separator string
	err       error
}

var errClosed = errors.New("the snapshot is closed")

// NewWriter starts a snapshot on w. Add and Close report any failure to write.
func NewWriter(w io.Writer, info Info) *Writer {
	header := snapshotHeader{
		typeMeta: typeMeta{APIVersion: snapshotVersion, Kind: snapshotKind},
		Now:      info.Now.UTC(), Context: info.Context, Selector: info.Selector, Namespaces: info.Namespaces, Listed: []string{},
	}
	for kind, listed := range info.Listed {
		if listed {
			header.Listed = append(header.Listed, kind)
		}
	}
	slices.Sort(header.Listed)
	writer := &Writer{header: header, out: bufio.NewWriterSize(w, bufferSize), separator: "\n"}
	writer.write(`{"apiVersion":"v1","kind":"List","metadata":{},`+"\n"+`"`+snapshotKey+`":`, header, ",\n"+`"items":[`)
	return writer
}

// Info is what Read will say of the snapshot.
func (w *Writer) Info() Info {
	r := reader{info: Info{Listed: map[string]bool{}, Covered: Coverage{}}}
	r.addSnapshot(w.header)
	return r.info
}

// Add writes a redacted copy of object, with its apiVersion and kind set. It takes the types that Read yields,
// and pods before their events.
func (w *Writer) Add(object runtime.Object) error {
	for kind, used := range usedKinds {
		if reflect.TypeOf(object) == reflect.TypeOf(used.empty()) {
			object = object.DeepCopyObject()
			w.redactor.Redact(object)
			object.GetObjectKind().SetGroupVersionKind(used.version.WithKind(kind))
			if w.writeItem(object) == nil && w.Written != nil {
				w.Written(object)
			}
			return w.err
		}
	}
	return fmt.Errorf("a snapshot cannot hold a %T", object)
}

// Close ends the snapshot. It does not close the underlying writer.
func (w *Writer) Close() error {
	if w.err != nil {
		return w.err
	}
	_, err := w.out.WriteString("\n]}\n")
	if err == nil {
		err = w.out.Flush()
	}
	if w.err = err; err == nil {
		w.err = errClosed
	}
	return err
}

func (w *Writer) writeItem(item any) error {
	w.write(w.separator, item, "")
	w.separator = ",\n"
	return w.err
}

func (w *Writer) write(before string, value any, after string) {
	if w.err != nil {
		return
	}
	var raw []byte
	if raw, w.err = json.Marshal(value); w.err == nil {
		_, w.err = fmt.Fprintf(w.out, "%s%s%s", before, jsonline.Escape(raw), after)
	}
}
