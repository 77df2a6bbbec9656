package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"
)

const (
	controlLock = "control.lock"
	usersLock   = "users.lock"
	serverLock  = "server.lock"
)

// lock waits for a lock on a file of the home. Closing the file releases it.
func (h *home) lock(ctx context.Context, name string, how int) (*os.File, error) {
	file, err := h.openFile(name)
	if err != nil {
		return nil, err
	}
	if err := poll(ctx, func() (bool, error) { return tryLock(file, how) }); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

func tryLock(file *os.File, how int) (bool, error) {
	switch err := syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB); {
	case err == nil:
		return true, nil
	case errors.Is(err, syscall.EWOULDBLOCK):
		return false, nil
	default:
		return false, fmt.Errorf("lock %s: %w", file.Name(), err)
	}
}

// poll asks until the answer is yes, often at first, so that a short wait stays short.
func poll(ctx context.Context, done func() (bool, error)) error {
	for start := time.Now(); ; {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(time.Millisecond+time.Since(start)/16, 200*time.Millisecond)):
		}
	}
}
