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
	ID   int64
	Name string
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
		WHERE $1::bigint IN (0, id) AND $2 IN ('', name) ORDER BY name`, q.ID, q.Name)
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

// listed is the condition of the pages that people are shown.
const listed = `role = 0 AND state <> 'queued'`

// unwatched is the condition of the index pages_unwatched.
const unwatched = `role = 0 AND state IN ('failing', 'removed', 'skipped')`

// ListPages returns pages in the order in which they were found.
func (s *Store) ListPages(ctx context.Context, q PageQuery) ([]*Page, error) {
	first, last := pageRange(q.SiteID)
	state := listed + ` AND $3 IN ('', state)`
	if q.State != "" && q.State != Watched {
		state = unwatched + ` AND state = $3`
	}
	return s.pages(ctx, `WHERE id > $1 AND id <= $2 AND `+state+` AND strpos(url, $4) > 0 ORDER BY id LIMIT $5`,
		max(first-1, q.AfterID), last, q.State, q.Contains, q.Limit)
}

// CountPages counts by state, for each of these sites, the pages that ListPages lists.
func (s *Store) CountPages(ctx context.Context, siteIDs ...int64) (map[int64]map[State]int, error) {
	counts := map[int64]map[State]int{}
	for _, id := range siteIDs {
		counts[id] = map[State]int{Watched: 0, Failing: 0, Removed: 0, Skipped: 0}
	}
	var (
		siteID int64
		state  State
		count  int
	)
	rows, _ := s.pool.Query(ctx, `SELECT site, state, count FROM unnest($1::bigint[]) site, LATERAL (
		SELECT state, count(*) FROM pages WHERE id >= site << 32 AND id < (site + 1) << 32 AND `+listed+` GROUP BY state) counted`,
		siteIDs)
	_, err := pgx.ForEachRow(rows, []any{&siteID, &state, &count}, func() error {
		counts[siteID][state] = count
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
