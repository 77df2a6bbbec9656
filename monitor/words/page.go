package words

import (
	"slices"
)

// Page is a page's text, by how much a word counts there.
type Page struct {
	Title    string
	Headings string // with the description and keywords
	Labels   string // alt text
	Body     string
}

// Entry is a page as it is indexed.
type Entry struct {
	Terms    []Term // distinct, ascending
	Weights  []byte // of each term; a page's rank is the sum over the query's terms
	Sequence []byte
}

// Each place outweighs all the lesser ones together.
const (
	titleWeight   = 128
	headingWeight = 64
	labelWeight   = 32
	maxBodyWeight = 31
)

// Entry returns what the index is to hold of the page.
func (p Page) Entry() Entry {
	type use struct {
		weight byte  // from the places other than the body
		inBody int32 // how often
	}
	var (
		entry = Entry{Sequence: make([]byte, 0, len(p.Body)/2)}
		uses  = make(map[Term]use, min(len(p.Body)/12, 10_000))
	)
	for _, place := range []struct {
		text   string
		weight byte
	}{{p.Title, titleWeight}, {p.Headings, headingWeight}, {p.Labels, labelWeight}} {
		for w := range split(place.text) {
			entry.Sequence = appendToSequence(entry.Sequence, w.term)
			uses[w.term] = use{weight: uses[w.term].weight | place.weight}
			if place.weight == titleWeight {
				uses[titleTerm(w.term)] = use{}
			}
			if place.weight >= headingWeight {
				uses[headingTerm(w.term)] = use{}
			}
		}
		entry.Sequence = appendToSequence(entry.Sequence, 0) // no phrase runs from one place into the next
	}
	length := 0
	for w := range split(p.Body) {
		entry.Sequence = appendToSequence(entry.Sequence, w.term)
		u := uses[w.term]
		uses[w.term], length = use{u.weight, u.inBody + 1}, length+1
	}

	// Sorting a term and its weight as one number spares a look-up for each.
	weighted := make([]int64, 0, len(uses))
	for term, u := range uses {
		weighted = append(weighted, int64(term)<<8|int64(u.weight+bodyWeight(int(u.inBody), length)))
	}
	slices.Sort(weighted)
	entry.Terms, entry.Weights = make([]Term, len(weighted)), make([]byte, len(weighted))
	for i, pair := range weighted {
		entry.Terms[i], entry.Weights[i] = Term(pair>>8), byte(pair)
	}
	return entry
}

// bodyWeight is BM25's term frequency: it rises ever more slowly with a word's count, and
// falls with the length of the body.
func bodyWeight(count, length int) byte {
	const k1, b, usualLength = 1.2, 0.75, 500
	return byte(maxBodyWeight * float64(count) / (float64(count) + k1*(1-b+b*float64(length)/usualLength)))
}
