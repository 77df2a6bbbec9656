package extract

import (
	"cmp"
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"

	"whatsnew/monitor/scope"
)

// A line is the block being written.
type line struct {
	text    []byte
	links   []Link
	linkAt  int // where the text of the open link starts
	linkEnd int // where the last link ended
	linked  int
	stamps  []span
	stamp   string
	seams   []int // where one element follows another with no space between
}

func (l *line) noteSeam() {
	if last, _ := utf8.DecodeLastRune(l.text); isAlphanumeric(last) {
		l.seams = append(l.seams, len(l.text))
	}
}

// spaced returns the text with a space at each seam inside a word, or "" if there is none.
func (l *line) spaced() string {
	var text []byte
	at := 0
	for _, seam := range l.seams {
		if next, _ := utf8.DecodeRune(l.text[seam:]); seam > at && isAlphanumeric(next) {
			text, at = append(append(text, l.text[at:seam]...), ' '), seam
		}
	}
	if at == 0 {
		return ""
	}
	return finish(append(text, l.text[at:]...))
}

type span struct{ start, end int }

// A mark is a place in the text written so far.
type mark struct{ blocks, offset int }

func (w *walker) mark() mark { return mark{len(w.doc.Blocks), len(w.line.text)} }

func (w *walker) write(text string) {
	if w.muted {
		return
	}
	for w.pre {
		first, rest, more := strings.Cut(text, "\n")
		if !more {
			break
		}
		w.line.text = appendText(w.line.text, first)
		w.flush()
		text = rest
	}
	w.line.text = appendText(w.line.text, text)
}

// flush ends the block being written.
func (w *walker) flush() {
	if len(w.line.text) == 0 {
		return
	}
	w.endLinkText()
	l := &w.line
	block := Block{Text: w.rules.strip(finish(l.text)), Links: l.links, linked: int32(l.linked), part: w.open}
	block.level, block.IsHeading, block.control = w.level, w.level > 0, w.control
	block.Spaced = w.rules.strip(l.spaced())
	if len(l.stamps) > 0 {
		var steady []byte
		at := 0
		for _, s := range l.stamps {
			steady = append(append(steady, l.text[at:s.start]...), withoutNumbers(string(l.text[s.start:s.end]))...)
			at = s.end
		}
		block.Steady, block.Stamp = w.rules.strip(finish(append(steady, l.text[at:]...))), l.stamp
	}
	if block.Text != "" {
		w.doc.Blocks = append(w.doc.Blocks, block)
	}
	*l = line{text: l.text[:0]}
}

func (w *walker) enterLink(n *html.Node) {
	href := strings.TrimSpace(attribute(n, "href"))
	if href == "" || w.muted {
		return
	}
	// Style sheets set neighbouring links apart.
	if w.line.linkEnd == len(w.line.text) && !w.pre {
		w.line.text = appendSpace(w.line.text)
	}
	w.inLink, w.link, w.line.linkAt = true, "", len(w.line.text)
	if href[0] != '#' {
		if url, ok := w.resolver.Resolve(cmp.Or(w.base, w.page), href); !ok {
			w.inLink = strings.HasPrefix(href, "javascript:") // an address or a telephone number is text
		} else if url != w.page {
			w.link = url
		}
	}
}

func (w *walker) leaveLink(from mark) {
	if w.mark() == from && w.link != "" && scope.IsFile(w.link) {
		// An icon leads to the file, and only its name can stand for it.
		_, file, _ := scope.Split(w.link)
		w.write(" " + path.Base(file) + " ")
	}
	w.endLinkText()
	w.line.linkAt, w.line.linkEnd = len(w.line.text), len(w.line.text)
}

func (w *walker) endLinkText() {
	l := &w.line
	if !w.inLink || l.linkAt == len(l.text) {
		return
	}
	l.linked += len(l.text) - l.linkAt
	if text := w.rules.strip(finish(l.text[l.linkAt:])); w.link != "" && text != "" {
		l.links = append(l.links, Link{w.link, text})
	}
}

// longestStamp keeps a misnamed element from hiding the numbers of a sentence.
const longestStamp = 40

// markStamp notes that the numbers written since from are a stamp.
func (w *walker) markStamp(from mark, stamp string) {
	l := &w.line
	overlaps := len(l.stamps) > 0 && l.stamps[len(l.stamps)-1].end > from.offset
	if from.blocks != len(w.doc.Blocks) || from.offset > len(l.text) || len(l.text)-from.offset > longestStamp || overlaps {
		return
	}
	// Opening hours are marked with a clock too, but they don't show seconds.
	if text := string(l.text[from.offset:]); stamp == Counter || strings.Count(withoutNumbers(text), "#:#:#") == 1 {
		l.stamps, l.stamp = append(l.stamps, span{from.offset, len(l.text)}), stamp
	}
}
