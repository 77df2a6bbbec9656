package pdf

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Running headers and footers land between other words whenever text flows to
// another page, and their page numbers all shift when a page is added. So they
// are taken out of the flow, and what they say besides is kept once.

// marginLine is a line that stands apart at the top or the foot of its page.
type marginLine struct {
	index   int // among the page's lines
	y       float64
	numbers []pageNumber
	text    string // without its page number, once that is known
	running bool
}

// pageNumber is a part of a line that may be one.
type pageNumber struct{ value, start, end int }

// takeRunning removes running headers and footers from pages, and gives their
// text wherever it differs from that on the pages before.
func takeRunning(pages []page) []Paragraph {
	margins := make([][]marginLine, len(pages))
	for i, p := range pages {
		margins[i] = marginLines(p.lines)
	}
	dropPageNumbers(margins)
	markRepeats(margins)

	var said []Paragraph
	lastSeen := make(map[string]int)
	for i := range pages {
		for _, m := range margins[i] {
			if !m.running {
				continue
			}
			pages[i].lines[m.index].text = ""
			// Left and right pages differ, and a chapter's first page has no header.
			if last, ok := lastSeen[m.text]; m.text != "" && (!ok || i-last > 4) {
				said = append(said, Paragraph{Page: i + 1, Text: m.text})
			}
			lastSeen[m.text] = i
		}
		pages[i].lines = slices.DeleteFunc(pages[i].lines, func(l line) bool { return l.text == "" })
	}
	return said
}

func marginLines(lines []line) []marginLine {
	order := make([]int, len(lines))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(lines[a].y, lines[b].y) })
	gapAbove := func(i int) bool {
		above, below := lines[order[i-1]], lines[order[i]]
		return below.y-above.y > 1.7*min(above.size, below.size)
	}

	// Up to three lines at either end, as far as the first gap.
	const most = 3
	top, foot := 0, len(order)
	for i := 1; i < len(order) && i <= most && top == 0; i++ {
		if gapAbove(i) {
			top = i
		}
	}
	for i := len(order) - 1; i >= max(top, 1, len(order)-most) && foot == len(order); i-- {
		if gapAbove(i) {
			foot = i
		}
	}
	if len(order) == 1 {
		top = 1 // a page left blank but for its number
	}
	var margins []marginLine
	for _, index := range slices.Concat(order[:top], order[foot:]) {
		l := lines[index]
		margins = append(margins, marginLine{index: index, y: l.y, text: l.text, numbers: pageNumbers(l.text)})
	}
	return margins
}

var pageNumberPatterns = sync.OnceValue(func() []*regexp.Regexp {
	const number, total = `(\d{1,5}|[ivxlc]{1,8})`, `(?: ?/ ?| (?:of|von|de|sur|di|van|av|af|z) )\d{1,5}`
	const word = `(?:page|seite|página|pagina|sida|side|strona|p\.)`
	return []*regexp.Regexp{
		regexp.MustCompile(`(?i)\b` + word + ` ?` + number + `(?:` + total + `)?\b`),
		regexp.MustCompile(`\b` + number + total + `\b`),
		regexp.MustCompile(`^[-–—] ?` + number + ` ?[-–—]$`),
		regexp.MustCompile(`^` + number + `(?: |$)`),
		regexp.MustCompile(` ` + number + `$`),
	}
})

func pageNumbers(text string) []pageNumber {
	var numbers []pageNumber
	for _, pattern := range pageNumberPatterns() {
		if at := pattern.FindStringSubmatchIndex(text); at != nil {
			numbers = append(numbers, pageNumber{value: numeral(text[at[2]:at[3]]), start: at[0], end: at[1]})
		}
	}
	return numbers
}

// numeral reads an Arabic or a Roman number.
func numeral(text string) int {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	total, previous := 0, 0
	for _, letter := range strings.ToLower(text) {
		value := [...]int{0, 1, 5, 10, 50, 100}[strings.IndexRune("ivxlc", letter)+1]
		if total += value; previous < value {
			total -= 2 * previous
		}
		previous = value
	}
	return total
}

// nearby calls f for the margin lines of the two pages on either side of one.
func nearby(margins [][]marginLine, page int, f func(distance int, other marginLine)) {
	for other := max(page-2, 0); other <= min(page+2, len(margins)-1); other++ {
		for _, m := range margins[other] {
			if other != page {
				f(other-page, m)
			}
		}
	}
}

func dropPageNumbers(margins [][]marginLine) {
	// A header may hold a chapter's number too, in step for a page or two. The
	// page number is the one that keeps its distance from the page count longest.
	votes := make(map[int]int)
	for i := range margins {
		for _, m := range margins[i] {
			for _, number := range m.numbers {
				votes[number.value-i]++
			}
		}
	}
	for i := range margins {
		for j := range margins[i] {
			m := &margins[i][j]
			slices.SortStableFunc(m.numbers, func(a, b pageNumber) int { return votes[b.value-i] - votes[a.value-i] })
			dropPageNumber(margins, i, m)
		}
	}
}

// dropPageNumber finds the number in a line that counts along with the pages.
func dropPageNumber(margins [][]marginLine, page int, m *marginLine) {
	for _, number := range m.numbers {
		alone := number.end-number.start == len(m.text)
		counts := alone && number.value == page+1
		nearby(margins, page, func(distance int, other marginLine) {
			inStep := slices.ContainsFunc(other.numbers, func(n pageNumber) bool { return n.value == number.value+distance })
			// Years and prices can be in step too, but they outrun the pages.
			counts = counts || inStep && (alone || sameHeight(other.y, m.y)) && number.value <= len(margins)+1
		})
		if counts {
			m.running = true
			m.text = strings.Trim(m.text[:number.start]+" "+m.text[number.end:], " |·•-–—,")
			return
		}
	}
}

// markRepeats marks lines that the pages nearby have in the same place, and
// then all lines at a height where most pages have a running one.
func markRepeats(margins [][]marginLine) {
	heights := make(map[float64]int)
	for i := range margins {
		for j := range margins[i] {
			m := &margins[i][j]
			nearby(margins, i, func(_ int, other marginLine) {
				m.running = m.running || other.text == m.text && sameHeight(other.y, m.y)
			})
			if m.running {
				heights[math.Round(m.y)]++
			}
		}
	}
	for i := range margins {
		for j := range margins[i] {
			m := &margins[i][j]
			m.running = m.running || heights[math.Round(m.y)] > max(len(margins)/2, 2)
		}
	}
}

func sameHeight(a, b float64) bool { return math.Abs(a-b) < 2 }
