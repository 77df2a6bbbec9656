package compare

import (
	"slices"

	"whatsnew/monitor/diff"
)

// alignBySection is align between the headings that both versions have, so that what went from
// under one to under another is shown to have moved, and not the heading.
func alignBySection(old, now []*line) (edits []Edit) {
	headings := func(lines []*line) (keys []string, places []int) {
		for i, l := range lines {
			if l.IsHeading && l.Record == nil {
				keys, places = append(keys, l.key), append(places, i)
			}
		}
		return keys, append(places, len(lines))
	}
	oldKeys, oldPlaces := headings(old)
	newKeys, newPlaces := headings(now)
	if !slices.Equal(oldKeys, newKeys) { // sections came or went, and headings may repeat
		return align(withoutResplit(old, now))
	}
	from := diff.Match{}
	for i := range oldPlaces {
		gone, come := old[from.Old:oldPlaces[i]], now[from.New:newPlaces[i]]
		if !slices.EqualFunc(gone, come, func(a, b *line) bool { return a.key == b.key && a.name == b.name }) {
			edits = append(edits, align(withoutResplit(gone, come))...)
		}
		from = diff.Match{Old: oldPlaces[i], New: newPlaces[i]}
	}
	return edits
}

// align returns the edits that make now of old.
func align(old, now []*line) (edits []Edit) {
	anchor, place := "", 0
	add := func(from, to *line) {
		e := editOf(from, to)
		e.Anchor, e.place = anchor, max(e.place, place)
		edits, place = append(edits, e), e.place
	}
	for _, pair := range pairShortBlocks(diff.Blocks(identities(old), identities(now)), old, now) {
		switch from, to := lineAt(old, pair.Old), lineAt(now, pair.New); {
		case from == nil || to == nil:
			add(from, to)
		case from.key == to.key && (pair.Equal || !areDifferentRecords(from, to)):
			anchor, place = to.Text, to.index+1
		case areDifferentRecords(from, to):
			add(from, nil)
			add(nil, to)
		default:
			add(from, to)
		}
	}
	return edits
}

func lineAt(lines []*line, i int) *line {
	if i < 0 {
		return nil
	}
	return lines[i]
}

// pairShortBlocks pairs a few short blocks that gave way to as many others in the same slots,
// as the fields of a byline do, though they have no word in common.
func pairShortBlocks(pairs []diff.Pair, old, now []*line) []diff.Pair {
	const most, longest = 6, 60
	paired := pairs[:0]
	for len(pairs) > 0 {
		gone, come := 0, 0
		for gone < len(pairs) && pairs[gone].New < 0 {
			gone++
		}
		for gone+come < len(pairs) && pairs[gone+come].Old < 0 {
			come++
		}
		fits := gone == come && 0 < gone && gone <= most
		for i := 0; fits && i < gone; i++ {
			from, to := old[pairs[i].Old], now[pairs[gone+i].New]
			oldSlot, _ := from.Slot()
			newSlot, _ := to.Slot()
			fits = oldSlot == newSlot && oldSlot != 0 && max(len(from.Text), len(to.Text)) <= longest && !from.IsListItem()
		}
		length := max(gone+come, 1)
		for i, pair := range pairs[:length] {
			if !fits {
				paired = append(paired, pair)
			} else if i < gone {
				paired = append(paired, diff.Pair{Old: pair.Old, New: pairs[gone+i].New})
			}
		}
		pairs = pairs[length:]
	}
	return paired
}

// areDifferentRecords reports whether two blocks belong to rows or cards about different things, so
// that neither is an edit of the other, however alike their dates and bylines are.
func areDifferentRecords(a, b *line) bool {
	switch {
	case a.name == b.name || a.name == "" || b.name == "":
		return false
	case a.Row != nil && b.Row != nil: // a row that has kept all but its name was renamed
		differing := 0
		for column := range max(len(a.Row.Cells), len(b.Row.Cells)) {
			if cellAt(a.Row, column) != cellAt(b.Row, column) {
				differing++
			}
		}
		return differing > 1 || diff.Similarity(a.name, b.name) < 0.5 && len(a.Row.Cells) < 3
	}
	return a.Entry() != "" && b.Entry() != "" && a.Entry() != b.Entry()
}

// movedEdits describes blocks that only changed places.
func movedEdits(from, to []*line) (edits []Edit) {
	for i := range from {
		went, came := editOf(from[i], nil), editOf(nil, to[i])
		went.Reordered, came.Reordered, went.place = true, true, came.place
		edits = append(edits, went, came)
	}
	return edits
}
