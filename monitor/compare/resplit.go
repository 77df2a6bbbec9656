package compare

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"whatsnew/monitor/diff"
	"whatsnew/monitor/text"
)

// withoutResplit takes out of both sides the blocks whose words are the same, cut or spaced otherwise.
func withoutResplit(old, now []*line) (left, added []*line) {
	at := diff.Match{}
	for _, m := range append(diff.Common(identities(old), identities(now)), diff.Match{Old: len(old), New: len(now)}) {
		gone, come := dropResplit(old[at.Old:m.Old], now[at.New:m.New])
		left, added = append(left, gone...), append(added, come...)
		if m.Old < len(old) {
			left, added = append(left, old[m.Old]), append(added, now[m.New])
		}
		at = diff.Match{Old: m.Old + 1, New: m.New + 1}
	}
	return left, added
}

// A run is the text of some blocks with no spaces, and where each block starts in it.
type run struct {
	text   string
	starts []int // and, last, its length
}

func runOf(lines []*line) run {
	var joined strings.Builder
	starts := make([]int, 0, len(lines)+1)
	for _, l := range lines {
		starts = append(starts, joined.Len())
		for word := range strings.FieldsSeq(l.Text) {
			if !isDivider(word) {
				joined.WriteString(word)
			}
		}
	}
	return run{joined.String(), append(starts, joined.Len())}
}

// dropResplit does the work of withoutResplit in a stretch where no block was kept.
func dropResplit(gone, come []*line) (left, added []*line) {
	if len(gone) == 0 || len(come) == 0 {
		return gone, come
	}
	// Bounds on the search keep a page of look-alike blocks from taking quadratic time.
	const lead, mostTries = 6, 4
	old, now := runOf(gone), runOf(come)
	opening := func(r run, i int) string { return r.text[r.starts[i]:min(r.starts[i]+lead, len(r.text))] }
	candidates := map[string][]int{}
	for j := range come {
		candidates[opening(now, j)] = append(candidates[opening(now, j)], j)
	}
	next, effort := 0, 20*(len(gone)+len(come))
	for i := 0; i < len(gone); {
		starts := candidates[opening(old, i)]
		from, _ := slices.BinarySearch(starts, next)
		found := false
		for _, j := range append([]int{next}, starts[from:min(from+mostTries, len(starts))]...) {
			if j == len(come) || effort < 0 {
				break
			}
			endOld, endNew, ok := commonEnd(old, now, i, j)
			effort -= endOld - i + endNew - j - 2
			if found = ok && sameWords(gone[i:endOld], come[j:endNew]); found {
				added, i, next = append(added, come[next:j]...), endOld, endNew
				break
			}
		}
		if !found {
			left, i = append(left, gone[i]), i+1
		}
	}
	return left, append(added, come[next:]...)
}

// commonEnd follows two runs from blocks i and j for as long as they agree, to
// the first place where a block ends in both.
func commonEnd(old, now run, i, j int) (endOld, endNew int, ok bool) {
	shift, at := now.starts[j]-old.starts[i], old.starts[i]
	for endOld, endNew = i+1, j+1; endOld < len(old.starts) && endNew < len(now.starts); {
		a, b := old.starts[endOld], now.starts[endNew]-shift
		to := min(a, b)
		if old.text[at:to] != now.text[at+shift:to+shift] {
			break
		}
		switch at = to; {
		case a == b:
			return endOld, endNew, true
		case a < b:
			endOld++
		default:
			endNew++
		}
	}
	return endOld, endNew, false
}

// isDivider knows the marks that stand for markup: a cell break, or a bullet that was typed.
func isDivider(word string) bool { return word == "|" || word == "•" || word == "·" }

// sameWords checks what runs leave out: spaces, cell breaks, states, links and whose record it is.
func sameWords(gone, come []*line) bool {
	if areDifferentRecords(gone[0], come[0]) || !slices.Equal(detailsOf(gone), detailsOf(come)) {
		return false
	}
	isRow := func(l *line) bool { return strings.Contains(l.Text, "|") }
	// Between two tables, a value's column is part of what it says.
	cells := slices.ContainsFunc(gone, isRow) && slices.ContainsFunc(come, isRow)
	oldText, oldGaps := gapsOf(gone, cells)
	newText, newGaps := gapsOf(come, cells)
	if oldText != newText {
		return false
	}
	for at := 1; at < len(oldText); at++ {
		if (oldGaps[at]^newGaps[at])&space != 0 && spaceMatters(oldText[:at], oldText[at:], oldGaps[at]|newGaps[at]) {
			return false
		}
	}
	return true
}

func detailsOf(lines []*line) (details []string) {
	for _, l := range lines {
		details = append(details, l.detailList()...)
	}
	return slices.Compact(details)
}

// A gap is what lies between two bytes of a text, once its spaces are taken out.
type gap uint8

const (
	space gap = 1 << iota
	seam
	seamBetweenElements
)

// gapsOf joins blocks without spaces, and without dividers unless they are the breaks between cells.
func gapsOf(lines []*line, cells bool) (solid string, gaps []gap) {
	var joined strings.Builder
	gaps = []gap{0}
	for _, l := range lines {
		seams, offset := l.Seams, 0
		for word := range strings.FieldsSeq(l.Text) {
			start, kept := joined.Len(), !isDivider(word) || cells && word == "|"
			if kept {
				joined.WriteString(word)
				gaps = append(gaps, make([]gap, len(word))...)
			}
			gaps[joined.Len()] |= space
			for ; len(seams) > 0 && int(seams[0].At) <= offset+len(word); seams = seams[1:] {
				at := min(start+int(seams[0].At)-offset, joined.Len())
				if gaps[at] |= seam; seams[0].Between {
					gaps[at] |= seamBetweenElements
				}
			}
			offset += len(word)
		}
	}
	return joined.String(), gaps
}

// spaceMatters reports whether a space that only one version has changes what it says.
func spaceMatters(before, after string, g gap) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	isUnspaced := func(r rune) bool {
		return text.IsUnspaced(r) || r >= '、' && r <= '』' || r == '，'
	}
	switch {
	case unicode.IsDigit(last) && unicode.IsDigit(next):
		return true
	case isUnspaced(last) || isUnspaced(next): // there a space is a line break in the source
		return false
	case unicode.IsLetter(last) && unicode.IsLetter(next):
		return g&seamBetweenElements == 0
	}
	return g&seam == 0
}
