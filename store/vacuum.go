package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Vacuum does autovacuum's work on the tables that are well overdue for it. A private server
// that runs only for the length of a command never lives to its first autovacuum.
func (s *Store) Vacuum(ctx context.Context) error {
	tables, err := all(ctx, s, pgx.RowTo[string], `SELECT oid::regclass::text FROM pg_class
		WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace
			AND pg_stat_get_dead_tuples(oid) > 1000 + pg_stat_get_live_tuples(oid) / 2`)
	for _, table := range tables {
		if err == nil {
			_, err = s.pool.Exec(ctx, `VACUUM (ANALYZE, SKIP_LOCKED) `+table)
		}
	}
	return err
}
