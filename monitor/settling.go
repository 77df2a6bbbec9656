package monitor

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/settle"
	"whatsnew/store"
)

// roundBytes bounds the pending differences that are settled together: about 30,000 small ones.
const roundBytes = 32 << 20

// settle turns the site's pending differences into changes, and returns the last of them
// for the caller to commit. Each commit ends just the differences that it tells of, so
// after a crash the next settling takes up the rest.
func (p *pass) settle(ctx context.Context) (*store.Settlement, error) {
	settlement := &store.Settlement{}
	if p.state.Unsettled.IsZero() {
		return settlement, nil
	}
	if err := p.commit(ctx, nil); err != nil {
		return nil, err
	}
	for {
		r, err := p.loadRound(ctx)
		if err != nil {
			return nil, err
		}
		if settlement, err = r.settle(ctx); err != nil {
			return nil, err
		}
		if r.last {
			p.state.Unsettled = time.Time{}
			return settlement, nil
		}
		if err := p.commit(ctx, settlement); err != nil {
			return nil, err
		}
	}
}

// A round is the differences that are settled together.
type round struct {
	*pass
	view        *siteView
	differences []settle.Difference
	pages       []*store.Page   // by difference
	pending     []store.Pending // by difference; the missing pages, which come last, have none
	last        bool
}

func (p *pass) loadRound(ctx context.Context) (*round, error) {
	unsettled, err := p.m.store.PendingPages(ctx, p.site.ID)
	if err != nil {
		return nil, err
	}
	r := &round{pass: p}
	if r.pending, err = p.m.store.Pending(ctx, p.site.ID, p.m.roundBytes); err != nil {
		return nil, err
	}
	r.last = len(r.pending) == len(unsettled)
	if r.view, err = p.viewSite(ctx, r.pending, unsettled); err != nil {
		return nil, err
	}
	for i := range r.pending {
		pending := &r.pending[i]
		var difference compare.Difference
		if pending.Difference != nil {
			if err := json.Unmarshal(pending.Difference, &difference); err != nil {
				return nil, fmt.Errorf("pending difference %d is damaged: %w", pending.ID, err)
			}
			pending.Difference = nil
		}
		page := r.view.pages[pending.PageID]
		if page == nil {
			return nil, store.ErrClaimLost // only `forget` deletes pages
		}
		r.add(page, settle.Difference{
			Kind: settle.Kind(pending.Kind), Before: pending.TextBefore, After: pending.TextAfter, Target: pending.Target, Edits: difference.Edits,
		})
	}
	troubled, err := p.m.store.TroubledPages(ctx, p.site.ID)
	for _, page := range troubled {
		if page.Doubt == store.DoubtMissing {
			r.view.pages[page.ID] = page
			r.add(page, settle.Difference{Kind: settle.Missing, Before: page.TextHash})
		}
	}
	return r, err
}

func (r *round) add(page *store.Page, d settle.Difference) {
	d.URL, d.Title = page.URL, page.Title
	r.differences, r.pages = append(r.differences, d), append(r.pages, page)
}

func (r *round) settle(ctx context.Context) (*store.Settlement, error) {
	site := settle.Settings{Pages: r.visited, Strict: r.site.Extract.Strict}
	result := settle.Settle(r.differences, r.view, site)
	settlement := &store.Settlement{}
	var arrivals []settle.Item
	later := map[int]bool{}
	for _, item := range result.Items {
		if item.Kind == settle.New {
			arrivals, later[item.Of] = append(arrivals, item), true
		} else {
			settlement.Changes = append(settlement.Changes, r.changeOf(item))
		}
	}
	// A new page's other addresses stay pending with it, or after a crash it would seem their copy.
	aliases := map[string]int64{}
	for _, item := range arrivals {
		for _, url := range item.URLs {
			aliases[url] = 0
		}
	}
	for i, pending := range r.pending {
		if id, isAlias := aliases[r.pages[i].URL]; isAlias && id == 0 && pending.Kind == store.KindNew {
			aliases[r.pages[i].URL] = pending.ID
		} else if !later[i] {
			settlement.Settled = append(settlement.Settled, pending.ID)
		}
		// A page that came back as it was has no version of its own to demote.
		if reason := result.Held[i]; reason != "" && (pending.Kind == store.KindChanged || pending.TextBefore != pending.TextAfter) {
			settlement.Demoted = append(settlement.Demoted, store.Version{PageID: pending.PageID, Number: pending.ToVersion, Minor: plain(reason)})
		}
	}
	if r.view.err != nil {
		return nil, r.view.err
	}
	r.state.Minor += len(result.Held)
	for _, i := range result.Left {
		r.retire(r.pages[i])
	}

	// New pages bring their whole text, so they are committed a batch at a time.
	size := 0
	for _, item := range arrivals {
		if size >= batchBytes || size > 0 && r.m.now().Sub(r.committedAt) >= batchAge {
			if err := r.commit(ctx, settlement); err != nil {
				return nil, err
			}
			settlement, size = &store.Settlement{}, 0
		}
		change := r.changeOf(item)
		if r.view.err != nil {
			return nil, r.view.err
		}
		size += 1 + len(change.WholeText)
		settlement.Changes, settlement.Settled = append(settlement.Changes, change), append(settlement.Settled, r.pending[item.Of].ID)
		for _, url := range item.URLs {
			settlement.Settled = append(settlement.Settled, aliases[url])
		}
	}
	return settlement, nil
}

// retire removes a missing page that has turned up at another address.
func (r *round) retire(page *store.Page) {
	page.Outline = r.ledger.outlines[store.PageNumber(page.ID)]
	page.State, page.Doubt, page.Strikes = store.Removed, store.NoDoubt, 0
	r.ledger.put(page)
	r.visited--
	r.state.Relink = true // whether anything links to it has not mattered until now
}

func (r *round) changeOf(item settle.Item) store.Change {
	page := r.pages[item.Of]
	change := store.Change{Kind: store.Kind(item.Kind), PageID: page.ID, URL: item.URL, FromURL: item.FromURL, Title: page.Title, DetectedAt: r.m.now()}
	if item.Of < len(r.pending) {
		pending := r.pending[item.Of]
		change.DetectedAt, change.FromVersion, change.ToVersion = pending.DetectedAt, pending.FromVersion, pending.ToVersion
	}
	switch item.Kind {
	case settle.New:
		if doc := r.view.version(page, change.ToVersion); doc != nil {
			change.Reason = doc.Note
			showOpening(&change, doc)
		}
	case settle.Moved:
		if target := r.view.page(item.URL); target != nil && target.Version > 0 {
			change.PageID, change.Title, change.FromVersion, change.ToVersion = target.ID, target.Title, 0, target.Version
		}
	case settle.Sitewide:
		change.Pages, change.URLs = len(item.URLs), item.URLs[:min(len(item.URLs), maxListedURL)]
	case settle.Changed:
		if change.ToVersion == page.Version && page.State == store.Watched {
			change.Reason = page.Reason // how it is compared, if not as text
		}
	}
	if item.Kind != settle.New {
		showEdits(&change, item.Edits)
	}
	if item.Kind != settle.Sitewide && len(item.URLs) > 0 {
		change.Reason = plain(strings.TrimPrefix(change.Reason+"; also at "+strings.Join(item.URLs, ", "), "; "))
	}
	return change
}
