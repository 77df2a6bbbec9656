package backend

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"whatsnew/store"
)

// Changes lists changes, newest first, by site, kind, since and until.
func (b *Backend) Changes(ctx context.Context, query url.Values) (List[store.Change], error) {
	siteIDs, err := b.siteIDs(ctx, query)
	if err != nil {
		return List[store.Change]{}, err
	}
	return b.ChangesOf(ctx, siteIDs, query)
}

// ChangesOf is Changes for sites that the caller chose; nil is all of them.
func (b *Backend) ChangesOf(ctx context.Context, siteIDs []int64, query url.Values) (List[store.Change], error) {
	p := params{Values: query}
	limit := p.limit()
	q := store.TimelineQuery{
		SiteIDs: siteIDs, Kinds: p.kinds(), Limit: limit + 1,
		Since: p.time("since", b.Zone(), 0), Before: p.time("until", b.Zone(), 1),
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
	changes, err := b.Store.Timeline(ctx, q)
	return cut(changes, limit, func(c store.Change) string { return fmt.Sprintf("%d-%d", c.DetectedAt.UnixMicro(), c.ID) }), err
}

func (p *params) kinds() (kinds []store.Kind) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(p.Values["kind"], " "), ",", " ")) {
		kind := store.Kind(strings.ToLower(word))
		if !slices.Contains(store.Kinds(), kind) {
			p.fail("kind", fmt.Sprintf("one or more of %v", store.Kinds()))
		} else if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// siteIDs returns the sites that the parameter site names, or nil if it names none.
func (b *Backend) siteIDs(ctx context.Context, query url.Values) (ids []int64, err error) {
	for _, name := range query["site"] {
		if name = strings.TrimSpace(name); name == "" {
			continue
		}
		site, err := b.findSite(ctx, store.SiteQuery{Name: name}, name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(ids, site.ID) {
			ids = append(ids, site.ID)
		}
	}
	return ids, nil
}

// Change returns one change.
func (b *Backend) Change(ctx context.Context, id int64) (store.Change, error) {
	change, err := b.Store.Change(ctx, id)
	return change, named(err, "such change; it may be older than its site keeps them")
}
