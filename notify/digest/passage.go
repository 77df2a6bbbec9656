package digest

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"whatsnew/monitor/diff"
	"whatsnew/monitor/text"
	"whatsnew/store"
)

const (
	arrow = " → "

	// shortValue is the most characters of a cell or a lone figure that is shown whole, before and after.
	shortValue = 40

	// maxTarget is the most characters of where a link leads, whose end often holds the difference.
	maxTarget = 300
)

// Passage is an edit as it is shown.
type Passage struct {
	Heading string      // empty if it is the previous passage's
	Op      diff.Op     // of the whole block; Equal if words within it changed, or it opens a new page
	Spans   []diff.Span // one Equal span, unless words within it changed
	Arrows  bool        // the spans read "old → new", so they need no marks

	OldPicture, NewPicture int64 // as in store.Edit
}

// MarkWords marks the words that an edit removed and added. A block that was
// mostly rewritten is one Removed span and one Added span.
func MarkWords(edit store.Edit) []diff.Span {
	spans := diff.Words(edit.Old, edit.New)
	kept := 0
	for _, span := range spans {
		if span.Op == diff.Equal {
			kept += len(span.Text)
		}
	}
	if len(spans) > 6 && kept*3 < min(len(edit.Old), len(edit.New)) {
		return []diff.Span{{Op: diff.Removed, Text: edit.Old}, {Op: diff.Added, Text: edit.New}}
	}
	return spans
}

// Path returns the headings that an edit stands under: "9. Transfers › Exceptions".
func Path(edit store.Edit) string {
	var headings []string
	for _, heading := range edit.Section() {
		headings = append(headings, text.Clip(text.Harmless(heading), maxTitle))
	}
	return strings.Join(headings, " › ")
}

// passages shows a change's edits, each in about so many characters. A new page's opening is not marked as added.
func passages(change store.Change, edits []store.Edit, characters int) []Passage {
	var (
		shown   []Passage
		section string
	)
	for _, edit := range edits {
		these := passagesOf(edit, characters)
		these[0].OldPicture, these[0].NewPicture = edit.OldPicture, edit.NewPicture
		path := Path(withoutTitle(edit, change.Title))
		switch {
		case change.Kind == store.KindNew && these[0].Op == diff.Added:
			these[0].Op = diff.Equal
		case path == section:
		case edit.Heading != "" && edit.Heading == edit.New: // the heading itself
			these[0].Heading = Path(withoutTitle(store.Edit{Parents: edit.Parents}, change.Title))
		case path == "": // or it would seem to stand under the heading before
			these[0].Heading = cmp.Or(Path(edit), "Elsewhere on the page")
		default:
			these[0].Heading = path
		}
		shown, section = append(shown, these...), path
	}
	return shown
}

// withoutTitle drops an edit's outermost heading if that only repeats the page's title.
func withoutTitle(edit store.Edit, title string) store.Edit {
	if section := edit.Section(); len(section) > 0 && section[0] == title {
		return store.Edit{Parents: section[1:]}
	}
	return edit
}

// passagesOf shows one edit, as one passage or more.
func passagesOf(edit store.Edit, characters int) []Passage {
	if cells := edit.ChangedCells(); len(cells) > 0 {
		return cellPassages(edit.Row, cells, characters)
	}
	if len(edit.Cells) > 0 && edit.New == "" {
		return blockPassages("", wholeRow(edit.Cells), "", characters)
	}
	if len(edit.Cells) > 0 && edit.Old == "" {
		return blockPassages("", "", wholeRow(edit.Cells), characters)
	}
	if edit.Old == edit.New && edit.OldPicture != edit.NewPicture { // only its picture differs
		what := "a picture was replaced"
		switch {
		case edit.OldPicture == 0:
			what = "a picture was added"
		case edit.NewPicture == 0:
			what = "a picture was removed"
		}
		label := prefix(cmp.Or(edit.New, edit.Row))
		return []Passage{{Spans: []diff.Span{{Text: label + what}}}}
	}
	if strings.Contains(edit.New, edit.Row) || strings.Contains(edit.Old, edit.Row) {
		edit.Row = "" // the text says it
	}
	return blockPassages(edit.Row, edit.Old, edit.New, characters)
}

// wholeRow spells out a row that came or went: "Item: B-150 · Wholesale: 7.44".
func wholeRow(cells []store.Cell) string {
	var parts []string
	for _, cell := range cells {
		if value := cmp.Or(cell.New, cell.Old); value != "" {
			parts = append(parts, prefix(cell.Column)+value)
		}
	}
	return strings.Join(parts, " · ")
}

// cellPassages puts a row's short cells on one line, "B-150, Wholesale: 7.44 → 77.77; Retail: 9 → 90",
// and marks the words in each of the others.
func cellPassages(row string, cells []store.Cell, characters int) []Passage {
	var (
		line   []diff.Span
		others []Passage
	)
	for i, cell := range cells {
		place := strings.Trim(row+", "+cell.Column, ", ")
		if row == cell.New || row == cell.Old {
			place = cell.Column
		}
		if characters < 0 {
			line = append(line, diff.Span{Text: " … and " + text.Count(len(cells)-i, "more cell")})
			break
		}
		switch {
		case !isShort(cell.Old) || !isShort(cell.New):
			others = append(others, blockPassages(place, cell.Old, cell.New, max(characters, 3*shortValue))...)
		case line == nil:
			line = beforeAndAfter(prefix(place), cell.Old, cell.New)
		default:
			line = append(line, beforeAndAfter("; "+prefix(cell.Column), cell.Old, cell.New)...)
		}
		characters -= utf8.RuneCountInString(cell.Column + cell.Old + cell.New)
	}
	switch {
	case len(line) == 0:
		return others
	case len(line) == 1: // only the count of the rest
		return append(others, Passage{Spans: line})
	}
	return append([]Passage{{Spans: line, Arrows: true}}, others...)
}

// blockPassages shows a block of text behind a label, which may be empty.
func blockPassages(label, before, after string, characters int) []Passage {
	label, before, after = prefix(label), text.Harmless(before), text.Harmless(after)
	whole := func(op diff.Op, block string) Passage {
		return Passage{Op: op, Spans: []diff.Span{{Text: label + text.Clip(block, characters)}}}
	}
	switch {
	case before == after:
		return []Passage{whole(diff.Equal, after)}
	case before == "":
		return []Passage{whole(diff.Added, after)}
	case after == "":
		return []Passage{whole(diff.Removed, before)}
	}
	if spans := retargeted(label, before, after, characters); spans != nil {
		return []Passage{{Spans: spans, Arrows: true}}
	}
	spans := MarkWords(store.Edit{Old: before, New: after})
	replaced := len(spans) == 2 && spans[0].Op == diff.Removed && spans[1].Op == diff.Added
	switch {
	case isShort(before) && isShort(after) && (replaced || isFigure(before) && isFigure(after)):
		return []Passage{{Spans: beforeAndAfter(label, before, after), Arrows: true}}
	case replaced:
		return []Passage{whole(diff.Removed, before), whole(diff.Added, after)}
	}
	return []Passage{{Spans: labelled(label, shorten(spans, characters))}}
}

// target matches where a link leads or what is embedded, as an edit spells it out: [link: URL],
// [link "its words": URL] or [picture: NAME].
var target = text.Pattern(` ?\[([a-z]+(?: "(?:[^"\\]|\\.)*")?): ([^\]]+)\]`)

// retargeted shows a block whose words are the same while its links differ: "Pay online, link: old → new".
// It returns nil for any other.
func retargeted(label, before, after string, characters int) (spans []diff.Span) {
	olds, news := target().FindAllStringSubmatch(before, -1), target().FindAllStringSubmatch(after, -1)
	if len(olds) == 0 || len(olds) > 3 || target().ReplaceAllString(before, "[$1]") != target().ReplaceAllString(after, "[$1]") {
		return nil
	}
	lead := label + strings.TrimRight(text.Clip(target().ReplaceAllString(after, ""), characters), ".,;:")
	for i := range min(len(olds), len(news)) {
		if olds[i][2] != news[i][2] {
			if lead != "" || spans != nil {
				lead += ", "
			}
			spans = append(
				spans,
				beforeAndAfter(lead+prefix(news[i][1]), text.Clip(olds[i][2], maxTarget), text.Clip(news[i][2], maxTarget))...)
			lead = ""
		}
	}
	return spans
}

func beforeAndAfter(label, before, after string) []diff.Span {
	const empty = "(empty)"
	return labelled(label, []diff.Span{
		{Op: diff.Removed, Text: cmp.Or(text.Harmless(before), empty)}, {Text: arrow},
		{Op: diff.Added, Text: cmp.Or(text.Harmless(after), empty)},
	})
}

func labelled(label string, spans []diff.Span) []diff.Span {
	if label == "" {
		return spans
	}
	return slices.Insert(spans, 0, diff.Span{Text: label})
}

// prefix returns a label as it stands before what it names, or nothing for none.
func prefix(label string) string {
	if label == "" {
		return ""
	}
	return strings.TrimSuffix(text.Clip(text.Harmless(label), maxTitle), ":") + ": "
}

func isShort(value string) bool { return utf8.RuneCountInString(value) <= shortValue }

// isFigure reports whether a block is a number with no more than a unit.
func isFigure(block string) bool { return text.HasDigit(block) && !text.HasLetters(block, 4) }
