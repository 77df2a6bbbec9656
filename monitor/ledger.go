package monitor

import (
	"context"
	"maps"
	"slices"

	"whatsnew/store"
)

const (
	readAhead = 1000  // pages read in one query
	maxCached = 20000 // pages kept whole while they wait for their visit
)

// ledger is a pass's view of a site's pages: an outline of all, the whole of those that
// are about to be visited, and what has yet to be written. The pass's lock guards it.
type ledger struct {
	store  *store.Store
	siteID int64

	outlines []store.Outline // by page number; the authority on depth, arrival and dormancy
	checks   []store.Check
	numbers  map[int64]int32 // by key; built when the first link is looked up

	cached      map[int]*store.Page
	dirty       map[int]*store.Page
	replaced    map[int]bool // pages whose outline alone is altered
	dirtyChecks map[int]bool // by first page number
	unwritten   store.Batch  // versions, links and pending differences
	bodyBytes   int
}

func loadLedger(ctx context.Context, st *store.Store, siteID int64) (*ledger, error) {
	l := &ledger{
		store: st, siteID: siteID,
		cached: map[int]*store.Page{}, dirty: map[int]*store.Page{}, replaced: map[int]bool{}, dirtyChecks: map[int]bool{},
	}
	var err error
	l.outlines, l.checks, err = st.Outlines(ctx, siteID)
	return l, err
}

// find returns the number of the page with a key.
func (l *ledger) find(key int64) (n int, found bool) {
	if l.numbers == nil {
		// A site's first page is as a rule its start page, and a pass that finds nothing changed looks up no other.
		if len(l.outlines) > 0 && l.outlines[0].Key == key {
			return 0, true
		}
		l.numbers = make(map[int64]int32, len(l.outlines))
		for n, outline := range l.outlines {
			l.numbers[outline.Key] = int32(n)
		}
	}
	number, found := l.numbers[key]
	return int(number), found
}

// add enters a page that find has not found, and returns its number.
func (l *ledger) add(url string, outline store.Outline) int {
	n := len(l.outlines)
	l.outlines, l.checks = append(l.outlines, outline), append(l.checks, store.Check{})
	l.numbers[outline.Key] = int32(n)
	page := &store.Page{ID: store.PageID(l.siteID, n), Outline: outline, URL: url, Length: -1}
	l.dirty[n] = page
	if len(l.cached) < maxCached {
		l.cached[n] = page
	}
	return n
}

// take returns a page for its visit, reading the upcoming ones with it if it must read at all.
func (l *ledger) take(ctx context.Context, n int, upcoming func(func(int) bool)) (*store.Page, error) {
	if l.dirty[n] == nil && l.cached[n] == nil {
		if len(l.cached) > maxCached+readAhead {
			clear(l.cached)
		}
		ids := []int64{store.PageID(l.siteID, n)}
		looked := 0
		for next := range upcoming {
			if looked++; looked == readAhead {
				break
			}
			if l.cached[next] == nil && l.dirty[next] == nil {
				ids = append(ids, store.PageID(l.siteID, next))
			}
		}
		pages, err := l.store.Pages(ctx, ids)
		if err != nil {
			return nil, err
		}
		for _, page := range pages {
			l.cached[store.PageNumber(page.ID)] = page
		}
	}
	page := l.dirty[n]
	if page == nil {
		page = l.cached[n]
	}
	if page == nil {
		return nil, store.ErrClaimLost // only `forget` deletes pages
	}
	delete(l.cached, n)
	page.Outline = l.outlines[n]
	return page, nil
}

// put enters a page as its visit has left it.
func (l *ledger) put(page *store.Page) {
	n := store.PageNumber(page.ID)
	page.Depth, page.Dormant = l.outlines[n].Depth, l.outlines[n].Dormant
	l.outlines[n], l.dirty[n] = page.Outline, page
	delete(l.cached, n)
}

// place returns a page's outline for altering its depth, arrival or dormancy.
func (l *ledger) place(n int) *store.Outline {
	l.replaced[n] = true
	return &l.outlines[n]
}

// check returns a page's check for altering.
func (l *ledger) check(n int) *store.Check {
	l.dirtyChecks[n-n%store.ChecksPerRow] = true
	return &l.checks[n]
}

// drain returns all that is unwritten, and counts it as written.
func (l *ledger) drain() *store.Batch {
	batch := l.unwritten
	for _, n := range slices.Sorted(maps.Keys(l.dirty)) {
		page := *l.dirty[n] // a visit may be reading the original
		page.Outline = l.outlines[n]
		batch.Pages = append(batch.Pages, &page)
		delete(l.replaced, n)
	}
	batch.Outlines = make(map[int64]store.Outline, len(l.replaced))
	for n := range l.replaced {
		batch.Outlines[store.PageID(l.siteID, n)] = l.outlines[n]
	}
	batch.Checks = make(map[int64][]store.Check, len(l.dirtyChecks))
	for n := range l.dirtyChecks {
		batch.Checks[store.PageID(l.siteID, n)] = l.checks[n:min(n+store.ChecksPerRow, len(l.checks))]
	}
	l.unwritten, l.bodyBytes = store.Batch{}, 0
	clear(l.dirty)
	clear(l.replaced)
	clear(l.dirtyChecks)
	return &batch
}
