package ui

import (
	"errors"
	"net/http"
	"net/url"

	"whatsnew/cmd/internal/web/backend"
)

func (u *UI) history(v *visit, page backend.Page) error {
	versions, err := u.Versions(v.ctx(), page, url.Values{"minor": v.Query["minor"], "cursor": v.Query["cursor"], "limit": {"15"}})
	if err != nil {
		return err
	}
	var comparison *backend.Comparison
	if page.Version > 0 {
		// The list of versions is of use even when two of them can't be compared.
		comparison, err = u.Compare(v.ctx(), page, v.Query)
	}
	return v.refusing(err).show("history", view{"Page": page, "Versions": versions, "Comparison": comparison})
}

func (u *UI) version(v *visit, page backend.Page) error {
	text, err := u.Text(v.ctx(), page, v.id("version"))
	// One that can't be read can still be downloaded.
	if refusal, ok := errors.AsType[*backend.RefusalError](err); err != nil && (!ok || refusal.Status == http.StatusNotFound) {
		return err
	}
	return v.refusing(err).show("version", view{"Page": page, "Version": text})
}

func (u *UI) raw(v *visit, page backend.Page) error {
	return u.ServeRaw(v.writer, v.request, page, v.id("version"))
}

func (u *UI) search(v *visit) error {
	data := view{"Hits": nil, "Indexing": u.Index.Left()}
	var err error
	if v.Query.Get("q") != "" {
		data["Hits"], err = u.Search(v.ctx(), v.Query)
	}
	v.refusing(err)
	if data["Names"], err = u.SiteNames(v.ctx()); err != nil {
		return err
	}
	return v.show("search", data)
}
