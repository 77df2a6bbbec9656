package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/monitor/scope"
	"whatsnew/store"
)

// pageArguments name one page.
type pageArguments struct {
	URL  string `arg:"" name:"url" help:"The page's address."`
	Site string `placeholder:"NAME" help:"The site, where two hold the address."`
}

// findSites returns the stored sites that a name or a start URL means, or all for "".
func (a *app) findSites(text string) ([]*catalog.Site, error) {
	sites := a.catalog.All()
	if text == "" {
		return sites, nil
	}
	if sites = catalog.Find(sites, text); sites == nil {
		return nil, usagef("no site is named %q; `whatsnew status` lists them", text)
	}
	return sites, nil
}

// holding is a site with its page at some address.
type holding struct {
	site *catalog.Site
	page *store.Page
}

// holdings returns an address as it is stored, and the sites that hold it.
func (a *app) holdings(sites []*catalog.Site, typed string) (url string, found []holding, err error) {
	if url, err = scope.Parse(typed); err != nil {
		return "", nil, usageError(err.Error())
	}
	spellings := []string{url}
	if !strings.Contains(typed, "://") {
		_, rest, _ := strings.Cut(url, "://")
		spellings = []string{"https://" + rest, "http://" + rest}
	}
	for _, spelling := range spellings {
		pages, err := a.store.PagesByKey(a.ctx, int64(scope.Key(spelling)))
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

// findPage opens the store, and returns the one page with versions that the arguments name.
func (a *app) findPage(arguments pageArguments) (holding, error) {
	if err := a.look(); err != nil {
		return holding{}, err
	}
	sites, err := a.findSites(arguments.Site)
	if err != nil {
		return holding{}, err
	}
	typed := arguments.URL
	if named := a.catalog.ByName(typed); named != nil {
		typed, sites = named.URL, []*catalog.Site{named}
	}
	url, found, err := a.holdings(sites, typed)
	if err != nil {
		return holding{}, err
	}
	found = slices.DeleteFunc(found, func(h holding) bool { return h.page.Version == 0 })
	switch len(found) {
	case 0:
		return holding{}, fmt.Errorf("no version of %s is stored; `whatsnew why` says why, and `whatsnew pages` lists what is", url)
	case 1:
		return found[0], nil
	}
	return holding{}, usagef("both %q and %q hold that page; choose one with --site", found[0].site.Name, found[1].site.Name)
}

// noSuchVersion explains store.ErrNotFound.
func noSuchVersion(err error, page *store.Page, number int32) error {
	switch {
	case !errors.Is(err, store.ErrNotFound):
		return err
	case number < 1 || number > page.Version:
		return fmt.Errorf("there is no version %d; they run from 1 to %d", number, page.Version)
	}
	return fmt.Errorf("version %d has been pruned; `whatsnew history` lists those that are kept", number)
}
