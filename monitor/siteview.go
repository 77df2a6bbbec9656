package monitor

import (
	"context"
	"errors"
	"time"

	"whatsnew/monitor/extract"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/settle"
	"whatsnew/store"
)

// lately is how long a listing may lag behind the report of a page: a cache, a `budget`
// or a 404 that awaits its second pass can put the two in different settlements.
const lately = 7 * 24 * time.Hour

// siteView answers settle's questions from the ledger and the store. After an error of
// the store it answers as if it knew nothing, and whatever was settled must be dropped.
type siteView struct {
	p   *pass
	ctx context.Context // a view lives for one round, behind an interface that does no I/O
	err error

	pages map[int64]*store.Page
	twins map[int64]int // the number of a page with no difference, by text
	told  map[uint64]settle.Kind
}

// viewSite prepares for a round. Unsettled names the pages of all rounds.
func (p *pass) viewSite(ctx context.Context, round []store.Pending, unsettled []int64) (*siteView, error) {
	v := &siteView{p: p, ctx: ctx, pages: map[int64]*store.Page{}, twins: map[int64]int{}}
	ids, wanted := make([]int64, len(round)), map[int64]bool{}
	for i, pending := range round {
		ids[i] = pending.PageID
		if pending.Kind != store.KindChanged {
			wanted[pending.TextBefore], wanted[pending.TextAfter] = true, true
		}
	}
	differs := make(map[int]bool, len(unsettled))
	for _, id := range unsettled {
		differs[store.PageNumber(id)] = true
	}
	for n := len(p.ledger.outlines) - 1; n >= 0 && len(wanted) > 0; n-- {
		if o := &p.ledger.outlines[n]; wanted[o.TextHash] && isWatched(o) && !differs[n] {
			v.twins[o.TextHash] = n
		}
	}
	pages, err := p.m.store.Pages(ctx, ids)
	for _, page := range pages {
		v.pages[page.ID] = page
	}
	return v, err
}

func isWatched(o *store.Outline) bool {
	return o.State == store.Watched && o.Role == store.RolePage && o.Version > 0
}

func (v *siteView) Watched(url string) bool {
	n, known := v.p.ledger.find(int64(scope.Key(url)))
	return known && isWatched(&v.p.ledger.outlines[n])
}

func (v *siteView) Twin(text int64) string {
	if n, found := v.twins[text]; found {
		if page := v.numbered(n); page != nil {
			return page.URL
		}
	}
	return ""
}

func (v *siteView) Told(url string) settle.Kind {
	if v.told == nil && v.err == nil {
		var passages []store.Passage
		passages, v.err = v.p.m.store.Passages(v.ctx, v.p.site.ID, v.p.m.now().Add(-lately))
		v.told = make(map[uint64]settle.Kind, len(passages))
		for _, passage := range passages {
			switch passage.Kind {
			case store.KindMoved:
				v.told[scope.Key(passage.FromURL)], v.told[scope.Key(passage.URL)] = settle.Removed, settle.New
			default:
				v.told[scope.Key(passage.URL)] = settle.Kind(passage.Kind)
			}
		}
	}
	return v.told[scope.Key(url)]
}

func (v *siteView) Document(url string) *extract.Document {
	if page := v.page(url); page != nil && page.Version > 0 {
		return v.version(page, page.Version)
	}
	return nil
}

func (v *siteView) page(url string) *store.Page {
	if n, known := v.p.ledger.find(int64(scope.Key(url))); known {
		return v.numbered(n)
	}
	return nil
}

func (v *siteView) numbered(n int) *store.Page {
	id := store.PageID(v.p.site.ID, n)
	if v.pages[id] == nil && v.err == nil {
		v.pages[id], v.err = v.p.m.store.Page(v.ctx, id)
	}
	return v.pages[id]
}

// version reads one version of a page, or returns nil. A page that can't be read is
// still told of, and must not hold up the others.
func (v *siteView) version(page *store.Page, number int32) (doc *extract.Document) {
	if v.err != nil {
		return nil
	}
	defer func() {
		if fault := recover(); fault != nil {
			v.p.m.options.Log.Error("a page could not be read", "url", page.URL, "fault", fault)
		}
	}()
	doc, err := v.p.m.Document(v.ctx, v.p.site, page, number)
	if !errors.Is(err, ErrUnreadable) && !errors.Is(err, store.ErrNotFound) {
		v.err = err
	}
	return doc
}
