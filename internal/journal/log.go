package journal

import (
	"io"
	"sync"

	"github.com/unstick-k8s/unstick/internal/jsonline"
	"github.com/unstick-k8s/unstick/internal/redact"
)

// Log is the enforcer's journal: its own output, which many people can read.
// Each entry is one call of Out.Write.
type Log struct {
	Out io.Writer
	mu  sync.Mutex
}

// Private is false.
func (*Log) Private() bool { return false }

// Read has nothing to give.
func (*Log) Read(string) (History, error) { return History{}, nil }

// Version never changes.
func (*Log) Version() string { return "" }

// Append prints the entry without env values, arguments or anything that a container wrote.
func (l *Log) Append(entry Entry) error {
	entry.LogTail, entry.Manifest = "", nil
	if entry.Diagnosis != nil {
		entry.Diagnosis = new(*entry.Diagnosis)
		entry.Diagnosis.Message = redact.Diagnosis(entry.Diagnosis.Message)
	}
	line, err := jsonline.Marshal(redact.Copy(entry))
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	_, err = l.Out.Write(line)
	return err
}
