package ui

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"whatsnew/cmd/internal/service"
	"whatsnew/store"
)

func changeRoutes(r router) {
	r.guarded("GET /{$}", timelinePage)
	r.guarded("GET /changes/{id}", changePage)
	r.guarded("GET /changes/{id}/pictures/{name}", picture(func(v *visit) (store.Change, error) {
		return v.Changes.Get(v.ctx(), v.id("id"))
	}))
	r.open("GET /change/{token}/pictures/{name}", picture(func(v *visit) (store.Change, error) {
		return v.Notifier.Change(v.ctx(), v.token())
	}))
}

// feedLink returns a link that opens, without the token, the feed of a query's site and kind.
func feedLink(v *visit, query url.Values) string {
	link := url.Values{"key": {v.gate.FeedKey(query.Get("site"))}}
	for _, name := range []string{"site", "kind"} {
		if value := query.Get(name); value != "" {
			link.Set(name, value)
		}
	}
	return "feed.atom?" + link.Encode()
}

func changePage(v *visit) error {
	change, err := v.Changes.Get(v.ctx(), v.id("id"))
	if err != nil {
		return err
	}
	return showChange(v, change)
}

// showChange shows an edit in its place on the page, and a new page whole. Where today's
// rules no longer find the edit, or a version can't be read, it shows what was reported.
func showChange(v *visit, change store.Change) error {
	screenshots, err := v.Pictures.Screenshots(v.ctx(), change)
	if err != nil {
		return err
	}
	data := view{"Change": change, "Screenshots": screenshots, "Comparison": nil, "Text": nil}
	err = addVersions(v, change, data)
	if _, refused := errors.AsType[*service.RefusalError](err); err != nil && !refused {
		return err
	}
	return v.show("change", data)
}

func addVersions(v *visit, change store.Change, data view) error {
	isEdit := change.Kind == store.KindChanged && change.FromVersion > 0 && change.ToVersion > change.FromVersion
	if !isEdit && change.Kind != store.KindNew {
		return nil
	}
	page, err := v.Pages.Get(v.ctx(), change.PageID)
	if err != nil {
		return err
	}
	if !isEdit {
		version, err := v.History.Text(v.ctx(), page, int64(change.ToVersion), v.Query)
		if err == nil && version.Note == "" {
			version.Blocks = slices.DeleteFunc(version.Blocks, func(b service.Block) bool { return b.Surroundings != "" })
			data["Text"] = version.Text
		}
		return err
	}
	query := maps.Clone(v.Query)
	query["from"], query["to"] = []string{fmt.Sprint(change.FromVersion)}, []string{fmt.Sprint(change.ToVersion)}
	comparison, err := v.History.Compare(v.ctx(), page, query)
	if err == nil && comparison.News > 0 {
		data["Page"], data["Comparison"] = page, comparison
	}
	return err
}

// picture returns the handler for the pictures of the change that find lets a visitor see.
func picture(find func(*visit) (store.Change, error)) handler {
	return func(v *visit) error {
		change, err := find(v)
		if err != nil {
			return err
		}
		data, err := v.Pictures.Get(v.ctx(), change, v.request.PathValue("name"))
		if err != nil {
			return err
		}
		kind := "image/jpeg"
		if http.DetectContentType(data) == "image/png" {
			kind = "image/png"
		}
		v.writer.Header().Set("Content-Type", kind)
		_, _ = v.writer.Write(data) // the client has gone
		return nil
	}
}

// FeedEntry returns a change as HTML that needs no style sheet.
func (u *UI) FeedEntry(c store.Change) (string, error) {
	var html strings.Builder
	err := u.templates()["change"].ExecuteTemplate(&html, "feed-entry", c)
	// Some readers drop these tags, which would run the old and the new word together.
	return strings.ReplaceAll(html.String(), "</del><ins>", "</del> → <ins>"), err
}
