package digest

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"whatsnew/monitor/diff"
	"whatsnew/monitor/text"
	"whatsnew/store"
)

const (
	// aside is the most characters kept on either side of changed words, in a block too long to show whole.
	aside = 110
)

// Passage is an edit as it is shown.
type Passage struct {
	Heading string      // empty if it is the previous passage's
	Op      diff.Op     // of the whole block; Equal if words within it changed, or it opens a new page
	Spans   []diff.Span // one Equal span, unless words within it changed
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
		edit.Old, edit.New = text.Harmless(edit.Old), text.Harmless(edit.New)
		start := len(shown)
		spans := MarkWords(edit)
		rewritten := len(spans) == 2 && spans[0].Op == diff.Removed && spans[1].Op == diff.Added && len(edit.Old)+len(edit.New) > aside/2
		if len(spans) == 1 || rewritten {
			for _, span := range spans {
				if opening && span.Op == diff.Added {
					span.Op = diff.Equal
				}
				shown = append(shown, Passage{Op: span.Op, Spans: []diff.Span{{Text: text.Clip(span.Text, characters)}}})
			}
		} else {
			shown = append(shown, Passage{Spans: shorten(spans, characters)})
		}
		if edit.Heading != section && edit.Heading != edit.New && !opening {
			shown[start].Heading = text.Clip(text.Harmless(edit.Heading), maxTitle)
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
			span.Text = text.Clip(span.Text, changed)
		case i == 0:
			span.Text = sentenceStart(span.Text, around)
		case i == len(spans)-1:
			span.Text = sentenceEnd(span.Text, around)
		case utf8.RuneCountInString(span.Text) > 2*around:
			span.Text = strings.TrimRight(sentenceEnd(span.Text, around), " "+text.Ellipsis) + " " + text.Ellipsis + " " +
				strings.TrimLeft(sentenceStart(span.Text, around), text.Ellipsis)
		}
		if span.Op == diff.Equal && i > 0 && i < len(spans)-1 && characters < 0 {
			return append(spans[:i], diff.Span{Text: " " + text.Ellipsis})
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
func sentenceEnd(s string, characters int) string {
	runes := []rune(s)
	for i := range min(len(runes), characters) {
		if endsSentence(runes, i) {
			return string(runes[:i+1])
		}
	}
	return text.Clip(s, characters)
}

// sentenceStart returns the end of text, from the start of a sentence or at most so many characters.
func sentenceStart(s string, characters int) string {
	runes := []rune(s)
	from := max(0, len(runes)-characters)
	for i := len(runes) - 2; i >= from; i-- {
		if endsSentence(runes, i) {
			return strings.TrimLeft(string(runes[i+1:]), " ")
		}
	}
	if from == 0 {
		return s
	}
	if space := slices.Index(runes[from:], ' '); space >= 0 && space < characters/2 {
		from += space + 1
	}
	return text.Ellipsis + string(runes[from:])
}
