package ui

import (
	"maps"
	"net/url"
	"slices"
	"time"

	"whatsnew/cmd/internal/web/backend"
)

func (u *UI) sites(v *visit) error {
	sites, err := u.Sites(v.ctx(), v.Query)
	if err != nil {
		return err
	}
	return v.show("sites", view{"Sites": sites})
}

func (u *UI) site(v *visit, site backend.Site) error {
	report, err := u.Report(v.ctx(), site)
	if err != nil {
		return err
	}
	changes, err := u.ChangesOf(v.ctx(), []int64{site.ID}, url.Values{"limit": {"5"}})
	if err != nil {
		return err
	}
	// Someone who has just asked for a pass is waiting to see how it went. A long one
	// does not go on reloading the page under its reader.
	if asked, err := time.Parse(time.RFC3339, v.Query.Get("asked")); err == nil && site.Checking && time.Since(asked) < time.Minute {
		v.writer.Header().Set("Refresh", "2")
	}
	done, left := u.Monitor.Progress(site.ID)
	settings := maps.Clone(report.Settings)
	maps.DeleteFunc(settings, func(_ string, value any) bool { return lines(value) == "" })
	return v.show("site", view{
		"Site": site, "Report": report, "Settings": settings, "Chart": chartOf(report.Activity), "Changes": changes,
		"Done": done, "Known": done + left, "Feed": u.feedLink(url.Values{"site": {site.Name}}),
	})
}

// toPass leads to the page of a site whose pass is about to begin.
func (v *visit) toPass(site backend.Site, done string) error {
	return v.redirect("sites/%d?%s", site.ID, url.Values{"done": {done}, "asked": {time.Now().UTC().Format(time.RFC3339)}}.Encode())
}

// chart is a bar for each day, in a box that is 10 units a day wide and 100 high.
type chart struct {
	Bars               []bar
	Width, Total, Peak int
	Start              string
}

type bar struct {
	backend.Day
	Label        string
	X, Y, Height int
}

func chartOf(days []backend.Day) chart {
	c := chart{Width: 10 * len(days), Peak: slices.MaxFunc(days, func(a, b backend.Day) int { return a.Changes - b.Changes }).Changes}
	for i, day := range days {
		height := 2
		if day.Changes > 0 {
			height = max(100*day.Changes/c.Peak, 5)
		}
		date, _ := time.Parse(time.DateOnly, day.Date) // the backend wrote it
		c.Bars = append(c.Bars, bar{day, date.Format("2 Jan"), 10 * i, 100 - height, height})
		c.Total += day.Changes
	}
	c.Start = c.Bars[0].Label
	return c
}

func (u *UI) sitePages(v *visit, site backend.Site) error {
	pages, err := u.Pages(v.ctx(), site, v.Query)
	if err != nil {
		return err
	}
	counts, err := u.PageCounts(v.ctx(), site)
	if err != nil {
		return err
	}
	return v.show("pages", view{"Site": site, "Pages": pages, "Counts": counts})
}

func (u *UI) sitePasses(v *visit, site backend.Site) error {
	passes, err := u.Passes(v.ctx(), site, v.Query)
	if err != nil {
		return err
	}
	for i := len(passes.Items) - 1; i > 0; i-- {
		if slices.Equal(passes.Items[i].Notes, passes.Items[i-1].Notes) { // the row above says it
			passes.Items[i].Notes = nil
		}
	}
	return v.show("passes", view{"Site": site, "Passes": passes})
}

func (u *UI) checkSite(v *visit, site backend.Site) error {
	if err := u.CheckNow(v.ctx(), site); err != nil {
		return err
	}
	return v.toPass(site, "asked")
}

func (u *UI) pauseSite(v *visit, site backend.Site) error {
	if _, err := u.EditSite(v.ctx(), site, backend.Keys{"paused": v.form("paused") == "true"}); err != nil {
		return err
	}
	return v.redirect("sites/%d", site.ID)
}

func (u *UI) previewSite(v *visit, site backend.Site) error {
	preview, err := u.Preview(v.ctx(), site, nil, v.form("page"))
	return v.refusing(err).show("preview", view{"Site": site, "Preview": preview, "Page": v.form("page")})
}

func (u *UI) deleteForm(v *visit, site backend.Site) error {
	if err := site.RequireEditable(); err != nil {
		return err
	}
	return v.show("delete", view{"Site": site})
}

func (u *UI) deleteSite(v *visit, site backend.Site) error {
	if err := u.DeleteSite(v.ctx(), site); err != nil {
		return err
	}
	return v.redirect("sites?done=deleted")
}

func (u *UI) ignore(v *visit, site backend.Site) error {
	if v.form("undo") != "" {
		if err := u.Heed(v.ctx(), site, v.form("selector")); err != nil {
			return err
		}
		return v.redirect("sites/%d?done=heeded", site.ID)
	}
	ignored, err := u.Ignore(v.ctx(), site, v.form("selector"))
	if err != nil {
		return err
	}
	return v.show("ignored", view{"Site": site, "Ignored": ignored, "Selector": v.form("selector"), "Confined": backend.IsConfined(v.form("selector"))})
}
