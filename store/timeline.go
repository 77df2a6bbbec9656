package store

import (
	"context"
	"math"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// TimelineQuery chooses changes. Its zero fields choose everything.
type TimelineQuery struct {
	SiteIDs []int64 // nil is every site; empty is none
	Kinds   []Kind  // distinct
	Since   time.Time

	// Only changes that sort before this pair: detected earlier, or at that time with a lower id.
	Before   time.Time
	BeforeID int64

	Limit int
}

// Timeline returns changes, the latest detected first.
func (s *Store) Timeline(ctx context.Context, q TimelineQuery) ([]Change, error) {
	if len(q.Kinds) == 0 {
		q.Kinds = Kinds()
	}
	before := pgtype.Timestamptz{Time: q.Before, Valid: true}
	if q.Before.IsZero() {
		before.InfinityModifier = pgtype.Infinity
	}
	// Taking the head of each index range and merging those costs the same for a rare
	// kind or a long-quiet site as for a busy one.
	head := func(ofSite, limit string) string {
		return `LATERAL (SELECT id, detected_at FROM changes
			WHERE kind = wanted.kind ` + ofSite + ` AND detected_at >= $2 AND (detected_at, id) < ($3, $4)
			ORDER BY detected_at DESC, id DESC LIMIT ` + limit + `) head ORDER BY head.detected_at DESC, head.id DESC LIMIT $5`
	}
	ranges, ofSite := `unnest($1::text[]) AS wanted (kind)`, ``
	args := []any{q.Kinds, q.Since, before, q.BeforeID, q.Limit}
	if q.SiteIDs != nil {
		// Of many ranges, only those with the latest first changes can contribute.
		ofSite = `AND site_id = wanted.site_id`
		ranges = `(SELECT wanted.* FROM (SELECT * FROM unnest($1::text[]) kind, unnest($6::bigint[]) site_id) wanted, ` + head(ofSite, "1") + `) wanted`
		args = append(args, q.SiteIDs)
	}
	return all(ctx, s, scanChange, selectChanges+`WHERE c.id = ANY (ARRAY(SELECT head.id FROM `+ranges+`, `+head(ofSite, "$5")+`
	)) ORDER BY c.detected_at DESC, c.id DESC`, args...)
}

// Change returns one change, or ErrNotFound.
func (s *Store) Change(ctx context.Context, id int64) (Change, error) {
	return one(ctx, s, scanChange, selectChanges+`WHERE c.id = $1`, id)
}

// LatestChangeID returns the id of the change that was stored last, or 0.
func (s *Store) LatestChangeID(ctx context.Context) (int64, error) {
	return one(ctx, s, pgx.RowTo[int64], `SELECT coalesce(max(id), 0) FROM changes`)
}

// Activity counts a site's changes in the periods that begin at each of starts, which ascend.
func (s *Store) Activity(ctx context.Context, siteID int64, starts []time.Time) ([]int, error) {
	counts := make([]int, len(starts))
	var period, count int
	rows, _ := s.pool.Query(ctx, `SELECT width_bucket(settled_at, $2::timestamptz[]), sum(changes) FROM settlements
		WHERE site_id = $1 AND changes > 0 AND settled_at >= $3 GROUP BY 1`, siteID, starts, starts[0])
	_, err := pgx.ForEachRow(rows, []any{&period, &count}, func() error {
		counts[period-1] = count
		return nil
	})
	return counts, err
}

// Traffic sums up a site's latest passes.
type Traffic struct {
	Passes      int   `json:"passes"`
	Requests    int64 `json:"requests"`
	NotModified int64 `json:"not_modified"`
	Bytes       int64 `json:"bytes"`
	SavedBytes  int64 `json:"saved_bytes"`
}

// Traffic sums up to that many of a site's latest passes.
func (s *Store) Traffic(ctx context.Context, siteID int64, passes int) (Traffic, error) {
	return one(ctx, s, pgx.RowToStructByPos[Traffic], `SELECT count(*), coalesce(sum(requests), 0),
		coalesce(sum(not_modified), 0), coalesce(sum(bytes), 0)::bigint, coalesce(sum(saved_bytes), 0)::bigint
		FROM (SELECT * FROM passes WHERE site_id = $1 ORDER BY number DESC LIMIT $2) latest`, siteID, passes)
}

// PassesBefore returns a site's passes with numbers under before (0: any), newest first.
func (s *Store) PassesBefore(ctx context.Context, siteID, before int64, limit int) ([]Pass, error) {
	if before == 0 {
		before = math.MaxInt64
	}
	return all(ctx, s, pgx.RowToStructByPos[Pass], `SELECT `+passColumns+` FROM passes
		WHERE site_id = $1 AND number < $2::bigint ORDER BY number DESC LIMIT $3`, siteID, before, limit)
}
