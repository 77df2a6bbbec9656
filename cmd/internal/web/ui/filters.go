package ui

import (
	"strconv"

	"whatsnew/cmd/internal/service"
)

func filterRoutes(r router) {
	r.guarded("POST /sites/{site}/ignore", ofSite(ignorePart))
	r.guarded("POST /sites/{site}/filters/remove", ofSite(removeFilter))
	r.guarded("POST /sites/{site}/noise/{place}", ofSite(reportPlace))
}

// ignorePart shows what a selector would hide, and saves it once that is confirmed.
func ignorePart(v *visit, site service.Site) error {
	selector := v.form("selector")
	ignored, err := v.Filters.Ignore(v.ctx(), site, selector, v.form("confirmed") != "")
	if err != nil {
		return err
	}
	if ignored.Saved {
		return v.redirect("sites/%d?done=ignored", site.ID)
	}
	page, _ := strconv.ParseInt(v.form("page"), 10, 64) // without one, the start page comes first
	effect, err := v.Filters.Effect(v.ctx(), site, selector, page)
	if err != nil {
		return err
	}
	return v.show("ignore", view{"Site": site, "Ignored": ignored, "Selector": selector, "Effect": effect})
}

func removeFilter(v *visit, site service.Site) error {
	if err := v.Filters.Remove(v.ctx(), site, v.form("key"), v.request.PostForm.Get("value")); err != nil {
		return err
	}
	return v.redirect("sites/%d?done=undone", site.ID)
}

func reportPlace(v *visit, site service.Site) error {
	if _, err := v.Noise.SetReported(v.ctx(), site, v.request.PathValue("place"), v.form("reported") == "true"); err != nil {
		return err
	}
	return v.redirect("sites/%d#noise", site.ID)
}
