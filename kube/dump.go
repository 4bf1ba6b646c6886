package kube

import (
	"io"
	"time"

	"github.com/unstick-k8s/unstick/internal/dump"
	"github.com/unstick-k8s/unstick/internal/playground"
	"github.com/unstick-k8s/unstick/model/board"
)

// Dump is a cluster as some files describe it. It answers the same reads as a Client.
type Dump struct {
	reader
	inner *dump.Dump
	// playground lives here because callers make a Playground with a literal.
	playground *playground.Playground
}

// ReadDump reads files, folders, and "-" for stdin.
func ReadDump(paths []string, stdin io.Reader) (*Dump, error) {
	inner, err := dump.Read(paths, stdin)
	if err != nil {
		return nil, err
	}
	return &Dump{reader{inner}, inner, playground.New(inner)}, nil
}

// Taken is when the dump was made: a snapshot's own time, else the newest in the files.
func (d *Dump) Taken() time.Time { return d.inner.Taken() }

// Feed fills the store with the part of the dump that is in scope.
func (d *Dump) Feed(scope Scope, store *board.Store) (*Feed, error) {
	return wrapFeed(d.inner.Feed(scope.internal(), store, board.File))
}
