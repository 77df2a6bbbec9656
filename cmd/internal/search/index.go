package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/monitor"
	"whatsnew/store"
)

const batchSize = 50

// Index brings the search index up to date with the stored pages.
type Index struct {
	Store   *store.Store
	Monitor *monitor.Monitor
	Catalog *catalog.Catalog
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
	return int64(xxhash.Sum64(fmt.Appendf(nil, "%#v", site.Extract)))
}

func (x *Index) add(ctx context.Context, sites map[int64]*monitor.Site, pageIDs []int64) error {
	pages, err := x.Store.Pages(ctx, pageIDs)
	if err != nil {
		return err
	}
	// In one order, or two processes that index the same pages could deadlock.
	slices.SortFunc(pages, func(a, b *store.Page) int { return cmp.Compare(a.ID, b.ID) })
	entries := make([]store.SearchEntry, 0, len(pages))
	for _, page := range pages {
		site := sites[store.SiteOf(page.ID)]
		text, err := readPage(ctx, x.Monitor, site, page, page.Version)
		if err != nil {
			return fmt.Errorf("indexing %s: %w", page.URL, err)
		}
		terms := text.Entry()
		entry := store.SearchEntry{
			PageID: page.ID, Version: page.Version, Rules: rulesHash(site),
			Terms: terms.Terms, Weights: terms.Weights, Sequence: terms.Sequence,
		}
		if isSlowToRead(page) {
			entry.Text = text.forSnippets()
		}
		entries = append(entries, entry)
	}
	return x.Store.SaveSearchEntries(ctx, entries)
}
