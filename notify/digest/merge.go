package digest

import (
	"slices"

	"whatsnew/store"
)

// massMove is the number of moves on one site from which they are one entry.
const massMove = 5

// entry is all that happened to one page, or one piece of news about a site.
type entry struct {
	store.Change // the last, with the kind, edits and first version of the whole run

	firstID  int64
	kinds    []store.Kind // of each change in the run
	undone   bool         // the edits cancel out; Edits holds the first change's
	moves    []*entry     // of a mass move
	weight   int
	earliest []store.Edit
}

// Merge returns what a run of changes to one page, oldest first, amounts to.
func Merge(run []store.Change) store.Change {
	e := newEntry(run[0])
	for _, change := range run[1:] {
		e.add(change)
	}
	e.finish()
	return e.Change
}

func newEntry(change store.Change) *entry {
	return &entry{Change: change, firstID: change.ID, kinds: []store.Kind{change.Kind}, earliest: change.Edits}
}

// mergeByPage gives each page of a site one entry, following it through moves.
func mergeByPage(changes []store.Change) []*entry {
	var entries []*entry
	byURL := map[string]*entry{}
	for _, change := range changes {
		if change.Kind.IsHealth() || change.Kind == store.KindSitewide {
			entries = append(entries, newEntry(change))
			continue
		}
		address := change.URL
		if change.Kind == store.KindMoved {
			address = change.FromURL
		}
		e := byURL[address]
		if e == nil {
			e = newEntry(change)
			entries = append(entries, e)
		} else {
			e.add(change)
			delete(byURL, address)
		}
		byURL[change.URL] = e
	}
	for _, e := range entries {
		e.finish()
	}
	return entries
}

// add makes the entry reach to a later change.
func (e *entry) add(next store.Change) {
	before := e.Change
	e.Change, e.kinds = next, append(e.kinds, next.Kind)
	if next.PageID != before.PageID {
		e.firstID = next.ID // a link shows the versions of one page
	} else {
		e.FromVersion = before.FromVersion
	}
	if before.FromURL != "" {
		e.FromURL = before.FromURL
	}
	if next.Kind == store.KindNew {
		return
	}
	if before.Kind == store.KindNew && next.Kind != store.KindRemoved || next.Kind == store.KindChanged && before.Kind == store.KindMoved {
		e.Kind = before.Kind
	}
	e.Edits, e.Truncated = compose(before.Edits, next.Edits), before.Truncated || next.Truncated
}

func (e *entry) finish() {
	if e.Kind == store.KindChanged && len(e.Edits) == 0 && len(e.earliest) > 0 {
		e.Edits, e.undone = e.earliest, !e.Truncated
	}
}

// compose returns the edits that lead from before the first set to after the second.
func compose(first, second []store.Edit) []store.Edit {
	edits := slices.Clone(first)
	open := make([]bool, len(first)) // not yet continued by one of second
	for i := range open {
		open[i] = true
	}
	for _, later := range second {
		at := -1
		for i, earlier := range first {
			continues := later.Old != "" && later.Old == earlier.New
			restores := later.Old == "" && earlier.New == "" && later.New == earlier.Old && later.Heading == earlier.Heading
			if open[i] && (continues || restores) && (at < 0 || later.Heading == earlier.Heading && later.Heading != first[at].Heading) {
				at = i
			}
		}
		if at < 0 {
			edits = append(edits, later)
		} else {
			edits[at].Heading, edits[at].New, open[at] = later.Heading, later.New, false
		}
	}
	return slices.DeleteFunc(edits, func(edit store.Edit) bool { return edit.Old == edit.New })
}

// foldMoves makes one entry of the pages that only moved, if there are many.
func foldMoves(entries []*entry) []*entry {
	var moves, others []*entry
	for _, e := range entries {
		if e.Kind == store.KindMoved && len(e.Edits) == 0 {
			moves = append(moves, e)
		} else {
			others = append(others, e)
		}
	}
	if len(moves) < massMove {
		return entries
	}
	return append(others, &entry{Change: store.Change{Kind: store.KindMoved}, moves: moves})
}
