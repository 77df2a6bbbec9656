package store

import (
	"context"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
)

// Queue is a River client on the store's database.
type Queue = river.Client[pgx.Tx]

// NewQueue returns a River client that shares the store's connections.
func (s *Store) NewQueue(config *river.Config) (*Queue, error) {
	return river.NewClient(riverpgxv5.New(s.pool), config)
}

// Job is a River job that has not ended.
type Job struct {
	Kind        string
	Subject     string    // the "subject" of its arguments
	Waiting     bool      // for a worker
	Erred       bool      // it waits to be tried again
	ScheduledAt time.Time // since when it could run
}

// Jobs returns the jobs that are waiting or running.
func (s *Store) Jobs(ctx context.Context) ([]Job, error) {
	return all(ctx, s, pgx.RowToStructByPos[Job], `SELECT kind, args->>'subject', state = 'available', state = 'retryable', scheduled_at
		FROM river_job WHERE state IN ('available', 'retryable', 'running', 'scheduled')`)
}

// HoldJob shows every process that a job's worker lives, until release is called or the
// process ends. It returns nil if the job is held already.
func (s *Store) HoldJob(ctx context.Context, id int64) (release func(), err error) {
	return s.locks.try(ctx, lockJob, strconv.FormatInt(id, 10))
}

// DropAbandonedJobs deletes the running jobs that nobody holds. A job says only where to
// look for work, so none is lost. River's own rescuer goes by age alone, and would have
// to wait for as long as the slowest request may take.
func (s *Store) DropAbandonedJobs(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM river_job WHERE state = 'running' AND attempted_at < now() - interval '3 seconds'
		AND hashtext(id::text)::oid NOT IN (
			SELECT objid FROM pg_locks WHERE locktype = 'advisory' AND classid = $1 AND granted
				AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))`, lockJob)
	return err
}
