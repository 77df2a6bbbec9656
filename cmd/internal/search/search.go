// Package search finds current pages by their words, and keeps the index that this needs.
// Indexing is done apart from passes, so that it delays no news.
package search

import (
	"context"
	"errors"

	"whatsnew/monitor"
	"whatsnew/monitor/words"
	"whatsnew/store"
)

// Hit is a page that matched.
type Hit struct {
	URL     string        `json:"url"`
	Title   string        `json:"title"`
	Snippet words.Snippet `json:"snippet"`
	Site    string        `json:"site"`
	PageID  int64         `json:"page_id"`
	Version int32         `json:"version"` // the one that the snippet is from
}

// Find returns the indexed pages that match, best first, of these sites or, for nil, of all.
func (x *Index) Find(ctx context.Context, q words.Query, siteIDs []int64, offset, limit int) ([]Hit, error) {
	query := store.SearchQuery{
		Wanted: phrases(q.Wanted), Unwanted: phrases(q.Unwanted), SiteIDs: siteIDs, Offset: offset, Limit: limit,
	}
	query.Terms, query.HeadingTerms, query.TitleTerms = q.Terms()
	found, err := x.Store.Search(ctx, query)
	if err != nil {
		return nil, err
	}
	hits, sites := make([]Hit, 0, len(found)), map[int64]*monitor.Site{}
	for _, entry := range found {
		page, err := x.Store.Page(ctx, entry.PageID)
		if errors.Is(err, store.ErrNotFound) { // deleted meanwhile
			continue
		} else if err != nil {
			return nil, err
		}
		if site := x.siteOf(page, sites); entry.Text == "" && site != nil {
			text, err := readPage(ctx, x.Monitor, site, page, entry.Version)
			if err != nil {
				return nil, err
			}
			entry.Text = text.forSnippets()
		}
		hits = append(hits, Hit{page.URL, page.Title, q.Snippet(entry.Text), entry.Site, page.ID, entry.Version})
	}
	return hits, nil
}

// siteOf returns the settings to read a page under, or nil. Listing the sites that this
// process does not work on is slow, so they are kept in others.
func (x *Index) siteOf(page *store.Page, others map[int64]*monitor.Site) *monitor.Site {
	id := store.SiteOf(page.ID)
	if site := x.Catalog.ByID(id); site != nil {
		return &site.Site
	}
	if len(others) == 0 {
		for _, site := range x.Catalog.All() {
			others[site.ID] = &site.Site
		}
	}
	return others[id]
}

func phrases(list []words.Phrase) (converted []store.SearchPhrase) {
	for _, phrase := range list {
		converted = append(converted, store.SearchPhrase{Terms: phrase, Sequence: phrase.Sequence()})
	}
	return converted
}
