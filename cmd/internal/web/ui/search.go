package ui

import (
	"fmt"
	"net/url"
	"slices"

	"whatsnew/cmd/internal/search"
)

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

// matchLink leads to the text that a search found, with the words that matched pointed out.
func matchLink(hit search.Hit) string {
	marks := []string{hit.Snippet.FirstMatch()}
	for _, part := range hit.Snippet {
		if part.Match && !slices.Contains(marks, part.Text) {
			marks = append(marks, part.Text)
		}
	}
	return fmt.Sprintf("pages/%d/versions/%d?%s#match", hit.PageID, hit.Version, url.Values{"mark": marks}.Encode())
}
