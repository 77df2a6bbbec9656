package store

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	lockQueryTimeout = 20 * time.Second

	// The server ends the session after lockLease without a word from us. That frees the
	// locks of a process that is frozen, whose kernel still answers TCP's keep-alives.
	lockLease = time.Minute
	renewals  = 4 // in a lease
)

// sessionLocks keeps all of a process's advisory locks on one connection, so that they
// end with the process. If the connection breaks, the locks are lost with it; what they
// guard must be safe against that, as passes are by their site's epoch.
type sessionLocks struct {
	config *pgx.ConnConfig
	lease  time.Duration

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
		if err := l.connect(ctx); err != nil {
			return false, err
		}
	}
	if err = l.conn.QueryRow(ctx, sql, lock.class, lock.name).Scan(&answer); err != nil {
		l.disconnect()
	}
	return answer, err
}

func (l *sessionLocks) connect(ctx context.Context) (err error) {
	if l.conn, err = pgx.ConnectConfig(ctx, l.config); err != nil {
		return err
	}
	if _, err := l.conn.Exec(ctx, fmt.Sprint(`SET idle_session_timeout = `, l.lease.Milliseconds())); err != nil {
		l.disconnect()
		return err
	}
	l.renewLater(l.conn)
	return nil
}

// renewLater keeps a connection's lease for as long as it is the one in use.
func (l *sessionLocks) renewLater(conn *pgx.Conn) {
	time.AfterFunc(l.lease/renewals, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.conn != conn {
			return
		}
		ctx, cancel := context.WithTimeout(context.Background(), lockQueryTimeout)
		defer cancel()
		if conn.Ping(ctx) != nil {
			l.disconnect()
			return
		}
		l.renewLater(conn)
	})
}

func (l *sessionLocks) disconnect() {
	_ = l.conn.Close(context.Background()) // it may be broken already
	l.conn = nil
}

func (l *sessionLocks) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.conn != nil {
		l.disconnect()
	}
}
