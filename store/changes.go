package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"
)

// Kind is the kind of a change.
type Kind string

// The kinds of change.
const (
	KindNew       Kind = "new"
	KindChanged   Kind = "changed"
	KindRemoved   Kind = "removed"
	KindMoved     Kind = "moved"
	KindSitewide  Kind = "sitewide"
	KindFailing   Kind = "failing"
	KindRecovered Kind = "recovered"
	KindNotice    Kind = "notice"
)

// Kinds returns every kind of change.
func Kinds() []Kind {
	return []Kind{KindNew, KindChanged, KindRemoved, KindMoved, KindSitewide, KindFailing, KindRecovered, KindNotice}
}

// IsHealth reports whether the kind is news of the watching itself, not of a page.
func (k Kind) IsHealth() bool { return k == KindFailing || k == KindRecovered || k == KindNotice }

// Change is one piece of news. It never alters once it is stored.
type Change struct {
	ID          int64
	Kind        Kind
	SiteID      int64
	Site        string // the site's name
	PageID      int64  // 0 for news of the site itself; for sitewide, one of the pages
	FromVersion int32  // of that page; 0 where there is none
	ToVersion   int32
	URL         string
	Title       string
	DetectedAt  time.Time
	Edits       []Edit // capped; for a new page, its opening
	Truncated   bool
	MoreEdits   int      // how many edits the cap left out
	NoIndex     bool     // its page says noindex, so it is not for the public
	Value       *Value   // only where it changed
	FromURL     string   // moved
	Reason      string   // failing, recovered, notice; for a page, a remark such as "compared by hash"
	Pages       int      // sitewide, failing, recovered: how many pages
	URLs        []string // the first 100 of them

	// Public says that the public may see it, as things stood when it was read: its site was public
	// when it was found and still is, its page does not say noindex, and it tells of no failure.
	Public        bool
	FoundInPublic bool // its site was public when it was found

	// WholeText is the whole difference, or a new page's whole text, when Edits is
	// truncated. It is written with the change and read only where a filter needs it.
	WholeText string
}

// Blocks returns the blocks of text that the change added and removed.
func (c Change) Blocks() (added, removed []string) {
	added, removed = []string{}, []string{}
	for _, edit := range c.Edits {
		if edit.New != "" {
			added = append(added, edit.New)
		}
		if edit.Old != "" {
			removed = append(removed, edit.Old)
		}
	}
	return added, removed
}

// MarshalJSON gives the form that `check --json`, webhooks and the API share.
func (c Change) MarshalJSON() ([]byte, error) {
	added, removed := c.Blocks()
	return json.Marshal(struct {
		ID         int64        `json:"id"`
		Kind       Kind         `json:"kind"`
		Site       string       `json:"site"`
		URL        string       `json:"url"`
		Title      string       `json:"title"`
		DetectedAt time.Time    `json:"detected_at"`
		Added      []string     `json:"added"`
		Removed    []string     `json:"removed"`
		Edits      []publicEdit `json:"edits"`
		Value      *Value       `json:"value,omitempty"`
		Truncated  bool         `json:"truncated,omitempty"`
		MoreEdits  int          `json:"more_edits,omitempty"`
		FromURL    string       `json:"from_url,omitempty"`
		Reason     string       `json:"reason,omitempty"`
		Pages      int          `json:"pages,omitempty"`
		URLs       []string     `json:"urls,omitempty"`
	}{c.ID, c.Kind, c.Site, c.URL, c.Title, c.DetectedAt.UTC(), added, removed, publicEdits(c.Edits), c.Value,
		c.Truncated, c.MoreEdits, c.FromURL, c.Reason, c.Pages, c.URLs})
}

// selectChanges reads what scanChange takes, from changes c joined to sites s.
const selectChanges = `SELECT c.id, c.kind, c.site_id, s.name, c.page_id, c.from_version, c.to_version, c.url, c.title,
	c.detected_at, c.edits, c.truncated, c.from_url, c.reason, c.pages, c.urls, c.value, c.more_edits, c.noindex,
	coalesce((SELECT public FROM settlements WHERE id = c.settlement_id), false),
	s.public AND NOT coalesce((SELECT noindex FROM pages WHERE id = c.page_id), false)
	FROM changes c JOIN sites s ON s.id = c.site_id `

func scanChange(row pgx.CollectableRow) (c Change, err error) {
	err = row.Scan(&c.ID, &c.Kind, &c.SiteID, &c.Site, &c.PageID, &c.FromVersion, &c.ToVersion, &c.URL, &c.Title,
		&c.DetectedAt, &c.Edits, &c.Truncated, &c.FromURL, &c.Reason, &c.Pages, &c.URLs, &c.Value, &c.MoreEdits, &c.NoIndex,
		&c.FoundInPublic, &c.Public)
	// The reasons of health news can name what is not public, and the public cannot act on them.
	c.Public = c.Public && c.FoundInPublic && !c.NoIndex && (!c.Kind.IsHealth() || len(c.Edits) > 0)
	return c, err
}

// Minor sums up the differences that were held back.
type Minor struct {
	Count    int
	Mentions []string // lines that name some of them, oldest first, each once
}

// minorOf sums up the settlements in a table named picked, as the fields of Minor.
const minorOf = `(SELECT coalesce(sum(minor), 0) FROM picked),
	ARRAY(SELECT line FROM picked, unnest(mentions) WITH ORDINALITY AS m (line, n) GROUP BY line ORDER BY min(id), min(n))`

// ChangesOfPasses returns the changes that pass numbers[i] of each site siteIDs[i] found,
// oldest first, and the minor differences that they held back.
func (s *Store) ChangesOfPasses(ctx context.Context, siteIDs []int64, numbers []int) ([]Change, Minor, error) {
	var (
		settlements []int64
		minor       Minor
	)
	err := s.pool.QueryRow(ctx, `WITH picked AS (SELECT id, minor, mentions FROM settlements
			JOIN unnest($1::bigint[], $2::integer[]) AS wanted (site_id, pass) USING (site_id, pass))
		SELECT ARRAY(SELECT id FROM picked), `+minorOf, siteIDs, numbers).Scan(&settlements, &minor.Count, &minor.Mentions)
	if err != nil || len(settlements) == 0 {
		return nil, minor, err
	}
	changes, err := all(ctx, s, scanChange, selectChanges+`WHERE c.settlement_id = ANY ($1) ORDER BY c.id`, settlements)
	return changes, minor, err
}

// LastChangeOf returns the latest change to a page, or ErrNotFound.
func (s *Store) LastChangeOf(ctx context.Context, pageID int64) (Change, error) {
	return one(ctx, s, scanChange, selectChanges+`WHERE c.page_id = $1 ORDER BY c.id + 0 DESC LIMIT 1`, pageID)
}
