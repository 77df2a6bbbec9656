package monitor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/noise"
	"whatsnew/monitor/visit"
	"whatsnew/store"
)

// Inspector answers questions about sites outside their passes.
type Inspector struct{ *shared }

// ErrUnreadable says that a stored body gives no text under the site's present rules.
var ErrUnreadable = errors.New("can't be read as text")

// stateOf returns what passes have learnt of a site, which may be nothing.
func (i Inspector) stateOf(ctx context.Context, site *Site) (*siteState, error) {
	stored := []byte("{}")
	if i.store != nil && site.ID != 0 {
		var err error
		if stored, err = i.store.SiteState(ctx, site.ID); err != nil {
			return nil, err
		}
	}
	return loadState(site, stored)
}

// Document reads a stored version of a page under the site's present rules.
func (i Inspector) Document(ctx context.Context, site *Site, page *store.Page, version int32) (*extract.Document, error) {
	reading, err := site.reading(i.shared, &siteState{})
	if err != nil {
		return nil, err
	}
	return i.document(ctx, reading, page, version)
}

func (s *shared) document(ctx context.Context, reading *visit.Reading, page *store.Page, version int32) (*extract.Document, error) {
	stored, err := s.store.Body(ctx, page.ID, version)
	if err != nil {
		return nil, err
	}
	release, err := s.memory.reserve(ctx, page.URL, stored.ContentType, stored.Data)
	if err != nil {
		return nil, err
	}
	defer release()
	doc, err := reading.Document(ctx, page.URL, stored)
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("version %d %w: %w", version, ErrUnreadable, err)
	}
	return doc, err
}

// Compare returns all that differs between two versions of a site's page, which were fetched at
// the given times, with the reason for each edit that is no news.
func (i Inspector) Compare(ctx context.Context, site *Site, before, after *extract.Document, fetched [2]time.Time) ([]compare.Edit, error) {
	places, err := i.Places(ctx, site)
	facts := noise.Facts{Before: fetched[0], After: fetched[1]}
	for _, p := range places {
		if !p.Reported {
			facts.Places = append(facts.Places, p.Place)
		}
	}
	edits := noise.Compare(before, after, facts).Edits
	for n, e := range edits {
		edits[n].Minor = noise.Explain(e.Minor)
	}
	return edits, err
}

// Place is a part of a site's pages that has been learnt to vary by itself.
type Place struct {
	noise.Place
	Reported bool // someone has made it news again
}

// Places returns what has been learnt of a site, oldest first.
func (i Inspector) Places(ctx context.Context, site *Site) (places []Place, err error) {
	state, err := i.stateOf(ctx, site)
	if err != nil || len(state.Places) == 0 {
		return nil, err
	}
	reported, err := i.store.ReportedPlaces(ctx, site.ID)
	for _, p := range state.Places {
		places = append(places, Place{p, slices.Contains(reported, int64(p.ID()))})
	}
	return places, err
}
