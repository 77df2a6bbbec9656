package diff

import (
	"slices"

	"github.com/cespare/xxhash/v2"
)

// Pair is one row of an alignment: a block that was kept, edited, removed (New
// is -1) or added (Old is -1).
type Pair struct {
	Old, New int
	Equal    bool
}

const (
	sketchSize = 48        // words that stand for a block
	alike      = 0.4       // the least similarity of a block and its edited form
	probes     = 1_000_000 // comparisons of sketches in one alignment, roughly
)

// Blocks aligns two lists of blocks. Every index of each list appears once, in
// order, and a block that was edited is paired with what it became.
func Blocks(before, after []string) []Pair {
	matches := common(before, after)
	unmatched := len(before) + len(after) - 2*len(matches)
	a := aligner{before: before, after: after, reach: min(max(probes/(unmatched+1), 2), 200)}
	a.pairs = make([]Pair, 0, len(matches)+unmatched)
	for _, m := range matches {
		a.pairSimilar(m)
		a.pair(true)
	}
	a.pairSimilar(match{len(before), len(after)})
	return a.pairs
}

type aligner struct {
	before, after []string
	reach         int   // how far ahead an edited block is looked for
	at            match // the first blocks not aligned yet
	pairs         []Pair
}

func (a *aligner) pair(equal bool) {
	a.pairs = append(a.pairs, Pair{a.at.old, a.at.new, equal})
	a.at.old++
	a.at.new++
}

// pairSimilar aligns the blocks before end, among which there is no match.
func (a *aligner) pairSimilar(end match) {
	if start := a.at; start.old < end.old && start.new < end.new {
		olds, news := sketches(a.before[start.old:end.old]), sketches(a.after[start.new:end.new])
		for i, j := 0, 0; i < len(olds) && j < len(news); i, j = i+1, j+1 {
			if skip, found := closest(olds[i:], news[j:], a.reach); found {
				i, j = i+skip.old, j+skip.new
				a.replace(match{start.old + i, start.new + j})
				a.pair(a.before[a.at.old] == a.after[a.at.new])
			}
		}
	}
	a.replace(end)
}

// replace aligns blocks that resemble nothing. One block that gives way to one
// other is still an edit: "Open" becomes "Closed".
func (a *aligner) replace(end match) {
	if end.old-a.at.old == 1 && end.new-a.at.new == 1 {
		a.pair(a.before[a.at.old] == a.after[a.at.new])
	}
	for ; a.at.old < end.old; a.at.old++ {
		a.pairs = append(a.pairs, Pair{Old: a.at.old, New: -1})
	}
	for ; a.at.new < end.new; a.at.new++ {
		a.pairs = append(a.pairs, Pair{Old: -1, New: a.at.new})
	}
}

// closest finds the best partner for the first block of either list.
func closest(olds, news []sketch, reach int) (best match, found bool) {
	const perSkip = 0.002 // of equals, the nearer wins
	top := 0.0
	try := func(m match) {
		s := olds[m.old].similarity(news[m.new])
		if score := s - perSkip*float64(m.old+m.new); s >= alike && score > top {
			best, top, found = m, score, true
		}
	}
	for k := range min(reach, len(news)) {
		try(match{0, k})
	}
	for k := 1; k < min(reach, len(olds)); k++ {
		try(match{k, 0})
	}
	return best, found
}

// Similarity estimates the share of their words that two texts have in common, from 0 to 1.
func Similarity(a, b string) float64 { return sketchOf(a).similarity(sketchOf(b)) }

// A sketch holds the lowest hashes of a block's words, in order.
type sketch []uint32

func sketches(blocks []string) []sketch {
	all := make([]sketch, len(blocks))
	for i, block := range blocks {
		all[i] = sketchOf(block)
	}
	return all
}

func sketchOf(text string) sketch {
	var s sketch
	for _, word := range tokens(text) {
		hash := uint32(xxhash.Sum64String(word) >> 32)
		if len(s) == sketchSize && hash >= s[sketchSize-1] {
			continue
		}
		if at, present := slices.BinarySearch(s, hash); !present {
			s = slices.Insert(s[:min(len(s), sketchSize-1)], at, hash)
		}
	}
	return s
}

func (s sketch) similarity(other sketch) float64 {
	shared := 0
	for i, j := 0, 0; i < len(s) && j < len(other); {
		switch {
		case s[i] < other[j]:
			i++
		case s[i] > other[j]:
			j++
		default:
			shared, i, j = shared+1, i+1, j+1
		}
	}
	return 2 * float64(shared) / float64(max(len(s)+len(other), 1))
}
