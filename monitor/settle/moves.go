package settle

import (
	"slices"
	"strings"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/diff"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/scope"
)

// pairRedirects makes one item of a permanent redirect and the new page that it leads to.
func (s *settler) pairRedirects() {
	arrivals := s.arrivals()
	for _, f := range s.open(Moved) {
		switch arrival := arrivals[scope.Key(f.Target)]; {
		case arrival != nil:
			s.move(f, arrival)
		case place(f.URL) == place(f.Target) && s.Twin(f.Before) == f.Target:
			f.told = true // the site has dropped one of its two spellings
		default:
			// What is there is another page, which has its own history, so no edit is shown.
			f.movedTo = f.Target
		}
	}
}

// arrivals returns the new pages that nothing accounts for yet, by key.
func (s *settler) arrivals() map[uint64]*finding {
	arrivals := map[uint64]*finding{}
	for _, f := range s.open(New) {
		arrivals[scope.Key(f.URL)] = f
	}
	return arrivals
}

func (s *settler) move(from, to *finding) {
	from.Kind, from.movedTo, to.told = Moved, to.URL, true
	if from.Before == to.After {
		return
	}
	if before, after := s.Document(from.URL), s.Document(to.URL); before != nil && after != nil {
		from.Edits = compare.Versions(before, after, nil).News()
	} else {
		to.told = false // nothing shows that the page is the same
	}
}

// pairMoves finds the pages that have left one address and come to another with no redirect.
func (s *settler) pairMoves() {
	if len(s.open(Removed, Missing)) == 0 {
		return
	}
	// From the surest likeness to the weakest. Only the last two read the pages.
	s.pairBy(func(f *finding) uint64 { return uint64(f.Before | f.After) }, nil)
	s.pairBy(func(f *finding) uint64 { return s.contentOf(f.URL) }, nil)
	s.pairBy(func(f *finding) uint64 { return hashOf([]string{f.Title}, strings.ToLower) }, s.isRevision)

	for _, f := range s.open(Removed) {
		switch twin := s.Twin(f.Before); {
		case twin == "" || s.contentOf(f.URL) == 0:
		case place(twin) == place(f.URL):
			f.told = true
		default:
			f.Kind, f.movedTo = Moved, twin
		}
	}
}

// pairBy pairs the gone and the new pages that share a key other than 0. A key that needs
// confirming must be theirs alone.
func (s *settler) pairBy(key func(*finding) uint64, confirm func(from, to *finding) bool) {
	gone, arrivals := s.open(Removed, Missing), map[uint64][]*finding{}
	come := s.open(New)
	if len(gone) == 0 || len(come) == 0 {
		return
	}
	for _, f := range come {
		k := key(f)
		arrivals[k] = append(arrivals[k], f)
	}
	delete(arrivals, 0)
	for _, leavers := range groupBy(gone, key) {
		candidates := arrivals[key(leavers[0])]
		if len(candidates) == 0 || confirm != nil && (len(candidates) > 1 || !isOnePage(leavers) || !confirm(leavers[0], candidates[0])) {
			continue
		}
		for i, f := range leavers {
			if i < len(candidates) {
				s.move(f, candidates[i])
			} else {
				f.Kind, f.told = Moved, true // another address of the page that moved
			}
		}
	}
}

func isOnePage(findings []*finding) bool {
	return !slices.ContainsFunc(findings, func(f *finding) bool { return f.Before != findings[0].Before })
}

// isRevision reports whether most of a gone page's blocks stand in a new one, and make most of it.
func (s *settler) isRevision(from, to *finding) bool {
	old, oldLength := textsOf(s.Document(from.URL))
	now, newLength := textsOf(s.Document(to.URL))
	kept := 0.0
	for _, pair := range diff.Blocks(old, now) {
		const nearlyEqual = 0.9
		if pair.Equal || pair.Old >= 0 && pair.New >= 0 && diff.Similarity(old[pair.Old], now[pair.New]) >= nearlyEqual {
			kept += float64(len(old[pair.Old]))
		}
	}
	return kept > 0.6*float64(max(oldLength, newLength))
}

func textsOf(doc *extract.Document) (texts []string, length int) {
	if doc == nil {
		return nil, 0
	}
	for _, block := range doc.Content() {
		texts, length = append(texts, block.Text), length+len(block.Text)
	}
	return texts, length
}
