package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// MoveTo returns the latest change that moved another address to a page, or ErrNotFound.
func (s *Store) MoveTo(ctx context.Context, pageID int64) (Change, error) {
	return one(ctx, s, scanChange, selectChanges+`WHERE c.page_id = $1 AND c.kind = 'moved' AND c.to_version > 0
		ORDER BY c.id + 0 DESC LIMIT 1`, pageID)
}

// MoveFrom returns the latest change that moved a site's page away from an address, or ErrNotFound.
func (s *Store) MoveFrom(ctx context.Context, siteID int64, url string) (Change, error) {
	return one(ctx, s, scanChange, selectChanges+`WHERE c.site_id = $1 AND c.kind = 'moved' AND c.from_url = $2
		ORDER BY c.detected_at DESC LIMIT 1`, siteID, url)
}

// ChangeBefore returns a page's last change up to a time, or ErrNotFound.
func (s *Store) ChangeBefore(ctx context.Context, pageID int64, at time.Time) (Change, error) {
	return one(ctx, s, scanChange, selectChanges+`WHERE c.page_id = $1 AND c.detected_at <= $2
		ORDER BY c.id + 0 DESC LIMIT 1`, pageID, at)
}

// PassesAround returns when a site's last successful pass up to a time finished, and when
// the first that began after it did. Either may be nil.
func (s *Store) PassesAround(ctx context.Context, siteID int64, at time.Time) (before, after *time.Time, err error) {
	err = s.pool.QueryRow(ctx, `SELECT max(finished_at) FILTER (WHERE finished_at <= $2),
			min(finished_at) FILTER (WHERE started_at > $2)
		FROM passes WHERE site_id = $1 AND failure = ''`, siteID, at).Scan(&before, &after)
	return before, after, err
}

// ValueChange is a change of a page's value.
type ValueChange struct {
	ChangeID   int64
	PageID     int64
	URL        string
	Title      string
	Since      time.Time // when the version with the old value was fetched
	DetectedAt time.Time
	Value      Value
}

// ValueChanges returns those of one of a site's pages or, with 0, of that many pages whose
// values changed last. They come page by page, oldest first.
func (s *Store) ValueChanges(ctx context.Context, siteID, pageID int64, pages int) ([]ValueChange, error) {
	return all(ctx, s, pgx.RowToStructByPos[ValueChange], `
		SELECT c.id, c.page_id, c.url, c.title, coalesce(v.fetched_at, c.detected_at), c.detected_at, c.value
		FROM (SELECT page_id, max(id) AS latest FROM changes WHERE site_id = $1 AND value IS NOT NULL AND $2::bigint IN (0, page_id)
			GROUP BY page_id ORDER BY latest DESC LIMIT $3) wanted
		JOIN changes c ON c.site_id = $1 AND c.page_id = wanted.page_id AND c.value IS NOT NULL
		LEFT JOIN versions v ON v.page_id = c.page_id AND v.number = c.from_version
		ORDER BY wanted.latest DESC, c.id`, siteID, pageID, pages)
}

// HasScreenshot reports whether a version has one.
func (s *Store) HasScreenshot(ctx context.Context, pageID int64, number int32) (bool, error) {
	return one(ctx, s, pgx.RowTo[bool], `SELECT EXISTS (SELECT FROM screenshots WHERE page_id = $1 AND number = $2)`, pageID, number)
}
