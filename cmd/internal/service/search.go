package service

import (
	"context"
	"maps"
	"net/url"

	"whatsnew/cmd/internal/search"
	"whatsnew/monitor/words"
)

const (
	defaultHits = "20"
	maxOffset   = 10_000
)

// Search lists the current pages that match q, best first, of one site or of all.
func (ps *Pages) Search(ctx context.Context, query url.Values) (List[search.Hit], error) {
	p := params{Values: url.Values{"limit": {defaultHits}}}
	maps.Copy(p.Values, query)
	limit, offset := p.limit(), int(p.number("cursor", maxOffset, expectedCursor))
	if p.err != nil {
		return List[search.Hit]{}, p.err
	}
	wanted, err := words.ParseQuery(p.text("q"))
	if err != nil {
		return List[search.Hit]{}, invalid("%v", err)
	}
	siteIDs, err := ps.sites.ids(ctx, query)
	if err != nil {
		return List[search.Hit]{}, err
	}
	hits, err := ps.index.Find(ctx, wanted, siteIDs, offset, limit+1)
	return cut(hits, limit, func(search.Hit) string { return decimal(offset + limit) }), err
}
