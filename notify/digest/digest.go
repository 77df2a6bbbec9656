// Package digest puts changes into words: it merges and ranks them, marks the words
// that changed, and writes the result as text and as HTML.
package digest

import (
	"cmp"
	"slices"
	"time"

	"whatsnew/monitor/text"
	"whatsnew/store"
)

// Options are what a digest depends on besides its changes.
type Options struct {
	Minor    int            // differences that were held back
	Mentions []string       // lines that name some of them
	Zone     *time.Location // for times; nil leaves them out

	// Asked tells the edits that a subscription asked for, which are shown first. It may be nil.
	Asked func(store.Edit) bool

	// Link gives the address at which a page's changes from first to last can be read. It may be nil.
	Link func(first, last int64) string
}

// Digest is a set of changes grouped by site, the most significant first.
// It does not alter, so it is safe for concurrent use.
type Digest struct {
	Options
	sites    []*site
	counts   counts
	entries  int
	from, to time.Time // when its changes were detected
}

type site struct {
	name    string
	entries []*entry
	counts  counts
}

// New arranges changes, which are given oldest first.
func New(changes []store.Change, options Options) *Digest {
	d := &Digest{Options: options, counts: counts{}}
	var names []string
	bySite := map[string][]store.Change{}
	for _, change := range changes {
		if bySite[change.Site] == nil {
			names = append(names, change.Site)
		}
		bySite[change.Site] = append(bySite[change.Site], change)
		if d.from.IsZero() || change.DetectedAt.Before(d.from) {
			d.from = change.DetectedAt
		}
		if change.DetectedAt.After(d.to) {
			d.to = change.DetectedAt
		}
	}
	for _, name := range names {
		s := &site{name: text.Harmless(name), entries: foldMoves(mergeByPage(bySite[name])), counts: counts{}}
		for _, e := range s.entries {
			e.weight = e.weigh()
			pages := max(1, len(e.moves))
			s.counts[e.Kind] += pages
			d.counts[e.Kind] += pages
		}
		slices.SortStableFunc(s.entries, bySignificance)
		d.sites = append(d.sites, s)
		d.entries += len(s.entries)
	}
	slices.SortStableFunc(d.sites, func(a, b *site) int {
		return cmp.Or(cmp.Compare(rank(a.entries[0]), rank(b.entries[0])),
			cmp.Compare(len(b.entries), len(a.entries)), bySignificance(a.entries[0], b.entries[0]))
	})
	return d
}

// Len returns the number of entries: one for each page, mass move and piece of health news.
func (d *Digest) Len() int { return d.entries }

func bySignificance(a, b *entry) int {
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(b.weight, a.weight))
}

// rank puts health first, as it says how far the rest can be trusted.
func rank(e *entry) int {
	if e.Kind.IsHealth() {
		return 0
	}
	return 1 + slices.Index(
		[]store.Kind{store.KindNew, store.KindSitewide, store.KindChanged, store.KindRemoved, store.KindMoved}, e.Kind)
}

// valueWeight is what a changed value counts for: as much as a paragraph.
const valueWeight = 500

// weigh estimates how much of a page's text changed. Entries of equal weight stay in the order of time.
func (e *entry) weigh() (weight int) {
	if e.Kind == store.KindNew || e.undone {
		return 0
	}
	if e.Value != nil { // a few digits, which matter more than their length
		weight = valueWeight
	}
	for _, edit := range e.Edits {
		lead, trail := sharedEnds(edit.Old, edit.New)
		weight += max(len(edit.Old), len(edit.New)) - lead - trail
	}
	return weight
}

// sharedEnds measures, in bytes, what two texts both start and end with.
func sharedEnds(a, b string) (lead, trail int) {
	shortest := min(len(a), len(b))
	for lead < shortest && a[lead] == b[lead] {
		lead++
	}
	for lead+trail < shortest && a[len(a)-1-trail] == b[len(b)-1-trail] {
		trail++
	}
	return lead, trail
}
