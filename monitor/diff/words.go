package diff

import (
	"whatsnew/monitor/noise/lang"

	"whatsnew/monitor/text"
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

// longestWithFigures bounds the time that looking for figures takes.
const longestWithFigures = 20_000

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

// split cuts a block into words and marks. A date, a price or a version is one word, so that it is marked whole.
func split(block string) (words []string, starts []int) {
	var figures []lang.Figure
	if len(block) <= longestWithFigures && text.HasDigit(block) {
		figures = lang.Figures(block)
	}
	end := 0
	for start, word := range text.Tokens(block) {
		if len(words) == maxWords {
			return append(words, block[start:]), append(starts, start)
		}
		if start+len(word) <= end {
			continue
		}
		start, end = max(start, end), start+len(word)
		for ; len(figures) > 0 && figures[0].Start < end; figures = figures[1:] {
			end = max(end, figures[0].End)
		}
		words, starts = append(words, block[start:end]), append(starts, start)
	}
	return words, starts
}
