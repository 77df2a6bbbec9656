package service

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/store"
)

// Trouble is the value of the parameter health that stands for both failing and troubled.
const Trouble = "trouble"

// Overview is a page of the list of sites, with figures about all of them.
type Overview struct {
	List[Site]
	Pages    map[int64]map[store.State]int // of the listed sites
	Matching int                           // on all pages of the list
	Total    int
	Healths  map[string]int // by the values of the parameter health
	Tags     map[string]int
}

// List lists sites by name or, with sort=health, the worst first. It takes the filters of Matching.
func (ss *Sites) List(ctx context.Context, query url.Values) (List[Site], error) {
	sites, err := ss.Matching(ctx, query)
	if err != nil {
		return List[Site]{}, err
	}
	return pageOfSites(sites, query)
}

// Matching returns the sites that have q in their name or address, the health and the tag.
func (ss *Sites) Matching(ctx context.Context, query url.Values) ([]Site, error) {
	all, err := ss.All(ctx)
	if err != nil {
		return nil, err
	}
	return filterSites(all, query)
}

// Overview is List with figures.
func (ss *Sites) Overview(ctx context.Context, query url.Values) (*Overview, error) {
	sites, err := ss.All(ctx)
	if err != nil {
		return nil, err
	}
	o := &Overview{Total: len(sites), Healths: map[string]int{}, Tags: map[string]int{}}
	for _, site := range sites {
		o.Healths[string(site.Health)]++
		if site.Health.InTrouble() {
			o.Healths[Trouble]++
		}
		for _, tag := range site.Tags {
			o.Tags[tag]++
		}
	}
	if sites, err = filterSites(sites, query); err != nil {
		return nil, err
	}
	o.Matching = len(sites)
	if o.List, err = pageOfSites(sites, query); err != nil {
		return nil, err
	}
	o.Pages, err = ss.store.CountPages(ctx, idsOf(o.Items)...)
	return o, err
}

func filterSites(sites []Site, query url.Values) ([]Site, error) {
	p := params{Values: query}
	part, tag, health := strings.ToLower(p.text("q")), p.text("tag"), catalog.Health(strings.ToLower(p.text("health")))
	if health != "" && health != Trouble && !slices.Contains(catalog.Healths(), health) {
		p.fail("health", fmt.Sprintf("%s, or one of %v", Trouble, catalog.Healths()))
	}
	return slices.DeleteFunc(sites, func(s Site) bool {
		hasHealth := health == "" || health == s.Health || health == Trouble && s.Health.InTrouble()
		hasTag := tag == "" || slices.ContainsFunc(s.Tags, func(own string) bool { return strings.EqualFold(own, tag) })
		return !hasHealth || !hasTag || !strings.Contains(strings.ToLower(s.Name+" "+s.URL), part)
	}), p.err
}

func pageOfSites(sites []Site, query url.Values) (List[Site], error) {
	p := params{Values: query}
	limit, order := p.limit(), strings.ToLower(p.text("sort"))
	if order != "" && order != "name" && order != "health" {
		p.fail("sort", "name or health")
	}
	after, err := base64.RawURLEncoding.DecodeString(p.text("cursor"))
	if err != nil || !IsText(string(after)) {
		p.fail("cursor", expectedCursor)
	}
	// A cursor is the sort key of the last site, so sites that come or go shift nothing.
	sortKeys := make(map[int64]string, len(sites))
	for _, s := range sites {
		sortKeys[s.ID] = strings.ToLower(s.Name) + "\t" + s.Name
		if order == "health" {
			sortKeys[s.ID] = decimal(slices.Index(catalog.Healths(), s.Health)) + sortKeys[s.ID]
		}
	}
	sites = slices.DeleteFunc(sites, func(s Site) bool { return sortKeys[s.ID] <= string(after) })
	slices.SortFunc(sites, func(a, b Site) int { return strings.Compare(sortKeys[a.ID], sortKeys[b.ID]) })
	return cut(sites, limit, func(s Site) string { return base64.RawURLEncoding.EncodeToString([]byte(sortKeys[s.ID])) }), p.err
}
