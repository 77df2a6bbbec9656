package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

// LockHost reserves a host for this process. It returns nil if the host is taken.
func (s *Store) LockHost(ctx context.Context, host string) (unlock func(), err error) {
	return s.locks.try(ctx, lockHost, host)
}

// HostNotBefore returns the time before which a host must not be asked, if there is one.
func (s *Store) HostNotBefore(ctx context.Context, host string) (time.Time, error) {
	at, err := one(ctx, s, pgx.RowTo[time.Time], `SELECT not_before FROM hosts WHERE name = $1`, host)
	if errors.Is(err, ErrNotFound) {
		return time.Time{}, nil
	}
	return at, err
}

// HoldHost keeps every process from asking a host before the given time.
func (s *Store) HoldHost(ctx context.Context, host string, notBefore time.Time) error {
	_, err := s.pool.Exec(ctx, `INSERT INTO hosts VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET not_before = greatest(hosts.not_before, $2)`, host, notBefore)
	return err
}
