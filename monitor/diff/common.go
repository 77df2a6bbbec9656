// Package diff aligns two texts, by block and by word, in bounded time.
package diff

import (
	"slices"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// patience is how long one alignment may search. What is not aligned by then
// counts as removed and added, which is coarse but still true.
const patience = time.Second

// Match is an element that both sequences keep, by its index in each.
type Match struct{ Old, New int }

// Common returns a longest common subsequence of two sequences.
func Common(before, after []string) []Match {
	head := 0
	for head < len(before) && head < len(after) && before[head] == after[head] {
		head++
	}
	tail := 0
	for head+tail < min(len(before), len(after)) && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	middle := search(before[head:len(before)-tail], after[head:len(after)-tail])
	matches := make([]Match, 0, head+len(middle)+tail)
	for i := range head {
		matches = append(matches, Match{i, i})
	}
	for _, m := range middle {
		matches = append(matches, Match{head + m.Old, head + m.New})
	}
	for i := tail; i > 0; i-- {
		matches = append(matches, Match{len(before) - i, len(after) - i})
	}
	return matches
}

// search runs Myers' algorithm on the elements that occur on both sides. The
// others cannot match, and without them a rewritten text costs linear time.
func search(before, after []string) []Match {
	if len(before) == 0 || len(after) == 0 {
		return nil
	}
	symbols := alphabet(before, after)
	oldText, oldIndex := spell(before, symbols)
	newText, newIndex := spell(after, symbols)
	if len(oldIndex) == 0 || len(newIndex) == 0 {
		return nil
	}
	if matches, found := searchSparse([]rune(oldText), []rune(newText), oldIndex, newIndex); found {
		return matches
	}
	// A zero DiffTimeout turns off a heuristic that ignores the deadline.
	engine := diffmatchpatch.DiffMatchPatch{}
	var runs []diffmatchpatch.Diff
	if min(len(oldIndex), len(newIndex)) == 1 || oldText == newText {
		runs = engine.DiffMain(oldText, newText, false) // bisection needs something to split
	} else {
		runs = engine.DiffBisect(oldText, newText, time.Now().Add(patience))
	}
	var matches []Match
	i, j := 0, 0
	for _, run := range runs {
		length := utf8.RuneCountInString(run.Text)
		if run.Type == diffmatchpatch.DiffEqual {
			for k := range length {
				matches = append(matches, Match{oldIndex[i+k], newIndex[j+k]})
			}
		}
		if run.Type != diffmatchpatch.DiffInsert {
			i += length
		}
		if run.Type != diffmatchpatch.DiffDelete {
			j += length
		}
	}
	return matches
}

// searchSparse is the method of Hunt and Szymanski, for long sequences whose elements seldom repeat.
// Myers' takes quadratic time when those are shuffled.
func searchSparse(old, now []rune, oldIndex, newIndex []int) (matches []Match, found bool) {
	const shortest, mostRepeats = 200, 8
	if len(now) < shortest {
		return nil, false
	}
	places := make(map[rune][]int, len(old))
	for i, symbol := range slices.Backward(old) {
		places[symbol] = append(places[symbol], oldIndex[i])
	}
	var candidates []Match
	for j, symbol := range now {
		if len(candidates) > mostRepeats*len(now) {
			return nil, false
		}
		for _, i := range places[symbol] {
			candidates = append(candidates, Match{i, newIndex[j]})
		}
	}
	return Rising(candidates, func(m Match) int { return m.Old }), true
}

// Rising returns a longest subsequence whose keys rise.
func Rising[V any](values []V, key func(V) int) []V {
	var ends []int // the last value of the best run of each length
	before := make([]int, len(values))
	for i, value := range values {
		at, _ := slices.BinarySearchFunc(ends, key(value), func(end, k int) int { return key(values[end]) - k })
		if at > 0 {
			before[i] = ends[at-1]
		}
		if at == len(ends) {
			ends = append(ends, i)
		}
		ends[at] = i
	}
	run := make([]V, len(ends))
	for n := len(ends) - 1; n >= 0; n-- {
		if run[n] = values[ends[n]]; n > 0 {
			ends[n-1] = before[ends[n]]
		}
	}
	return run
}

// alphabet gives a rune to each element of both sequences, for as long as there
// are runes, and zero to the other elements of before.
func alphabet(before, after []string) map[string]rune {
	symbols := make(map[string]rune, len(before))
	for _, element := range before {
		symbols[element] = 0
	}
	next := rune(1)
	for _, element := range after {
		if symbol, shared := symbols[element]; shared && symbol == 0 && next <= unicode.MaxRune {
			for !utf8.ValidRune(next) {
				next++
			}
			symbols[element] = next
			next++
		}
	}
	return symbols
}

func spell(elements []string, symbols map[string]rune) (text string, index []int) {
	var spelled []byte
	for i, element := range elements {
		if symbol := symbols[element]; symbol != 0 {
			spelled = utf8.AppendRune(spelled, symbol)
			index = append(index, i)
		}
	}
	return string(spelled), index
}
