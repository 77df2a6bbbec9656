package main

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/schollz/progressbar/v3"

	"whatsnew/cmd/internal/search"
	"whatsnew/monitor"
	"whatsnew/monitor/text"
	"whatsnew/monitor/words"
)

type searchCommand struct {
	Words []string `arg:"" help:"Words that a page must all hold."`
	Site  string   `placeholder:"NAME" help:"Only this site."`
	Limit int      `default:"20" placeholder:"N" help:"The most pages to list. Default: 20."`
	jsonFlag
}

func (*searchCommand) Help() string {
	return `Titles count most, then headings, descriptions and keywords, then alt text.
Pages that the daemon has not indexed yet are indexed first.

Examples:

    whatsnew search opening hours
    whatsnew search '"logical replication"' --site docs
    whatsnew search -- heron -egret`
}

func (c *searchCommand) Run(a *app) error {
	query, err := words.ParseQuery(strings.Join(c.Words, " "))
	if err != nil {
		return usageError(err.Error())
	}
	if c.Limit < 1 {
		return usagef("--limit must be 1 or more")
	}
	if err := a.look(); err != nil {
		return err
	}
	sites := search.Sites(a.catalog)
	var only []int64
	if c.Site != "" {
		named, err := a.service.Sites.Named(c.Site)
		if err != nil {
			return err
		}
		for _, site := range named {
			only = append(only, site.ID)
		}
		sites = slices.DeleteFunc(sites, func(site *monitor.Site) bool { return !slices.Contains(only, site.ID) })
	}
	index := &search.Index{
		Store: a.store, Monitor: a.monitor(), Catalog: a.catalog,
		Workers: min(runtime.GOMAXPROCS(0), 8), Progress: indexingBar(),
	}
	if err := index.Update(a.ctx, sites); err != nil {
		return err
	}
	hits, err := index.Find(a.ctx, query, only, 0, c.Limit)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return a.printJSON(hits)
	case len(hits) == 0:
		a.warn("no page holds all of those words")
	}
	for i, hit := range hits {
		if i > 0 {
			a.say("")
		}
		printHit(a, hit)
	}
	return nil
}

// indexingBar returns a Progress function for the index, whose bar appears at the first call.
func indexingBar() func(batch, total int) {
	var (
		bar  *progressbar.ProgressBar
		once sync.Once
	)
	return func(batch, total int) {
		once.Do(func() {
			bar = newBar("Indexing")
			bar.ChangeMax(total)
		})
		_ = bar.Add(batch) // it fails only if the terminal has gone
	}
}

func printHit(a *app, hit search.Hit) {
	bold := text.Harmless
	if a.textOptions().Color {
		bold = func(content string) string { return "\x1b[1m" + text.Harmless(content) + "\x1b[0m" }
	}
	if hit.Title != "" {
		fmt.Fprintln(a.out, bold(hit.Title))
	}
	a.say("%s", hit.URL)
	snippet := "   "
	for _, part := range hit.Snippet {
		if part.Match {
			snippet += bold(part.Text)
		} else {
			snippet += text.Harmless(part.Text)
		}
	}
	if len(hit.Snippet) > 0 {
		fmt.Fprintln(a.out, snippet)
	}
}
