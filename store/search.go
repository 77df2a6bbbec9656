package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// searchable is the condition on pages p that belong in the search index.
const searchable = `p.role = 0 AND p.version > 0 AND p.state IN ('watched', 'failing')`

// SearchMark says how far a site had come, and under which settings it was read.
type SearchMark struct {
	SiteID   int64
	Progress int64
	Rules    int64
}

// StaleSearchMarks returns, for those of the sites that have had a pass or have other
// rules since they were indexed, the marks to save once they are indexed again.
func (s *Store) StaleSearchMarks(ctx context.Context, siteIDs, rules []int64) ([]SearchMark, error) {
	return all(ctx, s, pgx.RowToStructByPos[SearchMark], `SELECT id, epoch + passes_done, wanted.rules
		FROM unnest($1::bigint[], $2::bigint[]) AS wanted (id, rules) JOIN sites USING (id) LEFT JOIN search_marks m ON m.site_id = id
		WHERE (m.progress, m.rules) IS DISTINCT FROM (epoch + passes_done, wanted.rules)`, siteIDs, rules)
}

func markColumns(marks []SearchMark) (siteIDs, progress, rules []int64) {
	for _, mark := range marks {
		siteIDs, progress, rules = append(siteIDs, mark.SiteID), append(progress, mark.Progress), append(rules, mark.Rules)
	}
	return siteIDs, progress, rules
}

// SaveSearchMarks records that the sites' entries were complete at these marks.
func (s *Store) SaveSearchMarks(ctx context.Context, marks []SearchMark) error {
	siteIDs, progress, rules := markColumns(marks)
	_, err := s.pool.Exec(ctx, `INSERT INTO search_marks
		SELECT mark.* FROM unnest($1::bigint[], $2::bigint[], $3::bigint[]) AS mark (id, progress, rules) JOIN sites USING (id) ORDER BY id
		ON CONFLICT (site_id) DO UPDATE SET progress = excluded.progress, rules = excluded.rules`, siteIDs, progress, rules)
	return err
}

// UnindexedPages drops the entries of the sites' pages that are no longer current, and
// returns the ids of the current pages whose entries are missing or out of date.
func (s *Store) UnindexedPages(ctx context.Context, marks []SearchMark) ([]int64, error) {
	siteIDs, _, rules := markColumns(marks)
	return all(ctx, s, pgx.RowTo[int64], `WITH unequal AS (
			SELECT pair.* FROM unnest($1::bigint[], $2::bigint[]) AS site (id, rules), LATERAL (
				SELECT p.id, e.page_id
				FROM (SELECT id, version FROM pages p WHERE id BETWEEN site.id << 32 AND (site.id + 1 << 32) - 1 AND `+searchable+`) p
				FULL JOIN (SELECT page_id, version, rules FROM search_entries
					WHERE page_id BETWEEN site.id << 32 AND (site.id + 1 << 32) - 1) e ON e.page_id = p.id
				WHERE (p.version, site.rules) IS DISTINCT FROM (e.version, e.rules)
			) pair
		), dropped AS (
			DELETE FROM search_entries WHERE page_id = ANY (ARRAY(SELECT page_id FROM unequal WHERE id IS NULL))
		) SELECT id FROM unequal WHERE id IS NOT NULL ORDER BY id`, siteIDs, rules)
}

// SearchEntry is a page as the index takes it. The four lists of words, in falling weight,
// must stay under 500 KB together, or PostgreSQL may refuse them.
type SearchEntry struct {
	PageID  int64
	Version int32
	Rules   int64

	Title, Headings, Labels, Body string

	Pairs []int32 // as words.Pairs gives them
	Text  string  // as written, for snippets
}

// SaveSearchEntries adds or replaces entries. Those of a site deleted meanwhile are left out.
func (s *Store) SaveSearchEntries(ctx context.Context, entries []SearchEntry) error {
	var batch pgx.Batch
	// Entries lost in a crash are built again: their mark is committed after them.
	batch.Queue(`SELECT set_config('synchronous_commit', 'off', true)`)
	for _, e := range entries {
		batch.Queue(`INSERT INTO search_entries
			SELECT $1, id, $3, $4, strip(title), strip(title || headings), title || headings || labels || body, coalesce($10, '{}'::integer[]), $9
			FROM sites, setweight(to_tsvector('words', $5), 'A') title, setweight(to_tsvector('words', $6), 'B') headings,
				setweight(to_tsvector('words', $7), 'C') labels, to_tsvector('words', $8) body
			WHERE id = $2
			ON CONFLICT (page_id) DO UPDATE SET (version, rules, title, summary, words, pairs, text) =
				(excluded.version, excluded.rules, excluded.title, excluded.summary, excluded.words, excluded.pairs, excluded.text)`,
			e.PageID, SiteOf(e.PageID), e.Version, e.Rules, e.Title, e.Headings, e.Labels, e.Body, compress([]byte(e.Text)), e.Pairs)
	}
	return s.pool.SendBatch(ctx, &batch).Close()
}

// searchCandidates is how many pages are ranked of those that match by title, of those
// that match by title or headings, and of those that match at all. Ranking reads a page's
// whole vector, so ranking every page that holds a common word would take seconds.
const searchCandidates = 1000

// SearchQuery asks for current pages. Both queries are in to_tsquery's syntax.
type SearchQuery struct {
	Match         string  // what a page must match
	Words         string  // the words that it must hold, in any order
	Pairs         []int32 // that every page which matches has
	SiteIDs       []int64 // nil is every site
	Offset, Limit int
}

// SearchHit is a page that matched.
type SearchHit struct {
	PageID int64
	Site   string
	URL    string
	Title  string
	Text   string
}

// Search returns the best pages first, and the stems of the words that were looked for.
func (s *Store) Search(ctx context.Context, q SearchQuery) (hits []SearchHit, stems []string, err error) {
	var batch pgx.Batch
	// Given a LIMIT, the planner would bet on meeting matches early and read every vector.
	// Which index is best depends on the words and the sites, so no plan is kept.
	batch.Queue(`SELECT tsvector_to_array(to_tsvector('words', $1)),
		set_config('enable_seqscan', 'off', true), set_config('plan_cache_mode', 'force_custom_plan', true)`, q.Words).
		QueryRow(func(row pgx.Row) error { return row.Scan(&stems, nil, nil) })
	candidates := func(condition string) string {
		return `(SELECT page_id FROM search_entries WHERE ` + condition + `
			AND ($3::bigint[] IS NULL OR site_id = ANY ($3)) AND ($7::integer[] IS NULL OR pairs @> $7) LIMIT $4)`
	}
	batch.Queue(`SELECT p.id, s.name, p.url, p.title, e.text FROM (
			SELECT page_id, ts_rank('{0.02, 0.15, 0.35, 1}', words, to_tsquery('words', replace($2, '&', '|')), 1) AS rank,
				title @@ to_tsquery('words', $2) AS titled
			FROM search_entries WHERE page_id = ANY (ARRAY(`+
		candidates(`title @@ to_tsquery('words', $2)`)+` UNION `+
		candidates(`summary @@ to_tsquery('words', $2)`)+` UNION `+
		candidates(`words @@ to_tsquery('words', $1)`)+`))
			AND ($1 = $2 OR ts_match_vq(words, to_tsquery('words', $1)))
			AND (SELECT `+searchable+` FROM pages p WHERE p.id = page_id)
			ORDER BY titled DESC, rank DESC, page_id OFFSET $5 LIMIT $6
		) best JOIN search_entries e USING (page_id) JOIN pages p ON p.id = page_id JOIN sites s ON s.id = e.site_id
		ORDER BY titled DESC, rank DESC, page_id`, q.Match, q.Words, q.SiteIDs, searchCandidates, q.Offset, q.Limit, q.Pairs).
		Query(func(rows pgx.Rows) (err error) {
			hits, err = pgx.CollectRows(rows, scanSearchHit)
			return err
		})
	err = s.pool.SendBatch(ctx, &batch).Close()
	return hits, stems, err
}

func scanSearchHit(row pgx.CollectableRow) (hit SearchHit, err error) {
	var text []byte
	if err = row.Scan(&hit.PageID, &hit.Site, &hit.URL, &hit.Title, &text); err == nil {
		text, err = decompress(text, nil)
	}
	hit.Text = string(text)
	return hit, err
}
