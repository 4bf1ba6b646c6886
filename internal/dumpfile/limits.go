package dumpfile

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/unstick-k8s/unstick/model"
)

type limits struct {
	totalBytes  int64 // of all files, unpacked and with aliases expanded
	objects     int   // of any kind, in all files, and the entries of archives
	objectBytes int   // also bounds blank space, and the anchors of one YAML document
}

// A cluster of 150,000 pods dumps to about 2.5 GB, and etcd stores no object above 1.5 MiB by default.
var defaultLimits = limits{totalBytes: 16 << 30, objects: 10_000_000, objectBytes: 8 << 20}

// A budget tracks how much of the limits is spent. It is checked whenever more is read.
type budget struct {
	limits
	bytesSpent   int64
	objectsSpent int
}

func (b *budget) spendBytes(count int64) error {
	b.bytesSpent += min(count, b.totalBytes+1)
	return b.overspent()
}

func (b *budget) overspent() error {
	switch {
	case b.bytesSpent > b.totalBytes:
		return fmt.Errorf("larger than the limit of %s unpacked; dump fewer namespaces", formatSize(b.totalBytes))
	case b.objectsSpent > b.objects:
		return fmt.Errorf("more than the limit of %s; dump fewer namespaces", model.Plural(b.objects, "object"))
	}
	return nil
}

func (l limits) errObjectSize() error {
	return fmt.Errorf("one object is larger than the limit of %s", formatSize(int64(l.objectBytes)))
}

// Both parsers have this limit of their own.
var errDepth = errors.New("nested deeper than the limit of 10,000 levels")

func formatSize(bytes int64) string {
	unit := min((bits.Len64(uint64(bytes))-1)/10, 3)
	return fmt.Sprint(bytes>>(10*unit), []string{" B", " KiB", " MiB", " GiB"}[unit])
}
