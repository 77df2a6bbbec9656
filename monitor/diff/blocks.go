package diff

import (
	"slices"

	"whatsnew/monitor/text"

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
	matches := Common(before, after)
	unmatched := len(before) + len(after) - 2*len(matches)
	a := aligner{before: before, after: after, reach: min(max(probes/(unmatched+1), 2), 200)}
	a.pairs = make([]Pair, 0, len(matches)+unmatched)
	for _, m := range matches {
		a.pairSimilar(m)
		a.pair(true)
	}
	a.pairSimilar(Match{len(before), len(after)})
	return a.pairs
}

type aligner struct {
	before, after []string
	reach         int   // how far ahead an edited block is looked for
	at            Match // the first blocks not aligned yet
	pairs         []Pair
}

func (a *aligner) pair(equal bool) {
	a.pairs = append(a.pairs, Pair{a.at.Old, a.at.New, equal})
	a.at.Old++
	a.at.New++
}

// pairSimilar aligns the blocks before end, among which there is no match.
func (a *aligner) pairSimilar(end Match) {
	if start := a.at; start.Old < end.Old && start.New < end.New {
		olds, news := sketches(a.before[start.Old:end.Old]), sketches(a.after[start.New:end.New])
		for i, j := 0, 0; i < len(olds) && j < len(news); i, j = i+1, j+1 {
			if skip, found := closest(olds[i:], news[j:], a.reach); found {
				i, j = i+skip.Old, j+skip.New
				a.replace(Match{start.Old + i, start.New + j})
				a.pair(a.before[a.at.Old] == a.after[a.at.New])
			}
		}
	}
	a.replace(end)
}

// replace aligns blocks that resemble nothing. One block that gives way to one
// other is still an edit: "Open" becomes "Closed".
func (a *aligner) replace(end Match) {
	if end.Old-a.at.Old == 1 && end.New-a.at.New == 1 {
		a.pair(a.before[a.at.Old] == a.after[a.at.New])
	}
	for ; a.at.Old < end.Old; a.at.Old++ {
		a.pairs = append(a.pairs, Pair{Old: a.at.Old, New: -1})
	}
	for ; a.at.New < end.New; a.at.New++ {
		a.pairs = append(a.pairs, Pair{Old: -1, New: a.at.New})
	}
}

// closest finds the best partner for the first block of either list.
func closest(olds, news []sketch, reach int) (best Match, found bool) {
	const perSkip = 0.002 // of equals, the nearer wins
	top := 0.0
	try := func(m Match) {
		s := olds[m.Old].similarity(news[m.New])
		if score := s - perSkip*float64(m.Old+m.New); s >= alike && score > top {
			best, top, found = m, score, true
		}
	}
	for k := range min(reach, len(news)) {
		try(Match{0, k})
	}
	for k := 1; k < min(reach, len(olds)); k++ {
		try(Match{k, 0})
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

func sketchOf(block string) sketch {
	var s sketch
	for _, word := range text.Tokens(block) {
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
