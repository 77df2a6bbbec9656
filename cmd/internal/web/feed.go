package web

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/gorilla/feeds"

	"whatsnew/cmd/internal/service"
	"whatsnew/cmd/internal/web/access"
	"whatsnew/cmd/internal/web/ui"
	"whatsnew/notify/digest"
	"whatsnew/store"
)

// feedEntries is enough for a reader that polls hourly to miss little.
const feedEntries = "100"

func (s *Server) feed(w http.ResponseWriter, r *http.Request) {
	changes, err := s.feedChanges(r)
	var atom string
	if err == nil {
		atom, err = s.atom(r, changes)
	}
	if err != nil {
		s.failPlainly(w, r, err)
		return
	}
	w.Header().Set("Content-Type", "application/atom+xml; charset=utf-8")
	w.Header().Set("Cache-Control", "private, no-cache")
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, xxhash.Sum64String(atom)))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader([]byte(atom)))
}

// feedChanges returns the changes that were asked for, of the sites that the asker may see.
func (s *Server) feedChanges(r *http.Request) (service.List[store.Change], error) {
	query := r.URL.Query()
	query.Set("limit", cmp.Or(query.Get("limit"), feedEntries))
	names, key := query["site"], query.Get("key")
	if key != "" {
		if !s.gate.OpensFeed(key, "") && (len(names) != 1 || !s.gate.OpensFeed(key, names[0])) {
			return service.List[store.Change]{}, service.Refuse(http.StatusForbidden, "this feed link is not valid; it ends when the token is changed or its site is renamed")
		}
		return s.Changes.List(r.Context(), query)
	}
	if err := s.gate.Admit(r); err == nil {
		return s.Changes.List(r.Context(), query)
	} else if !errors.Is(err, access.ErrNoToken) {
		return service.List[store.Change]{}, err
	}

	public, err := s.Store.PublicSites(r.Context())
	if err != nil {
		return service.List[store.Change]{}, err
	}
	ids := []int64{}
	for _, site := range public {
		if len(names) == 0 || slices.Contains(names, site.Name) {
			ids = append(ids, site.ID)
		}
	}
	if len(ids) == 0 && len(names) > 0 { // the same whether or not there is such a site
		return service.List[store.Change]{}, service.Refuse(http.StatusNotFound, "there is no public site of that name")
	}
	return s.Changes.ListOf(r.Context(), ids, query)
}

func (s *Server) atom(r *http.Request, changes service.List[store.Change]) (string, error) {
	query := r.URL.Query()
	filter := url.Values{"site": query["site"], "kind": query["kind"]}
	feed := &feeds.AtomFeed{
		Xmlns: "http://www.w3.org/2005/Atom", Id: "urn:whatsnew:feed:" + cmp.Or(filter.Encode(), "all"), Title: "What’s new",
		Updated: time.Unix(0, 0).UTC().Format(time.RFC3339),
		Author:  &feeds.AtomAuthor{AtomPerson: feeds.AtomPerson{Name: "whatsnew"}},
	}
	if len(query["site"]) == 1 {
		feed.Title += " on " + query.Get("site")
	}
	if base := s.baseURL(); base != "" {
		self, _ := url.Parse(base + "/feed.atom") // the configuration has checked it
		self.RawQuery = r.URL.RawQuery
		feed.Link = &feeds.AtomLink{Rel: "self", Href: self.String()}
	}
	for i, change := range changes.Items {
		updated := change.DetectedAt.UTC().Format(time.RFC3339)
		if i == 0 {
			feed.Updated = updated
		}
		content, err := s.pages.FeedEntry(change)
		if err != nil {
			return "", err
		}
		feed.Entries = append(feed.Entries, &feeds.AtomEntry{
			// With the time, ids differ between two installations.
			Id:    fmt.Sprintf("urn:whatsnew:change:%d-%d", change.DetectedAt.UnixMicro(), change.ID),
			Title: fmt.Sprintf("%s: %s (%s)", ui.Capitalize(string(change.Kind)), digest.Headline(change), change.Site), Updated: updated,
			Links:   []feeds.AtomLink{{Rel: "alternate", Href: change.URL}},
			Content: &feeds.AtomContent{Type: "html", Content: content},
		})
	}
	return feeds.ToXML(feed)
}
