package pdf

import (
	"math"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// draft is a paragraph that is still in lines.
type draft struct {
	page  int
	lines []line
	full  bool // its last line reaches the edge of its column
}

func (d *draft) last() line { return d.lines[len(d.lines)-1] }

// paragraphs puts the lines of pages together again as they were written.
func paragraphs(pages []page) []Paragraph {
	running := takeRunning(pages)
	pitch := linePitch(pages)
	var drafts []*draft
	for i, p := range pages {
		for n, run := range runs(p.lines, pitch) {
			found := splitRun(i+1, run)
			// Text flows on to the top of a page or a column.
			if atTop := n == 0 || run[0].y < drafts[len(drafts)-1].last().y; atTop {
				if open := unfinished(drafts, run[0]); open != nil {
					open.lines, open.full = append(open.lines, found[0].lines...), found[0].full
					found = found[1:]
				}
			}
			drafts = append(drafts, found...)
		}
	}

	words := hyphenatedWords(pages)
	var all []Paragraph
	for _, d := range drafts {
		all = append(all, Paragraph{Page: d.page, Text: join(d.lines, words)})
	}
	all = dropEchoes(all, running)
	for i, p := range pages {
		for _, note := range p.notes {
			all = append(all, Paragraph{Page: i + 1, Text: note})
		}
	}
	return all
}

// linePitch is the usual distance between the lines of a paragraph, in font sizes.
func linePitch(pages []page) float64 {
	var pitches []float64
	for _, p := range pages {
		for i := 1; i < len(p.lines); i++ {
			above, below := p.lines[i-1], p.lines[i]
			if pitch := (below.y - above.y) / below.size; pitch > 0.9 && pitch < 2.6 && sameSize(above, below) && midSentence(above, below) {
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

// splitRun ends a paragraph at each line that ended of its own accord. In a
// list or a table, all do, however alike in length they are.
func splitRun(page int, run []line) []*draft {
	left, right := run[0].left, run[0].right
	for _, l := range run {
		left, right = min(left, l.left), max(right, l.right)
	}
	const narrowest = 10 // font sizes; no column of prose is narrower
	isFull := func(l line, next string) bool {
		perCharacter := (l.right - l.left) / float64(utf8.RuneCountInString(l.text))
		return right-left > narrowest*l.size && l.right+1.3*perCharacter*float64(firstWordLength(next)+2) > right
	}
	wraps := make([]bool, len(run))
	prose := false
	for i := 1; i < len(run); i++ {
		above := run[i-1]
		wraps[i] = hyphenated(above) || isFull(above, run[i].text) && !startsItem(run[i].text) && !hasLeader(above.text)
		prose = prose || wraps[i] && midSentence(above, run[i])
	}

	var drafts []*draft
	for i, l := range run {
		if !wraps[i] || !prose {
			drafts = append(drafts, &draft{page: page})
		}
		d := drafts[len(drafts)-1]
		d.lines, d.full = append(d.lines, l), isFull(l, "average")
	}
	return drafts
}

// unfinished finds the paragraph that goes on in next, looking back past footnotes.
func unfinished(drafts []*draft, next line) *draft {
	const mostFootnotes = 12
	for i := len(drafts) - 1; i >= max(len(drafts)-mostFootnotes, 0); i-- {
		last := drafts[i].last()
		if last.size < 0.93*next.size {
			continue
		}
		if sameSize(last, next) && drafts[i].full && !startsItem(next.text) && !hasLeader(last.text) &&
			(midSentence(last, next) || len(drafts[i].lines) > 1 && !endsSentence(last.text)) {
			return drafts[i]
		}
		break
	}
	return nil
}

func hyphenated(l line) bool { return strings.HasSuffix(l.text, string(breakHyphen)) }

// midSentence reports whether the break between two lines plainly lies within a sentence.
func midSentence(above, below line) bool {
	if hyphenated(above) {
		return true
	}
	end, _ := utf8.DecodeLastRuneInString(above.text)
	start, _ := utf8.DecodeRuneInString(below.text)
	if endsSentence(above.text) || unicode.IsDigit(end) {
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

func notLetter(r rune) bool { return !unicode.IsLetter(r) }

// compound is the word that a hyphen between two texts would stand in.
func compound(before, after string) string {
	before = before[len(strings.TrimRightFunc(before, unicode.IsLetter)):]
	if end := strings.IndexFunc(after, notLetter); end >= 0 {
		after = after[:end]
	}
	return strings.ToLower(before + "-" + after)
}

// hyphenatedWords lists the words that have a hyphen in the middle of a line.
func hyphenatedWords(pages []page) map[string]bool {
	words := make(map[string]bool)
	for _, p := range pages {
		for _, l := range p.lines {
			for before, after, found := strings.Cut(l.text, "-"); found; before, after, found = strings.Cut(after, "-") {
				words[compound(before, after)] = true
			}
		}
	}
	return words
}

func join(lines []line, hyphenatedWords map[string]bool) string {
	var text strings.Builder
	for i, l := range lines {
		part, broken := strings.CutSuffix(l.text, string(breakHyphen))
		text.WriteString(strings.ReplaceAll(part, "\u00ad", ""))
		next := ""
		if i+1 < len(lines) {
			next = lines[i+1].text
		}
		end, _ := utf8.DecodeLastRuneInString(part)
		start, _ := utf8.DecodeRuneInString(next)
		switch {
		case broken && unicode.IsLetter(end) && unicode.IsLetter(start) && unicode.IsUpper(end) == unicode.IsUpper(start) && !hyphenatedWords[compound(part, next)]:
		case broken:
			text.WriteByte('-')
		case next == "", end == '\u00ad', unspaced(end) && unspaced(start):
		case end == '-' && !strings.HasSuffix(part, " -"):
		default:
			text.WriteByte(' ')
		}
	}
	return text.String()
}
