package monitor

import (
	"context"
	"math"
	"runtime/debug"
	"sync"

	"golang.org/x/sync/semaphore"

	"whatsnew/monitor/extract"
	"whatsnew/monitor/formats"
)

// softLimit has the collector work harder before the process reaches a gigabyte.
const softLimit = 850 << 20

// memoryLimit is the one bound on the memory that reading bodies takes: large ones take turns.
type memoryLimit struct{ room *semaphore.Weighted }

func newMemoryLimit() *memoryLimit {
	if debug.SetMemoryLimit(-1) == math.MaxInt64 { // GOMEMLIMIT is not set
		debug.SetMemoryLimit(softLimit)
	}
	return &memoryLimit{semaphore.NewWeighted(extract.MostMemory)}
}

// reserve waits until there is room to read and compare a body, and returns how to give that up.
func (m *memoryLimit) reserve(ctx context.Context, url, contentType string, body []byte) (release func(), err error) {
	const small, perPicture = 256 << 10, extract.MostMemory / 3
	var cost int64
	switch kind := formats.Detect(contentType, url, nil); {
	case kind == formats.Asset && len(body) > 0: // a small file can hold many pixels
		cost = perPicture
	case len(body) > small || kind == formats.Other:
		cost = min(extract.Cost(formats.Detect(contentType, url, body), body), extract.MostMemory)
	default:
		return func() {}, nil
	}
	if err := m.room.Acquire(ctx, cost); err != nil {
		return nil, err
	}
	if cost < costly || cost == perPicture {
		return func() { m.room.Release(cost) }, nil
	}
	countCostly(1)
	return func() {
		countCostly(-1)
		m.room.Release(cost)
	}, nil
}

// The collector lets the heap grow to twice what is in use. While a costly body is read, it allows a quarter more.
const costly, tightPercent = 64 << 20, 25

var collector struct {
	sync.Mutex
	bodies, usualPercent int
}

func countCostly(more int) {
	collector.Lock()
	defer collector.Unlock()
	if collector.bodies == 0 {
		collector.usualPercent = debug.SetGCPercent(tightPercent)
	}
	if collector.bodies += more; collector.bodies == 0 {
		debug.SetGCPercent(collector.usualPercent)
	}
}
