package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// ahead is the SQL for whether a time is well ahead of both this process's clock, $1, and the database's.
const ahead = ` > greatest($1::timestamptz, now()) + interval '5 minutes'`

// RewindFutureDates mends what a clock that ran ahead has dated, where work would otherwise
// wait for that date, and returns how many rows that was. Such a row tells itself by a record
// of the past that lies in the future, or by a wait longer than any that is granted.
func (s *Store) RewindFutureDates(ctx context.Context, now time.Time) (rows int64, err error) {
	var batch pgx.Batch
	for _, sql := range []string{
		`UPDATE sites SET next_run_at = $1,
			started_at = (SELECT max(started_at) FROM passes WHERE site_id = sites.id AND started_at <= $1)
			WHERE started_at` + ahead,
		`UPDATE sites SET edited_at = now() WHERE edited_at` + ahead,
		`UPDATE passes SET started_at = least(started_at, $1), active_at = $1
			WHERE (site_id, number) IN (SELECT id, passes_done + 1 FROM sites WHERE running) AND active_at` + ahead,
		`DELETE FROM hosts WHERE not_before - interval '1 day'` + ahead,
		`UPDATE subscriptions SET created_at = least(created_at, $1), assembled_at = least(assembled_at, $1),
			next_at = CASE WHEN next_at IS NOT NULL THEN $1 END
			WHERE greatest(created_at, assembled_at)` + ahead,
		`UPDATE digests SET created_at = least(created_at, $1), next_attempt_at = $1, held = false,
			attempted_at = CASE WHEN attempted_at IS NOT NULL THEN least(attempted_at, $1) END,
			give_up_at = least(give_up_at, $1 + interval '3 days')
			WHERE state = 'pending' AND greatest(created_at, attempted_at, next_attempt_at - interval '1 day')` + ahead,
		`DELETE FROM recipients WHERE mailed_at` + ahead,
		`UPDATE signups SET created_at = $1 WHERE created_at` + ahead,
	} {
		batch.Queue(sql, now).Exec(func(tag pgconn.CommandTag) error {
			rows += tag.RowsAffected()
			return nil
		})
	}
	err = s.pool.SendBatch(ctx, &batch).Close()
	return rows, err
}
