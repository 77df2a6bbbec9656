package settle

import (
	"cmp"
	"slices"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/scope"
)

// mergeTwins leaves one finding for the addresses that serve one page.
func (s *settler) mergeTwins() {
	type likeness struct {
		kind          Kind
		edits         uint64
		before, after int64
		address       uint64
	}
	sameText := func(f *finding) likeness {
		return likeness{kind: f.Kind, edits: hashEdits(f.Edits), before: f.Before, after: f.After}
	}
	for _, twins := range groupBy(s.open(New, Changed, Removed), sameText) {
		// Pages with no text, as in a gallery, are alike without being one.
		if len(twins) > 1 && (twins[0].Kind == Changed || s.contentOf(twins[0].URL) != 0) {
			merge(twins)
		}
	}
	// Stamps and surroundings may differ between two requests, or two addresses.
	sameAddress := func(f *finding) likeness {
		return likeness{kind: f.Kind, edits: hashEdits(f.Edits), address: place(cmp.Or(f.Target, f.URL))}
	}
	for _, group := range groupBy(s.open(New, Changed), sameAddress) {
		if len(group) == 1 {
			continue
		}
		for _, twins := range groupBy(group, func(f *finding) uint64 { return cmp.Or(s.contentOf(f.URL), scope.Key(f.URL)) }) {
			merge(twins)
		}
	}
}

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
			f.told, first.aliases = true, append(append(first.aliases, f.URL), f.aliases...)
		}
	}
}

// holdCopies holds back the new addresses of pages that were known, and still are.
func (s *settler) holdCopies() {
	arrivals := s.arrivals()
	for _, f := range s.open(New) {
		original := s.Twin(f.After)
		if original == "" && f.Target != "" && arrivals[scope.Key(f.Target)] == nil && s.Watched(f.Target) {
			original = f.Target
		}
		if original == "" {
			continue
		}
		if content := s.contentOf(f.URL); content != 0 && content == s.contentOf(original) {
			f.held = "another address of " + original
		}
	}
}

// contentOf hashes a page's content. It is 0 if there is none.
func (s *settler) contentOf(url string) uint64 { return hashContent(s.Document(url)) }

func hashContent(doc *extract.Document) uint64 {
	if doc == nil {
		return 0
	}
	content := doc.Content()
	if len(content) == 0 {
		return 0
	}
	return hashOf(content, func(b extract.Block) string { return compare.Steady(cmp.Or(b.Steady, b.Text)) })
}

func hashEdits(edits []compare.Edit) uint64 { return hashOf(edits, wholeEdit) }

// wholeEdit is equal for two edits that make the same of the same block.
func wholeEdit(e compare.Edit) string { return compare.Steady(e.Old) + "\n" + compare.Steady(e.New) }

func hashOf[V any](values []V, text func(V) string) uint64 {
	hash := xxhash.New()
	for _, value := range values {
		_, _ = hash.WriteString(text(value) + "\x00") // it never fails
	}
	return hash.Sum64()
}
