package digest

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"whatsnew/monitor/diff"
	"whatsnew/monitor/text"
)

// aside is the most characters kept on either side of changed words, in a block too long to show whole.
const aside = 110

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
