// Package ondemand shares something costly, such as a browser: it is started
// when first needed and stopped once it has been idle for a while.
package ondemand

import (
	"context"
	"errors"
	"sync"
	"time"
)

// ErrBroken, wrapped in the error of a function given to Use, says that the
// value is of no more use. The next Use starts another.
var ErrBroken = errors.New("stopped working")

var errClosed = errors.New("shutting down")

// Shared is a value that exists only while it is needed. It is safe for concurrent use.
type Shared[T any] struct {
	start func(context.Context) (T, func(), error)
	idle  time.Duration
	slots chan struct{}

	mu      sync.Mutex
	current *instance[T]
	closed  bool
	running sync.WaitGroup
}

type instance[T any] struct {
	ready chan struct{} // closed once value or err is set
	value T
	err   error

	end   context.CancelFunc
	users int
	timer *time.Timer
}

// New returns a Shared that serves up to users callers at once. start gives
// the value and a function that stops it; its context ends when the value is no
// longer wanted.
func New[T any](users int, idle time.Duration, start func(context.Context) (value T, stop func(), err error)) *Shared[T] {
	return &Shared[T]{start: start, idle: idle, slots: make(chan struct{}, users)}
}

// Use waits for its turn and calls f with the value, which it starts if need be.
func (s *Shared[T]) Use(ctx context.Context, f func(T) error) error {
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	in := s.acquire()
	if in == nil {
		return errClosed
	}
	broken := false
	defer func() { s.release(in, broken) }()

	select {
	case <-in.ready:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if broken = in.err != nil; broken {
		return in.err
	}
	err := f(in.value)
	broken = errors.Is(err, ErrBroken)
	return err
}

func (s *Shared[T]) acquire() *instance[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil
	}
	if s.current == nil {
		s.current = s.launch()
	}
	s.current.users++
	s.current.timer.Stop()
	return s.current
}

func (s *Shared[T]) launch() *instance[T] {
	ctx, end := context.WithCancel(context.Background())
	in := &instance[T]{ready: make(chan struct{}), end: end}
	in.timer = time.AfterFunc(s.idle, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if in.users == 0 {
			s.retire(in)
		}
	})
	s.running.Go(func() {
		var stop func()
		in.value, stop, in.err = s.start(ctx)
		close(in.ready)
		if in.err == nil {
			<-ctx.Done()
			stop()
		}
	})
	return in
}

func (s *Shared[T]) release(in *instance[T], broken bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	in.users--
	switch {
	case broken || s.current != in:
		s.retire(in)
	case in.users == 0:
		in.timer.Reset(s.idle)
	}
}

// retire gives an instance no new users, and ends it if it has none left.
func (s *Shared[T]) retire(in *instance[T]) {
	if s.current == in {
		s.current = nil
	}
	if in.users == 0 {
		in.timer.Stop()
		in.end()
	}
}

// Close waits for the calls that are under way, then stops the value.
func (s *Shared[T]) Close() {
	s.mu.Lock()
	s.closed = true
	if s.current != nil {
		s.retire(s.current)
	}
	s.mu.Unlock()
	s.running.Wait()
}
