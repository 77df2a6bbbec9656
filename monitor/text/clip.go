package text

import (
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Ellipsis marks where text was cut.
const Ellipsis = "…"

// Clip cuts text to at most so many characters, between words where it can, and marks the cut.
func Clip(text string, characters int) string {
	if len(text) <= characters {
		return text
	}
	count, end := 0, 0
	for at := range text {
		if count < characters {
			count, end = count+1, at
			continue
		}
		if space := strings.LastIndexByte(text[:end], ' '); space > end*2/3 {
			end = space
		}
		return text[:end] + Ellipsis
	}
	return text
}

// From returns text from about the byte at offset on, and marks the cut.
func From(text string, offset int) string {
	for offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset++
	}
	if offset <= 0 || text == "" {
		return text
	}
	return Ellipsis + text[min(offset, len(text)):]
}

// Count gives "1 page" or "1,000 pages".
func Count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

var titleBreak = Pattern(` [-|–—·•»:/]+ |: `)

// TitleParts cuts a page's title where it joins the page's name and the site's. There is at least one part.
func TitleParts(title string) []string {
	if !strings.ContainsAny(title, "-|–—·•»:/") {
		return []string{title}
	}
	return titleBreak().Split(title, -1)
}

// SharedStart returns how many bytes two texts have in common before they differ.
func SharedStart(a, b string) (same int) {
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	return same
}
