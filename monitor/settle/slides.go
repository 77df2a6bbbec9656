package settle

import (
	"slices"
	"strings"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/noise"
	"whatsnew/monitor/noise/lang"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/text"
)

// pageNumber matches the end of an address such as /page/2/, /seite-2.html or ?offset=20. A year is none.
var pageNumber = text.Pattern(`(?i)(?:[/_-](?:pages?|pagina|seite|strona|strana|sida|sayfa)[/_-]?|[?&](?:page|paged|pg|start|offset|seite)=)` +
	`\d{1,3}(?:/|/index\.html|\.html|&.*)?$`)

// bareNumber matches the end of an address such as /index2.html or /news/3/.
var bareNumber = text.Pattern(`(\D)\d{1,3}(/|\.\w+)?$`)

// laterPages are the numbered pages of lists whose addresses don't say so.
type laterPages map[string]bool

// findLaterPages knows them by sharing their title, and their address but for a number, with another page that differs.
func findLaterPages(findings []*finding) laterPages {
	later := laterPages{}
	unnumbered := func(f *finding) string {
		origin := scope.Origin(f.URL)
		return origin + strings.Replace(bareNumber().ReplaceAllString(f.URL[len(origin):], "$1$2"), "//", "/", 1)
	}
	for _, list := range groupBy(findings, func(f *finding) [2]any { return [2]any{scope.Place(unnumbered(f)), f.Title} }) {
		for _, f := range list {
			if len(list) > 1 && f.Title != "" && unnumbered(f) != f.URL {
				later[f.URL] = true
			}
		}
	}
	return later
}

// has reports whether an address is that of a numbered page of a list.
func (l laterPages) has(url string) bool {
	return l[url] || pageNumber().MatchString(url[len(scope.Origin(url)):])
}

// An entry is a teaser, a card or a list item that a page lost or gained as a whole.
type entry struct {
	url    string
	gained bool
	edge   compare.Edge
	edits  []*compare.Edit
}

func (e *entry) isEcho() bool {
	return slices.ContainsFunc(e.edits, func(edit *compare.Edit) bool { return edit.Minor == noise.Echo })
}

func entriesOf(f *finding) (entries []*entry) {
	var edits []*compare.Edit
	for i := range f.Edits {
		if e := &f.Edits[i]; (e.Old == "") != (e.New == "") && e.OldEntry != e.NewEntry && e.Minor != noise.SharedMenu {
			edits = append(edits, e)
		}
	}
	for _, group := range groupBy(edits, func(e *compare.Edit) [3]any { return [3]any{e.OldEntry, e.NewEntry, e.OldEdge | e.NewEdge} }) {
		if e := group[0]; slices.ContainsFunc(group, func(e *compare.Edit) bool { return e.OldTitles || e.NewTitles }) {
			entries = append(entries, &entry{e.OldEntry + e.NewEntry, e.New != "", e.OldEdge | e.NewEdge, group})
		}
	}
	return entries
}

// holdSlid holds back the entries of watched pages that others have pushed off one end of a list, or drawn
// in at it. An entry that leaves the middle of a list, or comes to another list, stays news.
func holdSlid(s *settler, pages []*finding, later laterPages) {
	cameElsewhere := map[string]bool{}
	for _, f := range pages {
		entries := entriesOf(f)
		lostAPage := slices.ContainsFunc(entries, func(e *entry) bool { return !e.gained && e.isEcho() })
		for _, e := range entries {
			if e.gained && !e.isEcho() && !later.has(f.URL) && (!lostAPage || e.edge&compare.Bottom == 0) {
				cameElsewhere[e.url] = true
			}
		}
	}
	for _, f := range pages {
		entries := entriesOf(f)
		pushed, vacant := map[compare.Edge]int{}, 0 // by the end that they are pushed off
		for _, e := range entries {
			switch {
			case !e.isEcho():
			case !e.gained:
				vacant++
			case e.edge&(compare.Top|compare.Bottom) == compare.Bottom:
				pushed[compare.Top]++
			default:
				pushed[compare.Bottom]++
			}
		}
		for _, e := range slices.Backward(entries) {
			end := e.edge & (compare.Top | compare.Bottom)
			switch {
			case e.isEcho() || end == 0 || !s.isWatched(e.url) || !e.gained && cameElsewhere[e.url]:
				continue
			case later.has(f.URL): // the page before may have been visited in another pass
			case e.gained && vacant > 0 && end&compare.Bottom != 0:
				vacant--
			case !e.gained && e.edge&compare.LongList != 0 && pushed[end] > 0:
				pushed[end]--
			default:
				continue
			}
			for _, edit := range e.edits {
				edit.Minor = noise.Slid
			}
		}
	}
}

// holdCounts holds back a line such as "12 posts", or the page's own "Finance (12)" in a list of archives,
// on a page whose entries came or went with other news.
func holdCounts(pages []*finding) {
	for _, f := range pages {
		if !slices.ContainsFunc(f.Edits, func(e compare.Edit) bool { return e.Minor == noise.Echo || e.Minor == noise.Slid }) {
			continue
		}
		for i, e := range f.Edits {
			if e.IsNews() && isListSize(f, e) {
				f.Edits[i].Minor = noise.Echo
			}
		}
	}
}

func isListSize(on *finding, e compare.Edit) bool {
	const longest = 80
	return len(e.New) <= longest && noise.DiffersInFigures(e.Old, e.New, func(f lang.Figure, before string) bool {
		isOwn := e.NewEntry != "" && scope.Place(e.NewEntry) == scope.Place(on.URL) && strings.HasSuffix(before, "(")
		return f.Kind == lang.Number && (isOwn || lang.ListSize.In(e.New))
	})
}
