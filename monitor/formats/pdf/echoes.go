package pdf

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// leaderPattern matches the dots that lead the eye from an entry to its number.
var leaderPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(` ?(?:\. ?){4,}`)
})

func hasLeader(text string) bool {
	return strings.Contains(text, "....") || strings.Contains(text, ". . . .")
}

// dropEchoes removes what only repeats a heading and moves with it: its page
// number in the table of contents, and running headers that quote it. The other
// running text goes to the end, where it interrupts nothing.
func dropEchoes(body, running []Paragraph) []Paragraph {
	pagesOf := make(map[string][]int)
	for _, p := range body {
		const longestHeading = 200
		if key := headingKey(p.Text); key != "" && len(p.Text) <= longestHeading {
			pagesOf[key] = append(pagesOf[key], p.Page)
		}
	}
	dropContentsNumbers(body, pagesOf)

	headings := make(map[string]bool)
	for _, p := range body {
		headings[strings.ToLower(withoutNumbering(p.Text))] = true
	}
	for _, p := range running {
		if !headings[strings.ToLower(withoutNumbering(p.Text))] {
			body = append(body, p)
		}
	}
	return body
}

// dropContentsNumbers tells the table of contents from a price list by this:
// its numbers lead to their headings, all with the same offset for the front matter.
func dropContentsNumbers(body []Paragraph, pagesOf map[string][]int) {
	type entry struct {
		index   int
		title   string
		offsets map[int]bool
	}
	var entries []entry
	votes := make(map[int]int)
	for i, p := range body {
		if hasLeader(p.Text) {
			body[i].Text = leaderPattern().ReplaceAllString(p.Text, " … ")
		}
		space := strings.LastIndexByte(body[i].Text, ' ')
		title, number := body[i].Text[:space+1], body[i].Text[space+1:]
		if number == "" || strings.Trim(number, "0123456789") != "" {
			continue
		}
		e := entry{index: i, title: strings.TrimRight(title, " .…"), offsets: make(map[int]bool)}
		const mostNamesakes = 100
		pages := pagesOf[headingKey(title)]
		for _, page := range pages[:min(len(pages), mostNamesakes)] {
			if offset := page - numeral(number); page > p.Page && offset >= 0 && !e.offsets[offset] {
				e.offsets[offset] = true
				votes[offset]++
			}
		}
		entries = append(entries, e)
	}
	best := 0
	for offset, count := range votes {
		if count > votes[best] || count == votes[best] && offset < best {
			best = offset
		}
	}
	const fewestEntries = 3
	for _, e := range entries {
		if votes[best] >= fewestEntries && e.offsets[best] {
			body[e.index].Text = e.title
		}
	}
}

var numberingPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i:(?:chapter|appendix|section|part|kapitel|chapitre|capítulo) \w+[.:]? |(?:[A-Z]\.|\d)[\d.]* )`)
})

func withoutNumbering(heading string) string {
	return heading[len(numberingPattern().FindString(heading)):]
}

// headingKey is what a heading has in common with its entry in the table of contents.
func headingKey(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, withoutNumbering(text))
}
