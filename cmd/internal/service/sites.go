package service

import (
	"context"
	"encoding/base64"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/monitor"
	"whatsnew/store"
)

const (
	activityDays  = 30
	trafficPasses = 1000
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
	Schedule  string         `json:"schedule"`
	NextRunAt *time.Time     `json:"next_run_at"`
	LastPass  *store.Pass    `json:"last_pass"`

	watched *monitor.Site // nil if it is not in this daemon's configuration
	keys    []byte
}

// Editable reports whether the site's settings live in the database.
func (s Site) Editable() bool { return s.Source == store.FromWeb }

// Scheduled reports whether this daemon visits the site when asked to.
func (s Site) Scheduled() bool { return s.watched != nil }

// rules returns the settings under which a site's stored pages are read.
func (ss *Sites) rules(site Site) *monitor.Site {
	if site.watched != nil {
		return site.watched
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
		Health: catalog.HealthOf(known, stored), keys: stored.Keys,
	}
	if known != nil {
		site.watched, site.Name, site.Paused, site.Public = &known.Site, known.Name, known.Paused, known.Public
		site.Schedule, site.NextRunAt = known.Schedule.Text(), known.NextRun(stored.Site, time.Now())
		site.Checking = stored.Requested || stored.Running && !known.Paused
	}
	return site
}

// List lists the stored sites by name; q keeps those with it in their name or address.
func (ss *Sites) List(ctx context.Context, query url.Values) (List[Site], error) {
	p := params{Values: query}
	limit := p.limit()
	after, err := base64.RawURLEncoding.DecodeString(p.text("cursor"))
	if err != nil || !IsText(string(after)) {
		p.fail("cursor", expectedCursor)
	}
	if p.err != nil {
		return List[Site]{}, p.err
	}
	stored, err := ss.store.SiteStatuses(ctx, store.SiteQuery{Contains: p.text("q"), AfterName: string(after), Limit: limit + 1})
	return convert(cut(stored, limit, func(s store.SiteStatus) string {
		return base64.RawURLEncoding.EncodeToString([]byte(s.Name))
	}), ss.describe), err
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

// SiteReport is a site with its settings and figures.
type SiteReport struct {
	Site
	Settings    Keys                `json:"settings"`
	Credentials []string            `json:"credentials"` // the keys that are set and never shown
	Pages       map[store.State]int `json:"pages"`
	Traffic     store.Traffic       `json:"traffic"`
	Activity    []Day               `json:"activity"`
}

// Day is how much news one day brought.
type Day struct {
	Date    string `json:"date"`
	Changes int    `json:"changes"`
}

// Report gathers a site's settings and figures.
func (ss *Sites) Report(ctx context.Context, site Site) (*SiteReport, error) {
	year, month, today := time.Now().In(ss.zone()).Date()
	starts := make([]time.Time, activityDays)
	for i := range starts {
		starts[i] = time.Date(year, month, today-activityDays+1+i, 0, 0, 0, 0, ss.zone())
	}
	counts, err := ss.store.Activity(ctx, site.ID, starts)
	if err != nil {
		return nil, err
	}
	report := &SiteReport{Site: site, Settings: site.Settings(), Credentials: site.Credentials()}
	for i, count := range counts {
		report.Activity = append(report.Activity, Day{starts[i].Format(time.DateOnly), count})
	}
	if report.Pages, err = ss.PageCounts(ctx, site); err != nil {
		return nil, err
	}
	report.Traffic, err = ss.store.Traffic(ctx, site.ID, trafficPasses)
	return report, err
}

// PageCounts counts a site's pages by state; the watched ones as its last pass did.
func (ss *Sites) PageCounts(ctx context.Context, site Site) (map[store.State]int, error) {
	counts, err := ss.store.UnwatchedPages(ctx, site.ID)
	if err != nil {
		return nil, err
	}
	if site.LastPass != nil {
		counts[store.Watched] = site.LastPass.Pages
	}
	for _, state := range PageStates() {
		counts[state] += 0
	}
	return counts, nil
}

// Passes lists a site's passes, newest first.
func (ss *Sites) Passes(ctx context.Context, site Site, query url.Values) (List[store.Pass], error) {
	p := params{Values: query}
	limit, before := p.limit(), p.cursor()
	if p.err != nil {
		return List[store.Pass]{}, p.err
	}
	passes, err := ss.store.PassesBefore(ctx, site.ID, before, limit+1)
	return cut(passes, limit, func(pass store.Pass) string { return decimal(pass.Number) }), err
}
