package settle

import (
	"cmp"
	"slices"
	"time"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/diff"
	"whatsnew/monitor/noise"
	"whatsnew/monitor/text"
)

// redesignKey is where Told has the time of the last redesign.
const redesignKey = 1

// hasRedesign reports whether so many pages are in new markup that the site has a new design.
func hasRedesign(s *settler) bool {
	const fewest = 3
	pages := 0
	for _, f := range s.findings {
		if f.Redesigned {
			pages++
		}
	}
	return pages >= min(max(fewest, s.Pages/4), fewestSitewide)
}

// foldRedesign makes one notice of all that differs on the pages that have a new design. The notice
// shows the edits that the design does not account for. Pages found to have it later are told of only for those.
func foldRedesign(s *settler, told Told) []Item {
	const lag = 7 * 24 * time.Hour
	last, wasTold := told[redesignKey]
	pages := slices.DeleteFunc(s.open(Changed), func(f *finding) bool { return !f.Redesigned })
	lagging := wasTold && s.Now.Sub(last.At) < lag &&
		!slices.ContainsFunc(pages, func(f *finding) bool { return f.VersionAt.After(last.At) })
	if len(pages) == 0 || !lagging && !hasRedesign(s) {
		return nil
	}
	var all, real []occurrence
	for _, f := range pages {
		for i := range f.Edits {
			all = append(all, occurrence{f, &f.Edits[i]})
		}
	}
	design := designOf(all)
	for _, o := range all {
		switch {
		case !o.edit.IsNews():
		case !design.explains(s, *o.edit):
			real = append(real, o)
		case lagging:
			o.edit.Minor = noise.Told
		}
	}
	if lagging {
		return nil
	}
	told[redesignKey] = Telling{s.Now, s.Pass}
	item := itemOf(Redesign, all[:1])
	item.URLs, item.Edits = urlsOf(all), nil
	// Edits of a block that stayed are the likeliest to be meant.
	slices.SortStableFunc(real, func(a, b occurrence) int { return cmp.Compare(isOneSided(a.edit), isOneSided(b.edit)) })
	for _, same := range groupBy(real, func(o occurrence) string { return wholeEdit(*o.edit) }) {
		if edit, page := *same[0].edit, same[0].page; !page.NoIndex {
			edit.Parents = append([]string{page.URL}, edit.Parents...)
			item.Edits = append(item.Edits, edit)
		}
	}
	hold([][]occurrence{all}, folded)
	for _, o := range real {
		if o.page.NoIndex { // the notice may be public
			o.edit.Minor = ""
		}
	}
	return []Item{item}
}

func isOneSided(e *compare.Edit) int {
	if e.Old == "" || e.New == "" {
		return 1
	}
	return 0
}

// design counts on how many pages each new word and each edit occurs.
type design struct{ words, edits map[string]int }

func designOf(all []occurrence) design {
	d := design{map[string]int{}, map[string]int{}}
	for _, page := range groupBy(all, func(o occurrence) *finding { return o.page }) {
		words, edits := map[string]bool{}, map[string]bool{}
		for _, o := range page {
			edits[shapeOf(*o.edit)] = true
			for _, word := range o.edit.Novel {
				words[word] = true
			}
		}
		for word := range words {
			d.words[word]++
		}
		for edit := range edits {
			d.edits[edit]++
		}
	}
	return d
}

func shapeOf(e compare.Edit) string { return text.WithoutNumbers(wholeEdit(e)) }

// explains reports whether an edit is the new template's doing: a label that many pages have, an
// entry for a watched page, or a few words that the page has elsewhere. A sentence never is.
func (d design) explains(s *settler, e compare.Edit) bool {
	const common, sentence = 3, 6
	words := diff.Vocabulary{}
	words.Add(e.Old, e.New)
	switch entry := cmp.Or(e.NewEntry, e.OldEntry); {
	case entry != "" && s.isWatched(entry):
		return true
	case len(words) >= sentence && (e.Around || e.Old == "" || e.New == "") && len(e.Novel) == 0:
		return d.edits[shapeOf(e)] >= common || e.Around
	case len(words) >= sentence, len(e.Novel) > 0 && e.Around && e.NewEntry == "" && noise.IsWholeSentence(e.New):
		return false
	case isOneSided(&e) == 0 && !e.Around && diff.Similarity(e.Old, e.New) >= 0.5 && d.edits[shapeOf(e)] < common:
		return false
	}
	return !slices.ContainsFunc(e.Novel, func(word string) bool { return d.words[word] < common || text.HasDigit(word) && e.Around })
}
