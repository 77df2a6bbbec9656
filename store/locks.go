package store

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

const lockQueryTimeout = 20 * time.Second

// sessionLocks keeps all of a process's advisory locks on one connection, so that they
// end with the process. If the connection breaks, the locks are lost with it; what they
// guard must be safe against that, as passes are by their site's epoch.
type sessionLocks struct {
	config *pgx.ConnConfig

	mu   sync.Mutex
	conn *pgx.Conn
	held map[lockName]*pgx.Conn
}

type lockName struct {
	class int32
	name  string
}

// try takes a lock if nobody holds it, this process included, and returns how to
// give it up; otherwise it returns nil.
func (l *sessionLocks) try(ctx context.Context, class int32, name string) (unlock func(), err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	lock := lockName{class, name}
	if l.held[lock] != nil {
		return nil, nil
	}
	if got, err := l.ask(ctx, `SELECT pg_try_advisory_lock($1, hashtext($2))`, lock); !got {
		return nil, err
	}
	if l.held == nil {
		l.held = map[lockName]*pgx.Conn{}
	}
	l.held[lock] = l.conn
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.held[lock] == l.conn {
			_, _ = l.ask(ctx, `SELECT pg_advisory_unlock($1, hashtext($2))`, lock) // a failure ends the session
		}
		delete(l.held, lock)
	}, nil
}

// ask runs a query about a lock. It outlasts ctx, because pgx would answer a
// cancellation by closing the connection that holds everyone else's locks.
func (l *sessionLocks) ask(ctx context.Context, sql string, lock lockName) (answer bool, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lockQueryTimeout)
	defer cancel()
	if l.conn == nil {
		if l.conn, err = pgx.ConnectConfig(ctx, l.config); err != nil {
			return false, err
		}
	}
	if err = l.conn.QueryRow(ctx, sql, lock.class, lock.name).Scan(&answer); err != nil {
		_ = l.conn.Close(ctx)
		l.conn = nil
	}
	return answer, err
}

func (l *sessionLocks) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.conn != nil {
		_ = l.conn.Close(context.Background())
		l.conn = nil
	}
}
