package ui

import (
	"maps"
	"net/url"
	"slices"
	"time"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/cmd/internal/service"
	"whatsnew/store"
)

func siteRoutes(r router) {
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
	r.guarded("POST /sites/{site}/preview", ofSite(previewSite)) // not GET, as it makes a request to the site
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
	places, err := v.Noise.List(v.ctx(), site)
	if err != nil {
		return err
	}
	// Someone who has just asked for a pass is waiting to see how it went. A long one does
	// not go on reloading the page under its reader, unless there is nothing to read yet.
	asked, _ := time.Parse(time.RFC3339, v.Query.Get("asked"))
	if site.Checking && time.Since(asked) < time.Minute {
		v.writer.Header().Set("Refresh", "2")
	} else if site.Health == catalog.Waiting {
		v.writer.Header().Set("Refresh", "10")
	}
	done, left := v.Monitor.Progress(site.ID)
	settings := maps.Clone(report.Settings)
	maps.DeleteFunc(settings, func(key string, value any) bool { return typedForm(key, value) == "" })
	return v.show("site", view{
		"Site": site, "Report": report, "Settings": settings, "Chart": chartOf(report.Activity), "Changes": changes,
		"Filters": v.Filters.Of(site), "Noise": places, "FailingPages": report.Pages[store.Failing],
		"Done": done, "Known": done + left, "Feed": feedLink(v, url.Values{"site": {site.Name}}),
	})
}

// toPass leads to the page of a site whose pass may be about to begin.
func toPass(v *visit, site service.Site, done string) error {
	return v.redirect("sites/%d?%s", site.ID, url.Values{"done": {done}, "asked": {time.Now().UTC().Format(time.RFC3339)}}.Encode())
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
	return toPass(v, site, "asked")
}

func pauseSite(v *visit, site service.Site) error {
	if err := v.Editor.Pause(v.ctx(), v.form("paused") == "true", site); err != nil {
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
	return v.show("delete", view{"Sites": []service.Site{site}})
}

func deleteSite(v *visit, site service.Site) error {
	if err := v.Editor.Delete(v.ctx(), site); err != nil {
		return err
	}
	return v.redirect("sites?done=deleted")
}
