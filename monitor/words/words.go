// Package words turns pages and queries into the terms that search matches, and picks
// snippets. It does in Go what PostgreSQL's full-text search would do at three times the CPU
// and size, and that finds no phrase past a page's first 16,383 words.
package words

import (
	"encoding/binary"
	"iter"
	"strings"
	"sync"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/text"
)

const (
	maxWordBytes = 100       // anything longer is data, not a word
	maxWords     = 1_000_000 // of one text
	maxCached    = 50_000    // words whose terms are remembered
)

// Term is the hash of a word's English stem, without case or accents.
type Term = int32

// A word of a title or a heading has a second term, by which such pages are found first.
func titleTerm(t Term) Term   { return t ^ 0x5bd1e995 }
func headingTerm(t Term) Term { return t ^ 0x1b873593 }

// appendToSequence adds a word to a sequence. A page has a phrase if it has the phrase's
// terms, and the phrase's sequence is part of its own.
func appendToSequence(sequence []byte, t Term) []byte {
	return binary.BigEndian.AppendUint16(sequence, uint16(t))
}

// word is a word's term, and where it stands in the text.
type word struct {
	term       Term
	start, end int
}

// Stemming costs a hundred times what looking a word up does.
var termCaches = sync.Pool{New: func() any { return map[string]Term{} }}

// In "15900,15901" or "9:30" each number is something to find. The text keeps its length.
var numberSeparators = strings.NewReplacer(",", " ", ":", " ")

// split yields the words of a text. In scripts that are written without spaces each
// character is a word, and a search for several is one for a phrase.
func split(s string) iter.Seq[word] {
	return func(yield func(word) bool) {
		cache, count := termCaches.Get().(map[string]Term), 0
		defer termCaches.Put(cache)
		for start, written := range text.Words(numberSeparators.Replace(s)) {
			if len(written) > maxWordBytes {
				continue
			}
			term, cached := cache[written]
			if !cached {
				if len(cache) == maxCached {
					clear(cache)
				}
				term = termOf(written)
				cache[strings.Clone(written)] = term
			}
			if count++; count > maxWords || !yield(word{term, start, start + len(written)}) {
				return
			}
		}
	}
}

func termOf(written string) Term {
	stemmer := snowballstem.NewEnv(text.FoldAccents(written))
	english.Stem(stemmer)
	return Term(xxhash.Sum64String(stemmer.Current()))
}
