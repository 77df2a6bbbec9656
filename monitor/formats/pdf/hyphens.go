package pdf

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// vocabulary holds a document's words, and its pairs of words with a hyphen
// between, as they are written away from the ends of lines. It tells a word
// that was divided from one that has a hyphen of its own.
type vocabulary map[string]bool

func newVocabulary(pages []page) vocabulary {
	words := make(vocabulary)
	divided := false
	for _, p := range pages {
		for _, l := range p.lines {
			text := strings.ToLower(l.text)
			if divided {
				text = strings.TrimLeftFunc(text, unicode.IsLetter)
			}
			if divided = hyphenated(l); divided {
				text = strings.TrimRightFunc(strings.TrimSuffix(text, string(breakHyphen)), unicode.IsLetter)
			}
			for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
				words[word] = true
			}
			for before, after, found := strings.Cut(text, "-"); found; before, after, found = strings.Cut(after, "-") {
				words[lastWord(before)+"-"+firstWord(after)] = true
			}
		}
	}
	return words
}

func firstWord(text string) string {
	return text[:len(text)-len(strings.TrimLeftFunc(text, unicode.IsLetter))]
}

func lastWord(text string) string {
	return text[len(strings.TrimRightFunc(text, unicode.IsLetter)):]
}

// ownsHyphen reports whether the hyphen between two lines is part of the text.
func (words vocabulary) ownsHyphen(above, below string) bool {
	head, tail := lastWord(above), firstWord(below)
	end, _ := utf8.DecodeLastRuneInString(head)
	start, _ := utf8.DecodeRuneInString(tail)
	if head == "" || tail == "" || unicode.IsUpper(end) != unicode.IsUpper(start) {
		return true
	}
	head, tail = strings.ToLower(head), strings.ToLower(tail)
	const shortest = 3 // "in" and "to" are more often syllables than words
	return words[head+"-"+tail] || !words[head+tail] && words[head] && words[tail] && min(len(head), len(tail)) >= shortest
}

// join makes one text of a paragraph's lines.
func (words vocabulary) join(lines []line) string {
	var text strings.Builder
	for i, l := range lines {
		part, divided := strings.CutSuffix(l.text, string(breakHyphen))
		text.WriteString(strings.ReplaceAll(part, "\u00ad", ""))
		next := ""
		if i+1 < len(lines) {
			next = lines[i+1].text
		}
		end, _ := utf8.DecodeLastRuneInString(part)
		start, _ := utf8.DecodeRuneInString(next)
		switch {
		case divided:
			if words.ownsHyphen(part, next) {
				text.WriteByte('-')
			}
		case next == "", end == '\u00ad', unspaced(end) && unspaced(start):
		case strings.ContainsRune("-/–—", end) && !strings.HasSuffix(part, " "+string(end)):
		default:
			text.WriteByte(' ')
		}
	}
	return text.String()
}
