package service

import (
	"context"
	"net/url"
	"time"

	"whatsnew/store"
)

const (
	activityDays  = 30
	trafficPasses = 1000
)

// SiteReport is a site with its settings and figures.
type SiteReport struct {
	Site
	Settings    Keys                `json:"settings"`
	Credentials []string            `json:"credentials"` // the keys that are set and never shown
	Pages       map[store.State]int `json:"pages"`
	Traffic     store.Traffic       `json:"traffic"`
	Activity    []Day               `json:"activity"`
	Values      []Series            `json:"values"`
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
	if report.Values, err = ss.Values(ctx, site, 0); err != nil {
		return nil, err
	}
	report.Traffic, err = ss.store.Traffic(ctx, site.ID, trafficPasses)
	return report, err
}

// PageCounts counts a site's pages by state, as Pages.List lists them.
func (ss *Sites) PageCounts(ctx context.Context, site Site) (map[store.State]int, error) {
	counts, err := ss.store.CountPages(ctx, site.ID)
	return counts[site.ID], err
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

// Values returns the series of one of a site's pages or, with 0, of those whose values changed last.
func (ss *Sites) Values(ctx context.Context, site Site, pageID int64) ([]Series, error) {
	changes, err := ss.store.ValueChanges(ctx, site.ID, pageID, mostSeries)
	return seriesOf(changes), err
}
