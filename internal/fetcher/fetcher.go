// Package fetcher reads the evidence that rules have asked for: in their order, at a bounded rate, and once.
package fetcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/unstick-k8s/unstick/internal/evidence"
)

const (
	// However much is stuck, no more than this is asked of the API server, after a first burst.
	requestsPerSecond, burst = 20, 200
	// Of those, only this many read again what has been read before.
	refreshesPerSecond = 2
	workers            = 4

	// An answer lasts this long, or costFactor times as long as it took to read.
	shortestLife, costFactor = 5 * time.Second, 100
	// Each refusal is a line in someone's audit log.
	refusalLife = 5 * time.Minute
)

// Fetcher is safe for concurrent use.
type Fetcher struct {
	source evidence.Source
	// live is false for a dump, which costs no server anything and never changes.
	live    bool
	changed chan struct{}
	wake    chan struct{}

	mu      sync.Mutex
	wanted  []evidence.Query
	entries map[evidence.Query]*entry
	// refused holds the kinds that the user may not read, so that each is asked for once and not for every object.
	refused map[evidence.Query]*entry
}

type entry struct {
	evidence.Result
	fetched, busy bool
	// staleAt is zero for an answer that never changes.
	staleAt time.Time
}

// Start fetches what is wanted until ctx ends.
func Start(ctx context.Context, source evidence.Source, live bool) *Fetcher {
	f := &Fetcher{
		source: source, live: live, changed: make(chan struct{}, 1), wake: make(chan struct{}, 1),
		entries: map[evidence.Query]*entry{}, refused: map[evidence.Query]*entry{},
	}
	go f.run(ctx)
	return f
}

// Changed receives when Results has something new.
func (f *Fetcher) Changed() <-chan struct{} { return f.changed }

// Results returns a copy of the results so far.
func (f *Fetcher) Results() map[evidence.Query]evidence.Result {
	f.mu.Lock()
	defer f.mu.Unlock()
	results := make(map[evidence.Query]evidence.Result, len(f.entries))
	for query, entry := range f.entries {
		if entry.fetched {
			results[query] = entry.Result
		}
	}
	return results
}

// Want replaces the queries to answer, the most urgent first. The answers to all others are forgotten.
func (f *Fetcher) Want(queries []evidence.Query) {
	f.mu.Lock()
	kept := make(map[evidence.Query]*entry, len(queries))
	for _, query := range queries {
		kept[query] = cmp.Or(f.entries[query], &entry{})
	}
	f.wanted, f.entries = queries, kept
	f.mu.Unlock()
	signal(f.wake)
}

func signal(to chan struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

func (f *Fetcher) run(ctx context.Context) {
	defer utilruntime.HandleCrash()
	requests, refreshes := rate.NewLimiter(requestsPerSecond, burst), rate.NewLimiter(refreshesPerSecond, 10*refreshesPerSecond)
	slots := make(chan struct{}, workers)
	for tick := time.Tick(time.Second); ctx.Err() == nil; {
		query, next := f.take(refreshes)
		if next == nil {
			select {
			case <-ctx.Done():
			case <-f.wake:
			case <-tick:
			}
			continue
		}
		if f.live && requests.Wait(ctx) != nil {
			return
		}
		slots <- struct{}{}
		go func() {
			defer utilruntime.HandleCrash()
			f.fetch(ctx, query, next)
			<-slots
		}()
	}
}

// kindOf drops all that does not decide whether the user has the right.
func kindOf(query evidence.Query) evidence.Query {
	kind := evidence.Query{Kind: query.Kind, Namespace: query.Namespace}
	if query.Container != "" {
		kind.Container = "any"
	} else if query.Name != "" {
		kind.Name = "any"
	}
	return kind
}

// take picks the first query that has no answer, else the stalest.
func (f *Fetcher) take(refreshes *rate.Limiter) (stalest evidence.Query, found *entry) {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := time.Now()
	for _, query := range f.wanted {
		switch entry, refusal := f.entries[query], f.refused[kindOf(query)]; {
		case entry.busy:
		case !entry.fetched && refusal != nil && now.Before(refusal.staleAt):
			*entry = *refusal
			signal(f.changed)
		case !entry.fetched:
			entry.busy = true
			return query, entry
		case !entry.staleAt.IsZero() && now.After(entry.staleAt) && (found == nil || entry.staleAt.Before(found.staleAt)):
			stalest, found = query, entry
		}
	}
	if found == nil || !refreshes.Allow() {
		return stalest, nil
	}
	found.busy = true
	return stalest, found
}

func (f *Fetcher) fetch(ctx context.Context, query evidence.Query, into *entry) {
	began := time.Now()
	answer, err := f.source.Evidence(ctx, query)
	read := entry{Result: evidence.Result{Answer: answer, Err: err}, fetched: true}
	forbidden := errors.Is(err, evidence.ErrForbidden)
	switch {
	case !f.live:
	case forbidden:
		read.staleAt = time.Now().Add(refusalLife)
	case query.Container == "" || err != nil: // a log is read once for each run
		read.staleAt = time.Now().Add(max(shortestLife, min(costFactor*time.Since(began), refusalLife)))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if !into.fetched || !same(into.Result, read.Result) {
		signal(f.changed)
	}
	if *into = read; forbidden {
		f.refused[kindOf(query)] = &read
	}
}

func same(a, b evidence.Result) bool {
	return fmt.Sprint(a.Err) == fmt.Sprint(b.Err) && a.Log == b.Log && slices.EqualFunc(a.Objects, b.Objects, func(a, b runtime.Object) bool {
		one, other := a.(metav1.Object), b.(metav1.Object)
		return one.GetName() == other.GetName() && one.GetResourceVersion() == other.GetResourceVersion()
	})
}
