package pdf

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// layout is how a document is set, as far as its own prose shows.
type layout struct {
	pitch   float64         // from line to line, in font sizes
	size    float64         // of the body text
	edges   map[int]float64 // where columns end, by where they start
	indents bool            // paragraphs start with an indent, and no space above
}

func measureLayout(pages []page) layout {
	doc := layout{pitch: linePitch(pages), edges: make(map[int]float64)}
	rights := make(map[int][]float64)
	var sizes []float64
	proseRuns, indents := 0, 0
	for _, p := range pages {
		for _, run := range runs(p.lines, doc.pitch) {
			left, right := extent(run)
			if !isProse(run, right) {
				continue
			}
			proseRuns++
			rights[int(left)] = append(rights[int(left)], right)
			for i, l := range run {
				sizes = append(sizes, l.size)
				if i > 0 && i+1 < len(run) && endsSentence(run[i-1].text) && indented(l, run[i-1].left) && indented(l, run[i+1].left) {
					indents++
				}
			}
		}
	}
	for left, found := range rights {
		// Ragged text mostly falls short of the edge, and a long address overshoots it.
		slices.Sort(found)
		doc.edges[left] = found[(len(found)-1)*2/3]
	}
	if len(sizes) > 0 {
		doc.size = median(sizes)
	}
	doc.indents = indents*3 > proseRuns
	return doc
}

// edge is where the column ends that a line starts in, or near.
func (doc layout) edge(left, size float64) (float64, bool) {
	const widestIndent = 40
	for x := int(left) + 1; x >= int(left-min(3*size, widestIndent)); x-- {
		if edge, ok := doc.edges[x]; ok {
			return edge, true
		}
	}
	return 0, false
}

func extent(run []line) (left, right float64) {
	left, right = run[0].left, run[0].right
	for _, l := range run {
		left, right = min(left, l.left), max(right, l.right)
	}
	return left, right
}

func indented(l line, left float64) bool {
	return l.left-left > 0.7*l.size && l.left-left < 4*l.size
}

// isProse tells wrapped text from a list or a table, however alike in length
// their lines are: somewhere it runs out of room in the middle of a sentence.
func isProse(run []line, edge float64) bool {
	for i := 1; i < len(run); i++ {
		if wraps(run[i-1], run[i], edge) && midSentence(run[i-1], run[i]) {
			return true
		}
	}
	return false
}

// wraps reports whether a line ended for want of room for the next one's first word.
func wraps(above, below line, edge float64) bool {
	const narrowest = 10 // font sizes; no column of prose is narrower
	word := 1.3 * characterWidth(above) * float64(firstWordLength(below.text)+1)
	return hyphenated(above) ||
		edge-above.left > narrowest*above.size && above.right+word > edge && !startsItem(below.text) && !hasLeader(above.text)
}

func characterWidth(l line) float64 {
	return (l.right - l.left) / float64(utf8.RuneCountInString(l.text))
}

// isRow reports whether a line looks like a table's: it has gaps, or ends in a figure.
func isRow(l line) bool {
	end, _ := utf8.DecodeLastRuneInString(l.text)
	return unicode.IsDigit(end) || characterWidth(l) > 0.58*l.size && !unspaced(end)
}

// linePitch is the usual distance between the lines of a paragraph, in font sizes.
func linePitch(pages []page) float64 {
	var pitches []float64
	for _, p := range pages {
		for i := 1; i < len(p.lines); i++ {
			above, below := p.lines[i-1], p.lines[i]
			if pitch := (below.y - above.y) / below.size; pitch > 0.9 && pitch < 2.6 && sameSize(above, below) &&
				midSentence(above, below) {
				pitches = append(pitches, pitch)
			}
		}
	}
	if len(pitches) == 0 {
		return 1.25
	}
	return median(pitches)
}

// sameSize allows for code and small capitals, which are set a little smaller.
func sameSize(a, b line) bool { return math.Abs(a.size-b.size) < 0.13*max(a.size, b.size) }

// runs cuts lines into groups that follow one another with no space between.
func runs(lines []line, pitch float64) [][]line {
	var all [][]line
	for _, l := range lines {
		if len(all) > 0 {
			run := &all[len(all)-1]
			above := &(*run)[len(*run)-1]
			size := max(above.size, l.size)
			switch drop := l.y - above.y; {
			case math.Abs(drop) < 0.6*size && l.left > above.right-size:
				// PDFium ends a line at a superscript, or between cells.
				above.text, above.right = above.text+" "+l.text, l.right
				if l.size > above.size {
					above.y, above.size = l.y, l.size
				}
				continue
			case drop > 0 && drop < 1.2*pitch*size && sameSize(*above, l):
				*run = append(*run, l)
				continue
			}
		}
		all = append(all, []line{l})
	}
	return all
}

func hyphenated(l line) bool { return strings.HasSuffix(l.text, string(breakHyphen)) }

// midSentence reports whether the break between two lines plainly lies within a sentence.
func midSentence(above, below line) bool {
	if hyphenated(above) {
		return true
	}
	end, _ := utf8.DecodeLastRuneInString(above.text)
	start, _ := utf8.DecodeRuneInString(below.text)
	if endsSentence(above.text) || unicode.IsDigit(end) || strings.ContainsRune(";{}", end) {
		return false
	}
	return end == ',' || unicode.IsLetter(start) && !unicode.IsUpper(start)
}

func endsSentence(text string) bool {
	end, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, `"')]”’»`))
	return strings.ContainsRune(".!?:。！？：", end)
}

var itemPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[•◦▪▫‣●○■□►➢\p{Co}]|[-–*·∗] |\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})\) |\d{1,2}\.(?:\d+\.?)* \p{Lu})`)
})

func startsItem(text string) bool { return itemPattern().MatchString(text) }

// unspaced reports whether a character is of a script that may break between any two.
func unspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) || strings.ContainsRune("、。，ー", r)
}

func firstWordLength(text string) int {
	if end := strings.IndexFunc(text, func(r rune) bool { return r == ' ' || unspaced(r) }); end >= 0 {
		text = text[:end]
	}
	return utf8.RuneCountInString(text)
}
