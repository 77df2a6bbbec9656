package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

// Source says where a site's settings live.
type Source string

// The sources of sites.
const (
	FromFile    Source = "file"
	FromWeb     Source = "web"
	FromCommand Source = "command" // `check URL`: no schedule, and no subscription gets its changes
)

// ErrNameTaken says that another site has the name.
var ErrNameTaken = errors.New("another site has that name")

// Site is a stored site.
type Site struct {
	ID         int64
	Name       string
	URL        string
	Source     Source
	Keys       []byte // JSON settings, unless it is from the file
	Public     bool
	Requested  bool // someone asked for a pass now, and it has not finished
	Running    bool // a pass has begun and not finished
	PassesDone int
	StartedAt  *time.Time // of the latest pass
	Failing    bool       // subscribers have been told of a failure that lasts
}

const selectSites = `SELECT id, name, url, source, keys, public, requested, running, passes_done, started_at, failing FROM sites `

func scanSite(row pgx.CollectableRow) (s Site, err error) {
	err = row.Scan(&s.ID, &s.Name, &s.URL, &s.Source, &s.Keys, &s.Public, &s.Requested, &s.Running, &s.PassesDone, &s.StartedAt, &s.Failing)
	return s, err
}

// Sites returns every stored site, oldest first.
func (s *Store) Sites(ctx context.Context) ([]Site, error) {
	return all(ctx, s, scanSite, selectSites+`ORDER BY id`)
}

// DueSites returns the sites that may want a pass: their next run time has come, a
// pass is under way, or one was requested.
func (s *Store) DueSites(ctx context.Context, now time.Time) ([]Site, error) {
	return all(ctx, s, scanSite, selectSites+`WHERE next_run_at <= $1 OR running OR requested`, now)
}

// SaveSites shows decide the stored sites and saves those that it returns: one with an
// ID replaces the stored one's name, URL, source, keys, Public and Requested, and one without is added.
// Callers take turns, so two processes never add the same site.
func (s *Store) SaveSites(ctx context.Context, decide func(stored []Site) ([]Site, error)) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1, 0)`, lockSites); err != nil {
			return err
		}
		rows, _ := tx.Query(ctx, selectSites+`ORDER BY id`)
		stored, err := pgx.CollectRows(rows, scanSite)
		if err != nil {
			return err
		}
		sites, err := decide(stored)
		if err != nil {
			return err
		}
		var batch pgx.Batch
		for _, site := range sites {
			if site.ID == 0 {
				batch.Queue(`INSERT INTO sites (name, url, source, keys, public, requested, next_run_at)
					VALUES ($1, $2, $3, $4, $5, $6, CASE WHEN $3 <> 'command' THEN now() END)`,
					site.Name, site.URL, site.Source, site.Keys, site.Public, site.Requested)
			} else {
				batch.Queue(`UPDATE sites SET name = $1, url = $2, source = $3, keys = $4, public = $5, requested = $6,
					edited_at = clock_timestamp() WHERE id = $7`,
					site.Name, site.URL, site.Source, site.Keys, site.Public, site.Requested, site.ID)
			}
		}
		return tx.SendBatch(ctx, &batch).Close()
	})
}

// SitesStamp returns a value that differs whenever a site was added, edited or deleted.
func (s *Store) SitesStamp(ctx context.Context) (string, error) {
	return one(ctx, s, pgx.RowTo[string], `SELECT concat_ws(' ', count(*), max(id), max(edited_at)) FROM sites`)
}

// SetNextRuns stores when each site runs next; nil is never.
func (s *Store) SetNextRuns(ctx context.Context, siteIDs []int64, at []*time.Time) error {
	_, err := s.pool.Exec(ctx, `UPDATE sites SET next_run_at = next.at
		FROM unnest($1::bigint[], $2::timestamptz[]) AS next (id, at)
		WHERE sites.id = next.id AND next_run_at IS DISTINCT FROM next.at`, siteIDs, at)
	return err
}

// RequestPass asks the daemons for a pass over each of these sites now. One that is under way will do.
func (s *Store) RequestPass(ctx context.Context, siteIDs ...int64) error {
	_, err := s.pool.Exec(ctx, `UPDATE sites SET requested = true WHERE id = ANY ($1)`, siteIDs)
	return err
}
