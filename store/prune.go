package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// keptPasses is how many of a site's latest passes stay on record, at least.
	keptPasses = 1000
	// passSlack lets passes gather, so that most prunings need not look at them.
	passSlack = 100
	// minorCounted is long enough for a monthly digest to count a settlement's minor differences.
	minorCounted = 35 * 24 * time.Hour

	// One transaction deletes at most pruneRows rows, or works on prunePages pages.
	pruneRows  = 5000
	prunePages = 200
)

var errPruningElsewhere = errors.New("another process is pruning the site")

// Prune deletes what a site need not keep: changes older than keep (0 is forever), versions
// that were replaced before then, all but the latest keepMinor of each run of minor versions,
// their screenshots, pictures that nothing shows any more, and the records of old passes.
//
// Whatever their age, it leaves changes that someone has yet to receive, each page's latest
// version, both versions of a change or a pending difference, and the bodies that those are
// compressed against. It is safe beside a pass, and costs one query when there is nothing to do.
func (s *Store) Prune(ctx context.Context, siteID int64, keep time.Duration, keepMinor int, now time.Time) error {
	var cutoff time.Time
	if keep > 0 {
		cutoff = now.Add(-keep)
	}
	first, last := pageRange(siteID)
	var oldPasses, manyMinor bool
	err := s.pool.QueryRow(ctx, `SELECT
		EXISTS (SELECT FROM passes WHERE site_id = $1 AND number <= (SELECT passes_done - $2 FROM sites WHERE id = $1)),
		EXISTS (`+manyMinorPages("$3", "$4", "$5")+`)`,
		siteID, keptPasses+passSlack, first, last, keepMinor).Scan(&oldPasses, &manyMinor)

	if err == nil && keep > 0 {
		err = s.deleteInBatches(ctx, siteID, `DELETE FROM changes WHERE id = ANY (ARRAY(
			SELECT id FROM changes c WHERE site_id = $1 AND kind = ANY ($3) AND detected_at < $4
				AND NOT EXISTS (SELECT FROM unsent_changes u WHERE u.id = c.id) LIMIT $2))`, Kinds(), cutoff)
	}
	if err == nil && keep > 0 {
		err = s.deleteInBatches(ctx, siteID, deletePictures, cutoff, first, last)
	}
	if err == nil && (keep > 0 || manyMinor) {
		err = s.pruneVersions(ctx, siteID, cutoff, keepMinor)
	}
	if err == nil && oldPasses {
		err = s.prunePasses(ctx, siteID, now)
	}
	if errors.Is(err, errPruningElsewhere) {
		return nil
	}
	return err
}

// manyMinorPages is the SQL for the pages in a range of ids with more minor versions than a run may have.
func manyMinorPages(first, last, keepMinor string) string {
	return `SELECT page_id FROM versions WHERE minor <> '' AND page_id BETWEEN ` + first + ` AND ` + last + `
		GROUP BY page_id HAVING count(*) > ` + keepMinor
}

func (s *Store) prunePasses(ctx context.Context, siteID int64, now time.Time) error {
	err := s.deleteInBatches(ctx, siteID, `DELETE FROM settlements WHERE id = ANY (ARRAY(
		SELECT id FROM settlements t WHERE site_id = $1 AND pass <= (SELECT passes_done - $3 FROM sites WHERE id = $1)
			AND (minor = 0 OR settled_at < $4)
			AND NOT EXISTS (SELECT FROM changes WHERE settlement_id = t.id)
			AND NOT EXISTS (SELECT FROM owed WHERE settlement_id = t.id) LIMIT $2))`, keptPasses, now.Add(-minorCounted))
	if err != nil {
		return err
	}
	return s.deleteInBatches(ctx, siteID, `DELETE FROM passes WHERE site_id = $1 AND number = ANY (ARRAY(
		SELECT number FROM passes WHERE site_id = $1 AND number <= (SELECT passes_done - $3 FROM sites WHERE id = $1)
		LIMIT $2))`, keptPasses)
}

// Run numbers count the versions that were news, so the minor ones between two of them share one.
const deleteVersions = `
	WITH numbered AS (
		SELECT page_id, number, minor <> '' AS is_minor, lead(fetched_at) OVER page AS replaced_at,
			count(*) FILTER (WHERE minor = '') OVER page AS run
		FROM versions WHERE page_id = ANY ($1) WINDOW page AS (PARTITION BY page_id ORDER BY number)
	), ranked AS (
		SELECT *, row_number() OVER (PARTITION BY page_id, run ORDER BY number DESC) AS from_end FROM numbered
	), needed AS (
		SELECT page_id, unnest(ARRAY[from_version, to_version]) FROM changes WHERE page_id = ANY ($1)
		UNION ALL SELECT page_id, unnest(ARRAY[from_version, to_version]) FROM pending WHERE page_id = ANY ($1)
		UNION ALL SELECT id, version FROM pages WHERE id = ANY ($1)
	)
	DELETE FROM versions WHERE page_id = ANY ($1) AND (page_id, number) IN (
		SELECT page_id, number FROM ranked WHERE replaced_at < $2 OR is_minor AND from_end > $3
		EXCEPT SELECT * FROM needed)`

// A pass compresses against the chain of a page's latest version, which is always needed.
const deleteBodies = `
	WITH RECURSIVE needed AS (
		SELECT page_id, number FROM versions WHERE page_id = ANY ($1)
		UNION
		SELECT page_id, (SELECT base FROM bodies b WHERE b.page_id = needed.page_id AND b.number = needed.number)
		FROM needed WHERE number > 0
	)
	DELETE FROM bodies WHERE page_id = ANY ($1) AND (page_id, number) IN (
		SELECT page_id, number FROM bodies WHERE page_id = ANY ($1) EXCEPT SELECT * FROM needed)`

func (s *Store) pruneVersions(ctx context.Context, siteID int64, cutoff time.Time, keepMinor int) error {
	first, last := pageRange(siteID)
	pages, err := all(ctx, s, pgx.RowTo[int64], manyMinorPages("$1", "$2", "$3")+`
		UNION SELECT page_id FROM versions WHERE $5 AND page_id BETWEEN $1 AND $2 AND fetched_at < $4
		GROUP BY page_id HAVING count(*) > 1 ORDER BY 1`, first, last, keepMinor, cutoff, !cutoff.IsZero())
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(pages, prunePages) {
		err := s.pruneStep(ctx, siteID, func(tx pgx.Tx) error {
			deleted, err := tx.Exec(ctx, deleteVersions, batch, cutoff, keepMinor)
			if err == nil && deleted.RowsAffected() > 0 {
				_, err = tx.Exec(ctx, deleteBodies, batch)
			}
			if err == nil && deleted.RowsAffected() > 0 {
				_, err = tx.Exec(ctx, `DELETE FROM screenshots s WHERE page_id = ANY ($1)
					AND NOT EXISTS (SELECT FROM versions WHERE page_id = s.page_id AND number = s.number)`, batch)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// deleteInBatches repeats a statement, whose $1 is the site and $2 its limit, until it falls short of that.
func (s *Store) deleteInBatches(ctx context.Context, siteID int64, sql string, args ...any) error {
	for more := true; more; {
		err := s.pruneStep(ctx, siteID, func(tx pgx.Tx) error {
			deleted, err := tx.Exec(ctx, sql, append([]any{siteID, pruneRows}, args...)...)
			more = deleted.RowsAffected() == pruneRows
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// pruneStep runs one transaction, unless another that deletes from the site is under way.
func (s *Store) pruneStep(ctx context.Context, siteID int64, step func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		var alone bool
		if err := tx.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock($1, $2)`, lockPrune, siteID).Scan(&alone); err != nil {
			return err
		}
		if !alone {
			return errPruningElsewhere
		}
		return step(tx)
	})
}
