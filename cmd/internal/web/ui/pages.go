package ui

import (
	"errors"
	"net/http"
	"net/url"

	"whatsnew/cmd/internal/service"
	"whatsnew/cmd/internal/web/reply"
)

func pageRoutes(r router) {
	r.guarded("GET /search", searchPage)
	r.guarded("GET /pages/{id}", ofPage(historyPage))
	r.guarded("GET /pages/{id}/versions/{version}", ofPage(versionPage))
	r.guarded("GET /pages/{id}/versions/{version}/raw", ofPage(downloadVersion))
}

func historyPage(v *visit, page service.Page) error {
	versions, err := v.History.Versions(v.ctx(), page, url.Values{"minor": v.Query["minor"], "cursor": v.Query["cursor"], "limit": {"15"}})
	if err != nil {
		return err
	}
	var comparison *service.Comparison
	if page.Version > 0 {
		// The list of versions is of use even when two of them can't be compared.
		comparison, err = v.History.Compare(v.ctx(), page, v.Query)
	}
	return v.refusing(err).show("history", view{"Page": page, "Versions": versions, "Comparison": comparison})
}

func versionPage(v *visit, page service.Page) error {
	text, err := v.History.Text(v.ctx(), page, v.id("version"))
	// One that can't be read can still be downloaded.
	if refusal, ok := errors.AsType[*service.RefusalError](err); err != nil && (!ok || refusal.Status == http.StatusNotFound) {
		return err
	}
	return v.refusing(err).show("version", view{"Page": page, "Version": text})
}

func downloadVersion(v *visit, page service.Page) error {
	file, err := v.History.File(v.ctx(), page, v.id("version"))
	if err == nil {
		reply.Download(v.writer, file)
	}
	return err
}

func searchPage(v *visit) error {
	data := view{"Hits": nil, "Indexing": v.Index.Left()}
	var err error
	if v.Query.Get("q") != "" {
		data["Hits"], err = v.Pages.Search(v.ctx(), v.Query)
	}
	v.refusing(err)
	if data["Names"], err = v.Sites.Names(v.ctx()); err != nil {
		return err
	}
	return v.show("search", data)
}
