package monitor

import (
	"slices"
	"strings"
	"unicode/utf8"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/extract"
	"whatsnew/store"
)

// What a change shows of a page. The rest is in its versions, and for keywords in its WholeText.
const (
	maxEdits     = 200
	maxEditBytes = 100 << 10

	openingBlocks = 8
	openingBytes  = 600 // the block that reaches this is the last
	longestOpener = 4 << 10
)

// showEdits gives a change as many whole edits as fit, in their order. What the page now
// says has first claim on half of the room, however much was removed above it.
func showEdits(change *store.Change, edits []compare.Edit) {
	shown, count, size := make([]bool, len(edits)), 0, 0
	take := func(mostEdits, mostBytes int, wanted func(compare.Edit) bool) {
		for i, e := range edits {
			if shown[i] || !wanted(e) {
				continue
			}
			length := len(e.Heading) + len(e.Old) + len(e.New)
			if count == mostEdits || size+length > mostBytes {
				return
			}
			shown[i], count, size = true, count+1, size+length
		}
	}
	take(maxEdits/2, maxEditBytes/2, func(e compare.Edit) bool { return e.New != "" })
	take(maxEdits, maxEditBytes, func(compare.Edit) bool { return true })
	change.Truncated = count < len(edits)
	for i, e := range edits {
		if edit := (store.Edit{Heading: e.Heading, Old: e.Old, New: e.New}); shown[i] {
			change.Edits = append(change.Edits, edit)
		} else if i == 0 && count == 0 {
			change.Edits = append(change.Edits, aroundDifference(edit))
		}
	}
	if change.Truncated {
		var whole strings.Builder
		for _, e := range edits {
			whole.WriteString(e.Old + "\n" + e.New + "\n")
		}
		change.WholeText = whole.String()
	}
}

// aroundDifference cuts an edit that is too large by itself down to where it begins to differ.
func aroundDifference(edit store.Edit) store.Edit {
	const before, length = 200, maxEditBytes / 10
	same := 0
	for same < min(len(edit.Old), len(edit.New)) && edit.Old[same] == edit.New[same] {
		same++
	}
	start := max(same-before, 0)
	edit.Heading = excerpt(edit.Heading, 0, length)
	edit.Old, edit.New = excerpt(edit.Old, start, length), excerpt(edit.New, start, length)
	return edit
}

// excerpt returns about length bytes of text from start on, with a mark where it is cut.
func excerpt(text string, start, length int) string {
	boundary := func(at int) int {
		for at < len(text) && !utf8.RuneStart(text[at]) {
			at++
		}
		return min(at, len(text))
	}
	start, end := boundary(start), boundary(start+length)
	part := text[start:end]
	if start > 0 {
		part = "…" + part
	}
	if end < len(text) {
		part += "…"
	}
	return part
}

// showOpening gives a new page's change the first of its content.
func showOpening(change *store.Change, doc *extract.Document) {
	content := doc.Content()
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
	opening := content[start:]
	// So does a table of contents, unless links are all that the page has.
	isText := func(b extract.Block) bool { return !b.IsLink() && !b.IsHeading }
	if first := slices.IndexFunc(opening, isText); first > 0 {
		above := slices.DeleteFunc(slices.Clone(opening[:first]), func(b extract.Block) bool { return !b.IsHeading })
		opening = append(above, opening[first:min(first+openingBlocks, len(opening))]...)
	}
	length := 0
	for _, block := range opening[:min(openingBlocks, len(opening))] {
		if length < openingBytes {
			change.Edits = append(change.Edits, store.Edit{New: excerpt(block.Text, 0, longestOpener)})
		}
		length += len(block.Text)
	}
	if change.Truncated = len(change.Edits) < len(content) || length > longestOpener; change.Truncated {
		var whole strings.Builder
		for _, block := range content {
			whole.WriteString(block.Text + "\n")
		}
		change.WholeText = whole.String()
	}
}
