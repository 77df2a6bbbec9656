package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// Pending is a difference that is committed and not settled yet.
type Pending struct {
	ID          int64
	PageID      int64
	Kind        Kind // new, changed, removed, or moved by a permanent redirect
	DetectedAt  time.Time
	FromVersion int32
	ToVersion   int32
	TextBefore  int64
	TextAfter   int64
	Target      string // where it redirects to, or its rel=canonical
	Difference  []byte // the monitor's own
}

const pendingColumns = `page_id, kind, detected_at, from_version, to_version, text_before, text_after, target, difference`

// Pending returns a site's oldest pending differences: as many as fit in about maxBytes, and at least one.
func (s *Store) Pending(ctx context.Context, siteID int64, maxBytes int) ([]Pending, error) {
	first, last := pageRange(siteID)
	return all(ctx, s, pgx.RowToStructByPos[Pending], `SELECT id, `+pendingColumns+` FROM (
			SELECT *, sum(1000 + coalesce(length(difference), 0))
				OVER (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS before
			FROM pending WHERE page_id BETWEEN $1 AND $2
		) p WHERE coalesce(before, 0) < $3 ORDER BY id`, first, last, maxBytes)
}

// PendingPages returns the pages of a site that have a pending difference.
func (s *Store) PendingPages(ctx context.Context, siteID int64) ([]int64, error) {
	first, last := pageRange(siteID)
	return all(ctx, s, pgx.RowTo[int64], `SELECT page_id FROM pending WHERE page_id BETWEEN $1 AND $2`, first, last)
}

// URLEvent is the report that a page came, changed, went or moved.
type URLEvent struct {
	Kind         Kind
	URL, FromURL string
}

// URLEvents returns what was reported of a site's pages since a time, oldest first.
func (s *Store) URLEvents(ctx context.Context, siteID int64, since time.Time) ([]URLEvent, error) {
	return all(ctx, s, pgx.RowToStructByPos[URLEvent], `SELECT kind, url, from_url FROM changes
		WHERE settlement_id = ANY (ARRAY(SELECT id FROM settlements WHERE site_id = $1 AND settled_at >= $2 AND changes > 0))
		AND kind IN ('new', 'changed', 'moved', 'removed') ORDER BY id`, siteID, since)
}

// Settlement turns pending differences into changes.
type Settlement struct {
	At       time.Time
	Settled  []int64   // the pending differences that it ends
	Demoted  []Version // versions found to be minor after all, with the reason
	Changes  []Change
	Minor    int      // differences held back since the last settlement
	Mentions []string // a few lines that name them
}

func (t *Settlement) write(ctx context.Context, tx pgx.Tx, pass *Pass) error {
	var (
		batch pgx.Batch
		id    int64
	)
	batch.Queue(`DELETE FROM pending WHERE id = ANY ($1)`, t.Settled)
	for _, v := range t.Demoted {
		batch.Queue(`UPDATE versions SET minor = $3 WHERE page_id = $1 AND number = $2`, v.PageID, v.Number, v.Minor)
	}
	batch.Queue(`INSERT INTO settlements (site_id, pass, settled_at, changes, minor, mentions)
		VALUES ($1, $2, $3, $4, $5, $6) RETURNING id`,
		pass.SiteID, pass.Number, t.At, len(t.Changes), t.Minor, t.Mentions).QueryRow(func(row pgx.Row) error { return row.Scan(&id) })
	if len(t.Changes) > 0 {
		queueOwed(&batch, pass.SiteID)
	}
	if err := tx.SendBatch(ctx, &batch).Close(); err != nil {
		return err
	}
	return copyRows(ctx, tx, "changes", `settlement_id, site_id, page_id, detected_at, from_version, to_version, pages,
		truncated, kind, url, title, from_url, reason, urls, edits, whole_text, value, more_edits, noindex`, t.Changes, func(c Change) []any {
		return []any{id, pass.SiteID, c.PageID, c.DetectedAt, c.FromVersion, c.ToVersion, c.Pages,
			c.Truncated, string(c.Kind), c.URL, c.Title, c.FromURL, c.Reason, c.URLs, c.Edits, c.WholeText, c.Value, c.MoreEdits, c.NoIndex}
	})
}
