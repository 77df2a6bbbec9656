package store

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Forget deletes a site with its pages, versions and changes, sent or not, or returns
// ErrNotFound. A pass that is under way loses its claim.
func (s *Store) Forget(ctx context.Context, siteID int64) error {
	var batch pgx.Batch
	batch.Queue(`SELECT pg_advisory_xact_lock($1, $2)`, lockPrune, siteID)
	// The site goes first: that waits for a commit in progress, whose rows the rest then sees.
	batch.Queue(`DELETE FROM sites WHERE id = $1`, siteID).Exec(func(deleted pgconn.CommandTag) error {
		if deleted.RowsAffected() == 0 {
			return ErrNotFound
		}
		return nil
	})
	batch.Queue(`DELETE FROM changes WHERE site_id = $1`, siteID)
	first, last := pageRange(siteID)
	for _, rows := range []string{
		"pages WHERE id", "checks WHERE first_page_id", "links WHERE page_id",
		"versions WHERE page_id", "bodies WHERE page_id", "pending WHERE page_id", "screenshots WHERE page_id",
	} {
		batch.Queue(`DELETE FROM `+rows+` BETWEEN $1 AND $2`, first, last)
	}
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error { return tx.SendBatch(ctx, &batch).Close() })
}
