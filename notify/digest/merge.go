package digest

import (
	"cmp"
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
	earliest store.Change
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
	return &entry{Change: change, firstID: change.ID, kinds: []store.Kind{change.Kind}, earliest: change}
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
	if before.Kind == store.KindNew && next.Kind != store.KindRemoved ||
		next.Kind == store.KindChanged && before.Kind == store.KindMoved {
		e.Kind = before.Kind
	}
	e.Edits, e.Truncated = chainEdits(before.Edits, next.Edits), before.Truncated || next.Truncated
	e.MoreEdits, e.Value = before.MoreEdits+next.MoreEdits, chainValues(before.Value, next.Value)
}

func (e *entry) finish() {
	if e.Value != nil && e.Value.From == e.Value.To {
		e.Value = nil
	}
	if e.Kind == store.KindChanged && len(e.Edits) == 0 && e.Value == nil &&
		(len(e.earliest.Edits) > 0 || e.earliest.Value != nil) {
		e.Edits, e.undone = e.earliest.Edits, !e.Truncated
	}
}

// chainValues returns the value before one change and after the next. Either may have left it alone.
func chainValues(first, second *store.Value) *store.Value {
	if first == nil || second == nil || first.Currency != second.Currency {
		return cmp.Or(second, first)
	}
	return &store.Value{From: first.From, To: second.To, Currency: second.Currency}
}

// chainEdits returns the edits that lead from before the first set to after the second.
func chainEdits(first, second []store.Edit) []store.Edit {
	edits := slices.Clone(first)
	continued := make([]bool, len(first))
	for _, later := range second {
		at := -1
		for i, earlier := range first {
			if !continued[i] && continues(earlier, later) &&
				(at < 0 || samePlace(earlier, later) && !samePlace(first[at], later)) {
				at = i
			}
		}
		if at < 0 {
			edits = append(edits, later)
			continue
		}
		earlier := first[at]
		later.Old, later.OldPicture, later.Cells = earlier.Old, earlier.OldPicture, chainCells(earlier, later)
		edits[at], continued[at] = later, true
	}
	return slices.DeleteFunc(edits,
		func(edit store.Edit) bool { return edit.Old == edit.New && edit.OldPicture == edit.NewPicture })
}

// continues reports whether a later edit alters the block that an earlier one left, or puts back what it removed.
func continues(earlier, later store.Edit) bool {
	if later.Old != earlier.New || later.OldPicture != earlier.NewPicture {
		return false
	}
	if later.Old == "" && later.OldPicture == 0 {
		sameRow := len(later.Cells) > 0 && later.Row != ""
		return samePlace(earlier, later) && (later.New == earlier.Old || sameRow)
	}
	// A short text such as "In stock" can stand in many places. A long one or a table's row is known
	// by itself, also when its heading or first cell has been reworded.
	return samePlace(earlier, later) || !isShort(later.Old) && earlier.Row == later.Row ||
		len(later.Cells) > 0 && slices.Equal(earlier.Section(), later.Section())
}

func samePlace(a, b store.Edit) bool { return a.Row == b.Row && slices.Equal(a.Section(), b.Section()) }

// chainCells returns a row's cells before one edit and after the next, or none if its columns changed in between.
func chainCells(earlier, later store.Edit) []store.Cell {
	if !slices.EqualFunc(earlier.Cells, later.Cells, func(a, b store.Cell) bool { return a.Column == b.Column }) {
		return nil
	}
	cells := slices.Clone(later.Cells)
	for i := range cells {
		cells[i].Old = earlier.Cells[i].Old
	}
	return cells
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
