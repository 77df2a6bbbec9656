package service

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/monitor/scope"
	"whatsnew/store"
)

// holding is a site with its page at some address.
type holding struct {
	site *catalog.Site
	page *store.Page
}

// holdings returns an address as it is stored, and the sites that hold it.
func (ps *Pages) holdings(ctx context.Context, sites []*catalog.Site, typed string) (url string, found []holding, err error) {
	if url, err = scope.Parse(typed); err != nil {
		return "", nil, invalid("%v", err)
	}
	spellings := []string{url}
	if !strings.Contains(typed, "://") {
		_, rest, _ := strings.Cut(url, "://")
		spellings = []string{"https://" + rest, "http://" + rest}
	}
	for _, spelling := range spellings {
		pages, err := ps.store.PagesByKey(ctx, int64(scope.Key(spelling)))
		if err != nil {
			return "", nil, err
		}
		for _, page := range pages {
			if i := slices.IndexFunc(sites, func(s *catalog.Site) bool { return s.ID == store.SiteOf(page.ID) }); i >= 0 {
				found = append(found, holding{sites[i], page})
			}
		}
		if found != nil {
			return spelling, found, nil
		}
	}
	return url, nil, nil
}

// Find returns the one page with versions that someone means by an address or a site's
// name. site, if it is not "", chooses among the sites that hold the address.
func (ps *Pages) Find(ctx context.Context, typed, site string) (Page, error) {
	sites, err := ps.sites.Named(site)
	if err != nil {
		return Page{}, err
	}
	if named := ps.sites.catalog.ByName(typed); named != nil {
		typed, sites = named.URL, []*catalog.Site{named}
	}
	url, found, err := ps.holdings(ctx, sites, typed)
	if err != nil {
		return Page{}, err
	}
	found = slices.DeleteFunc(found, func(h holding) bool { return h.page.Version == 0 })
	switch len(found) {
	case 0:
		return Page{}, Refuse(http.StatusNotFound,
			"no version of %s is stored; `whatsnew why` says why, and `whatsnew pages` lists what is", url)
	case 1:
		return ps.Get(ctx, found[0].page.ID)
	}
	return Page{}, invalid("both %q and %q hold that page; choose one with --site", found[0].site.Name, found[1].site.Name)
}

// Explanation says why one site does or does not watch an address.
type Explanation struct {
	Site      string
	Sentences []string
	Noise     []Place // what has been learnt of the site
}

// Why returns an address as it is stored, and what the first sites that might watch it have to say.
func (ps *Pages) Why(ctx context.Context, typed, site string) (url string, all []Explanation, err error) {
	const mostSites = 10
	sites, err := ps.sites.Named(site)
	if err != nil {
		return "", nil, err
	}
	url, found, err := ps.holdings(ctx, sites, typed)
	if err != nil {
		return "", nil, err
	}
	if found == nil {
		for _, candidate := range sites {
			if site != "" || candidate.Covers(url) {
				found = append(found, holding{site: candidate})
			}
		}
		// Of many sites on one domain, those whose scope has the address say the most.
		within := slices.DeleteFunc(slices.Clone(found), func(h holding) bool { return !h.site.InScope(url) })
		if len(within) > 0 {
			found = within
		}
	}
	for _, h := range found[:min(len(found), mostSites)] {
		sentences, err := ps.monitor.Why(ctx, &h.site.Site, url, h.page, func(t time.Time) string { return When(t, ps.sites.zone()) })
		if err != nil {
			return "", nil, err
		}
		if configured := ps.sites.catalog.ByName(h.site.Name); configured == nil {
			sentences = append(sentences, "The site is not in the configuration, so it has no schedule and reaches no subscription.")
		} else if configured.Paused {
			sentences = append(sentences, "The site is paused.")
		}
		learnt, err := ps.monitor.Places(ctx, &h.site.Site)
		if err != nil {
			return "", nil, err
		}
		all = append(all, Explanation{h.site.Name, sentences, placesOf(learnt)})
	}
	return url, all, nil
}

// When writes a time for a sentence or a table.
func When(t time.Time, zone *time.Location) string { return t.In(zone).Format("2006-01-02 15:04") }
