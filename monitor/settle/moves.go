package settle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/noise"
	"whatsnew/monitor/scope"
)

// alike is the share of their words that two versions of one page have in common.
const alike = 0.6

// pairRedirects makes one item of a redirect and the new page that it leads to. A wiki
// redirects by serving the new page, under its rel=canonical, at the old address.
func pairRedirects(s *settler) {
	arrivals := s.arrivals()
	for _, f := range s.open(Moved, Changed) {
		switch arrival := arrivals[scope.Key(f.Target)]; {
		case f.Kind == Changed:
			if arrival != nil && cmp.Or(arrival.Target, f.Target) == f.Target &&
				s.summary(f.URL).ContentWords.Overlap(s.summary(arrival.URL).ContentWords) >= alike {
				move(s, f, arrival)
			}
		case arrival != nil:
			move(s, f, arrival)
		case scope.Place(f.URL) == scope.Place(f.Target) && s.isWatched(f.Target):
			f.covered = true // the site has dropped one of its two spellings
		default:
			// What is there is another page, which has its own history, so no edit is shown.
			f.movedTo = f.Target
		}
	}
}

func move(s *settler, from, to *finding) {
	from.Kind, from.movedTo, from.compare, from.Edits = Moved, to.URL, from.URL, nil
	to.covered = s.Summaries[scope.Key(to.URL)] != nil // else nothing shows that the page is the same
}

// pairMoves finds the pages that have left one address and come to another with no redirect.
func pairMoves(s *settler) {
	pairBy(s, func(f *finding) uint64 { return contentAndName(s, f) }, nil)
	pairBy(s, func(f *finding) uint64 { return xxhash.Sum64String(strings.ToLower(f.Title)) }, func(from, to *finding) bool {
		return s.summary(from.URL).ContentWords.Overlap(s.summary(to.URL).ContentWords) >= alike
	})
	for _, f := range s.open(Removed) {
		switch twin := s.Twins[f.Before]; {
		case twin == "" || s.summary(f.URL).Content == 0:
		case scope.Place(twin) == scope.Place(f.URL):
			f.covered = true
		default:
			f.Kind, f.movedTo = Moved, twin
		}
	}
}

// contentAndName hashes a page's content, or is 0 if it has none. An archive is known only by its date
// and size, which many share, so its name counts too.
func contentAndName(s *settler, f *finding) uint64 {
	content := s.summary(f.URL).Content
	if content != 0 && scope.TypeOf(f.URL) == scope.Archive {
		return content ^ xxhash.Sum64String(scope.Name(f.URL))
	}
	return content
}

// pairBy pairs the gone and the new pages that share a key other than 0. A key that needs
// confirming must be theirs alone.
func pairBy(s *settler, key func(*finding) uint64, confirm func(from, to *finding) bool) {
	arrivals := map[uint64][]*finding{}
	for _, f := range s.open(New) {
		arrivals[key(f)] = append(arrivals[key(f)], f)
	}
	delete(arrivals, 0)
	for _, leavers := range groupBy(s.open(Removed, Missing), key) {
		candidates := arrivals[key(leavers[0])]
		isOnePage := !slices.ContainsFunc(leavers, func(f *finding) bool { return f.Before != leavers[0].Before })
		if len(candidates) == 0 || confirm != nil && (len(candidates) > 1 || !isOnePage || !confirm(leavers[0], candidates[0])) {
			continue
		}
		for i, f := range leavers {
			if i < len(candidates) {
				move(s, f, candidates[i])
			} else {
				f.Kind, f.movedTo, f.covered = Moved, candidates[0].URL, true // another address of the page that moved
			}
		}
	}
}

// pairReplacedDocuments makes one item of a new document and the link that led to an older one and now leads to it.
func pairReplacedDocuments(s *settler) {
	arrivals, gone := s.arrivals(), map[uint64]*finding{}
	for _, f := range s.open(Removed, Missing) {
		gone[scope.Key(f.URL)] = f
	}
	for _, page := range s.open(Changed) {
		for i, e := range page.Edits {
			document, old := arrivals[scope.Key(e.NewLink)], gone[scope.Key(e.OldLink)]
			if document == nil || !isDocument(e.NewLink) || !isDocument(e.OldLink) || old == nil && !s.isWatched(e.OldLink) {
				continue
			}
			if page.Edits[i].Minor = noise.Echo; old != nil && !document.covered {
				move(s, old, document)
			} else if !document.covered {
				document.Kind, document.compare = Changed, e.OldLink
			}
		}
	}
}

func isDocument(url string) bool { return scope.IsFile(url) && scope.TypeOf(url) != scope.Archive }
