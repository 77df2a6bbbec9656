package settle

import (
	"slices"
	"strings"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/diff"
)

const (
	fewestSitewide = 10 // pages that make an edit one item
	fewestStamped  = 3  // pages that get one date, for it to be the day of a build

	folded = "told by a sitewide item"
)

// An occurrence is an edit on a page.
type occurrence struct {
	page *finding
	edit *compare.Edit
}

// shared groups the edits that are still news by a key other than "", and returns the groups that span enough pages.
func (s *settler) shared(fewest int, key func(compare.Edit) string) (groups [][]occurrence) {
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
func (s *settler) holdTemplate() {
	hold(s.shared(min(max(s.Pages*4/5, fewestStamped), fewestSitewide), func(e compare.Edit) string {
		if !e.Menu {
			return ""
		}
		return wholeEdit(e)
	}), Shared)
	hold(s.shared(fewestStamped, func(e compare.Edit) string {
		if !e.Redates() {
			return ""
		}
		return e.New
	}), compare.Build)
}

// fold makes one item of the edits that many pages share, whether whole blocks or the same words in different ones.
func (s *settler) fold() {
	groups := s.shared(fewestSitewide, wholeEdit)
	hold(groups, folded)
	reworded := s.shared(fewestSitewide, replacement)
	hold(reworded, folded)

	for _, group := range gather(append(groups, reworded...)) {
		item := Item{Kind: Sitewide, Of: group[0].page.index, URL: group[0].page.URL, URLs: urlsOf(group)}
		for _, same := range groupBy(group, func(o occurrence) string { return wholeEdit(*o.edit) }) {
			edit := *same[0].edit
			edit.Minor = ""
			if slices.ContainsFunc(same, func(o occurrence) bool { return o.edit.Heading != edit.Heading }) {
				edit.Heading = ""
			}
			item.Edits = append(item.Edits, edit)
		}
		s.sitewide = append(s.sitewide, item)
	}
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
	for _, span := range diff.Words(compare.Steady(e.Old), compare.Steady(e.New)) {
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
