package service

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"whatsnew/store"
)

// Changes reads the news.
type Changes struct {
	store *store.Store
	sites *Sites
}

// List lists changes, newest first, by site, kind, since and until.
func (cs *Changes) List(ctx context.Context, query url.Values) (List[store.Change], error) {
	siteIDs, err := cs.sites.ids(ctx, query)
	if err != nil {
		return List[store.Change]{}, err
	}
	return cs.ListOf(ctx, siteIDs, query)
}

// ListOf is List for sites that the caller chose; nil is all of them.
func (cs *Changes) ListOf(ctx context.Context, siteIDs []int64, query url.Values) (List[store.Change], error) {
	p := params{Values: query}
	limit := p.limit()
	q := store.TimelineQuery{
		SiteIDs: siteIDs, Kinds: p.kinds(), Limit: limit + 1,
		Since: p.date("since", cs.sites.zone()).start, Before: p.date("until", cs.sites.zone()).end,
	}
	if cursor := p.text("cursor"); cursor != "" {
		var micros int64
		if _, err := fmt.Sscanf(cursor, "%d-%d", &micros, &q.BeforeID); err != nil || micros < 0 || micros > 1<<58 {
			p.fail("cursor", expectedCursor)
		}
		q.Before = time.UnixMicro(micros)
	}
	if p.err != nil {
		return List[store.Change]{}, p.err
	}
	changes, err := cs.store.Timeline(ctx, q)
	return cut(changes, limit, func(c store.Change) string { return fmt.Sprintf("%d-%d", c.DetectedAt.UnixMicro(), c.ID) }), err
}

func (p *params) kinds() (kinds []store.Kind) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(p.Values["kind"], " "), ",", " ")) {
		kind := store.Kind(strings.ToLower(word))
		if !slices.Contains(store.Kinds(), kind) {
			p.fail("kind", fmt.Sprintf("one or more of %v", store.Kinds()))
		}
		if kinds = append(kinds, kind); kind == store.KindChanged { // as in a subscription
			kinds = append(kinds, store.KindSitewide)
		}
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// Get returns one change.
func (cs *Changes) Get(ctx context.Context, id int64) (store.Change, error) {
	change, err := cs.store.Change(ctx, id)
	return change, named(err, "such change; it may be older than its site keeps them")
}
