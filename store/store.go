// Package store holds all of whatsnew's SQL.
package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// ErrNotFound says that what was asked for is not stored.
var ErrNotFound = errors.New("not found")

// Advisory locks take two 32-bit keys; the first is one of these.
const (
	lockSchema = 0x776e0000 + iota
	lockSites
	lockHost
	_ // unused; the numbers that follow must not change
	lockSubscriptions
	lockDelivery
	lockSignups
	lockPrune
)

// minPoolSize lets passes, deliveries and the web server overlap on a small machine.
const minPoolSize = 10

// Store is a migrated database. It is safe for concurrent use.
type Store struct {
	pool  *pgxpool.Pool
	locks sessionLocks
}

// Open connects to the database at url and brings its schema up to date.
func Open(ctx context.Context, url string) (*Store, error) {
	config, err := parseAddress(url)
	if err != nil {
		return nil, err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("connecting to the database: %w", err)
	}
	s := &Store{pool: pool, locks: sessionLocks{config: config.ConnConfig, lease: lockLease}}
	if err := s.migrate(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func parseAddress(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's own message quotes the address, and may fail to mask the password.
		return nil, errors.New("`database` is not a PostgreSQL address; write it as postgres://user:password@host/name")
	}
	config.MaxConns = max(config.MaxConns, minPoolSize)
	tune(config.ConnConfig)
	return config, nil
}

// Close gives up the store's locks and connections.
func (s *Store) Close() {
	s.locks.close()
	s.pool.Close()
}

// all runs a query and makes a T of each row.
func all[T any](ctx context.Context, s *Store, scan pgx.RowToFunc[T], sql string, args ...any) ([]T, error) {
	rows, err := s.pool.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, scan)
}

// one is all for a query that gives one row, or else ErrNotFound.
func one[T any](ctx context.Context, s *Store, scan pgx.RowToFunc[T], sql string, args ...any) (found T, err error) {
	list, err := all(ctx, s, scan, sql, args...)
	if err != nil {
		return found, err
	}
	if len(list) == 0 {
		return found, ErrNotFound
	}
	return list[0], nil
}
