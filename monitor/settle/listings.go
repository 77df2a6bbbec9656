package settle

import (
	"slices"
	"strings"
	"sync"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/diff"
	"whatsnew/monitor/extract"
)

// holdListings holds back the entries that only mirror other news, or that it has displaced.
func (s *settler) holdListings() {
	var listings []*listing
	for _, f := range s.open(Changed) {
		listings = append(listings, listingOf(f))
	}
	told := s.comingsAndGoings()
	s.markTold(listings, told)
	s.markSlid(listings)
	relisted := map[uint64]bool{}
	for _, l := range listings {
		s.markDisplaced(l)
		relisted[place(l.URL)] = l.count(lost)+l.count(gained) > 0
	}
	for _, l := range listings {
		l.hold(relisted)
	}
	for _, f := range s.open(New) {
		if s.isNewListing(f) {
			f.held = Listing
		}
	}
}

// A passage is a page's coming to an address, or its leaving one.
type passage struct {
	side  int
	place uint64
}

func (s *settler) comingsAndGoings() map[passage]bool {
	told := map[passage]bool{}
	for _, f := range s.findings {
		switch f.Kind {
		case New:
			told[passage{gained, place(f.URL)}] = true
		case Moved, Removed, Missing: // the next pass will report a page that stays missing
			told[passage{lost, place(f.URL)}] = true
		}
	}
	return told
}

// markTold marks what only links to and excerpts a page that came or went.
func (s *settler) markTold(listings []*listing, told map[passage]bool) {
	for side, kind := range []Kind{lost: Removed, gained: New} {
		var entries []*entry
		for _, l := range listings {
			entries = append(entries, l.entries[side]...)
		}
		for _, group := range groupBy(entries, func(e *entry) string { return e.url }) {
			url := group[0].url
			if !told[passage{side, place(url)}] && s.Told(url) != kind {
				continue
			}
			source := sync.OnceValue(func() diff.Vocabulary { return vocabularyOf(s.Document(url)) })
			for _, e := range group {
				for _, m := range e.mentions {
					m.listed = isExcerpt(m.text, source)
				}
			}
		}
	}
}

func vocabularyOf(doc *extract.Document) diff.Vocabulary {
	if doc == nil {
		return nil
	}
	texts := []string{doc.Title, doc.Description}
	for _, block := range doc.Blocks {
		texts = append(texts, block.Text)
	}
	return diff.VocabularyOf(strings.Join(texts, " "))
}

// isExcerpt allows a teaser the few words of its own that a date, a byline or a summary takes.
func isExcerpt(text string, source func() diff.Vocabulary) bool {
	const ownWords = 8
	words := diff.VocabularyOf(compare.Steady(text))
	if extract.HasPrice(text) && source().Lacks(diff.VocabularyOf(strings.Join(numbers().FindAllString(text, -1), " "))) > 0 {
		return false
	}
	return len(words) <= ownWords || source().Lacks(words) <= max(ownWords, len(words)*2/5)
}

// markSlid marks what one page lost and another gained word for word. Entries slide when others
// push them; one that went by itself from "Open" to "Closed" is news.
func (s *settler) markSlid(listings []*listing) {
	type block struct{ url, text string }
	losses := map[block][]*mention{}
	for _, l := range listings {
		for _, e := range l.entries[lost] {
			for _, m := range e.mentions {
				key := block{e.url, compare.Steady(m.text)}
				losses[key] = append(losses[key], m)
			}
		}
	}
	const mostSources = 20
	for _, l := range listings {
		for _, e := range l.entries[gained] {
			for _, m := range e.mentions {
				sources := losses[block{e.url, compare.Steady(m.text)}]
				for _, loss := range sources[:min(len(sources), mostSources)] {
					if from := loss.entry.page; from.URL != l.URL && (from.turnsOver() || l.turnsOver() || isPaged(from.URL) || isPaged(l.URL)) {
						m.listed, loss.listed = true, true
					}
				}
			}
		}
	}
	// The page before or after may have been visited in another pass, or be new.
	for _, l := range listings {
		if isPaged(l.URL) && len(l.entries[lost]) == len(l.entries[gained]) {
			for _, e := range slices.Concat(l.entries[:]...) {
				s.markIfWatched(e)
			}
		}
	}
}

func (l *listing) turnsOver() bool { return len(l.entries[lost]) > 0 && len(l.entries[gained]) > 0 }

func (l *listing) count(side int) (n int) {
	for _, e := range l.entries[side] {
		if e.isListed() {
			n++
		}
	}
	return n
}

// markDisplaced marks the entries that fell off the end of a list of fixed length, or filled it up again.
func (s *settler) markDisplaced(l *listing) {
	room := l.count(gained) - l.count(lost)
	side := lost
	if room < 0 {
		side, room = gained, -room
	}
	for _, e := range slices.Backward(l.entries[side]) {
		if room > 0 && s.markIfWatched(e) {
			room--
		}
	}
}

// markIfWatched marks an entry whose page is watched, and so tells its own news.
func (s *settler) markIfWatched(e *entry) bool {
	if e.isListed() || !s.Watched(e.url) {
		return false
	}
	for _, m := range e.mentions {
		m.listed = true
	}
	return true
}

// hold applies the marks to the page's edits. Relisted says which pages had listing entries come or go.
func (l *listing) hold(relisted map[uint64]bool) {
	for i := range l.Edits {
		e, mentions := &l.Edits[i], l.mentions[i]
		oldListed, newListed := mentions[lost] != nil && mentions[lost].listed, mentions[gained] != nil && mentions[gained].listed
		counts := e.OldEntry != "" && e.OldEntry == e.NewEntry && relisted[place(e.NewEntry)] && entryCount().MatchString(e.New) ||
			relisted[place(l.URL)] && listCount().MatchString(e.New)
		switch {
		case (oldListed || e.Old == "") && (newListed || e.New == ""), counts && differInNumbers(e.Old, e.New):
			e.Minor = Listing
		case oldListed:
			e.Old = ""
		case newListed:
			e.New = ""
		}
	}
}
