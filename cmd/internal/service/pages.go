package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"whatsnew/monitor"
	"whatsnew/monitor/extract"
	"whatsnew/store"
)

// Pages finds the pages of sites.
type Pages struct {
	store *store.Store
	sites *Sites
}

// PageStates returns the states in which a page is listed.
func PageStates() []store.State {
	return []store.State{store.Watched, store.Failing, store.Removed, store.Skipped}
}

// Page is a page of a site.
type Page struct {
	ID      int64       `json:"id"`
	Site    string      `json:"site"`
	URL     string      `json:"url"`
	Title   string      `json:"title"`
	Depth   int32       `json:"depth"`
	State   store.State `json:"state"`
	Reason  string      `json:"reason,omitempty"` // for its state
	Version int32       `json:"version"`          // the latest; 0 if there is none

	Of     Site `json:"-"`
	stored *store.Page
}

func (s Site) page(p *store.Page) Page {
	return Page{p.ID, s.Name, p.URL, p.Title, p.Depth, p.State, p.Reason, p.Version, s, p}
}

// List lists a site's pages in the order found, by state and by q, a part of the address.
func (ps *Pages) List(ctx context.Context, site Site, query url.Values) (List[Page], error) {
	p := params{Values: query}
	limit := p.limit()
	q := store.PageQuery{
		SiteID: site.ID, State: store.State(strings.ToLower(p.text("state"))), Contains: p.text("q"), AfterID: p.cursor(), Limit: limit + 1,
	}
	if q.State != "" && !slices.Contains(PageStates(), q.State) {
		p.fail("state", fmt.Sprintf("one of %v", PageStates()))
	}
	if p.err != nil {
		return List[Page]{}, p.err
	}
	pages, err := ps.store.ListPages(ctx, q)
	return convert(cut(pages, limit, func(page *store.Page) string { return decimal(page.ID) }), site.page), err
}

// Get returns one page.
func (ps *Pages) Get(ctx context.Context, id int64) (Page, error) {
	stored, err := ps.store.Page(ctx, id)
	if err != nil {
		return Page{}, named(err, "such page")
	}
	site, err := ps.sites.byID(ctx, store.SiteOf(id))
	return site.page(stored), err
}

// History reads and compares the versions of a page.
type History struct {
	store   *store.Store
	monitor *monitor.Monitor
	sites   *Sites
}

// Version is one stored body of a page.
type Version struct {
	Number      int32     `json:"version"`
	FetchedAt   time.Time `json:"fetched_at"`
	Size        int64     `json:"size"`
	ContentType string    `json:"content_type"`
	Minor       bool      `json:"minor"`
	Reason      string    `json:"reason,omitempty"` // why it is minor
}

func version(v store.Version) Version {
	return Version{v.Number, v.FetchedAt.UTC(), v.Size, v.ContentType, v.Minor != "", v.Minor}
}

// Versions lists a page's versions, newest first; the minor ones only if minor is true.
func (h *History) Versions(ctx context.Context, page Page, query url.Values) (List[Version], error) {
	p := params{Values: query}
	limit, before, minor := p.limit(), cmp.Or(p.cursor(), math.MaxInt64), p.flag("minor")
	if p.err != nil {
		return List[Version]{}, p.err
	}
	versions, err := h.store.VersionsBefore(ctx, page.ID, before, minor, limit+1)
	return convert(cut(versions, limit, func(v store.Version) string { return decimal(v.Number) }), version), err
}

func (h *History) version(ctx context.Context, page Page, number int64) (Version, error) {
	found, err := h.store.VersionsBefore(ctx, page.ID, number+1, true, 1)
	if err == nil && (len(found) == 0 || int64(found[0].Number) != number) {
		err = store.ErrNotFound
	}
	if err != nil {
		return Version{}, named(err, "version %d of this page; it may have been pruned", number)
	}
	return version(found[0]), nil
}

// Block is a paragraph, a heading, a list item, a table row or a line.
type Block struct {
	Text         string `json:"text"`
	IsHeading    bool   `json:"is_heading,omitempty"`
	Surroundings string `json:"surroundings,omitempty"` // why it is not content
}

// Text is a body as it is compared.
type Text struct {
	Title     string  `json:"title"`
	Note      string  `json:"note,omitempty"`
	Blocks    []Block `json:"blocks"`
	Truncated bool    `json:"truncated,omitempty"`
}

// maxBlocks bounds a text or a comparison to what a browser shows at once.
const maxBlocks = 5000

func textOf(doc *extract.Document) Text {
	text := Text{Blocks: []Block{}}
	if doc == nil {
		return text
	}
	text.Title, text.Note, text.Truncated = doc.Title, doc.Note, len(doc.Blocks) > maxBlocks
	for _, block := range doc.Blocks[:min(len(doc.Blocks), maxBlocks)] {
		text.Blocks = append(text.Blocks, Block{block.Text, block.IsHeading, block.Surroundings})
	}
	return text
}

// VersionText is a version with its text under today's rules.
type VersionText struct {
	Version
	Text
}

// Text reads one version of a page.
func (h *History) Text(ctx context.Context, page Page, number int64) (VersionText, error) {
	v, doc, err := h.read(ctx, page, number)
	return VersionText{v, textOf(doc)}, err
}

func (h *History) read(ctx context.Context, page Page, number int64) (Version, *extract.Document, error) {
	v, err := h.version(ctx, page, number)
	if err != nil {
		return v, nil, err
	}
	doc, err := h.monitor.Document(ctx, h.sites.rules(page.Of), page.stored, v.Number)
	if errors.Is(err, monitor.ErrUnreadable) {
		err = Refuse(http.StatusUnprocessableEntity, "%v", err)
	}
	return v, doc, err
}

// ServeRaw sends a version byte for byte, as a download that no browser will run or render.
func (h *History) ServeRaw(w http.ResponseWriter, r *http.Request, page Page, number int64) error {
	v, err := h.version(r.Context(), page, number)
	if err != nil {
		return err
	}
	body, err := h.store.Body(r.Context(), page.ID, v.Number)
	if err != nil {
		return err
	}
	extension := "bin"
	if strings.Contains(v.ContentType, "pdf") {
		extension = "pdf"
	} else if strings.HasPrefix(http.DetectContentType(body.Data), "text/") {
		extension = "txt"
	}
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="page-%d-version-%d.%s"`, page.ID, v.Number, extension))
	w.Header().Set("Content-Security-Policy", "default-src 'none'; sandbox")
	w.Header().Set("Content-Type", "application/octet-stream")
	_, _ = w.Write(body.Data) // the client has gone
	return nil
}
