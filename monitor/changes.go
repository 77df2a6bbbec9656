package monitor

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/noise"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/settle"
	"whatsnew/monitor/text"
	"whatsnew/store"
)

// changeWriter makes a round's items into the changes of its settlement.
type changeWriter struct {
	*round
	told     settle.Told
	siteName siteName
	template map[string]bool // the texts of the start page's blocks; read for the first new page
}

func newChangeWriter(ctx context.Context, r *round, result settle.Result) (*changeWriter, error) {
	const sampled = 40
	w := &changeWriter{round: r, told: result.Told}
	if len(result.Items) == 0 {
		return w, nil
	}
	titles, err := r.store.Titles(ctx, r.site.ID, sampled)
	w.siteName = siteNameIn(titles)
	return w, err
}

func (w *changeWriter) add(ctx context.Context, item settle.Item) (err error) {
	from := w.sources[item.Of]
	page, pending := from.page, from.pending
	change := store.Change{
		Kind: store.Kind(item.Kind), PageID: page.ID, URL: item.URL, FromURL: item.FromURL, Title: cmp.Or(item.Title, page.Title), NoIndex: page.NoIndex,
		DetectedAt: pending.DetectedAt, FromVersion: pending.FromVersion, ToVersion: pending.ToVersion,
	}
	switch item.Kind {
	case settle.New, settle.Removed:
		err = w.showText(ctx, &change, page)
	case settle.Sitewide, settle.Redesign:
		w.showPages(&change, item)
	case settle.Changed:
		if change.Value = from.value; change.ToVersion == page.Version && page.State == store.Watched {
			change.Reason = page.Reason // how it is compared, if not as text
		}
	}
	if item.Kind == settle.Moved || item.Compare != "" {
		item.Edits, err = w.showSuccessor(ctx, &change, item)
	}
	if len(item.Edits) > 0 {
		showEdits(&change, item.Edits)
	}
	if change.Pages == 0 && len(item.URLs) > 0 {
		change.Reason = text.Line(strings.TrimPrefix(change.Reason+"; also at "+strings.Join(item.URLs, ", "), "; "))
	}
	change.Title = w.siteName.strip(change.Title)
	w.settlement.Changes = append(w.settlement.Changes, change)
	return err
}

// showText gives a new page's change its opening, and it or a removed page's the whole text for filters.
func (w *changeWriter) showText(ctx context.Context, change *store.Change, page *store.Page) error {
	doc, err := w.version(ctx, page, max(change.ToVersion, change.FromVersion))
	if doc == nil {
		return err
	}
	if change.Kind == store.KindRemoved {
		change.WholeText = wholeText(doc.Content())
		return nil
	}
	if w.template == nil {
		w.template = map[string]bool{}
		start, err := w.pageAt(ctx, w.state.root())
		var home *extract.Document
		if start != nil && start != page {
			home, err = w.version(ctx, start, start.Version)
		}
		if err != nil {
			return err
		}
		for i := 0; home != nil && i < len(home.Blocks); i++ {
			w.template[home.Blocks[i].Text] = home.Blocks[i].Record == nil
		}
	}
	change.Reason = doc.Note
	showOpening(change, doc.Content(), w.template)
	return nil
}

func (w *changeWriter) showPages(change *store.Change, item settle.Item) {
	change.Pages = len(item.URLs)
	for _, url := range item.URLs {
		n, _ := w.frontier.Find(scope.Key(url))
		if page := w.pages[store.PageID(w.site.ID, n)]; len(change.URLs) < maxListedURL &&
			(change.NoIndex || page == nil || !page.NoIndex) {
			change.URLs = append(change.URLs, url)
		}
	}
	if item.Kind == settle.Redesign {
		change.PageID, change.FromVersion, change.ToVersion, change.URL, change.NoIndex = 0, 0, 0, w.site.URL, false
		change.Title, change.Reason = "The site has a new design", text.Count(change.Pages, "page")+" have new markup around the same text"
		if len(item.Edits) > 0 {
			change.Reason += "; these edits came with it"
		}
	}
}

// showSuccessor makes a change tell of the page at its URL, and returns what sets that apart from the one that it follows.
func (w *changeWriter) showSuccessor(ctx context.Context, change *store.Change, item settle.Item) ([]compare.Edit, error) {
	target, err := w.pageAt(ctx, item.URL)
	if target == nil || target.Version == 0 {
		return nil, err
	}
	before := change.FromVersion
	change.PageID, change.Title, change.FromVersion, change.ToVersion = target.ID, target.Title, 0, target.Version
	old, err := w.pageAt(ctx, item.Compare)
	if old == nil {
		return nil, err
	}
	if item.Kind == settle.Changed {
		before, change.Reason = old.Version, "it takes the place of "+old.URL
	}
	var docs [2]*extract.Document
	if docs[0], err = w.version(ctx, old, before); err == nil {
		docs[1], err = w.version(ctx, target, target.Version)
	}
	if docs[0] == nil || docs[1] == nil {
		return nil, err
	}
	edits := compare.News(noise.Compare(docs[0], docs[1], noise.Facts{Before: w.now(), After: w.now(), Places: w.state.Places}).Edits)
	// A page's links to itself and to what lies beside it move with it.
	edits = slices.DeleteFunc(edits, func(e compare.Edit) bool {
		return w.told.Has(e) || e.OldLink != "" && scope.Origin(e.OldLink) == scope.Origin(e.NewLink) &&
			(scope.Name(e.OldLink) == scope.Name(e.NewLink) || e.OldLink == old.URL)
	})
	if len(edits) == 0 && item.Kind == settle.Changed {
		change.Kind, change.FromURL, change.Reason = store.KindMoved, old.URL, ""
	}
	return edits, nil
}

// siteName is the part that a site's titles share at one end, with its separator.
type siteName struct{ prefix, suffix string }

func siteNameIn(titles []string) (name siteName) {
	counts, best := map[siteName]int{}, 1
	count := func(candidate siteName) {
		if counts[candidate]++; counts[candidate] > best && counts[candidate]*2 >= len(titles) {
			name, best = candidate, counts[candidate]
		}
	}
	for _, title := range slices.Compact(slices.Sorted(slices.Values(titles))) {
		if at := strings.LastIndex(title, " ["); at > 0 && strings.HasSuffix(title, "]") {
			count(siteName{suffix: title[at:]})
		}
		parts := text.TitleParts(title)
		if len(parts) < 2 {
			continue
		}
		first, last := parts[0], parts[len(parts)-1]
		head := strings.TrimSuffix(title, last)
		count(siteName{suffix: title[strings.LastIndex(head, parts[len(parts)-2])+len(parts[len(parts)-2]):]})
		count(siteName{prefix: title[:len(first)+strings.Index(title[len(first):], parts[1])]})
	}
	return name
}

func (n siteName) strip(title string) string {
	if rest := strings.TrimSuffix(strings.TrimPrefix(title, n.prefix), n.suffix); rest != "" {
		return rest
	}
	return title
}
