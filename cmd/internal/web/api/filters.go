package api

import (
	"net/http"

	"whatsnew/cmd/internal/service"
)

func (a *API) ignore(r *http.Request, site service.Site) (any, error) {
	body, err := readKeys(r)
	if err != nil {
		return nil, err
	}
	selector, _ := body["selector"].(string)
	dryRun, isBool := body["dry_run"].(bool)
	if !isBool && body["dry_run"] != nil {
		return nil, service.Refuse(http.StatusBadRequest, "dry_run: expected true or false")
	}
	var answer struct {
		service.Ignored
		Effect *service.Effect `json:"effect,omitempty"`
	}
	if answer.Ignored, err = a.Filters.Ignore(r.Context(), site, selector, !dryRun); err == nil && dryRun {
		answer.Effect, err = a.Filters.Effect(r.Context(), site, selector, 0)
	}
	return answer, err
}

func (a *API) unignore(r *http.Request, site service.Site) (any, error) {
	return nil, a.Filters.Remove(r.Context(), site, "ignore", r.URL.Query().Get("selector"))
}

func (a *API) places(r *http.Request, site service.Site) (any, error) {
	places, err := a.Noise.List(r.Context(), site)
	return map[string]any{"places": places}, err
}

func (a *API) reportPlace(r *http.Request, site service.Site) (any, error) {
	body, err := readKeys(r)
	if err != nil {
		return nil, err
	}
	reported, given := body["reported"].(bool)
	if !given {
		return nil, service.Refuse(http.StatusBadRequest, `expected {"reported": true} or {"reported": false}`)
	}
	return a.Noise.SetReported(r.Context(), site, r.PathValue("place"), reported)
}
