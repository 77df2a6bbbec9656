package ui

import (
	"maps"
	"net/url"
	"slices"
	"time"

	"whatsnew/cmd/internal/service"
)

func siteRoutes(r router) {
	r.guarded("GET /sites", sitesPage)
	r.guarded("GET /sites/new", func(v *visit) error { return siteForm(v, service.Site{}) })
	r.guarded("POST /sites/new", func(v *visit) error { return submitSite(v, service.Site{}) })
	r.guarded("GET /sites/{site}", ofSite(sitePage))
	r.guarded("GET /sites/{site}/pages", ofSite(sitePages))
	r.guarded("GET /sites/{site}/passes", ofSite(sitePasses))
	r.guarded("GET /sites/{site}/edit", ofSite(siteForm))
	r.guarded("POST /sites/{site}/edit", ofSite(submitSite))
	r.guarded("GET /sites/{site}/delete", ofSite(deleteForm))
	r.guarded("POST /sites/{site}/delete", ofSite(deleteSite))
	r.guarded("POST /sites/{site}/check", ofSite(checkSite))
	r.guarded("POST /sites/{site}/pause", ofSite(pauseSite))
	r.guarded("POST /sites/{site}/ignore", ofSite(ignorePart))
	r.guarded("POST /sites/{site}/preview", ofSite(previewSite)) // not GET, as it makes a request to the site
}

func sitesPage(v *visit) error {
	sites, err := v.Sites.List(v.ctx(), v.Query)
	if err != nil {
		return err
	}
	return v.show("sites", view{"Sites": sites})
}

func sitePage(v *visit, site service.Site) error {
	report, err := v.Sites.Report(v.ctx(), site)
	if err != nil {
		return err
	}
	changes, err := v.Changes.ListOf(v.ctx(), []int64{site.ID}, url.Values{"limit": {"5"}})
	if err != nil {
		return err
	}
	// Someone who has just asked for a pass is waiting to see how it went. A long one
	// does not go on reloading the page under its reader.
	if asked, err := time.Parse(time.RFC3339, v.Query.Get("asked")); err == nil && site.Checking && time.Since(asked) < time.Minute {
		v.writer.Header().Set("Refresh", "2")
	}
	done, left := v.Monitor.Progress(site.ID)
	settings := maps.Clone(report.Settings)
	maps.DeleteFunc(settings, func(_ string, value any) bool { return lines(value) == "" })
	return v.show("site", view{
		"Site": site, "Report": report, "Settings": settings, "Chart": chartOf(report.Activity), "Changes": changes,
		"Done": done, "Known": done + left, "Feed": feedLink(v, url.Values{"site": {site.Name}}),
	})
}

// toPass leads to the page of a site whose pass is about to begin.
func (v *visit) toPass(site service.Site, done string) error {
	return v.redirect("sites/%d?%s", site.ID, url.Values{"done": {done}, "asked": {time.Now().UTC().Format(time.RFC3339)}}.Encode())
}

// chart is a bar for each day, in a box that is 10 units a day wide and 100 high.
type chart struct {
	Bars               []bar
	Width, Total, Peak int
	Start              string
}

type bar struct {
	service.Day
	Label        string
	X, Y, Height int
}

func chartOf(days []service.Day) chart {
	c := chart{Width: 10 * len(days), Peak: slices.MaxFunc(days, func(a, b service.Day) int { return a.Changes - b.Changes }).Changes}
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

func sitePages(v *visit, site service.Site) error {
	pages, err := v.Pages.List(v.ctx(), site, v.Query)
	if err != nil {
		return err
	}
	counts, err := v.Sites.PageCounts(v.ctx(), site)
	if err != nil {
		return err
	}
	return v.show("pages", view{"Site": site, "Pages": pages, "Counts": counts})
}

func sitePasses(v *visit, site service.Site) error {
	passes, err := v.Sites.Passes(v.ctx(), site, v.Query)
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

func checkSite(v *visit, site service.Site) error {
	if err := v.Editor.CheckNow(v.ctx(), site); err != nil {
		return err
	}
	return v.toPass(site, "asked")
}

func pauseSite(v *visit, site service.Site) error {
	if _, err := v.Editor.Edit(v.ctx(), site, service.Keys{"paused": v.form("paused") == "true"}); err != nil {
		return err
	}
	return v.redirect("sites/%d", site.ID)
}

func previewSite(v *visit, site service.Site) error {
	preview, err := v.Editor.Preview(v.ctx(), site, nil, v.form("page"))
	return v.refusing(err).show("preview", view{"Site": site, "Preview": preview, "Page": v.form("page")})
}

func deleteForm(v *visit, site service.Site) error {
	if err := site.RequireEditable(); err != nil {
		return err
	}
	return v.show("delete", view{"Site": site})
}

func deleteSite(v *visit, site service.Site) error {
	if err := v.Editor.Delete(v.ctx(), site); err != nil {
		return err
	}
	return v.redirect("sites?done=deleted")
}

func ignorePart(v *visit, site service.Site) error {
	if v.form("undo") != "" {
		if err := v.Editor.Unignore(v.ctx(), site, v.form("selector")); err != nil {
			return err
		}
		return v.redirect("sites/%d?done=heeded", site.ID)
	}
	ignored, err := v.Editor.Ignore(v.ctx(), site, v.form("selector"))
	if err != nil {
		return err
	}
	return v.show("ignored", view{"Site": site, "Ignored": ignored, "Selector": v.form("selector"), "Confined": service.IsConfined(v.form("selector"))})
}
