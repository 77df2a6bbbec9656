package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// SiteStatus is a stored site with how its watching stands.
type SiteStatus struct {
	Site
	NextRunAt *time.Time
	LastPass  *Pass // the last that finished
}

// SiteQuery chooses sites. Its zero fields choose everything.
type SiteQuery struct {
	ID        int64
	Name      string
	Contains  string // in the name or the address, in any case
	AfterName string
	Limit     int
}

// SiteStatuses returns stored sites in the order of their names.
func (s *Store) SiteStatuses(ctx context.Context, q SiteQuery) ([]SiteStatus, error) {
	var ids []int64
	var numbers []int
	sites, err := all(ctx, s, func(row pgx.CollectableRow) (t SiteStatus, err error) {
		err = row.Scan(&t.ID, &t.Name, &t.URL, &t.Source, &t.Keys, &t.Requested, &t.Running, &t.PassesDone,
			&t.StartedAt, &t.Failing, &t.NextRunAt)
		ids, numbers = append(ids, t.ID), append(numbers, t.PassesDone)
		return t, err
	}, `SELECT id, name, url, source, keys, requested, running, passes_done, started_at, failing, next_run_at FROM sites
		WHERE $1::bigint IN (0, id) AND $2 IN ('', name) AND name > $4 AND ($3 = '' OR strpos(lower(name || ' ' || url), lower($3)) > 0)
		ORDER BY name LIMIT nullif($5, 0)`, q.ID, q.Name, q.Contains, q.AfterName, q.Limit)
	if err != nil {
		return nil, err
	}
	passes, err := s.PassesByNumber(ctx, ids, numbers)
	bySite := make(map[int64]*Pass, len(passes))
	for i := range passes {
		bySite[passes[i].SiteID] = &passes[i]
	}
	for i := range sites {
		sites[i].LastPass = bySite[sites[i].ID]
	}
	return sites, err
}

// SiteNames returns the first names of stored sites, in order.
func (s *Store) SiteNames(ctx context.Context, limit int) ([]string, error) {
	return all(ctx, s, pgx.RowTo[string], `SELECT name FROM sites ORDER BY name LIMIT $1`, limit)
}

// PageQuery chooses among a site's pages that have been asked for.
type PageQuery struct {
	SiteID   int64
	State    State  // empty for any
	Contains string // in the address
	AfterID  int64
	Limit    int
}

// unwatched is the condition of the index pages_unwatched.
const unwatched = `role = 0 AND state IN ('failing', 'removed', 'skipped')`

// ListPages returns pages in the order in which they were found.
func (s *Store) ListPages(ctx context.Context, q PageQuery) ([]*Page, error) {
	first, last := pageRange(q.SiteID)
	state := `role = 0 AND state <> 'queued' AND $3 IN ('', state)`
	if q.State != "" && q.State != Watched {
		state = unwatched + ` AND state = $3`
	}
	return s.pages(ctx, `WHERE id > $1 AND id <= $2 AND `+state+` AND strpos(url, $4) > 0 ORDER BY id LIMIT $5`,
		max(first-1, q.AfterID), last, q.State, q.Contains, q.Limit)
}

// UnwatchedPages counts a site's pages that are failing, removed and skipped.
func (s *Store) UnwatchedPages(ctx context.Context, siteID int64) (map[State]int, error) {
	first, last := pageRange(siteID)
	counts := map[State]int{}
	var (
		state State
		count int
	)
	rows, _ := s.pool.Query(ctx, `SELECT state, count(*) FROM pages WHERE id BETWEEN $1 AND $2 AND `+unwatched+` GROUP BY state`,
		pgx.QueryExecModeDescribeExec, first, last) // planned anew: a site may be ten pages or most of the table
	_, err := pgx.ForEachRow(rows, []any{&state, &count}, func() error {
		counts[state] = count
		return nil
	})
	return counts, err
}

// VersionsBefore returns a page's versions with numbers under before, newest first,
// passing over the minor ones unless they are asked for.
func (s *Store) VersionsBefore(ctx context.Context, pageID, before int64, minor bool, limit int) ([]Version, error) {
	return all(ctx, s, pgx.RowToStructByPos[Version], selectVersions+`WHERE page_id = $1 AND number < $2::bigint
		AND ($3 OR minor = '') ORDER BY number DESC LIMIT $4`, pageID, before, minor, limit)
}
