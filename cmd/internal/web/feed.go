package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/gorilla/feeds"

	"whatsnew/cmd/internal/service"
	"whatsnew/cmd/internal/web/access"
	"whatsnew/cmd/internal/web/ui"
	"whatsnew/notify/digest"
	"whatsnew/store"
)

// feedEntries is the length of a page of the feed.
const feedEntries = "100"

// pagedFeed is an Atom feed with the links of RFC 5005, section 3.
type pagedFeed struct {
	Links []feeds.AtomLink `xml:"link"`
	*feeds.AtomFeed
}

func (f *pagedFeed) FeedXml() any { return f } //nolint:revive // the name is the library's

func (s *Server) feed(w http.ResponseWriter, r *http.Request) {
	atom, err := s.readFeed(r)
	if err != nil {
		s.failPlainly(w, r, err)
		return
	}
	w.Header().Set("Content-Type", "application/atom+xml; charset=utf-8")
	w.Header().Set("Cache-Control", "private, no-cache")
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, xxhash.Sum64String(atom)))
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(atom))
}

func (s *Server) readFeed(r *http.Request) (string, error) {
	public, err := s.isPublicReader(r)
	if err != nil {
		return "", err
	}
	query, list := r.URL.Query(), s.Changes.List
	query.Set("limit", cmp.Or(query.Get("limit"), feedEntries))
	if public {
		list = s.publicChanges
	}
	changes, err := list(r.Context(), query)
	if err != nil {
		return "", err
	}
	feed := s.feedHead(r, changes)
	for _, change := range changes.Items {
		entry, err := s.feedEntry(r, change, public)
		if err != nil {
			return "", err
		}
		feed.Entries = append(feed.Entries, entry)
	}
	return feeds.ToXML(feed)
}

// isPublicReader reports whether a request has neither the token nor a feed's key. One that is wrong is an error.
func (s *Server) isPublicReader(r *http.Request) (bool, error) {
	query := r.URL.Query()
	names, key := query["site"], query.Get("key")
	switch {
	case key == "":
		if err := s.gate.Admit(r); !errors.Is(err, access.ErrNoToken) {
			return false, err
		}
		return true, nil
	case s.gate.OpensFeed(key, "") || len(names) == 1 && s.gate.OpensFeed(key, names[0]):
		return false, nil
	}
	return false, service.Refuse(http.StatusForbidden,
		"this feed link is not valid; it ends when the token is changed or its site is renamed")
}

// publicChanges lists those of the changes that were asked for which the public may see.
func (s *Server) publicChanges(ctx context.Context, query url.Values) (changes service.List[store.Change], err error) {
	public, err := s.Notifier.PublicSites(ctx)
	if err != nil {
		return changes, err
	}
	ids, names := []int64{}, query["site"]
	for _, site := range public {
		if len(names) == 0 || slices.Contains(names, site.Name) {
			ids = append(ids, site.ID)
		}
	}
	if len(ids) == 0 && len(names) > 0 { // the same whether or not there is such a site
		return changes, service.Refuse(http.StatusNotFound, "there is no public site of that name")
	}
	// Reading on past a page with nothing to show keeps hidden changes from crowding out the others.
	const mostReads = 10
	for range mostReads {
		changes, err = s.Changes.ListOf(ctx, ids, query)
		changes.Items = slices.DeleteFunc(changes.Items, func(change store.Change) bool { return !change.Public })
		if len(changes.Items) > 0 || changes.Next == "" {
			break
		}
		query.Set("cursor", changes.Next)
	}
	return changes, err
}

// root returns the address of this server as a feed's reader reaches it.
func (s *Server) root(r *http.Request) string {
	if r.Header.Get("X-Forwarded-Proto") == "https" {
		return cmp.Or(s.baseURL(), "https://"+r.Host)
	}
	return cmp.Or(s.baseURL(), "http://"+r.Host)
}

func (s *Server) feedHead(r *http.Request, changes service.List[store.Change]) *pagedFeed {
	query := r.URL.Query()
	filter := url.Values{"site": query["site"], "kind": query["kind"]}
	feed := &pagedFeed{AtomFeed: &feeds.AtomFeed{
		Xmlns: "http://www.w3.org/2005/Atom", Id: "urn:whatsnew:feed:" + cmp.Or(filter.Encode(), "all"), Title: "What’s new",
		Updated: time.Unix(0, 0).UTC().Format(time.RFC3339),
		Author:  &feeds.AtomAuthor{AtomPerson: feeds.AtomPerson{Name: "whatsnew"}},
	}}
	if len(query["site"]) == 1 {
		feed.Title += " on " + query.Get("site")
	}
	if len(changes.Items) > 0 {
		feed.Updated = changes.Items[0].DetectedAt.UTC().Format(time.RFC3339)
	}
	link := func(rel, cursor string) {
		if query.Del("cursor"); cursor != "" {
			query.Set("cursor", cursor)
		}
		feed.Links = append(feed.Links,
			feeds.AtomLink{Rel: rel, Href: strings.TrimSuffix(s.root(r)+"/feed.atom?"+query.Encode(), "?")})
	}
	link("self", query.Get("cursor"))
	link("first", "")
	if changes.Next != "" {
		link("next", changes.Next)
	}
	return feed
}

func (s *Server) feedEntry(r *http.Request, change store.Change, public bool) (*feeds.AtomEntry, error) {
	link, err := s.Notifier.ChangeURL(r.Context(), s.root(r), change.ID, public)
	if err != nil {
		return nil, err
	}
	content, err := s.pages.FeedEntry(change)
	return &feeds.AtomEntry{
		// With the time, ids differ between two installations.
		Id:      fmt.Sprintf("urn:whatsnew:change:%d-%d", change.DetectedAt.UnixMicro(), change.ID),
		Title:   fmt.Sprintf("%s: %s (%s)", ui.Capitalize(string(change.Kind)), digest.Headline(change), change.Site),
		Updated: change.DetectedAt.UTC().Format(time.RFC3339),
		Links:   []feeds.AtomLink{{Rel: "alternate", Href: link}, {Rel: "related", Href: change.URL}},
		Content: &feeds.AtomContent{Type: "html", Content: content},
	}, err
}
