package ui

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"whatsnew/cmd/internal/service"
	"whatsnew/store"
)

func changeRoutes(r router) {
	r.guarded("GET /{$}", timelinePage)
	r.guarded("GET /changes/{id}", changePage)
}

// day is the changes that the timeline shows under one date.
type day struct {
	Name    string
	Changes []store.Change
}

func byDay(changes []store.Change, now time.Time) (days []day) {
	const layout = "Monday 2 January 2006"
	names := map[string]string{now.Format(layout): "Today", now.AddDate(0, 0, -1).Format(layout): "Yesterday"}
	for _, change := range changes {
		date := change.DetectedAt.In(now.Location()).Format(layout)
		if name := cmp.Or(names[date], date); len(days) == 0 || days[len(days)-1].Name != name {
			days = append(days, day{Name: name})
		}
		last := &days[len(days)-1]
		last.Changes = append(last.Changes, change)
	}
	return days
}

func timelinePage(v *visit) error {
	changes, err := v.Changes.List(v.ctx(), v.Query)
	v.refusing(err)
	names, err := v.Sites.Names(v.ctx())
	if err != nil {
		return err
	}
	q := v.Query
	return v.show("timeline", view{
		"Days": byDay(changes.Items, time.Now().In(v.Zone())), "Next": changes.Next, "Names": names, "Feed": feedLink(v, q),
		"Filtered": q.Get("site")+q.Get("kind")+q.Get("since")+q.Get("until")+q.Get("cursor") != "",
	})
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

// showChange shows an edit in its place on the page. Where today's rules no longer find
// it, or a version can't be read, it shows the edit as it was reported.
func showChange(v *visit, change store.Change) error {
	data := view{"Change": change, "Page": nil, "Comparison": nil}
	if (change.Kind == store.KindChanged || change.Kind == store.KindMoved) && change.FromVersion > 0 && change.ToVersion > change.FromVersion {
		var comparison *service.Comparison
		page, err := v.Pages.Get(v.ctx(), change.PageID)
		if err == nil {
			comparison, err = v.History.Compare(v.ctx(), page, url.Values{
				"from": {fmt.Sprint(change.FromVersion)}, "to": {fmt.Sprint(change.ToVersion)}, "minor": v.Query["minor"], "whole": v.Query["whole"],
			})
		}
		if _, refused := errors.AsType[*service.RefusalError](err); err != nil && !refused {
			return err
		}
		if err == nil && comparison.News > 0 {
			data["Page"], data["Comparison"] = page, comparison
		}
	}
	return v.show("change", data)
}

// Headline names what a change is about.
func Headline(c store.Change) string {
	if c.Kind == store.KindSitewide {
		return "The same edit on " + count(c.Pages, "page")
	}
	return cmp.Or(c.Title, short(c.URL))
}

// FeedEntry returns a change as HTML that needs no style sheet.
func (u *UI) FeedEntry(c store.Change) (string, error) {
	var html strings.Builder
	err := u.templates()["change"].ExecuteTemplate(&html, "feed-entry", c)
	// Some readers drop these tags, which would run the old and the new word together.
	return strings.ReplaceAll(html.String(), "</del><ins>", "</del> → <ins>"), err
}
