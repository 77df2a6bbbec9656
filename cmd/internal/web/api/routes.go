package api

import (
	"context"
	"net/http"
	"net/url"

	"whatsnew/cmd/internal/service"
	"whatsnew/cmd/internal/web/reply"
)

// Routes returns every operation.
func (a *API) Routes() []Route {
	return append([]Route{
		get("/openapi.json", func(*http.Request) (any, error) { return document() }),
		get("/changes", list("changes", a.Changes.List)),
		get("/changes/{id}", a.change),
		get("/search", list("results", a.Pages.Search)),

		get("/sites", list("sites", a.Sites.List)),
		{http.MethodPost, "/sites", http.StatusCreated, a.addSite},
		get("/sites/{site}", a.ofSite(a.report)),
		{http.MethodPatch, "/sites/{site}", http.StatusOK, a.ofSite(a.editSite)},
		{http.MethodDelete, "/sites/{site}", http.StatusNoContent, a.ofSite(a.deleteSite)},
		{http.MethodPost, "/sites/{site}/check", http.StatusAccepted, a.ofSite(a.checkSite)},
		{http.MethodPost, "/sites/{site}/ignore", http.StatusOK, a.ofSite(a.ignore)},
		{http.MethodDelete, "/sites/{site}/ignore", http.StatusNoContent, a.ofSite(a.unignore)},
		get("/sites/{site}/noise", a.ofSite(a.places)),
		{http.MethodPatch, "/sites/{site}/noise/{place}", http.StatusOK, a.ofSite(a.reportPlace)},
		{http.MethodPost, "/sites/{site}/preview", http.StatusOK, a.ofSite(a.preview)},
		{http.MethodPost, "/preview", http.StatusOK, func(r *http.Request) (any, error) { return a.preview(r, service.Site{}) }},
		get("/sites/{site}/passes", a.ofSite(listOf("passes", a.Sites.Passes))),
		get("/sites/{site}/pages", a.ofSite(listOf("pages", a.Pages.List))),

		get("/pages/{id}", a.ofPage(func(_ *http.Request, page service.Page) (any, error) { return page, nil })),
		get("/pages/{id}/versions", a.ofPage(listOf("versions", a.History.Versions))),
		get("/pages/{id}/versions/{version}", a.ofPage(a.text)),
		get("/pages/{id}/versions/{version}/raw", a.ofPage(a.raw)),
		get("/pages/{id}/at", a.ofPage(a.proof)),
		get("/pages/{id}/diff", a.ofPage(a.diff)),
	}, deliveryRoutes(a.Service)...)
}

func get(path string, answer answer) Route { return Route{http.MethodGet, path, http.StatusOK, answer} }

func list[T any](name string, find func(context.Context, url.Values) (service.List[T], error)) answer {
	return func(r *http.Request) (any, error) {
		found, err := find(r.Context(), r.URL.Query())
		return listed(name, found), err
	}
}

// listOf is list for what belongs to a site or a page.
func listOf[Owner, T any](
	name string, find func(context.Context, Owner, url.Values) (service.List[T], error),
) func(*http.Request, Owner) (any, error) {
	return func(r *http.Request, owner Owner) (any, error) {
		found, err := find(r.Context(), owner, r.URL.Query())
		return listed(name, found), err
	}
}

func act(do func(context.Context, int64) error) answer {
	return func(r *http.Request) (any, error) { return nil, do(r.Context(), reply.PathID(r, "id")) }
}

func (a *API) ofSite(next func(*http.Request, service.Site) (any, error)) answer {
	return func(r *http.Request) (any, error) {
		site, err := a.Sites.Get(r.Context(), r.PathValue("site"))
		if err != nil {
			return nil, err
		}
		return next(r, site)
	}
}

func (a *API) ofPage(next func(*http.Request, service.Page) (any, error)) answer {
	return func(r *http.Request) (any, error) {
		page, err := a.Pages.Get(r.Context(), reply.PathID(r, "id"))
		if err != nil {
			return nil, err
		}
		return next(r, page)
	}
}

// change adds to a change the way to its versions.
func (a *API) change(r *http.Request) (any, error) {
	c, err := a.Changes.Get(r.Context(), reply.PathID(r, "id"))
	return map[string]any{"change": c, "page_id": c.PageID, "from_version": c.FromVersion, "to_version": c.ToVersion}, err
}

func (a *API) report(r *http.Request, site service.Site) (any, error) {
	return a.Sites.Report(r.Context(), site)
}

func (a *API) addSite(r *http.Request) (any, error) {
	keys, err := readKeys(r)
	if err != nil {
		return nil, err
	}
	site, err := a.Editor.Add(r.Context(), keys)
	if err != nil {
		return nil, err
	}
	return a.report(r, site)
}

func (a *API) editSite(r *http.Request, site service.Site) (any, error) {
	patch, err := readKeys(r)
	if err != nil {
		return nil, err
	}
	if site, err = a.Editor.Edit(r.Context(), site, patch); err != nil {
		return nil, err
	}
	return a.report(r, site)
}

func (a *API) deleteSite(r *http.Request, site service.Site) (any, error) {
	return nil, a.Editor.Delete(r.Context(), site)
}

func (a *API) checkSite(r *http.Request, site service.Site) (any, error) {
	return nil, a.Editor.CheckNow(r.Context(), site)
}

func (a *API) preview(r *http.Request, site service.Site) (any, error) {
	patch, err := readKeys(r)
	if err != nil {
		return nil, err
	}
	return a.Editor.Preview(r.Context(), site, patch, r.URL.Query().Get("page"))
}

func (a *API) text(r *http.Request, page service.Page) (any, error) {
	return a.History.Text(r.Context(), page, reply.PathID(r, "version"), r.URL.Query())
}

func (a *API) proof(r *http.Request, page service.Page) (any, error) {
	return a.Proofs.At(r.Context(), page, r.URL.Query().Get("date"))
}

func (a *API) raw(r *http.Request, page service.Page) (any, error) {
	return a.History.File(r.Context(), page, reply.PathID(r, "version"))
}

func (a *API) diff(r *http.Request, page service.Page) (any, error) {
	return a.History.Compare(r.Context(), page, r.URL.Query())
}
