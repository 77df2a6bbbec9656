package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

// Pass is the record of one visit to a site.
type Pass struct {
	SiteID      int64      `json:"-"`
	Number      int        `json:"pass"`
	StartedAt   time.Time  `json:"started_at"`
	ActiveAt    time.Time  `json:"-"` // when it last wrote
	FinishedAt  *time.Time `json:"finished_at"`
	Baseline    bool       `json:"baseline"`
	Pages       int        `json:"pages"` // watched, whether or not this pass reached them
	Requests    int        `json:"requests"`
	NotModified int        `json:"not_modified"`
	Bytes       int64      `json:"bytes"`
	SavedBytes  int64      `json:"saved_bytes"` // the size of the pages that were not downloaded again
	Errors      int        `json:"errors"`
	Changes     int        `json:"news"`
	Failure     string     `json:"failure,omitempty"` // why the start page could not be read
	Notes       []string   `json:"notes"`             // what was left out, and why
	Warning     string     `json:"warning,omitempty"` // why the site is not fully watched, though its start page works
}

const passColumns = `site_id, number, started_at, active_at, finished_at, baseline, pages, requests, not_modified,
	bytes, saved_bytes, errors, changes, failure, notes, warning`

// Claim is the right to write a site's pass, until someone else claims the site.
type Claim struct {
	Epoch int64
	State []byte // the monitor's, as last committed
	Pass  *Pass  // the pass under way; nil if it has yet to begin
}

// ClaimSite takes over the pass that follows the first passesDone. It returns nil if
// that pass has finished, or the site is gone.
func (s *Store) ClaimSite(ctx context.Context, siteID int64, passesDone int, now time.Time) (*Claim, error) {
	var (
		batch pgx.Batch
		claim Claim
	)
	// A claim lost in a crash is harmless, so it need not wait for the disk.
	batch.Queue(`SELECT set_config('synchronous_commit', 'off', true)`)
	batch.Queue(`UPDATE sites SET epoch = epoch + 1, running = true,
			started_at = CASE WHEN running THEN started_at ELSE $3 END
		WHERE id = $1 AND passes_done = $2 RETURNING epoch, state`, siteID, passesDone, now).
		QueryRow(func(row pgx.Row) error { return row.Scan(&claim.Epoch, &claim.State) })
	batch.Queue(`SELECT `+passColumns+` FROM passes WHERE site_id = $1 AND number = $2`, siteID, passesDone+1).
		Query(func(rows pgx.Rows) error {
			found, err := pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[Pass])
			if len(found) > 0 {
				claim.Pass = found[0]
			}
			return err
		})
	err := s.pool.SendBatch(ctx, &batch).Close()
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &claim, nil
}

// PassesByNumber returns the pass numbers[i] of each site siteIDs[i], where it is stored.
func (s *Store) PassesByNumber(ctx context.Context, siteIDs []int64, numbers []int) ([]Pass, error) {
	return all(ctx, s, pgx.RowToStructByPos[Pass], `SELECT `+passColumns+` FROM passes
		JOIN unnest($1::bigint[], $2::integer[]) AS wanted (site_id, number) USING (site_id, number)`, siteIDs, numbers)
}

// SiteState returns the monitor's state of a site.
func (s *Store) SiteState(ctx context.Context, siteID int64) ([]byte, error) {
	return one(ctx, s, pgx.RowTo[[]byte], `SELECT state FROM sites WHERE id = $1`, siteID)
}
