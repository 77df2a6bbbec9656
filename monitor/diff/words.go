package diff

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Op says what became of a span.
type Op int

// The fates of a span.
const (
	Equal Op = iota
	Removed
	Added
)

// Span is a run of text with one fate.
type Span struct {
	Op   Op
	Text string
}

// maxWords bounds the memory that marking one block takes.
const maxWords = 200_000

// Words marks the words that differ. The spans that are not Added spell before,
// and those that are not Removed spell after. Where words were replaced, the
// Removed span comes first.
func Words(before, after string) []Span {
	oldWords, oldStarts := split(before)
	newWords, newStarts := split(after)
	var spans []Span
	oldAt, newAt, equalFrom := 0, 0, 0
	flush := func(oldEnd, newEnd int) {
		removed, added := before[oldAt:oldEnd], after[newAt:newEnd]
		if removed == added {
			return
		}
		lead, trail := sharedSpace(removed, added)
		spans = appendSpan(spans, Equal, before[equalFrom:oldAt+lead])
		spans = appendSpan(spans, Removed, removed[lead:len(removed)-trail])
		spans = appendSpan(spans, Added, added[lead:len(added)-trail])
		equalFrom = oldEnd - trail
	}
	matches := Common(oldWords, newWords)
	for k, m := range matches {
		if isCoincidence(matches, k, oldWords[m.Old]) {
			continue
		}
		flush(oldStarts[m.Old], newStarts[m.New])
		oldAt, newAt = oldStarts[m.Old]+len(oldWords[m.Old]), newStarts[m.New]+len(newWords[m.New])
	}
	flush(len(before), len(after))
	return appendSpan(spans, Equal, before[equalFrom:])
}

// isCoincidence reports whether a match is a lone short word or mark amid
// rewritten text, where keeping it would only chop the sentence up.
func isCoincidence(matches []Match, k int, word string) bool {
	if len(word) > 3 || k == 0 || k == len(matches)-1 {
		return false
	}
	previous, m, next := matches[k-1], matches[k], matches[k+1]
	return m.Old-previous.Old+m.New-previous.New > 4 && next.Old-m.Old+next.New-m.New > 4
}

// sharedSpace measures the white space that both texts start and end with.
func sharedSpace(a, b string) (lead, trail int) {
	shortest := min(len(a), len(b))
	for lead < shortest && a[lead] == b[lead] && a[lead] <= ' ' {
		lead++
	}
	for lead+trail < shortest && a[len(a)-1-trail] == b[len(b)-1-trail] && a[len(a)-1-trail] <= ' ' {
		trail++
	}
	return lead, trail
}

func appendSpan(spans []Span, op Op, text string) []Span {
	if text == "" {
		return spans
	}
	return append(spans, Span{op, text})
}

func split(text string) (words []string, starts []int) {
	for start, word := range tokens(text) {
		if len(words) == maxWords {
			return append(words, text[start:]), append(starts, start)
		}
		words, starts = append(words, word), append(starts, start)
	}
	return words, starts
}

// tokens yields the words and marks of a text with their offsets. A number such
// as 1,250.50 or 09:30 is one word, and so is each character of a script that is
// written without spaces.
func tokens(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for start := 0; start < len(text); {
			first, size := utf8.DecodeRuneInString(text[start:])
			end := start + size
			if !unicode.IsSpace(first) {
				end = wordEnd(text, end, first)
				if !yield(start, text[start:end]) {
					return
				}
			}
			start = end
		}
	}
}

func wordEnd(text string, end int, first rune) int {
	spelled := isSpelled(first)
	for last := first; end < len(text); {
		r, size := utf8.DecodeRuneInString(text[end:])
		inNumber := isDigit(last) && strings.ContainsRune(".,:", r) && end+1 < len(text) && isDigit(rune(text[end+1]))
		continues := spelled && (isSpelled(r) || inNumber) || r >= utf8.RuneSelf && unicode.IsMark(r)
		if !continues {
			break
		}
		last, end = r, end+size
	}
	return end
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// isSpelled reports whether r is a letter or digit of a script that puts spaces between words.
func isSpelled(r rune) bool {
	if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
		return false
	}
	const firstUnspaced = 0x0E00
	return r < firstUnspaced ||
		!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// Vocabulary is the words of a text, whatever their case.
type Vocabulary map[string]bool

// VocabularyOf collects a text's words.
func VocabularyOf(text string) Vocabulary {
	v := Vocabulary{}
	for _, word := range tokens(strings.ToLower(text)) {
		if first, _ := utf8.DecodeRuneInString(word); unicode.IsLetter(first) || unicode.IsDigit(first) {
			v[word] = true
		}
	}
	return v
}

// Lacks counts the words of other that v does not have.
func (v Vocabulary) Lacks(other Vocabulary) (n int) {
	for word := range other {
		if !v[word] {
			n++
		}
	}
	return n
}
