package monitor

import (
	"slices"
	"strings"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/text"
	"whatsnew/store"
)

// What a change shows of a page. The rest is in its versions, and for filters in its WholeText.
const (
	maxEdits     = 200
	maxEditBytes = 100 << 10

	openingBlocks = 8
	openingBytes  = 600  // the block that reaches this is the last
	longestOpener = 2000 // characters
)

// StoredEdit gives an edit the form in which changes hold it.
func StoredEdit(e compare.Edit) store.Edit {
	edit := store.Edit{Parents: e.Parents, Heading: e.Heading, Row: e.Row, Old: e.Old, New: e.New, OldPicture: e.OldCopy, NewPicture: e.NewCopy}
	for _, cell := range e.Cells {
		edit.Cells = append(edit.Cells, store.Cell(cell))
	}
	return edit
}

// showEdits gives a change as many whole edits as fit, in their order. What the page now says has first
// claim on half of the room, and edits that repeat one another but for their numbers come last.
func showEdits(change *store.Change, edits []compare.Edit) {
	const usualRepeats = 3
	shown, count, size := make([]bool, len(edits)), 0, 0
	take := func(mostEdits, mostBytes, mostRepeats int, wanted func(compare.Edit) bool) {
		repeats := map[string]int{}
		for i, e := range edits {
			if shown[i] || !wanted(e) {
				continue
			}
			if shape := shapeOf(e); len(edits) > maxEdits {
				if repeats[shape]++; repeats[shape] > mostRepeats {
					continue
				}
			}
			length := len(e.Heading) + len(e.Old) + len(e.New)
			if count == mostEdits || size+length > mostBytes {
				return
			}
			shown[i], count, size = true, count+1, size+length
		}
	}
	all := func(compare.Edit) bool { return true }
	take(maxEdits/2, maxEditBytes/2, usualRepeats, func(e compare.Edit) bool { return e.New != "" })
	take(maxEdits, maxEditBytes, usualRepeats, all)
	take(maxEdits, maxEditBytes, maxEdits, all)
	for i, e := range edits {
		if shown[i] {
			change.Edits = append(change.Edits, StoredEdit(e))
		} else if i == 0 && count == 0 {
			change.Edits = append(change.Edits, aroundDifference(StoredEdit(e)))
		}
	}
	if change.Truncated, change.MoreEdits = count < len(edits), len(edits)-len(change.Edits); change.Truncated {
		var whole strings.Builder
		for _, e := range edits {
			whole.WriteString(e.Old + "\n" + e.New + "\n")
		}
		change.WholeText = whole.String()
	}
}

// shapeOf is equal for the edits that only alter numbers in blocks that begin alike or in the same place.
func shapeOf(e compare.Edit) string {
	old, now := text.WithoutNumbers(e.Old), text.WithoutNumbers(e.New)
	if old == now && strings.HasPrefix(now, "#") {
		return "renumbered"
	}
	return old + "\n" + now
}

// aroundDifference cuts an edit that is too large by itself down to where it begins to differ.
func aroundDifference(edit store.Edit) store.Edit {
	const before, length = 200, maxEditBytes / 20
	same := text.SharedStart(edit.Old, edit.New)
	edit.Heading, edit.Row, edit.Cells = text.Clip(edit.Heading, length), text.Clip(edit.Row, length), nil
	edit.Old, edit.New = text.Clip(text.From(edit.Old, same-before), length), text.Clip(text.From(edit.New, same-before), length)
	return edit
}

// showOpening gives a new page's change the first of its own content. Template holds the texts that other pages have too.
func showOpening(change *store.Change, content []extract.Block, template map[string]bool) {
	// Labels and breadcrumbs above the heading make a poor opening.
	start := 0
	for i, block := range content[:min(len(content), openingBlocks)] {
		if len(block.Text) >= openingBytes/6 {
			break
		}
		if block.IsHeading {
			start = i
			break
		}
	}
	// So do a table of contents and the template's own lines, unless they are all that the page has.
	opening := content[start:]
	isOwn := func(b extract.Block) bool {
		return !b.IsLink() && !b.IsHeading && (!template[b.Text] || len(b.Text) >= openingBytes/6)
	}
	if first := slices.IndexFunc(opening, isOwn); first > 0 {
		above := slices.DeleteFunc(slices.Clone(opening[:first]), func(b extract.Block) bool { return !b.IsHeading })
		opening = append(above, opening[first:min(first+openingBlocks, len(opening))]...)
	}
	length := 0
	for _, block := range opening[:min(openingBlocks, len(opening))] {
		if length < openingBytes {
			change.Edits = append(change.Edits, store.Edit{New: text.Clip(block.Text, longestOpener)})
		}
		length += len(block.Text)
	}
	if change.Truncated = len(change.Edits) < len(content) || length > longestOpener; change.Truncated {
		change.WholeText = wholeText(content)
	}
}

func wholeText(content []extract.Block) string {
	var whole strings.Builder
	for _, block := range content {
		whole.WriteString(block.Text + "\n")
	}
	return whole.String()
}
