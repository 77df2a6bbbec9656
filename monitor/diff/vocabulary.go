package diff

import (
	"strings"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/text"
)

// Vocabulary is a set of words, whatever their case, by their hashes.
type Vocabulary map[uint32]struct{}

func hashWord(word string) uint32 { return uint32(xxhash.Sum64String(word)) }

// Add adds the words of some texts.
func (v Vocabulary) Add(texts ...string) {
	for _, s := range texts {
		for _, word := range text.Words(strings.ToLower(s)) {
			v[hashWord(word)] = struct{}{}
		}
	}
}

// Has reports whether a word in lower case is in the set.
func (v Vocabulary) Has(word string) bool {
	_, found := v[hashWord(word)]
	return found
}

// Lacking returns the words of a text that are not in the set, in lower case.
func (v Vocabulary) Lacking(s string) (words []string) {
	for _, word := range text.Words(strings.ToLower(s)) {
		if !v.Has(word) {
			words = append(words, word)
		}
	}
	return words
}

// Overlap returns the share of the larger set that both have, from 0 to 1.
func (v Vocabulary) Overlap(other Vocabulary) float64 {
	shared := 0
	for hash := range v {
		if _, found := other[hash]; found {
			shared++
		}
	}
	return float64(shared) / float64(max(len(v), len(other), 1))
}
