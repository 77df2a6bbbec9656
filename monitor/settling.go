package monitor

import (
	"context"
	"encoding/json"
	"math"
	"time"

	"whatsnew/monitor/compare"
	"whatsnew/store"
)

// settle turns the site's pending differences into changes, for the caller to commit.
func (p *pass) settle(ctx context.Context) (*store.Settlement, error) {
	settlement := &store.Settlement{}
	if p.state.Unsettled.IsZero() {
		return settlement, nil
	}
	if err := p.commit(ctx, nil); err != nil {
		return nil, err
	}
	pending, err := p.m.store.Pending(ctx, p.site.ID, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	for _, d := range pending {
		page, err := p.m.store.Page(ctx, d.PageID)
		if err != nil {
			return nil, err
		}
		change := store.Change{
			Kind: d.Kind, PageID: d.PageID, FromVersion: d.FromVersion, ToVersion: d.ToVersion,
			URL: page.URL, Title: page.Title, DetectedAt: d.DetectedAt,
		}
		switch d.Kind {
		case store.KindMoved:
			change.FromURL, change.URL = page.URL, d.Target
		case store.KindChanged:
			var difference compare.Difference
			if err := json.Unmarshal(d.Difference, &difference); err != nil {
				return nil, err
			}
			for _, edit := range difference.News() {
				change.Edits = append(change.Edits, store.Edit{Heading: edit.Heading, Old: edit.Old, New: edit.New})
			}
		}
		settlement.Settled, settlement.Changes = append(settlement.Settled, d.ID), append(settlement.Changes, change)
	}
	p.state.Unsettled = time.Time{}
	return settlement, nil
}
