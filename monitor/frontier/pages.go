package frontier

import (
	"context"
	"iter"
	"maps"
	"slices"

	"whatsnew/store"
)

const (
	readAhead = 1000  // pages read in one query
	maxLoaded = 20000 // pages kept whole while they wait for their visit
)

// Pages is the one place that holds a site's pages during a pass: an outline and a check of each,
// and the rest of those that are about to be visited or have yet to be written. A page is known
// by its number. What Pages hands out are copies.
type Pages struct {
	siteID int64
	load   func(context.Context, []int64) ([]*store.Page, error)

	outlines []store.Outline
	checks   []store.Check
	numbers  map[int64]int32     // by key; built when the first link is looked up
	details  map[int]*store.Page // whose Outline is not used

	roles   [store.RolePicture + 1]int
	counted int // pages that take up one of max_pages

	alteredDetails, alteredOutlines map[int]bool
	alteredChecks                   map[int]bool // by first page number
}

// NewPages takes a site's outlines and checks, and a function that reads whole pages by their ids.
func NewPages(siteID int64, outlines []store.Outline, checks []store.Check, load func(context.Context, []int64) ([]*store.Page, error)) *Pages {
	p := &Pages{
		siteID: siteID, load: load, outlines: outlines, checks: checks, details: map[int]*store.Page{},
		alteredDetails: map[int]bool{}, alteredOutlines: map[int]bool{}, alteredChecks: map[int]bool{},
	}
	for _, o := range outlines {
		p.count(o, 1)
	}
	return p
}

// count keeps the counters, and is the only code that does.
func (p *Pages) count(o store.Outline, step int) {
	if p.roles[o.Role] += step; o.Role == store.RolePage && o.State != store.Queued && o.State != store.Removed && !o.Dormant {
		p.counted += step
	}
}

// Counted returns how many pages take up one of max_pages.
func (p *Pages) Counted() int { return p.counted }

// All yields each page's number and outline.
func (p *Pages) All() iter.Seq2[int, store.Outline] { return slices.All(p.outlines) }

// Outline returns a page's outline.
func (p *Pages) Outline(n int) store.Outline { return p.outlines[n] }

// Check returns what the visits to a page have left behind.
func (p *Pages) Check(n int) store.Check { return p.checks[n] }

// Find returns the number of the page with a key.
func (p *Pages) Find(key uint64) (n int, found bool) {
	if p.numbers == nil {
		// A site's first page is as a rule its start page, and a pass that finds nothing changed looks up no other.
		if len(p.outlines) > 0 && p.outlines[0].Key == int64(key) {
			return 0, true
		}
		p.numbers = make(map[int64]int32, len(p.outlines))
		for n, outline := range p.outlines {
			p.numbers[outline.Key] = int32(n)
		}
	}
	number, found := p.numbers[int64(key)]
	return int(number), found
}

// add enters a page that Find has not found, and returns its number.
func (p *Pages) add(url string, outline store.Outline) int {
	n := len(p.outlines)
	p.outlines, p.checks = append(p.outlines, outline), append(p.checks, store.Check{})
	p.numbers[outline.Key] = int32(n)
	p.count(outline, 1)
	p.details[n], p.alteredDetails[n] = &store.Page{ID: store.PageID(p.siteID, n), URL: url, Length: -1}, true
	return n
}

// Get returns the whole of a page. If it must be read, so are the upcoming ones, which may be nil.
func (p *Pages) Get(ctx context.Context, n int, upcoming iter.Seq[int]) (store.Page, error) {
	if p.details[n] == nil {
		if err := p.read(ctx, n, upcoming); err != nil {
			return store.Page{}, err
		}
	}
	if p.details[n] == nil {
		return store.Page{}, store.ErrClaimLost // only `forget` deletes pages
	}
	page := *p.details[n]
	if page.Outline = p.outlines[n]; !p.alteredDetails[n] {
		delete(p.details, n)
	}
	return page, nil
}

func (p *Pages) read(ctx context.Context, n int, upcoming iter.Seq[int]) error {
	if len(p.details) > maxLoaded {
		maps.DeleteFunc(p.details, func(n int, _ *store.Page) bool { return !p.alteredDetails[n] })
	}
	ids, looked := []int64{store.PageID(p.siteID, n)}, 0
	if upcoming != nil {
		for next := range upcoming {
			if looked++; looked == readAhead {
				break
			}
			if p.details[next] == nil {
				ids = append(ids, store.PageID(p.siteID, next))
			}
		}
	}
	pages, err := p.load(ctx, ids)
	for _, page := range pages {
		p.details[store.PageNumber(page.ID)] = page
	}
	return err
}

// Put enters a page as its visit has left it. Its depth and dormancy follow from other pages' links, and stay as they are.
func (p *Pages) Put(page store.Page) {
	n := store.PageNumber(page.ID)
	page.Depth, page.Dormant = p.outlines[n].Depth, p.outlines[n].Dormant
	p.setOutline(n, page.Outline)
	p.details[n], p.alteredDetails[n] = &page, true
}

// Rekey is Put for a page whose address is another now.
func (p *Pages) Rekey(page store.Page) {
	p.Put(page)
	p.numbers = nil
}

func (p *Pages) setOutline(n int, outline store.Outline) {
	p.count(p.outlines[n], -1)
	p.count(outline, 1)
	p.outlines[n], p.alteredOutlines[n] = outline, true
}

// SetCheck replaces a page's check.
func (p *Pages) SetCheck(n int, check store.Check) {
	p.checks[n], p.alteredChecks[n-n%store.ChecksPerRow] = check, true
}

// Unwritten returns how many whole pages have yet to be written.
func (p *Pages) Unwritten() int { return len(p.alteredDetails) }

// Drain adds all that is unwritten to a batch, and counts it as written.
func (p *Pages) Drain(batch *store.Batch) {
	for _, n := range slices.Sorted(maps.Keys(p.alteredDetails)) {
		page := p.details[n]
		page.Outline, batch.Pages = p.outlines[n], append(batch.Pages, page)
		if delete(p.alteredOutlines, n); page.State != store.Queued || len(p.details) > maxLoaded {
			delete(p.details, n)
		}
	}
	batch.Outlines = make(map[int64]store.Outline, len(p.alteredOutlines))
	for n := range p.alteredOutlines {
		batch.Outlines[store.PageID(p.siteID, n)] = p.outlines[n]
	}
	batch.Checks = make(map[int64][]store.Check, len(p.alteredChecks))
	for n := range p.alteredChecks {
		batch.Checks[store.PageID(p.siteID, n)] = p.checks[n:min(n+store.ChecksPerRow, len(p.checks))]
	}
	clear(p.alteredDetails)
	clear(p.alteredOutlines)
	clear(p.alteredChecks)
}

// From yields the page numbers from n on, for reading them in turn with Get.
func (p *Pages) From(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for next := n; next < len(p.outlines) && yield(next); next++ {
		}
	}
}
