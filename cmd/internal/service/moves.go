package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"whatsnew/monitor/scope"
	"whatsnew/store"
)

// Moves follows a page from address to address.
type Moves struct{ store *store.Store }

// mostMoves bounds how far a page is followed.
const mostMoves = 20

// Address is one of the addresses that a page has had.
type Address struct {
	Page
	Later   bool      // the page moved there, and did not come from there
	MovedAt time.Time // to it if it is Later, else away from it

	// An address may be another page's at other times. These bound the versions that are this page's.
	fetchedBefore time.Time
	firstVersion  int32
}

// OtherAddresses returns where a page was before it moved, and where it has moved since, oldest first.
func (m *Moves) OtherAddresses(ctx context.Context, page Page) (others []Address, err error) {
	seen := map[int64]bool{page.ID: true}
	follow := func(step func(context.Context, Page) (Address, error)) error {
		for at := page; len(others) < mostMoves; {
			next, err := step(ctx, at)
			if errors.Is(err, store.ErrNotFound) || err == nil && seen[next.ID] {
				break
			} else if err != nil {
				return err
			}
			at, seen[next.ID], others = next.Page, true, append(others, next)
		}
		return nil
	}
	if err := follow(m.movedFrom); err != nil {
		return nil, err
	}
	slices.Reverse(others)
	err = follow(m.movedTo)
	return others, err
}

func (m *Moves) movedFrom(ctx context.Context, page Page) (Address, error) {
	move, err := m.store.MoveTo(ctx, page.ID)
	if err != nil {
		return Address{}, err
	}
	arrived := move.DetectedAt
	versions, err := m.store.VersionsBefore(ctx, page.ID, int64(move.ToVersion)+1, true, 1)
	if err != nil {
		return Address{}, err
	}
	if len(versions) > 0 && versions[0].Number == move.ToVersion {
		arrived = versions[0].FetchedAt
	}
	pages, err := m.store.PagesByKey(ctx, int64(scope.Key(move.FromURL)))
	for _, old := range pages {
		if store.SiteOf(old.ID) == page.Of.ID {
			return Address{Page: page.Of.page(old), MovedAt: move.DetectedAt, fetchedBefore: arrived}, nil
		}
	}
	return Address{}, cmp.Or(err, store.ErrNotFound)
}

func (m *Moves) movedTo(ctx context.Context, page Page) (Address, error) {
	if page.State != store.Removed {
		return Address{}, store.ErrNotFound
	}
	move, err := m.store.MoveFrom(ctx, page.Of.ID, page.URL)
	if err != nil {
		return Address{}, err
	}
	now, err := m.store.Page(ctx, move.PageID)
	if err != nil {
		return Address{}, err
	}
	return Address{Page: page.Of.page(now), Later: true, MovedAt: move.DetectedAt, firstVersion: move.ToVersion}, nil
}

// Versions returns every version of a page, at whatever address, oldest first.
func (m *Moves) Versions(ctx context.Context, page Page) (all []Version, err error) {
	others, err := m.OtherAddresses(ctx, page)
	if err != nil {
		return nil, err
	}
	for _, address := range append(others, Address{Page: page}) {
		versions, err := m.store.Versions(ctx, address.ID)
		if err != nil {
			return nil, err
		}
		for _, v := range versions {
			if v.Number >= address.firstVersion && (address.fetchedBefore.IsZero() || v.FetchedAt.Before(address.fetchedBefore)) {
				all = append(all, address.version(v))
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Version) int { return a.FetchedAt.Compare(b.FetchedAt) })
	return all, nil
}
