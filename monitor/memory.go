package monitor

import (
	"context"
	"runtime/debug"

	"whatsnew/monitor/formats"
)

// Comparing takes over ten times a body's size in memory, so large ones take turns.
const (
	largeBody      = 1 << 20
	comparedAtOnce = 16 << 20

	// While a body is compared alone, the heap may grow by so many percent between collections, and not double.
	tightHeap = 30
)

// turnToCompare waits until there is room for a body, and returns how to give that up.
func (m *Monitor) turnToCompare(ctx context.Context, b *body) (done func(), err error) {
	weight := min(int64(len(b.data)), comparedAtOnce)
	if weight <= largeBody || b.kind == formats.PDF { // the PDF engine has its own limit
		return func() {}, nil
	}
	if err := m.comparing.Acquire(ctx, weight); err != nil {
		return nil, err
	}
	if weight < comparedAtOnce {
		return func() { m.comparing.Release(weight) }, nil
	}
	usual := debug.SetGCPercent(tightHeap)
	return func() {
		debug.SetGCPercent(usual)
		m.comparing.Release(weight)
	}, nil
}
