package words

import (
	"errors"
	"slices"
	"strings"
	"unicode"
)

const maxQueryWords = 32

// The reasons why a query cannot be searched for.
var (
	ErrNoWords      = errors.New("there is no word to look for; give at least one without a minus sign")
	ErrTooManyWords = errors.New("that is too long to search for; give at most 32 words")
)

// Phrase is one word, or several that follow one another.
type Phrase []Term

// Sequence returns what an Entry's Sequence holds where the page has the phrase.
func (p Phrase) Sequence() (sequence []byte) {
	for _, term := range p {
		sequence = appendToSequence(sequence, term)
	}
	return sequence
}

// Query is what someone searches for.
type Query struct {
	Wanted   []Phrase // a page must have all of these
	Unwanted []Phrase // and none of these
}

// Terms returns the wanted words' terms: as a page has them anywhere, as it has them in its
// title or headings, and as it has them in its title.
func (q Query) Terms() (anywhere, inHeadings, inTitle []Term) {
	anywhere = slices.Compact(slices.Sorted(slices.Values(slices.Concat(q.Wanted...))))
	for _, term := range anywhere {
		inHeadings, inTitle = append(inHeadings, headingTerm(term)), append(inTitle, titleTerm(term))
	}
	return anywhere, inHeadings, inTitle
}

// ParseQuery reads words that must all be present, "phrases in quotes", and either with a
// minus sign in front to leave pages out. Words with no space between them, as in AB-15900,
// are a phrase too.
func ParseQuery(typed string) (q Query, err error) {
	count := 0
	for _, part := range cutAtSpaces(typed) {
		var phrase Phrase
		for w := range split(part) {
			if count++; count > maxQueryWords {
				return Query{}, ErrTooManyWords
			}
			phrase = append(phrase, w.term)
		}
		switch {
		case len(phrase) == 0:
		case part[0] == '-' && !strings.HasPrefix(part, "--"): // --verbose is something to find
			q.Unwanted = append(q.Unwanted, phrase)
		default:
			q.Wanted = append(q.Wanted, phrase)
		}
	}
	if len(q.Wanted) == 0 {
		return Query{}, ErrNoWords
	}
	return q, nil
}

// cutAtSpaces cuts at the spaces that are outside quotes.
func cutAtSpaces(typed string) (parts []string) {
	start, quoted := 0, false
	for i, r := range typed {
		if strings.ContainsRune(`"“”„«»「」`, r) {
			quoted = !quoted
		} else if unicode.IsSpace(r) && !quoted {
			parts, start = append(parts, strings.TrimSpace(typed[start:i])), i
		}
	}
	return append(parts, strings.TrimSpace(typed[start:]))
}
