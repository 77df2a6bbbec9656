package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/monitor"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/words"
	"whatsnew/store"
)

const (
	batchSize = 50

	// Bytes of words by weight. Their sum is what store.SearchEntry allows.
	maxTitle, maxHeadings, maxLabels, maxBody = 2_000, 40_000, 40_000, 400_000

	maxText = 256 << 10 // kept for snippets
)

// Index brings the search index up to date with the stored pages.
type Index struct {
	Store   *store.Store
	Monitor *monitor.Monitor
	Workers int

	// Progress, if set, hears after each batch how many pages were in it and how many
	// there were to index in all. The workers call it, and wait for it.
	Progress func(batch, total int)

	left atomic.Int64
}

// Sites returns the sites that a process indexes: those that it works on, and those that
// `check URL` remembers. Another file's sites are read under that file's filters, so not here.
func Sites(c *catalog.Catalog) (sites []*monitor.Site) {
	for _, site := range c.All() {
		if site.ID != 0 && (site.Source == store.FromCommand || c.ByID(site.ID) != nil) {
			sites = append(sites, &site.Site)
		}
	}
	return sites
}

// Left returns how many pages the update that is under way has yet to index.
func (x *Index) Left() int { return int(x.left.Load()) }

// Update indexes those of the sites' pages that are new, changed or read under other
// filters, and drops those that are gone. What an interrupted update has done is kept.
func (x *Index) Update(ctx context.Context, sites []*monitor.Site) error {
	byID := make(map[int64]*monitor.Site, len(sites))
	ids, rules := make([]int64, len(sites)), make([]int64, len(sites))
	for i, site := range sites {
		byID[site.ID], ids[i], rules[i] = site, site.ID, rulesHash(site)
	}
	marks, err := x.Store.StaleSearchMarks(ctx, ids, rules)
	if err != nil || len(marks) == 0 {
		return err
	}
	pageIDs, err := x.Store.UnindexedPages(ctx, marks)
	if err != nil {
		return err
	}
	x.left.Store(int64(len(pageIDs)))
	defer x.left.Store(0)

	group, working := errgroup.WithContext(ctx)
	group.SetLimit(max(x.Workers, 1))
	for batch := range slices.Chunk(pageIDs, batchSize) {
		if working.Err() != nil {
			break
		}
		group.Go(func() error {
			if err := x.add(working, byID, batch); err != nil {
				return err
			}
			if x.left.Add(-int64(len(batch))); x.Progress != nil {
				x.Progress(len(batch), len(pageIDs))
			}
			return nil
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return err
	}
	return x.Store.SaveSearchMarks(ctx, marks)
}

// rulesHash differs whenever a site's settings would read its pages differently.
func rulesHash(site *monitor.Site) int64 {
	e := site.Extract
	return int64(xxhash.Sum64(fmt.Appendf(nil, "%q%q%q%q%t", e.Select, e.Ignore, e.IgnoreText, e.JQ, e.Strict)))
}

func (x *Index) add(ctx context.Context, sites map[int64]*monitor.Site, pageIDs []int64) error {
	pages, err := x.Store.Pages(ctx, pageIDs)
	if err != nil {
		return err
	}
	entries := make([]store.SearchEntry, 0, len(pages))
	for _, page := range pages {
		site := sites[store.SiteOf(page.ID)]
		doc, err := x.Monitor.Document(ctx, site, page, page.Version)
		switch {
		case errors.Is(err, store.ErrNotFound): // deleted meanwhile
			continue
		case errors.Is(err, monitor.ErrUnreadable): // it can still be found by its title
			doc = &extract.Document{}
		case err != nil:
			return fmt.Errorf("indexing %s: %w", page.URL, err)
		}
		entry := entryOf(cmp.Or(doc.Title, page.Title), doc)
		entry.PageID, entry.Version, entry.Rules = page.ID, page.Version, rulesHash(site)
		entries = append(entries, entry)
	}
	return x.Store.SaveSearchEntries(ctx, entries)
}

// entryOf sorts a page's words by weight. Surroundings are left out: a word in the menu
// would match every page of the site.
func entryOf(title string, doc *extract.Document) store.SearchEntry {
	var headings, all []string
	if doc.Note == "" { // or else its text is a hash
		for _, block := range doc.Content() {
			if block.IsHeading {
				headings = append(headings, block.Text)
			}
			if len(all) > 0 || block.Text != title {
				all = append(all, block.Text)
			}
		}
	}
	body, alts := runOn(all...), runOn(doc.Alts...)
	text := runOn(body, doc.Description, alts)
	entry := store.SearchEntry{
		Title:    words.List(title, maxTitle),
		Headings: words.List(strings.Join(append([]string{doc.Description, doc.Keywords}, headings...), " "), maxHeadings),
		Labels:   words.List(alts, maxLabels),
		Body:     words.List(body, maxBody),
		Text:     strings.ToValidUTF8(text[:min(len(text), maxText)], ""),
	}
	entry.Pairs = words.Pairs(entry.Title, entry.Headings, entry.Labels, entry.Body)
	return entry
}

// runOn joins blocks into one line, in which a reader can still tell them apart.
func runOn(blocks ...string) string {
	var line strings.Builder
	separator := ""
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
