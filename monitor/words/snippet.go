package words

import (
	"encoding/json"
	"math/bits"
	"slices"
	"sort"
	"strings"
)

// A snippet is about this many bytes long, a few of them before the first match.
const (
	snippetBytes = 200
	leadingBytes = 45
)

// Part is a run of a snippet's text.
type Part struct {
	Text  string
	Match bool
}

// Snippet is an excerpt with the words that matched marked.
type Snippet []Part

// String returns the excerpt as plain text.
func (s Snippet) String() string {
	var text strings.Builder
	for _, part := range s {
		text.WriteString(part.Text)
	}
	return text.String()
}

// MarshalJSON gives the plain text.
func (s Snippet) MarshalJSON() ([]byte, error) { return json.Marshal(s.String()) }

// FirstMatch returns the first marked words, or "".
func (s Snippet) FirstMatch() string {
	if i := slices.IndexFunc(s, func(p Part) bool { return p.Match }); i >= 0 {
		return s[i].Text
	}
	return ""
}

// match is a place where a text has one of the wanted phrases.
type match struct{ phrase, start, end int }

// Snippet returns the first stretch of text that shows the most of the wanted words and
// phrases, or the opening if none is there.
func (q Query) Snippet(text string) Snippet {
	words := slices.Collect(split(text))
	if len(words) == 0 {
		return nil
	}
	matches := q.matches(words)
	from, to := 0, snippetBytes
	if matches = bestMatches(matches); len(matches) > 0 {
		last := matches[len(matches)-1]
		from = min(matches[0].start-leadingBytes, len(text)-snippetBytes)
		to = max(last.end, max(from, 0)+snippetBytes)
	}
	first := sort.Search(len(words)-1, func(i int) bool { return words[i].start >= from })
	end := sort.Search(len(words), func(i int) bool { return words[i].end > to })
	return excerpt(text, words[first].start, words[max(end-1, first)].end, matches)
}

// matches returns the places of the wanted phrases, in order.
func (q Query) matches(words []word) (found []match) {
	for i, w := range words {
		for n, phrase := range q.Wanted {
			if phrase[0] != w.term || i+len(phrase) > len(words) {
				continue
			}
			run := words[i : i+len(phrase)]
			if slices.EqualFunc(run, phrase, func(w word, t Term) bool { return w.term == t }) {
				found = append(found, match{n, w.start, run[len(run)-1].end})
			}
		}
	}
	return found
}

// bestMatches returns the first run of matches that fits in a snippet and has the most different phrases.
func bestMatches(matches []match) (best []match) {
	most := 0
	for i, first := range matches {
		var phrases uint64 // a bit for each
		end := i
		for ; end < len(matches) && matches[end].start < first.start+snippetBytes-leadingBytes; end++ {
			phrases |= 1 << matches[end].phrase
		}
		if count := bits.OnesCount64(phrases); count > most {
			best, most = matches[i:end], count
		}
	}
	return best
}

// excerpt returns text[from:to] with the matches marked, and an ellipsis where it is cut.
func excerpt(text string, from, to int, matches []match) (snippet Snippet) {
	const punctuation = 6 // bytes, which are shown at either end of the text
	opening, closing := "…", "…"
	if from <= punctuation {
		opening = text[:from]
	}
	for _, m := range matches {
		if m.end > from { // phrases may overlap
			start := max(m.start, from)
			snippet = append(snippet, Part{opening + text[from:start], false}, Part{text[start:m.end], true})
			from, opening = m.end, ""
		}
	}
	if to = max(to, from); len(text)-to <= punctuation {
		closing = text[to:]
	}
	return append(snippet, Part{opening + text[from:to] + closing, false})
}
