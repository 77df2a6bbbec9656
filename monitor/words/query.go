package words

import (
	"errors"
	"strings"
	"unicode"
)

const maxQueryWords = 32

// The reasons why a query cannot be searched for.
var (
	ErrNoWords      = errors.New("there is no word to look for; give at least one without a minus sign")
	ErrTooManyWords = errors.New("that is too long to search for; give at most 32 words")
)

// Query is what someone searches for.
type Query struct {
	Match string  // in to_tsquery's syntax
	Words string  // likewise, asking only that the wanted words be present
	Pairs []int32 // of its phrases
	words []string
}

// ParseQuery reads words that must all be present, "phrases in quotes", and either with a
// minus sign in front to leave pages out.
func ParseQuery(typed string) (Query, error) {
	var (
		q     Query
		terms []string
		count int
	)
	for _, term := range cutTerms(typed) {
		var phrase []string
		for w := range split(term) {
			if count++; count > maxQueryWords {
				return Query{}, ErrTooManyWords
			}
			phrase = append(phrase, w.folded)
		}
		switch {
		case len(phrase) == 0:
		case term[0] == '-' && !strings.HasPrefix(term, "--"): // --verbose is something to find
			terms = append(terms, "!("+strings.Join(phrase, " <-> ")+")")
		default:
			terms = append(terms, strings.Join(phrase, " <-> "))
			q.words, q.Pairs = append(q.words, phrase...), append(q.Pairs, Pairs(phrase...)...)
		}
	}
	if len(q.words) == 0 {
		return Query{}, ErrNoWords
	}
	q.Match, q.Words = strings.Join(terms, " & "), strings.Join(q.words, " & ")
	return q, nil
}

// cutTerms cuts at the spaces that are outside quotes.
func cutTerms(typed string) (terms []string) {
	start, quoted := 0, false
	for i, r := range typed {
		if strings.ContainsRune(`"“”„«»`, r) {
			quoted = !quoted
		} else if unicode.IsSpace(r) && !quoted {
			terms, start = append(terms, strings.TrimSpace(typed[start:i])), i
		}
	}
	return append(terms, strings.TrimSpace(typed[start:]))
}
