package backend

import (
	"context"
	"encoding/base64"
	"errors"
	"net/url"
	"strconv"
	"time"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/monitor"
	"whatsnew/store"
)

const (
	activityDays  = 30
	trafficPasses = 1000
)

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
func (b *Backend) rules(site Site) *monitor.Site {
	if site.watched != nil {
		return site.watched
	}
	for _, known := range b.Catalog.All() {
		if known.ID == site.ID {
			return &known.Site
		}
	}
	return &monitor.Site{ID: site.ID, Name: site.Name, URL: site.URL}
}

func (b *Backend) describe(stored store.SiteStatus) Site {
	known := b.Catalog.ByID(stored.ID)
	site := Site{
		ID: stored.ID, Name: stored.Name, URL: stored.URL, Source: stored.Source, LastPass: stored.LastPass,
		Health: catalog.HealthOf(known, stored), keys: stored.Keys,
	}
	if known == nil {
		return site
	}
	site.watched, site.Paused, site.Public, site.Schedule = &known.Site, known.Paused, known.Public, known.Schedule.Text()
	site.Checking = stored.Requested || stored.Running
	if !site.Paused {
		site.NextRunAt = stored.NextRunAt
	}
	return site
}

// Sites lists the stored sites by name; q keeps those with it in their name or address.
func (b *Backend) Sites(ctx context.Context, query url.Values) (List[Site], error) {
	p := params{Values: query}
	limit := p.limit()
	after, err := base64.RawURLEncoding.DecodeString(p.text("cursor"))
	if err != nil || !IsText(string(after)) {
		p.fail("cursor", expectedCursor)
	}
	if p.err != nil {
		return List[Site]{}, p.err
	}
	stored, err := b.Store.SiteStatuses(ctx, store.SiteQuery{Contains: p.text("q"), AfterName: string(after), Limit: limit + 1})
	return convert(cut(stored, limit, func(s store.SiteStatus) string {
		return base64.RawURLEncoding.EncodeToString([]byte(s.Name))
	}), b.describe), err
}

// AllSites returns every stored site.
func (b *Backend) AllSites(ctx context.Context) ([]Site, error) {
	stored, err := b.Store.SiteStatuses(ctx, store.SiteQuery{})
	return convert(List[store.SiteStatus]{Items: stored}, b.describe).Items, err
}

// SiteNames lists the first sites' names, for a menu.
func (b *Backend) SiteNames(ctx context.Context) (List[string], error) {
	const most = 200
	names, err := b.Store.SiteNames(ctx, most+1)
	return cut(names, most, func(last string) string { return last }), err
}

// Site returns the site with this id or, failing that, this name.
func (b *Backend) Site(ctx context.Context, idOrName string) (Site, error) {
	if id, err := strconv.ParseInt(idOrName, 10, 64); err == nil && id > 0 {
		site, err := b.siteByID(ctx, id)
		if _, missing := errors.AsType[*RefusalError](err); !missing {
			return site, err
		}
	}
	return b.findSite(ctx, store.SiteQuery{Name: idOrName}, idOrName)
}

func (b *Backend) siteByID(ctx context.Context, id int64) (Site, error) {
	return b.findSite(ctx, store.SiteQuery{ID: id}, decimal(id))
}

func (b *Backend) findSite(ctx context.Context, q store.SiteQuery, called string) (Site, error) {
	found, err := b.Store.SiteStatuses(ctx, q)
	if err == nil && len(found) != 1 {
		err = store.ErrNotFound
	}
	if err != nil {
		return Site{}, named(err, "site %.200q", called)
	}
	return b.describe(found[0]), nil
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
func (b *Backend) Report(ctx context.Context, site Site) (*SiteReport, error) {
	year, month, today := time.Now().In(b.Zone()).Date()
	starts := make([]time.Time, activityDays)
	for i := range starts {
		starts[i] = time.Date(year, month, today-activityDays+1+i, 0, 0, 0, 0, b.Zone())
	}
	counts, err := b.Store.Activity(ctx, site.ID, starts)
	if err != nil {
		return nil, err
	}
	report := &SiteReport{Site: site, Settings: site.Settings(), Credentials: site.Credentials()}
	for i, count := range counts {
		report.Activity = append(report.Activity, Day{starts[i].Format(time.DateOnly), count})
	}
	if report.Pages, err = b.PageCounts(ctx, site); err != nil {
		return nil, err
	}
	report.Traffic, err = b.Store.Traffic(ctx, site.ID, trafficPasses)
	return report, err
}

// PageCounts counts a site's pages by state; the watched ones as its last pass did.
func (b *Backend) PageCounts(ctx context.Context, site Site) (map[store.State]int, error) {
	counts, err := b.Store.UnwatchedPages(ctx, site.ID)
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
func (b *Backend) Passes(ctx context.Context, site Site, query url.Values) (List[store.Pass], error) {
	p := params{Values: query}
	limit, before := p.limit(), p.cursor()
	if p.err != nil {
		return List[store.Pass]{}, p.err
	}
	passes, err := b.Store.PassesBefore(ctx, site.ID, before, limit+1)
	return cut(passes, limit, func(pass store.Pass) string { return decimal(pass.Number) }), err
}
