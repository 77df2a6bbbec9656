package daemon

import (
	"context"
	"log/slog"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/cmd/internal/search"
	"whatsnew/monitor"
)

// keepIndexed keeps the search index current until ctx ends.
func keepIndexed(ctx context.Context, index *search.Index, scheduler *scheduler, log *slog.Logger) {
	var (
		known     []*catalog.Site
		sites     []*monitor.Site
		indexedAt string // the write stamp before the last update
		began     time.Time
	)
	// While passes are under way, indexing rests three times as long as it works.
	index.Progress = func(int, int) {
		if scheduler.passesDue() > 0 {
			sleep(ctx, min(3*time.Since(began), 5*time.Second))
		}
		began = time.Now()
	}
	// Finding that nothing is to be done costs a little for each site.
	for wait := 2 * time.Second; sleep(ctx, wait+time.Duration(len(sites))*time.Millisecond); {
		stamp := *scheduler.writeStamp.Load()
		if current := index.Catalog.Sites(); known == nil || !slices.Equal(current, known) {
			known, sites = append([]*catalog.Site{}, current...), search.Sites(index.Catalog)
		} else if stamp == indexedAt {
			continue
		}
		wait, began, indexedAt = 2*time.Second, time.Now(), stamp
		if err := index.Update(ctx, sites); err != nil && ctx.Err() == nil {
			log.Warn("the search index could not be brought up to date", "error", err)
			wait, indexedAt = time.Minute, ""
		}
	}
}

// releaseMemoryAtRest returns freed memory to the system once work has ended, until ctx ends.
// Left to itself, Go keeps about as much again as is in use.
func releaseMemoryAtRest(ctx context.Context, scheduler *scheduler, watcher *monitor.Monitor) {
	const period, worthwhile = 15 * time.Second, 2 << 20 // bytes allocated
	var before, now runtime.MemStats
	for sleep(ctx, period) {
		if runtime.ReadMemStats(&now); scheduler.passesDue() == 0 && now.TotalAlloc-before.TotalAlloc > worthwhile {
			watcher.Rest()
			runtime.GC() // what a sync.Pool holds outlives one collection
			debug.FreeOSMemory()
			before = now
		}
	}
}

// every calls do after first, and then each period after it returns, until ctx ends.
func every(ctx context.Context, first, period time.Duration, do func(context.Context)) {
	for wait := first; sleep(ctx, wait); wait = period {
		do(ctx)
	}
}

// sleep waits, and reports false if ctx ended first.
func sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}
