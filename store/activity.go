package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// WriteStamp returns a value that differs whenever the server has committed a write, to
// any database. It reads no table, so an idle process can ask often.
func (s *Store) WriteStamp(ctx context.Context) (string, error) {
	return one(ctx, s, pgx.RowTo[string], `SELECT pg_current_snapshot()::text`)
}

// NextRunAfter returns the first of the sites' next run times that is after now, or latest if that is sooner.
func (s *Store) NextRunAfter(ctx context.Context, now, latest time.Time) (time.Time, error) {
	return one(ctx, s, pgx.RowTo[time.Time],
		`SELECT least(min(next_run_at), $2) FROM sites WHERE next_run_at > $1`, now, latest)
}
