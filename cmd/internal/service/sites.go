package service

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/monitor"
	"whatsnew/store"
)

// Sites reads the stored sites and how their watching stands.
type Sites struct {
	store   *store.Store
	catalog *catalog.Catalog
}

func (ss *Sites) zone() *time.Location { return ss.catalog.Config().Zone }

// Site is a stored site.
type Site struct {
	ID        int64          `json:"id"`
	Name      string         `json:"name"`
	URL       string         `json:"url"`
	Source    store.Source   `json:"source"`
	Health    catalog.Health `json:"health"`
	Checking  bool           `json:"checking"` // a pass is under way or was asked for
	Paused    bool           `json:"paused"`
	Public    bool           `json:"public"`
	Tags      []string       `json:"tags"`
	Schedule  string         `json:"schedule"`
	NextRunAt *time.Time     `json:"next_run_at"`
	LastPass  *store.Pass    `json:"last_pass"`

	watched *catalog.Site // nil if it is not in this daemon's configuration
	keys    []byte
}

// Editable reports whether the site's settings live in the database.
func (s Site) Editable() bool { return s.Source == store.FromWeb }

// Scheduled reports whether this daemon visits the site when asked to.
func (s Site) Scheduled() bool { return s.watched != nil }

// RequireEditable refuses a site whose settings do not live in the database.
func (s Site) RequireEditable() error {
	if !s.Editable() {
		return Refuse(http.StatusConflict, "the site %q was not added on the web, so it is read-only here; "+
			"edit the configuration file and reload", s.Name)
	}
	return nil
}

func (s Site) requireScheduled() error {
	if !s.Scheduled() {
		return Refuse(http.StatusConflict,
			"the site %q is not in this daemon's configuration, so it is not visited from here", s.Name)
	}
	return nil
}

// Trouble says what is wrong with a site that is in trouble.
func (s Site) Trouble() string {
	if !s.Health.InTrouble() || s.LastPass == nil {
		return ""
	}
	return cmp.Or(s.LastPass.Failure, s.LastPass.Warning, "some of its pages can’t be read")
}

func idsOf(sites []Site) []int64 {
	return convert(List[Site]{Items: sites}, func(s Site) int64 { return s.ID }).Items
}

// rules returns the settings under which a site's stored pages are read.
func (ss *Sites) rules(site Site) *monitor.Site {
	if site.watched != nil {
		return &site.watched.Site
	}
	for _, known := range ss.catalog.All() {
		if known.ID == site.ID {
			return &known.Site
		}
	}
	return &monitor.Site{ID: site.ID, Name: site.Name, URL: site.URL}
}

func (ss *Sites) describe(stored store.SiteStatus) Site {
	known := ss.catalog.ByID(stored.ID)
	if stored.ID == 0 {
		known = ss.catalog.ByName(stored.Name)
	}
	site := Site{
		ID: stored.ID, Name: stored.Name, URL: stored.URL, Source: stored.Source, LastPass: stored.LastPass,
		Health: catalog.HealthOf(known, stored), Tags: []string{}, keys: stored.Keys,
	}
	if known != nil {
		site.watched, site.Name, site.Paused, site.Public = known, known.Name, known.Paused, known.Public
		site.Schedule, site.NextRunAt = known.Schedule.Text(), known.NextRun(stored.Site, time.Now())
		site.Tags = append(site.Tags, known.Tags...)
		site.Checking = stored.Requested || stored.Running && !known.Paused
	}
	return site
}

// All returns every stored site, and then those of the file that no process has stored yet.
func (ss *Sites) All(ctx context.Context) ([]Site, error) {
	stored, err := ss.store.SiteStatuses(ctx, store.SiteQuery{})
	for _, site := range ss.catalog.Sites() {
		if site.ID == 0 {
			stored = append(stored, store.SiteStatus{Site: store.Site{Name: site.Name, URL: site.URL, Source: site.Source}})
		}
	}
	return convert(List[store.SiteStatus]{Items: stored}, ss.describe).Items, err
}

// Names lists the first sites' names, for a menu.
func (ss *Sites) Names(ctx context.Context) (List[string], error) {
	const most = 200
	names, err := ss.store.SiteNames(ctx, most+1)
	return cut(names, most, func(last string) string { return last }), err
}

// Named returns the sites that someone means by a name or a start URL, or all for "".
func (ss *Sites) Named(text string) ([]*catalog.Site, error) {
	sites := ss.catalog.All()
	if text == "" {
		return sites, nil
	}
	if sites = catalog.Find(sites, text); sites == nil {
		return nil, invalid("no site is named %q; `whatsnew status` lists them", text)
	}
	return sites, nil
}

// Get returns the site with this id or, failing that, this name.
func (ss *Sites) Get(ctx context.Context, idOrName string) (Site, error) {
	if id, err := strconv.ParseInt(idOrName, 10, 64); err == nil && id > 0 {
		site, err := ss.byID(ctx, id)
		if _, missing := errors.AsType[*RefusalError](err); !missing {
			return site, err
		}
	}
	return ss.find(ctx, store.SiteQuery{Name: idOrName}, idOrName)
}

func (ss *Sites) byID(ctx context.Context, id int64) (Site, error) {
	return ss.find(ctx, store.SiteQuery{ID: id}, decimal(id))
}

func (ss *Sites) find(ctx context.Context, q store.SiteQuery, called string) (Site, error) {
	found, err := ss.store.SiteStatuses(ctx, q)
	if err == nil && len(found) != 1 {
		err = store.ErrNotFound
	}
	if err != nil {
		return Site{}, named(err, "site %.200q", called)
	}
	return ss.describe(found[0]), nil
}

// ids returns the sites that the parameter site names, or nil if it names none.
func (ss *Sites) ids(ctx context.Context, query url.Values) (ids []int64, err error) {
	for _, name := range query["site"] {
		if name = strings.TrimSpace(name); name == "" {
			continue
		}
		site, err := ss.find(ctx, store.SiteQuery{Name: name}, name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(ids, site.ID) {
			ids = append(ids, site.ID)
		}
	}
	return ids, nil
}
