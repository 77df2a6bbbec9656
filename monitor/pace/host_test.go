package pace

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

const ms = time.Millisecond

// ask makes a request that takes so long, and returns how long it waited for its turn.
func ask(t *testing.T, h *Host, delay time.Duration, status int, took, retryAfter time.Duration) time.Duration {
	t.Helper()
	began := time.Now()
	if err := h.Acquire(t.Context(), delay, 1); err != nil {
		t.Error(err)
		return 0
	}
	waited := time.Since(began)
	time.Sleep(took)
	h.Release(status, took, retryAfter)
	return waited
}

func TestLongerDelayLiesBetweenTwoSites(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := NewHost(time.Time{})
		var waits []time.Duration
		for _, delay := range []time.Duration{100 * ms, 100 * ms, 900 * ms, 0, 0} {
			waits = append(waits, ask(t, h, delay, 200, 50*ms, 0))
		}
		if want := []time.Duration{0, 100 * ms, 900 * ms, 900 * ms, 0}; !slices.Equal(waits, want) {
			t.Errorf("waited %v, want %v", waits, want)
		}
	})
}

func TestTurnsComeInOrderWithinConnections(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, began := NewHost(time.Time{}), time.Now()
		turns := make([]time.Duration, 7)
		var requests sync.WaitGroup
		for i := range turns {
			requests.Go(func() {
				if h.Acquire(t.Context(), 10*ms, 3) == nil {
					turns[i] = time.Since(began) / ms
					time.Sleep(100 * ms)
					h.Release(200, 100*ms, 0)
				}
			})
			synctest.Wait()
		}
		requests.Wait()
		if want := []time.Duration{0, 10, 20, 100, 110, 120, 200}; !slices.Equal(turns, want) {
			t.Errorf("turns at %d ms, want %d", turns, want)
		}
	})
}

func TestGivingUpPassesTheTurnOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := NewHost(time.Now().Add(time.Second))
		ctx, cancel := context.WithTimeout(t.Context(), 10*ms)
		defer cancel()
		first := make(chan error, 1)
		go func() { first <- h.Acquire(ctx, 0, 1) }()
		synctest.Wait()
		if waited, err := ask(t, h, 0, 200, 0, 0), <-first; waited != time.Second || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the first got %v, the second waited %v", err, waited)
		}
	})
}

func TestRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := NewHost(time.Time{})
		ask(t, h, 0, 429, 0, 30*time.Second)
		if waited := ask(t, h, 0, 503, 0, 100*time.Hour); waited != 30*time.Second {
			t.Errorf("waited %v for a Retry-After of 30 s", waited)
		}
		h.Hold(time.Now())
		for _, h := range []*Host{h, NewHost(h.NotBefore())} {
			held, ok := errors.AsType[*HeldError](h.Acquire(t.Context(), 0, 1))
			if !ok || time.Until(held.Until) != 24*time.Hour {
				t.Errorf("got %v, want a hold of a day", held)
			}
		}
	})
}

func TestLongDelayIsNoHoldForAnotherProcess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := NewHost(time.Time{})
		ask(t, h, 5*time.Minute, 200, 0, 0)
		if waited := ask(t, NewHost(h.NotBefore()), 0, 200, 0, 0); waited != LongestWait {
			t.Errorf("waited %v", waited)
		}
	})
}

func TestTroubleWidensTheGapUntilItEnds(t *testing.T) {
	for _, c := range []struct {
		name   string
		status int
		took   time.Duration
		times  int
		want   time.Duration
	}{
		{"one refusal", 429, 10 * ms, 1, 2 * time.Second},
		{"many refusals", 503, 10 * ms, 10, 9 * time.Second},
		{"two broken pages", 500, 10 * ms, 2, time.Second},
		{"a run of errors", 500, 10 * ms, 3, 1500 * ms},
		{"no answers", 0, 0, 4, 2 * time.Second},
		{"slow answers", 200, 5 * time.Second, 3, 1500 * ms},
		{"missing pages", 404, 10 * ms, 10, time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			h := NewHost(time.Time{})
			ask(t, h, time.Second, 200, 10*ms, 0)
			for range c.times {
				ask(t, h, time.Second, c.status, c.took, 0)
			}
			if gap := ask(t, h, time.Second, 200, 10*ms, 0); gap != c.want {
				t.Errorf("%s: a gap of %v, want %v", c.name, gap, c.want)
			}
			for range 25 {
				ask(t, h, time.Second, 200, 10*ms, 0)
			}
			if gap := ask(t, h, time.Second, 200, 10*ms, 0); gap != time.Second {
				t.Errorf("%s: the gap stays at %v", c.name, gap)
			}
		})
	}
}
