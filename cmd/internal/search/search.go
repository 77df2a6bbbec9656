// Package search finds current pages by their words, and keeps the index that this needs.
// Indexing costs more than crawling, so it is done apart from passes.
package search

import (
	"context"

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
}

// Find returns the indexed pages that match, best first, of these sites or, for nil, of all.
func Find(ctx context.Context, st *store.Store, q words.Query, siteIDs []int64, offset, limit int) ([]Hit, error) {
	found, stems, err := st.Search(ctx, store.SearchQuery{Match: q.Match, Words: q.Words, Pairs: q.Pairs, SiteIDs: siteIDs, Offset: offset, Limit: limit})
	hits := make([]Hit, len(found))
	for i, page := range found {
		hits[i] = Hit{page.URL, page.Title, q.Snippet(page.Text, stems), page.Site, page.PageID}
	}
	return hits, err
}
