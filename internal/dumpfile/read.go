// Package dumpfile reads Kubernetes objects from the files that people send each other, and writes
// snapshots that are fit to send.
//
// A file is unpacked to UTF-8, cut into pieces of one object each, and decoded piece by piece, so
// memory use does not grow with its size. YAML pieces become JSON first, and share the rest of the way.
package dumpfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/unstick-k8s/unstick/internal/squeeze"
	"github.com/unstick-k8s/unstick/model"
)

// Info is what a dump says about itself.
type Info struct {
	// Now, Context, Selector and Namespaces come only from a snapshot. No namespaces means all of them.
	Now        time.Time
	Context    string
	Selector   string
	Namespaces []string
	// Listed holds the kinds, such as "Node", that were seen or are known to have been listed.
	Listed map[string]bool
	// Covered says in which namespaces they were listed. A Writer ignores it.
	Covered Coverage
	// Damaged has the kind of each object that could not be read, and was passed over.
	Damaged []string
}

// Read streams every object of a kind that unstick uses to visit, in file order. A path is a file,
// a folder, or "-" for stdin. After an error, the objects already visited are an incomplete picture.
func Read(paths []string, stdin io.Reader, visit func(runtime.Object)) (Info, error) {
	return readWithin(defaultLimits, paths, stdin, visit)
}

func readWithin(limits limits, paths []string, stdin io.Reader, visit func(runtime.Object)) (Info, error) {
	r := &reader{budget: budget{limits: limits}, visit: visit, info: Info{Listed: map[string]bool{}, Covered: Coverage{}}}
	if first := slices.Index(paths, "-"); first >= 0 && slices.Contains(paths[first+1:], "-") {
		return Info{}, errors.New("standard input can be read only once")
	}
	for _, path := range paths {
		r.survey = newSurvey()
		if err := r.readPath(path, stdin); err != nil {
			return Info{}, err
		}
		r.survey.addTo(r.info.Covered)
	}
	return r.info, nil
}

// A reader holds what the files of one Read share.
type reader struct {
	budget
	visit     func(runtime.Object)
	info      Info
	survey    survey
	packer    squeeze.Packer
	snapshots int
	// usable counts the objects and lists that say something about a kind that unstick uses.
	usable int
}

func (r *reader) readPath(path string, stdin io.Reader) error {
	if path == "-" {
		if stdin == nil {
			return inFile("standard input", errEmpty)
		}
		return inFile("standard input", r.readStream(stdin))
	}
	stat, err := os.Stat(path)
	if err != nil {
		return inFile(path, err)
	}
	if stat.IsDir() {
		return r.readFolder(path)
	}
	return inFile(path, r.readFile(path, stat.Size()))
}

func (r *reader) readFile(path string, size int64) error {
	if size > r.totalBytes {
		return r.errTotalSize()
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return r.readStream(file)
}

// readFolder skips unrelated files but not damaged ones, whose pods would go missing unnoticed.
func (r *reader) readFolder(root string) error {
	usableBefore := r.usable
	var logs []string // read last, to follow their pods
	// The separator makes the walk enter a root that is a symbolic link.
	err := filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return inFile(path, err)
		}
		hidden := strings.HasPrefix(entry.Name(), ".") && filepath.Clean(path) != filepath.Clean(root)
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if entry.Type().IsRegular() && strings.TrimSuffix(entry.Name(), ".gz") == logsFile {
			logs = append(logs, path)
		}
		if hidden || !hasDumpExtension(path) {
			return nil
		}
		stat, err := os.Stat(path)
		if err == nil && stat.Mode().IsRegular() {
			err = r.readFile(path, stat.Size())
		}
		if errors.Is(err, errNotDump) {
			return nil
		}
		return inFile(path, err)
	})
	if err == nil && r.usable == usableBefore {
		return inFile(root, errors.New("the folder has no .json or .yaml file with pods, nodes or events"))
	}
	for i := 0; err == nil && i < len(logs); i++ {
		err = inFile(logs[i], r.readLogsFile(logs[i]))
	}
	return err
}

func hasDumpExtension(path string) bool {
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
	return slices.Contains([]string{".json", ".jsonl", ".ndjson", ".yaml", ".yml"}, extension)
}

func (r *reader) readStream(source io.Reader) error {
	text, err := openText(source, &r.budget)
	if err != nil {
		return err
	}
	start := text.start()
	if err := refuseByStart(start); err != nil {
		return err
	}
	f := &file{reader: r, watch: watch{latest: map[string]heldObject{}}}
	if looksLikeJSON(start) {
		err = f.readJSON(text)
	} else {
		err = f.readYAML(text)
	}
	switch {
	case text.meter.failure != nil:
		return text.meter.failure
	case f.recognized:
	case err == nil, errors.Is(err, errNoKind) && !mentionsObjects(start):
		return errNotDump
	case errors.Is(err, errSyntax) && !mentionsObjects(start):
		return fmt.Errorf("%w (%w)", errNotDump, err)
	}
	if err != nil {
		return err
	}
	return f.finishWatch()
}

// inFile names the file in err, and makes the text safe to print.
func inFile(name string, err error) error {
	if err == nil {
		return nil
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok && pathError.Path == name {
		err = pathError.Err
	}
	return &fileError{name: name, cause: err}
}

type fileError struct {
	name  string
	cause error
}

func (e *fileError) Error() string { return model.Clean(e.name + ": " + e.cause.Error()) }
func (e *fileError) Unwrap() error { return e.cause }
