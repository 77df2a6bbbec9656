package ondemand

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestStartsOnceAndStopsWhenIdleBrokenOrClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var started, stopped, users atomic.Int32
		shared := New(2, time.Minute, func(context.Context) (int32, func(), error) {
			time.Sleep(time.Second)
			return started.Add(1), func() { stopped.Add(1) }, nil
		})
		use := func(result error) error {
			return shared.Use(t.Context(), func(int32) error {
				if users.Add(1) > 2 {
					t.Error("there are over two users at once")
				}
				defer users.Add(-1)
				time.Sleep(2 * time.Minute)
				return result
			})
		}
		want := func(when string, starts, stops int32) {
			t.Helper()
			if synctest.Wait(); started.Load() != starts || stopped.Load() != stops {
				t.Errorf("%s: %d starts and %d stops, want %d and %d", when, started.Load(), stopped.Load(), starts, stops)
			}
		}
		want("unused", 0, 0)
		var group sync.WaitGroup
		for range 5 {
			group.Go(func() { _ = use(nil) })
		}
		group.Wait()
		want("in use", 1, 0)
		time.Sleep(time.Minute)
		want("idle", 1, 1)
		_ = use(ErrBroken)
		want("broken", 2, 2)
		_ = use(errors.New("the caller's own"))
		want("after another error", 3, 2)
		shared.Close()
		if err := use(nil); !errors.Is(err, errClosed) {
			t.Errorf("after Close, the error is %v", err)
		}
		want("closed", 3, 3)
	})
}

func TestFailedStartIsTriedAgain(t *testing.T) {
	failure := errors.New("no")
	results := []error{failure, nil}
	shared := New(1, time.Minute, func(context.Context) (int, func(), error) {
		err := results[0]
		results = results[1:]
		return 0, func() {}, err
	})
	defer shared.Close()
	for _, want := range []error{failure, nil} {
		if err := shared.Use(t.Context(), func(int) error { return nil }); !errors.Is(err, want) {
			t.Errorf("the error is %v, want %v", err, want)
		}
	}
}
