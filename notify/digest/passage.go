package digest

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"whatsnew/monitor/diff"
	"whatsnew/store"
)

const (
	ellipsis = "…"

	// aside is the most characters kept on either side of changed words, in a block too long to show whole.
	aside = 110
)

// Passage is an edit as it is shown.
type Passage struct {
	Heading string      // empty if it is the previous passage's
	Op      diff.Op     // of the whole block; Equal if words within it changed, or it opens a new page
	Spans   []diff.Span // one Equal span, unless words within it changed
}

// Harmless returns text on one line, with nothing in it that a terminal would obey or
// that would reverse the text after it.
func Harmless(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\u2028' || r == '\u2029' || unicode.IsControl(r) && unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r):
			return utf8.RuneError
		case '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069':
			return -1
		}
		return r
	}, text)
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

// passages shows each edit in about so many characters. An opening is not marked as added.
func passages(edits []store.Edit, characters int, opening bool) []Passage {
	var (
		shown   []Passage
		section string
	)
	for _, edit := range edits {
		edit.Old, edit.New = Harmless(edit.Old), Harmless(edit.New)
		start := len(shown)
		spans := MarkWords(edit)
		rewritten := len(spans) == 2 && spans[0].Op == diff.Removed && spans[1].Op == diff.Added && len(edit.Old)+len(edit.New) > aside/2
		if len(spans) == 1 || rewritten {
			for _, span := range spans {
				if opening && span.Op == diff.Added {
					span.Op = diff.Equal
				}
				shown = append(shown, Passage{Op: span.Op, Spans: []diff.Span{{Text: Clip(span.Text, characters)}}})
			}
		} else {
			shown = append(shown, Passage{Spans: shorten(spans, characters)})
		}
		if edit.Heading != section && edit.Heading != edit.New && !opening {
			shown[start].Heading = Clip(Harmless(edit.Heading), maxTitle)
		}
		section = edit.Heading
	}
	return shown
}

// shorten keeps the changed words with their sentences, as far as they fit.
func shorten(spans []diff.Span, characters int) []diff.Span {
	length := 0
	for _, span := range spans {
		length += utf8.RuneCountInString(span.Text)
	}
	if characters == All || length <= min(characters, 2*aside) {
		return spans
	}
	around, changed := min(aside, characters/3), characters/2
	for i, span := range spans {
		switch {
		case span.Op != diff.Equal:
			span.Text = Clip(span.Text, changed)
		case i == 0:
			span.Text = sentenceStart(span.Text, around)
		case i == len(spans)-1:
			span.Text = sentenceEnd(span.Text, around)
		case utf8.RuneCountInString(span.Text) > 2*around:
			span.Text = strings.TrimRight(sentenceEnd(span.Text, around), " "+ellipsis) + " " + ellipsis + " " +
				strings.TrimLeft(sentenceStart(span.Text, around), ellipsis)
		}
		if span.Op == diff.Equal && i > 0 && i < len(spans)-1 && characters < 0 {
			return append(spans[:i], diff.Span{Text: " " + ellipsis})
		}
		spans[i] = span
		characters -= utf8.RuneCountInString(span.Text)
	}
	return slices.DeleteFunc(spans, func(span diff.Span) bool { return span.Text == "" })
}

// endsSentence reports whether a sentence ends with text[i].
func endsSentence(text []rune, i int) bool {
	return strings.ContainsRune("。！？", text[i]) ||
		strings.ContainsRune(".!?", text[i]) && i+2 < len(text) && text[i+1] == ' ' && unicode.IsUpper(text[i+2])
}

// sentenceEnd returns the start of text, up to the end of a sentence or at most so many characters.
func sentenceEnd(text string, characters int) string {
	runes := []rune(text)
	for i := range min(len(runes), characters) {
		if endsSentence(runes, i) {
			return string(runes[:i+1])
		}
	}
	return Clip(text, characters)
}

// sentenceStart returns the end of text, from the start of a sentence or at most so many characters.
func sentenceStart(text string, characters int) string {
	runes := []rune(text)
	from := max(0, len(runes)-characters)
	for i := len(runes) - 2; i >= from; i-- {
		if endsSentence(runes, i) {
			return strings.TrimLeft(string(runes[i+1:]), " ")
		}
	}
	if from == 0 {
		return text
	}
	if space := slices.Index(runes[from:], ' '); space >= 0 && space < characters/2 {
		from += space + 1
	}
	return ellipsis + string(runes[from:])
}

// Clip cuts text to at most so many characters, between words where it can, and marks the cut.
func Clip(text string, characters int) string {
	if utf8.RuneCountInString(text) <= characters {
		return text
	}
	cut := string([]rune(text)[:max(0, characters-1)])
	if space := strings.LastIndexByte(cut, ' '); space > len(cut)*2/3 {
		cut = cut[:space]
	}
	return cut + ellipsis
}
