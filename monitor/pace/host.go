// Package pace spaces the requests to one host, across all the sites on it,
// and widens the gaps while the host refuses, errs or slows down.
package pace

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	// LongestWait is the longest Retry-After that is waited out.
	LongestWait = 30 * time.Second
	longestHold = 24 * time.Hour
)

// HeldError says that a host asked to be left alone for longer than a pass waits.
type HeldError struct{ Until time.Time }

func (e *HeldError) Error() string {
	return "the host asked, with Retry-After, for no requests before " + e.Until.UTC().Format("2006-01-02 15:04:05 MST")
}

// Host hands out turns to ask one host, first come, first served.
type Host struct {
	mu       sync.Mutex
	queue    []chan struct{} // the first waits for its turn, the others to be first
	inFlight int
	hold     time.Time
	last     time.Time     // what the next gap counts from
	delay    time.Duration // of the last request
	serial   bool          // the last request was for one connection
	strain   strain
}

// NewHost returns a Host that gives no turn before notBefore.
func NewHost(notBefore time.Time) *Host {
	return &Host{hold: notBefore}
}

// Acquire waits until delay has passed since the last request and fewer than
// connections are under way. Unless it returns an error, Release must follow.
// The error is ctx's, or a *HeldError as soon as the host is held for over 30 s more.
func (h *Host) Acquire(ctx context.Context, delay time.Duration, connections int) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	var wake chan struct{}
	for {
		now := time.Now()
		if err := ctx.Err(); err != nil {
			h.leave(wake)
			return err
		}
		if h.hold.Sub(now) > LongestWait {
			h.leave(wake)
			return &HeldError{Until: h.hold}
		}

		var due <-chan time.Time
		if (len(h.queue) == 0 || h.queue[0] == wake) && h.inFlight < max(1, connections) {
			next := h.next(delay)
			if !next.After(now) {
				h.inFlight++
				h.last, h.delay, h.serial = now, delay, connections <= 1
				h.leave(wake)
				return nil
			}
			due = time.After(next.Sub(now))
		}
		if wake == nil {
			wake = make(chan struct{}, 1)
			h.queue = append(h.queue, wake)
		}
		h.mu.Unlock()
		select {
		case <-due:
		case <-wake:
		case <-ctx.Done():
		}
		h.mu.Lock()
	}
}

// Release ends a turn with what came of it: the status (0 for no answer), how
// long the request took, and any Retry-After.
func (h *Host) Release(status int, took, retryAfter time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.inFlight--
	h.strain.observe(status, took, h.delay)
	// With one connection the gap is a rest, so that a slow host is not kept busy without pause.
	if h.serial || h.strain.extra > 0 {
		h.last = time.Now()
	}
	if retryAfter > 0 {
		h.extendHold(time.Now().Add(min(retryAfter, longestHold)))
	}
	h.wakeFirst()
}

// NotBefore returns the time that another process must be given, through NewHost
// or Hold, to keep this host's pace. Only a Retry-After puts it over 30 s ahead.
func (h *Host) NotBefore() time.Time {
	h.mu.Lock()
	defer h.mu.Unlock()
	next, limit := h.next(0), time.Now().Add(LongestWait)
	if next.After(h.hold) && next.After(limit) {
		return later(h.hold, limit)
	}
	return next
}

// Hold gives no turn before until. It never shortens a hold.
func (h *Host) Hold(until time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.extendHold(until)
	h.wakeFirst()
}

func (h *Host) extendHold(until time.Time) { h.hold = later(h.hold, until) }

// next returns the time of the next turn. Of two sites' delays, the longer lies between their requests.
func (h *Host) next(delay time.Duration) time.Time {
	return later(h.hold, h.last.Add(max(delay, h.delay)+h.strain.extra))
}

func (h *Host) leave(wake chan struct{}) {
	if i := slices.Index(h.queue, wake); i >= 0 {
		h.queue = slices.Delete(h.queue, i, i+1)
		h.wakeFirst()
	}
}

func (h *Host) wakeFirst() {
	if len(h.queue) > 0 {
		select {
		case h.queue[0] <- struct{}{}:
		default:
		}
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
