package settle

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/diff"
	"whatsnew/monitor/noise"
	"whatsnew/monitor/noise/lang"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/text"
)

// An event is what is told of a page, now or of late, or will be if the next pass confirms it.
type event struct {
	came, went, changed bool
	emptied             bool            // it has lost most of its text
	secondHand          bool            // all that differs on it is in its surroundings, or in its entries for other pages
	url                 string          // of the page
	edited              diff.Vocabulary // the words that its own edits removed and added, if they are at hand
	removed             diff.Vocabulary // all the words of the blocks that those edits replaced
}

// echoes finds the edits that only repeat another page's event.
type echoes struct {
	*settler
	events   map[uint64]*event // by scope.Place
	template diff.Vocabulary   // of all the listings
	later    laterPages
}

// holdEchoes holds back what listings repeat of other news, what that has pushed along, and the archive pages that it brings or takes.
func holdEchoes(s *settler) {
	e := &echoes{settler: s, events: map[uint64]*event{}, template: diff.Vocabulary{}, later: findLaterPages(s.findings)}
	for _, f := range s.findings {
		if f.held == "" {
			e.add(f)
		}
	}
	for _, summary := range s.Summaries {
		maps.Copy(e.template, summary.Template)
	}
	pages, arrivals := s.open(Changed), s.arrivals()
	for _, f := range pages {
		for i, edit := range f.Edits {
			if edit.IsNews() && (e.isEcho(f, edit) || labelsFile(edit, arrivals[scope.Key(edit.NewEntry)])) {
				f.Edits[i].Minor = noise.Echo
			}
		}
	}
	holdSlid(s, pages, e.later)
	holdCounts(pages)
	e.holdRepeats(pages)
	for _, f := range s.open(New, Removed) {
		if e.isArchive(f) {
			f.held = noise.Explain(noise.Archive)
		}
	}
}

func (e *echoes) add(f *finding) {
	place := scope.Place(f.URL)
	if e.events[place] == nil {
		e.events[place] = &event{url: f.URL}
	}
	switch ev := e.events[place]; {
	case f.Kind == New, f.compare != "" && f.Kind == Changed:
		ev.came = true
	case f.Kind == Shrunk:
		ev.changed, ev.emptied = true, true
	case f.Kind == Changed:
		lost := 0
		ev.changed, ev.edited, ev.removed = true, diff.Vocabulary{}, diff.Vocabulary{}
		ev.secondHand = true
		for _, edit := range f.Edits {
			entry := cmp.Or(edit.NewEntry, edit.OldEntry)
			if edit.Around || edit.Minor == noise.SharedMenu ||
				e.isWatched(entry) && (scope.Place(entry) != place || edit.OldEntry != edit.NewEntry || isListSize(f, edit)) {
				continue
			}
			ev.secondHand = false
			ev.edited.Add(differingWords(edit)...)
			ev.removed.Add(edit.Old)
			lost += len(edit.Old) - len(edit.New)
		}
		summary := e.summary(f.URL)
		ev.emptied = summary.Content != 0 && lost > summary.OwnText
	default:
		ev.went = true
	}
}

// differingWords returns the runs of words that an edit removes and adds.
func differingWords(e compare.Edit) (runs []string) {
	const longest = 20_000
	if len(e.Old)+len(e.New) > longest {
		return []string{e.Old, e.New}
	}
	for _, span := range diff.Words(e.Old, e.New) {
		if span.Op != diff.Equal {
			runs = append(runs, span.Text)
		}
	}
	return runs
}

func (e *echoes) eventOf(url string) event {
	if url == "" {
		return event{}
	}
	if ev := e.events[scope.Place(url)]; ev != nil {
		return *ev
	}
	kind := e.Reported[scope.Key(url)]
	return event{url: url, came: kind == New, went: kind == Removed, changed: kind == Changed}
}

func (e *echoes) isEcho(on *finding, edit compare.Edit) bool {
	if edit.OldLink+edit.NewLink != "" {
		// A link follows its page to a new address, turns red when the page goes, or blue when it comes.
		from, to := e.eventOf(edit.OldLink), e.eventOf(edit.NewLink)
		return from.went && (to.came || !e.isWatched(edit.NewLink) && scope.Origin(edit.NewLink) == scope.Origin(on.URL) ||
			edit.NewLink == "") ||
			to.came && !e.isWatched(edit.OldLink) && (edit.OldLink == "" || scope.Origin(edit.OldLink) == scope.Origin(on.URL))
	}
	from, to := e.eventOf(edit.OldEntry), e.eventOf(edit.NewEntry)
	switch {
	case e.isRowOfFile(edit):
		return true
	case scope.Place(to.url) == scope.Place(on.URL) && to.url != "":
		return false
	case edit.OldEntry != "" && edit.OldEntry == edit.NewEntry, edit.New != "" && to.changed && !to.came && !edit.NewTitles:
		return to.changed && e.repeatsEdit(edit, to) || to.came && e.saysNoMore(edit, to)
	case edit.New == "" && from.changed && !edit.OldTitles: // an excerpt has lost a block
		return from.removed != nil && len(e.ownWords(edit.Old, from.removed, e.summary(from.url).Words)) == 0 &&
			sharesWord(edit.Old, from.edited)
	}
	return (edit.Old == "" || from.went) && (edit.New == "" || to.came && e.saysNoMore(edit, to))
}

// labelsFile makes the few words of a link to a new file that file's title, if it has none yet, and reports whether they are.
func labelsFile(edit compare.Edit, file *finding) bool {
	const longest = 80
	if file == nil || edit.Old != "" || !edit.NewTitles || edit.Row != "" || len(edit.New) > longest || !scope.IsFile(file.URL) {
		return false
	}
	file.label = cmp.Or(file.label, edit.New)
	return file.label == edit.New
}

var fileSize = text.Pattern(`(?i)[ |](?:-|\d+(?:[.,]\d+)? ?[kmgt]?i?b?)$`)

// isRowOfFile knows a folder listing's row whose date and size have changed. The file is watched, and so speaks for itself.
func (e *echoes) isRowOfFile(edit compare.Edit) bool {
	if edit.OldEntry != edit.NewEntry || !e.isWatched(edit.NewEntry) || !strings.HasPrefix(edit.New, scope.Name(edit.NewEntry)) {
		return false
	}
	// The row ends in its size or, for a folder, a dash.
	isDated := false
	return fileSize().MatchString(strings.TrimRight(edit.New, " |")) &&
		noise.DiffersInFigures(edit.Old, edit.New, func(f lang.Figure, _ string) bool {
			isDated = isDated || f.HasClock && f.HasDate() && f.Nearest(e.Now).Before(e.Now.Add(24*time.Hour))
			return isDated && (f.Kind == lang.Time || f.Kind == lang.Number)
		})
}

// repeatsEdit reports whether an edit inside an entry only follows one that was made on the entry's page.
func (e *echoes) repeatsEdit(edit compare.Edit, ev event) bool {
	if noise.DiffersInFigures(edit.Old, edit.New, func(f lang.Figure, before string) bool {
		// A listing has the time of each page's last edit, a file's size, or the count of each archive.
		return f.Kind == lang.Time && f.HasClock && ev.edited != nil ||
			f.Kind == lang.Number && (scope.IsFile(ev.url) || strings.HasSuffix(before, "("))
	}) {
		return true
	}
	words := e.summary(ev.url).Words
	if ev.emptied && edit.Old != "" && !text.HasDigit(edit.New) && len(e.ownWords(edit.Old, words, ev.removed)) == 0 {
		return true // a stock line stands in for the excerpt of a text that is gone
	}
	followsEdit := slices.ContainsFunc(differingWords(edit), func(run string) bool { return sharesWord(run, ev.edited) })
	isOutdated := ev.edited == nil && len(e.ownWords(edit.Old, words)) > 0
	return e.saysNoMore(edit, ev) && (followsEdit || isOutdated)
}

func sharesWord(s string, words diff.Vocabulary) bool {
	for _, word := range text.Words(strings.ToLower(s)) {
		if words.Has(word) {
			return true
		}
	}
	return false
}

// saysNoMore reports whether an entry's block has no word that its page and the list's other entries lack.
// A link such as "Read more" may have a few, and a file's row may have its size.
func (e *echoes) saysNoMore(edit compare.Edit, ev event) bool {
	const wordsOfALink = 3
	said := withoutAddress(edit.New, ev.url)
	words := e.summary(ev.url).Words
	if edit.Around { // the page has the same surroundings
		words = e.summary(ev.url).ContentWords
	}
	own := e.ownWords(said, words)
	if !lang.HasPrice(said) && (scope.IsFile(ev.url) || len(e.ownWords(text.WithoutNumbers(said))) == 0) {
		own = slices.DeleteFunc(own, text.HasDigit)
	}
	return len(own) == 0 || edit.NewTitles && edit.Row != "" && len(own) <= wordsOfALink
}

// withoutAddress takes out of a text the address that it spells out, or that address's path or last part.
func withoutAddress(s, url string) string {
	s, name := " "+s+" ", scope.Name(url)
	for _, spelling := range [...]string{url, url[len(scope.Origin(url)):], name + "/", name} {
		s = strings.Replace(s, " "+spelling+" ", " ", 1)
	}
	return strings.TrimSpace(s)
}

// ownWords returns the words of an entry's block that are in none of the sets, nor in the listings'
// template. Dates, a count of comments and a word that an ellipsis has cut don't count.
func (e *echoes) ownWords(s string, sets ...diff.Vocabulary) (own []string) {
	for _, f := range slices.Backward(lang.Figures(s)) {
		if f.Kind >= lang.Time {
			s = s[:f.Start] + " " + s[f.End:]
		}
	}
	if label := lang.LabelOf(s); label.Is(lang.NoComments) || label.Without(lang.Posted).Without(lang.Preposition) == "" {
		return nil
	}
	for _, word := range e.template.Lacking(cutWord().ReplaceAllString(s, "")) {
		if !slices.ContainsFunc(sets, func(v diff.Vocabulary) bool { return v.Has(word) }) {
			own = append(own, word)
		}
	}
	return own
}

var cutWord = text.Pattern(`[\pL\d]+(?:…|\.\.\.)`)

// holdRepeats leaves what several listings say of one page's event on the first of them alone.
func (e *echoes) holdRepeats(pages []*finding) {
	first := map[string]*finding{}
	for _, f := range pages {
		for i, edit := range f.Edits {
			if ev := e.eventOf(cmp.Or(edit.NewEntry, edit.OldEntry)); edit.IsNews() && !edit.Around &&
				(ev.came || ev.changed && !ev.secondHand) {
				key := ev.url + "\n" + wholeEdit(edit)
				if first[key] == nil {
					first[key] = f
				} else if first[key] != f {
					f.Edits[i].Minor = noise.Echo
				}
			}
		}
	}
}

// isArchive knows a page that is only a heading and entries, and that came or went with one of their
// pages, as that of a tag or a month does, or that is a later page of a list.
func (e *echoes) isArchive(f *finding) bool {
	const mostOwnText = 120
	summary, listed, withPost := e.summary(f.URL), 0, false
	for _, url := range summary.Entries {
		ev := e.eventOf(url)
		if scope.Place(url) == scope.Place(f.URL) || e.later.has(url) {
			continue
		}
		if !e.isWatched(url) && !ev.went {
			return false
		}
		listed++
		withPost = withPost || f.Kind == New && (ev.came || ev.changed) || f.Kind == Removed && (ev.went || ev.changed)
	}
	return listed > 0 && summary.OwnText <= mostOwnText && (withPost || e.later.has(f.URL) || f.Kind == New && hasRedesign(e.settler))
}
