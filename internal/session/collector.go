package session

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// The garbage collector trades CPU for memory. By default it lets the heap double between collections. That suits
// the first load, which the user waits for. Afterwards, and as the process nears memoryBudget, memory matters more.
const (
	settledGCPercent = 30
	memoryBudget     = 255 << 20
)

// memoryLimit rises with a large live heap, as a fixed one would leave the collector running all the time.
// It includes the runtime's own memory, and the gaps between live objects.
func memoryLimit(liveBytes int64) int64 { return max(memoryBudget, liveBytes*3/2) }

// limitMemory sets the collector's soft limit after each collection, unless the user has set one.
var limitMemory = sync.OnceFunc(func() {
	if os.Getenv("GOMEMLIMIT") == "" {
		afterCollection(struct{}{})
	}
})

func afterCollection(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(memoryLimit(int64(live[0].Value.Uint64())))
	runtime.AddCleanup(new(*byte), afterCollection, struct{}{}) // the next collection frees it
}

var collectSooner = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(settledGCPercent)
	}
})
