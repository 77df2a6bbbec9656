package service

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/cmd/internal/search"
	"whatsnew/monitor"
	"whatsnew/store"
)

// Pages finds the pages of sites.
type Pages struct {
	store   *store.Store
	monitor *monitor.Monitor
	index   *search.Index
	sites   *Sites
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
		SiteID: site.ID, State: store.State(strings.ToLower(p.text("state"))), Contains: p.text("q"),
		AfterID: p.cursor(), Limit: limit + 1,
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

// Each visits a site's pages in a state, or in any for "", in the order found. A site may
// have millions, so they are never all in memory.
func (ps *Pages) Each(ctx context.Context, site *catalog.Site, state store.State, visit func(Page) error) error {
	for q := (store.PageQuery{SiteID: site.ID, State: state, Limit: 5000}); ; {
		pages, err := ps.store.ListPages(ctx, q)
		if err != nil {
			return err
		}
		for _, page := range pages {
			if err := visit(Site{Name: site.Name}.page(page)); err != nil {
				return err
			}
			q.AfterID = page.ID
		}
		if len(pages) < q.Limit {
			return nil
		}
	}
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
