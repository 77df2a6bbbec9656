package settle

import (
	"slices"

	"whatsnew/monitor/compare"
)

// The two sides of an edit.
const (
	lost = iota
	gained
)

// A mention is one side of an edit, in an entry that its page lost or gained as a whole.
type mention struct {
	text   string
	entry  *entry
	listed bool // it tells nothing that another item does not
}

// An entry is a teaser, a card or a list item that a page lost or gained.
type entry struct {
	url      string
	page     *listing
	mentions []*mention
}

func (e *entry) isListed() bool {
	return slices.ContainsFunc(e.mentions, func(m *mention) bool { return m.listed })
}

// A listing is a changed page, seen as its entries.
type listing struct {
	*finding
	entries  [2][]*entry
	mentions [][2]*mention // by edit
}

// listingOf finds the entries that a page lost and gained. Where an entry's link stays,
// what changes around it (a price, a state) is the page's own news.
func listingOf(f *finding) *listing {
	l := &listing{finding: f, mentions: make([][2]*mention, len(f.Edits))}
	for side := range l.entries {
		entries := map[string]*entry{}
		for _, e := range f.Edits {
			if url, _, titles := sideOf(e, side); titles && e.OldEntry != e.NewEntry && entries[url] == nil {
				entries[url] = &entry{url: url, page: l}
				l.entries[side] = append(l.entries[side], entries[url])
			}
		}
		for i, e := range f.Edits {
			if url, text, _ := sideOf(e, side); entries[url] != nil {
				l.mentions[i][side] = &mention{text: text, entry: entries[url]}
				entries[url].mentions = append(entries[url].mentions, l.mentions[i][side])
			}
		}
	}
	return l
}

func sideOf(e compare.Edit, side int) (entry, text string, titles bool) {
	if side == lost {
		return e.OldEntry, e.Old, e.OldTitles
	}
	return e.NewEntry, e.New, e.NewTitles
}
