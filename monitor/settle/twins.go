package settle

import (
	"cmp"
	"slices"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/noise"
	"whatsnew/monitor/scope"
)

// mergeTwins leaves one finding for the addresses that serve one page.
func mergeTwins(s *settler) {
	type likeness struct {
		kind           Kind
		edits, content uint64
		before, after  int64
		address        uint64
	}
	base := func(f *finding) likeness {
		if f.Kind == Changed {
			return likeness{kind: f.Kind, edits: hashOf(f.Edits, wholeEdit)}
		}
		// Pages with no content are alike without being one.
		return likeness{kind: f.Kind, content: cmp.Or(s.summary(f.URL).Content, scope.Key(f.URL)), edits: s.summary(f.URL).Details}
	}
	for _, twins := range groupBy(s.open(New, Changed, Removed), func(f *finding) likeness {
		l := base(f)
		l.before, l.after = f.Before, f.After
		return l
	}) {
		merge(twins)
	}
	// Stamps and surroundings may differ between two requests, or two addresses.
	for _, twins := range groupBy(s.open(New, Changed), func(f *finding) likeness {
		l := base(f)
		if l.address = scope.Place(cmp.Or(f.Target, f.URL)); f.Kind == Changed && !slices.ContainsFunc(f.Edits, isInContent) {
			l.address = scope.Place(f.URL) // some sites give every page one canonical address
		}
		return l
	}) {
		merge(twins)
	}
}

func isInContent(e compare.Edit) bool { return !e.Around }

// merge lets the canonical address, or else the shortest, stand for the others.
func merge(twins []*finding) {
	rank := func(f *finding) int {
		if f.Target == f.URL {
			return 0
		}
		return len(f.URL)
	}
	first := slices.MinFunc(twins, func(a, b *finding) int { return rank(a) - rank(b) })
	for _, f := range twins {
		if f.URL != first.URL { // one page may make the same edit twice
			f.covered, first.aliases = true, append(append(first.aliases, f.URL), f.aliases...)
		}
	}
}

// holdCopies holds back the new addresses of pages that were known, and still are.
func holdCopies(s *settler) {
	arrivals := s.arrivals()
	for _, f := range s.open(New) {
		original := s.Twins[f.After]
		if original == "" && f.Target != "" && arrivals[scope.Key(f.Target)] == nil && s.isWatched(f.Target) {
			original = f.Target
		}
		if own, known := s.summary(f.URL), s.summary(original); original != "" && own.Content != 0 &&
			own.Content == known.Content && own.Details == known.Details {
			f.held = noise.Explain(noise.Copy) + ": " + original
		}
	}
}

// wholeEdit is equal for two edits that make the same of the same block.
func wholeEdit(e compare.Edit) string { return e.Old + e.OldPicture + "\n" + e.New + e.NewPicture }

func hashOf[V any](values []V, text func(V) string) uint64 {
	hash := xxhash.New()
	for _, value := range values {
		_, _ = hash.WriteString(text(value) + "\x00") // it never fails
	}
	return hash.Sum64()
}
