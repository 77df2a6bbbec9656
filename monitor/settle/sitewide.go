package settle

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/diff"
	"whatsnew/monitor/noise"
)

const (
	fewestSitewide = 10 // pages that make an edit one item
	fewestAround   = 2  // or an edit of the surroundings
	fewestStamped  = 3  // pages that get one date, for it to be the day of a build
)

// Told holds, by a hash of the edit, when each edit of late was told for the whole site. It is stored as JSON.
type Told map[uint64]Telling

// Telling is when an edit was told.
type Telling struct {
	At   time.Time `json:"at"`
	Pass int       `json:"pass"`
}

// Has reports whether an edit is among those told.
func (t Told) Has(e compare.Edit) bool {
	_, found := t[xxhash.Sum64String(wholeEdit(e))]
	return found
}

// recent returns a copy with the edits that a slow pass may yet come upon.
func (t Told) recent(now time.Time) Told {
	const longest, most = 30 * 24 * time.Hour, 500
	kept, times := Told{}, slices.SortedFunc(maps.Values(t), func(a, b Telling) int { return a.At.Compare(b.At) })
	for hash, told := range t {
		if now.Sub(told.At).Abs() < longest && !told.At.Before(times[max(len(times)-most, 0)].At) {
			kept[hash] = told
		}
	}
	return kept
}

// An occurrence is an edit on a page.
type occurrence struct {
	page *finding
	edit *compare.Edit
}

// shared groups the edits that are still news by a key other than "", and returns the groups that span enough pages.
func shared(s *settler, fewest int, key func(compare.Edit) string) (groups [][]occurrence) {
	pages := s.open(Changed)
	if len(pages) < fewest {
		return nil
	}
	var all []occurrence
	keys := map[*compare.Edit]string{}
	for _, f := range pages {
		for i := range f.Edits {
			if e := &f.Edits[i]; e.Minor == "" {
				if k := key(*e); k != "" {
					all, keys[e] = append(all, occurrence{f, e}), k
				}
			}
		}
	}
	return slices.DeleteFunc(groupBy(all, func(o occurrence) string { return keys[o.edit] }), func(group []occurrence) bool {
		return len(group) < fewest || len(urlsOf(group)) < fewest
	})
}

func urlsOf(occurrences []occurrence) (urls []string) {
	for _, page := range groupBy(occurrences, func(o occurrence) string { return o.page.URL }) {
		urls = append(urls, page[0].page.URL)
	}
	return urls
}

func hold(groups [][]occurrence, reason string) {
	for _, o := range slices.Concat(groups...) {
		o.edit.Minor = reason
	}
}

// holdTemplate holds back what only a whole site shows to be surroundings: a menu that
// no markup declares, and a "last updated" that is the day on which the site was built.
func holdTemplate(s *settler) {
	hold(shared(s, min(max(s.Pages*4/5, fewestStamped), fewestSitewide), func(e compare.Edit) string {
		if !e.Menu || e.Around {
			return ""
		}
		return wholeEdit(e)
	}), noise.SharedMenu)
	hold(shared(s, fewestStamped, func(e compare.Edit) string {
		if !noise.Redates(e) {
			return ""
		}
		return e.New
	}), noise.BuildDate)
}

// foldSitewide makes one item of the edits that many pages share, whether whole blocks or the same
// words in different ones. It holds back those that an earlier item has told, and adds the others to told.
func foldSitewide(s *settler, told Told) (items []Item) {
	var groups [][]occurrence
	earlier := maps.Clone(told)
	for pass, key := range [...]func(compare.Edit) string{wholeEdit, replacement} {
		fewest := fewestSitewide
		if pass == 0 || len(earlier) > 0 {
			fewest = 1
		}
		for _, group := range shared(s, fewest, key) {
			hash := xxhash.Sum64String(key(*group[0].edit))
			isAround := pass == 0 && slices.ContainsFunc(group, func(o occurrence) bool { return o.edit.Around })
			if at, found := earlier[hash]; found {
				group = holdTold(group, at, isAround)
			}
			pages := len(urlsOf(group))
			if pages >= fewestSitewide || isAround && pages > 0 {
				told[hash] = Telling{s.Now, s.Pass}
			}
			if pages >= fewestSitewide || isAround && pages >= fewestAround {
				hold([][]occurrence{group}, folded)
				groups = append(groups, group)
			}
		}
	}
	for _, group := range gather(groups) {
		items = append(items, itemOf(Sitewide, group))
	}
	return items
}

// holdTold holds back an edit that was told at some time on the pages that are only now found to have
// it, and returns the others. A page that has been checked since without it has made it by itself,
// unless it is part of a template that reaches the pages one by one.
func holdTold(group []occurrence, told Telling, isAround bool) []occurrence {
	isTemplate := isAround || len(group) >= fewestSitewide
	return slices.DeleteFunc(group, func(o occurrence) bool {
		lags := o.page.CheckedIn > 0 && (o.page.CheckedIn <= told.Pass || isTemplate) && o.page.VersionAt.Before(told.At)
		if lags {
			o.edit.Minor = noise.Told
		}
		return lags
	})
}

// itemOf makes one item of occurrences, with each different edit once. A page that says noindex stands for it only if all do.
func itemOf(kind Kind, group []occurrence) Item {
	first := group[max(slices.IndexFunc(group, func(o occurrence) bool { return !o.page.NoIndex }), 0)].page
	item := Item{Kind: kind, Of: first.index, URL: first.URL, URLs: urlsOf(group)}
	for _, same := range groupBy(group, func(o occurrence) string { return wholeEdit(*o.edit) }) {
		edit := *same[0].edit
		if slices.ContainsFunc(same, func(o occurrence) bool {
			return o.edit.Heading != edit.Heading || !slices.Equal(o.edit.Parents, edit.Parents)
		}) {
			edit.Parents, edit.Heading = nil, ""
		}
		edit.Minor, item.Edits = "", append(item.Edits, edit)
	}
	return item
}

// gather joins the groups that were made on the same pages, such as the paragraphs of one notice.
func gather(groups [][]occurrence) (joined [][]occurrence) {
	samePages := func(group []occurrence) uint64 { return hashOf(urlsOf(group), func(url string) string { return url }) }
	for _, alike := range groupBy(groups, samePages) {
		joined = append(joined, slices.Concat(alike...))
	}
	return joined
}

// replacement describes an edit that only puts one name, number or phrase for another, or returns "".
func replacement(e compare.Edit) string {
	// Shorter ones, such as 3 for 2 or "is" for "was", coincide by chance.
	const shortest, longestBlock = 4, 4000
	if e.Old == "" || e.New == "" || len(e.Old)+len(e.New) > longestBlock {
		return ""
	}
	var removed, added []string
	for _, span := range diff.Words(e.Old, e.New) {
		switch span.Op {
		case diff.Removed:
			removed = append(removed, span.Text)
		case diff.Added:
			added = append(added, span.Text)
		}
	}
	removed, added = slices.Compact(removed), slices.Compact(added)
	if len(removed) == 0 || len(added) == 0 || len(removed) > 2 || len(added) > 2 {
		return ""
	}
	old, now := strings.Join(removed, "\x00"), strings.Join(added, "\x00")
	if min(len(old), len(now)) < shortest {
		return ""
	}
	return old + "\n" + now
}
