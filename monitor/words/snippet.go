package words

import (
	"encoding/json"
	"slices"
	"strings"
)

// A snippet shows this many words, a few of them before the first match.
const (
	snippetWords = 36
	leadingWords = 8
)

// Part is a run of a snippet's text.
type Part struct {
	Text  string
	Match bool
}

// Snippet is an excerpt with the words that matched told from the rest.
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

// Snippet returns the first stretch of text that shows the most of the query's words, or
// the opening if none is there. stems are those words as the index holds them.
func (q Query) Snippet(text string, stems []string) Snippet {
	var (
		window, best []located
		bestCount    int
		seen         int
	)
	consider := func() {
		if count := distinctMatches(window); best == nil || count > bestCount {
			best, bestCount = slices.Clone(window), count
		}
	}
	for w := range split(text) {
		if seen++; len(window) == snippetWords {
			window = window[1:]
		}
		window = append(window, located{w, q.matches(w.folded, stems)})
		if seen == snippetWords || seen > snippetWords && window[leadingWords].match != "" {
			consider()
			if bestCount >= len(stems) && !slices.ContainsFunc(window[snippetWords-leadingWords:], located.isMatch) {
				break
			}
		}
	}
	consider()
	return excerpt(text, best)
}

// located is a word of the text, with the stem or query word that it matches, if any.
type located struct {
	word
	match string
}

func (l located) isMatch() bool { return l.match != "" }

func distinctMatches(window []located) int {
	var found []string
	for _, w := range window {
		if w.isMatch() && !slices.Contains(found, w.match) {
			found = append(found, w.match)
		}
	}
	return len(found)
}

// matches guesses which stem a word has: a stem is nearly always its word's beginning.
func (q Query) matches(folded string, stems []string) string {
	const longestEnding = 5
	for _, stem := range stems {
		ending, begins := strings.CutPrefix(folded, stem)
		if begins && (ending == "" || len(stem) > 2 && len(ending) <= min(longestEnding, len(stem))) {
			return stem
		}
		if root, ok := strings.CutSuffix(stem, "i"); ok && folded == root+"y" {
			return stem
		}
	}
	if slices.Contains(q.words, folded) {
		return folded
	}
	return ""
}

func excerpt(text string, window []located) (snippet Snippet) {
	if len(window) == 0 {
		return nil
	}
	at, plain := window[0].start, ""
	if at > 0 {
		plain = "…"
	}
	for _, w := range window {
		plain += gap(text[at:w.start])
		if at = w.end; w.isMatch() {
			snippet, plain = append(snippet, Part{plain, false}, Part{text[w.start:w.end], true}), ""
		} else {
			plain += text[w.start:w.end]
		}
	}
	if rest := text[at:]; len(rest) <= 2 {
		plain += rest
	} else {
		plain += "…"
	}
	return append(snippet, Part{plain, false})
}

// gap shortens what stands between two words, which may be a whole line of dashes or data.
func gap(between string) string {
	if len(between) > 24 {
		return " … "
	}
	return between
}
