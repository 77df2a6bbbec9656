package extract

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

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
	seams   []Seam // by offset in text
}

// noteSeam notes the start or end of an element, whose neighbour on that side is given.
func (w *walker) noteSeam(neighbour *html.Node) {
	if len(w.line.text) > 0 && !w.pre {
		w.line.seams = append(w.line.seams, Seam{int32(len(w.line.text)), neighbour == nil || neighbour.Type != html.TextNode})
	}
}

// blockSeams returns the seams as a block has them. In preformatted text a line's end is a space like any other.
func (l *line) blockSeams(pre bool) []Seam {
	if pre {
		return nil
	}
	seams := append(append(make([]Seam, 0, len(l.seams)+1), l.seams...), Seam{int32(len(l.text)), true})
	var offset, solid int32
	for i, seam := range seams {
		solid += seam.At - offset - int32(bytes.Count(l.text[offset:seam.At], []byte(" ")))
		offset, seams[i].At = seam.At, solid
	}
	return seams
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
	block.Seams = l.blockSeams(w.pre)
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
	*l = line{text: l.text[:0], seams: l.seams[:0]}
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
		} else if url != w.page || w.level == 0 && !strings.Contains(href, "#") { // menus list the page itself too
			w.link = url
		}
	}
}

func (w *walker) leaveLink(from mark) {
	if l := &w.line; w.level > 0 && w.inLink && w.link == "" && from.blocks == len(w.doc.Blocks) && isPermalink(l.text[l.linkAt:]) {
		l.text = l.text[:l.linkAt]
		l.seams = slices.DeleteFunc(l.seams, func(s Seam) bool { return int(s.At) > len(l.text) })
		l.stamps = slices.DeleteFunc(l.stamps, func(s span) bool { return s.end > len(l.text) })
	}
	if w.mark() == from && w.link != "" && scope.IsFile(w.link) {
		// An icon leads to the file, and only its name can stand for it.
		_, file, _ := scope.Split(w.link)
		w.write(" " + path.Base(file) + " ")
	}
	w.endLinkText()
	w.line.linkAt, w.line.linkEnd = len(w.line.text), len(w.line.text)
}

// isPermalink knows the signs with which a heading links to itself.
func isPermalink(text []byte) bool {
	switch string(bytes.TrimSpace(text)) {
	case "#", "¶", "§", "🔗", "\uf0c1":
		return true
	}
	return false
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
