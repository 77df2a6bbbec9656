package search

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"whatsnew/monitor"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/words"
	"whatsnew/store"
)

// pageText is what a page is found by.
type pageText struct {
	words.Page
	description string
}

// readPage returns the text of a version. One that can't be read, or was deleted
// meanwhile, has only its title. Surroundings are left out: a word in the menu would match
// every page of the site.
func readPage(ctx context.Context, m *monitor.Monitor, site *monitor.Site, page *store.Page, version int32) (pageText, error) {
	doc, err := m.Document(ctx, site, page, version)
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, monitor.ErrUnreadable) {
		doc = &extract.Document{}
	} else if err != nil {
		return pageText{}, err
	}
	title := cmp.Or(doc.Title, page.Title)
	headings, body := []string{doc.Description, doc.Keywords}, []string{}
	if doc.Note == "" { // or else its text is a hash
		for _, block := range doc.Content() {
			if block.IsHeading {
				headings = append(headings, block.Text)
			}
			if len(body) > 0 || block.Text != title {
				body = append(body, block.Text)
			}
		}
	}
	return pageText{
		words.Page{Title: title, Headings: joinBlocks(headings...), Labels: joinBlocks(doc.Alts...), Body: joinBlocks(body...)},
		doc.Description,
	}, nil
}

func (t pageText) forSnippets() string { return joinBlocks(t.Body, t.description, t.Labels) }

// isSlowToRead reports whether reading a page's body again would hold up a list of hits.
// The index keeps the text of such a page.
func isSlowToRead(page *store.Page) bool {
	const quickBytes = 256 << 10
	return page.Size > quickBytes || !strings.Contains(strings.ToLower(page.ContentType), "html")
}

// joinBlocks joins blocks into one line, in which a reader can still tell them apart.
func joinBlocks(blocks ...string) string {
	var line strings.Builder
	size, separator := 0, ""
	for _, block := range blocks {
		size += len(block) + len(" · ")
	}
	line.Grow(size)
	for _, block := range blocks {
		if block == "" {
			continue
		}
		line.WriteString(separator)
		line.WriteString(block)
		if separator = " · "; strings.ContainsAny(block[len(block)-1:], ".!?:") {
			separator = " "
		}
	}
	return line.String()
}
