// Package snapshot saves a cluster's board, and the evidence behind its incidents, for someone else to open.
package snapshot

import (
	"context"
	"io"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/unstick-k8s/unstick/internal/cluster"
	"github.com/unstick-k8s/unstick/internal/dump"
	"github.com/unstick-k8s/unstick/internal/dumpfile"
	"github.com/unstick-k8s/unstick/internal/feed"
	"github.com/unstick-k8s/unstick/model/board"
)

// Save writes the scope, redacted. It returns what could not be read, which is left out; pods must be readable.
//
// It triages what it has written, not the live cluster, so the evidence is just what its reader will ask for.
func Save(ctx context.Context, client *cluster.Client, out io.Writer, source string, scope feed.Scope, judge board.Judge) (hidden []string, err error) {
	info, hidden, err := client.SnapshotInfo(ctx, source, scope)
	if err != nil {
		return nil, err
	}
	writer := dumpfile.NewWriter(out, info)
	written, err := dump.Collect(func(visit func(runtime.Object)) (dumpfile.Info, error) {
		writer.Written = visit
		return writer.Info(), client.SnapshotObjects(ctx, info, writer.Add)
	})
	if err != nil {
		return nil, err
	}
	fed, err := written.Feed(feed.Scope{}, board.NewStore(judge, board.Filter{}), board.File)
	if err != nil {
		return nil, err
	}
	current, _ := fed.Board(written.Taken())
	unread, err := newInquiry(current, written, writer).save(ctx, client)
	if err != nil {
		return nil, err
	}
	hidden = append(hidden, unread...)
	slices.Sort(hidden)
	return slices.Compact(hidden), writer.Close()
}
