package session

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
)

// The garbage collector trades CPU for memory. By default it lets the heap double between collections. That suits
// the first load, which the user waits for. Afterwards, and as the heap nears heapBudget, memory matters more.
const (
	heapBudget                                   = 230 << 20
	loadingGrowth, settledGrowth, smallestGrowth = 100, 30, 12
)

// loaded is set once any session of the process has a whole board.
var loaded atomic.Bool

// heapGrowth is the GOGC for a live heap of that size. Unlike a memory limit, it never leaves the collector running all the time.
func heapGrowth(liveBytes int64, settled bool) int {
	most := int64(loadingGrowth)
	if settled {
		most = settledGrowth
	}
	return int(min(max(100*(heapBudget-liveBytes)/max(liveBytes, 1), smallestGrowth), most))
}

// paceCollector sets GOGC after each collection, unless the user has.
var paceCollector = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		afterCollection(struct{}{})
	}
})

func afterCollection(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(heapGrowth(int64(live[0].Value.Uint64()), loaded.Load()))
	runtime.AddCleanup(new(*byte), afterCollection, struct{}{}) // the next collection frees it
}
