package service

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"whatsnew/cmd/internal/config"
	"whatsnew/monitor"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/text"
	"whatsnew/store"
)

// Filters reads and edits the keys that say which parts of a site's pages are compared.
type Filters struct {
	store   *store.Store
	monitor *monitor.Monitor
	sites   *Sites
	editor  *Editor
}

// Filter is one value of `select`, `ignore` or `ignore_text`.
type Filter struct {
	Key, Value string
	Words      string // what it finds, where that can be put plainly
}

// ByPosition reports whether the filter can come to find other text than it was made for.
func (f Filter) ByPosition() bool {
	return f.Key != "ignore_text" && strings.Contains(f.Value, ":nth-")
}

// Of lists the filters in force on a site.
func (fs *Filters) Of(site Site) (all []Filter) {
	settings := fs.sites.rules(site).Extract
	for _, selector := range settings.Select {
		all = append(all, Filter{"select", selector, extract.DescribeSelector(selector)})
	}
	for _, selector := range settings.Ignore {
		all = append(all, Filter{"ignore", selector, extract.DescribeSelector(selector)})
	}
	for _, pattern := range settings.IgnoreText {
		all = append(all, Filter{Key: "ignore_text", Value: pattern})
	}
	return all
}

// besides returns a key's other values, as keys spell them. They may be the defaults',
// which a site's own key replaces and so has to repeat.
func (fs *Filters) besides(site Site, key, value string) []string {
	others := []string{}
	for _, filter := range fs.Of(site) {
		if filter.Key == key && filter.Value != value {
			others = append(others, config.Literal(filter.Value))
		}
	}
	return others
}

// Remove takes one value out of a site's filters.
func (fs *Filters) Remove(ctx context.Context, site Site, key, value string) error {
	if !slices.ContainsFunc(fs.Of(site), func(f Filter) bool { return f.Key == key && f.Value == value }) {
		return named(store.ErrNotFound, "%.200q in the site's `%.20s`", value, key)
	}
	_, err := fs.editor.Edit(ctx, site, Keys{key: fs.besides(site, key, value)})
	return err
}

// Ignored is the outcome of Ignore.
type Ignored struct {
	Saved bool   `json:"saved"`
	YAML  string `json:"yaml"` // the site's whole `ignore` key, for the configuration file
	Words string `json:"description,omitempty"`
}

// Ignore adds a selector to what a site leaves out. For a site from the file, or
// without save, it only checks it and says what to write there.
func (fs *Filters) Ignore(ctx context.Context, site Site, selector string, save bool) (ignored Ignored, err error) {
	if selector = strings.TrimSpace(selector); selector == "" {
		return Ignored{}, invalid("selector: give the CSS or XPath of the part to leave out")
	}
	selectors := append(fs.besides(site, "ignore", selector), config.Literal(selector))
	if save = save && site.Editable(); save {
		_, err = fs.editor.Edit(ctx, site, Keys{"ignore": selectors})
	} else {
		_, _, err = draft(fs.sites.catalog.Config(), Site{}, Keys{"url": exampleURL, "ignore": selectors})
	}
	yaml := config.SiteYAML(Keys{"name": site.Name, "url": site.URL, "ignore": selectors}.JSON())
	return Ignored{save, yaml, extract.DescribeSelector(selector)}, err
}

// Effect is what ignoring a selector would take out of the latest versions of a site's pages.
type Effect struct {
	Pages    int          `json:"pages"`    // that lose text
	Emptied  int          `json:"emptied"`  // of those, how many lose all of their content
	Read     int          `json:"read"`     // how many were tried
	Complete bool         `json:"complete"` // those are all that are watched
	Examples []HiddenText `json:"examples"`
}

// HiddenText is the first of the blocks that one page loses.
type HiddenText struct {
	URL    string   `json:"url"`
	Blocks []string `json:"blocks"`
	More   int      `json:"more"`
}

// Effect tries a selector on a site's watched pages, beginning with the one that has the id first, if any has.
func (fs *Filters) Effect(ctx context.Context, site Site, selector string, first int64) (*Effect, error) {
	const mostPages, mostTime = 1000, 5 * time.Second
	pages, err := fs.store.ListPages(ctx, store.PageQuery{SiteID: site.ID, State: store.Watched, Limit: mostPages + 1})
	if err != nil {
		return nil, err
	}
	if page, err := fs.store.Page(ctx, first); err == nil && store.SiteOf(first) == site.ID {
		pages = slices.Insert(slices.DeleteFunc(pages, func(p *store.Page) bool { return p.ID == first }), 0, page)
	}
	without, with := *fs.sites.rules(site), *fs.sites.rules(site)
	without.Extract.Ignore = slices.DeleteFunc(slices.Clone(with.Extract.Ignore), func(s string) bool { return s == selector })
	with.Extract.Ignore = append(slices.Clone(without.Extract.Ignore), selector)

	effect, began := &Effect{Examples: []HiddenText{}}, time.Now()
	for _, page := range pages {
		if effect.Read == mostPages || time.Since(began) > mostTime {
			return effect, nil
		}
		if effect.Read++; page.Version == 0 {
			continue
		}
		before, errBefore := fs.monitor.Document(ctx, &without, page, page.Version)
		after, errAfter := fs.monitor.Document(ctx, &with, page, page.Version)
		if err := errors.Join(errBefore, errAfter); err == nil {
			effect.add(page.URL, before, after)
		} else if !errors.Is(err, monitor.ErrUnreadable) {
			return nil, err
		}
	}
	effect.Complete = true
	return effect, nil
}

func (e *Effect) add(url string, before, after *extract.Document) {
	const mostExamples, mostBlocks, longest = 5, 10, 300
	left, hidden := map[string]int{}, HiddenText{URL: url}
	for _, block := range blocksOf(after) {
		left[block.Text]++
	}
	for _, block := range blocksOf(before) {
		switch left[block.Text]--; {
		case left[block.Text] >= 0:
		case len(hidden.Blocks) < mostBlocks:
			hidden.Blocks = append(hidden.Blocks, text.Clip(block.Text, longest))
		default:
			hidden.More++
		}
	}
	if hidden.Blocks == nil {
		return
	}
	if e.Pages++; e.Pages <= mostExamples {
		e.Examples = append(e.Examples, hidden)
	}
	if len(after.Content()) == 0 {
		e.Emptied++
	}
}
