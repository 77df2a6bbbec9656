package store

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// searchable is the condition on pages p that belong in the search index.
const searchable = `p.role = 0 AND p.version > 0 AND p.state IN ('watched', 'failing') AND NOT p.noindex`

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
		FROM unnest($1::bigint[], $2::bigint[]) AS wanted (id, rules) JOIN sites USING (id)
		LEFT JOIN search_marks m ON m.site_id = id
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
		SELECT mark.* FROM unnest($1::bigint[], $2::bigint[], $3::bigint[]) AS mark (id, progress, rules)
		JOIN sites USING (id) ORDER BY id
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
				FROM (SELECT id, version FROM pages p
					WHERE id BETWEEN site.id << 32 AND (site.id + 1 << 32) - 1 AND `+searchable+`) p
				FULL JOIN (SELECT page_id, version, rules FROM search_entries
					WHERE page_id BETWEEN site.id << 32 AND (site.id + 1 << 32) - 1) e ON e.page_id = p.id
				WHERE (p.version, site.rules) IS DISTINCT FROM (e.version, e.rules)
			) pair
		), dropped AS (
			DELETE FROM search_entries WHERE page_id = ANY (ARRAY(SELECT page_id FROM unequal WHERE id IS NULL))
		) SELECT id FROM unequal WHERE id IS NOT NULL ORDER BY id`, siteIDs, rules)
}

// SearchEntry is a page as the index holds it.
type SearchEntry struct {
	PageID  int64
	Version int32
	Rules   int64

	Terms    []int32 // distinct, ascending
	Weights  []byte  // one for each term
	Sequence []byte  // holds the Sequence of each SearchPhrase that the page has
	Text     string  // for snippets; may be left out
}

// SaveSearchEntries adds or replaces entries. Those of a site deleted meanwhile are left out.
func (s *Store) SaveSearchEntries(ctx context.Context, entries []SearchEntry) error {
	var batch pgx.Batch
	// Entries lost in a crash are built again: their mark is committed after them.
	batch.Queue(`SELECT set_config('synchronous_commit', 'off', true)`)
	for _, e := range entries {
		var text []byte
		if e.Text != "" {
			text = compress([]byte(e.Text))
		}
		batch.Queue(`INSERT INTO search_entries SELECT $1, id, $3, $4, $5, $6, $7, $8 FROM sites WHERE id = $2
			ON CONFLICT (page_id) DO UPDATE SET (rules, version, terms, weights, sequence, text) = ($3, $4, $5, $6, $7, $8)`,
			e.PageID, SiteOf(e.PageID), e.Rules, e.Version, e.Terms, e.Weights, e.Sequence, text)
	}
	return s.pool.SendBatch(ctx, &batch).Close()
}

// searchCandidates is how many pages are ranked of those that match by title, of those
// that match by title or headings, and of those that match at all. Ranking reads a page's
// whole entry, so ranking every page that holds a common word would take seconds.
const searchCandidates = 1000

// SearchPhrase is a word, or words that follow one another.
type SearchPhrase struct {
	Terms    []int32
	Sequence []byte
}

// SearchQuery asks for current pages.
type SearchQuery struct {
	// A page must have all of Terms. It ranks high if it has all of HeadingTerms, and highest with TitleTerms.
	Terms, HeadingTerms, TitleTerms []int32

	Wanted, Unwanted []SearchPhrase
	SiteIDs          []int64 // nil is every site
	Offset, Limit    int
}

// SearchHit is a page that matched.
type SearchHit struct {
	PageID  int64
	Version int32 // as indexed
	Site    string
	Text    string // if its entry has it
}

// Search returns the best pages first.
func (s *Store) Search(ctx context.Context, q SearchQuery) (hits []SearchHit, err error) {
	args := []any{q.Terms, q.HeadingTerms, q.TitleTerms, q.SiteIDs, searchCandidates, q.Offset, q.Limit}
	hasSequence := func(phrase SearchPhrase) string {
		if len(phrase.Terms) == 1 {
			return `true`
		}
		args = append(args, phrase.Sequence)
		return fmt.Sprintf(`position($%d::bytea IN sequence) > 0`, len(args))
	}
	filter := `($4::bigint[] IS NULL OR site_id = ANY ($4))`
	for _, phrase := range q.Wanted {
		filter += ` AND ` + hasSequence(phrase)
	}
	for _, phrase := range q.Unwanted {
		filter += ` AND NOT (` + hasTerms(phrase.Terms) + ` AND ` + hasSequence(phrase) + `)`
	}
	candidates := func(terms string) string {
		return `(SELECT page_id FROM search_entries WHERE terms @> ` + terms + ` AND ` + filter + ` LIMIT $5)`
	}

	var batch pgx.Batch
	// Given a LIMIT, the planner would bet on meeting matches early and read every entry.
	// Which index is best depends on the words and the sites, so no plan is kept.
	batch.Queue(`SELECT set_config('enable_seqscan', 'off', true), set_config('plan_cache_mode', 'force_custom_plan', true)`)
	batch.Queue(`SELECT page_id, e.version, s.name, e.text FROM (
			SELECT page_id, `+hasTerms(q.TitleTerms)+` AS titled,
				(SELECT sum(get_byte(weights, width_bucket(term, terms) - 1)) FROM unnest($1::integer[]) term) AS rank
			FROM search_entries
			WHERE page_id = ANY (ARRAY(`+candidates("$3")+` UNION `+candidates("$2")+` UNION `+candidates("$1")+`))
				AND (SELECT `+searchable+` FROM pages p WHERE p.id = page_id)
			ORDER BY titled DESC, rank DESC, page_id OFFSET $6 LIMIT $7
		) best JOIN search_entries e USING (page_id) JOIN sites s ON s.id = e.site_id
		ORDER BY titled DESC, rank DESC, page_id`, args...).
		Query(func(rows pgx.Rows) (err error) {
			hits, err = pgx.CollectRows(rows, scanSearchHit)
			return err
		})
	err = s.pool.SendBatch(ctx, &batch).Close()
	return hits, err
}

// hasTerms is the SQL for whether an entry has all the terms. It uses no index, but is far
// quicker on a row than @>, as width_bucket is a binary search.
func hasTerms(terms []int32) string {
	conditions := make([]string, len(terms))
	for i, term := range terms {
		conditions[i] = fmt.Sprintf(`terms[width_bucket(%d, terms)] = %[1]d`, term)
	}
	return `((` + strings.Join(conditions, ` AND `) + `) IS TRUE)`
}

func scanSearchHit(row pgx.CollectableRow) (hit SearchHit, err error) {
	var text []byte
	if err = row.Scan(&hit.PageID, &hit.Version, &hit.Site, &text); err == nil && text != nil {
		text, err = decompress(text, nil)
	}
	hit.Text = string(text)
	return hit, err
}
