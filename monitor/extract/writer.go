package extract

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"

	"whatsnew/monitor/noise/lang"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/text"
)

// A writer builds a document's blocks and parts from the text that it is given.
type writer struct {
	rules *Rules
	doc   *Document
	open  *part
	line  line
	within
}

// within is what the enclosing elements say of the text.
type within struct {
	muted     bool // not selected
	pre       bool
	control   bool
	level     uint8
	states    states
	inLink    bool
	link      string // "" for a link within the page
	linkBegan int    // in this block
}

// A line is the block being written.
type line struct {
	text    []byte
	links   []Link
	linkAt  int // where the text of the open link starts
	linkEnd int // where the last link ended
	linked  int
	marks   []lineMark
	seams   []Seam // by offset in text
}

// A lineMark is a mark on line.text[start:end], or with an empty span one that has its own text.
type lineMark struct {
	Mark
	start, end int
}

// A position is a place in what has been written so far.
type position struct{ blocks, offset, extras int }

func (w *writer) position() position {
	return position{len(w.doc.Blocks), len(bytes.TrimSuffix(w.line.text, []byte(" "))), len(w.doc.Extras)}
}

func (w *writer) write(s string) {
	if w.muted {
		return
	}
	for w.pre {
		first, rest, more := strings.Cut(s, "\n")
		if !more {
			break
		}
		w.line.text = text.Append(w.line.text, first)
		w.flush()
		s = rest
	}
	if w.line.needsSpaceBefore(s) {
		w.line.text = text.AppendSpace(w.line.text)
	}
	w.line.text = text.Append(w.line.text, s)
}

// flush ends the block being written.
func (w *writer) flush() {
	l := &w.line
	if len(l.text) == 0 {
		return
	}
	w.endLinkText()
	block := Block{
		Text: w.rules.strip(text.Finish(l.text)), Links: l.links, Seams: l.blockSeams(w.pre), linked: int32(l.linked), part: w.open,
		level: w.level, IsHeading: w.level > 0, IsControl: w.control,
	}
	if dropEditLink(&block); block.level > 1 && isAmount(block.Text) { // a heading's element only makes it large
		block.level, block.IsHeading = 0, false
	}
	for _, m := range l.marks {
		if m.start < m.end {
			if m.Text = w.rules.strip(text.Finish(l.text[m.start:m.end])); m.Text == "" {
				continue
			}
		}
		if m.Text == block.Text {
			m.Text = ""
		}
		block.Marks = append(block.Marks, m.Mark)
	}
	if block.Text != "" {
		w.doc.Blocks = append(w.doc.Blocks, block)
	}
	*l = line{text: l.text[:0], seams: l.seams[:0], marks: l.marks[:0]}
}

// mark puts a mark on what has been written since a position. What a class name says of a
// whole card is put on its first block.
func (w *writer) mark(from position, m Mark, isPart bool) {
	if isPart {
		w.flush()
	}
	blocks := w.doc.Blocks[min(from.blocks, len(w.doc.Blocks)):]
	if len(blocks) > 0 {
		from.offset = 0
	}
	if len(blocks) > 1 && !m.IsState() {
		return
	}
	for i := range blocks {
		if !slices.Contains(blocks[i].Marks, m) && (i == 0 || m.Kind != Unavailable) {
			blocks[i].Marks = append(blocks[i].Marks, m)
		}
	}
	if from.offset < len(w.line.text) {
		w.line.marks = append(w.line.marks, lineMark{m, from.offset, len(w.line.text)})
	}
}

func (w *writer) addExtra(e Extra) {
	if e.Text = w.rules.strip(e.Text); e.Text != "" && w.rules.strip(e.URL) == e.URL {
		e.part, e.Before = w.open, len(w.doc.Blocks)
		w.doc.Extras = append(w.doc.Extras, e)
	}
}

// isEmptySince reports whether nothing but "Loading…" has been written since a position.
func (w *writer) isEmptySince(from position) bool {
	blocks := w.doc.Blocks[min(from.blocks, len(w.doc.Blocks)):]
	waiting := len(blocks) == 0 || len(blocks) == 1 && lang.LabelOf(blocks[0].Text).Is(lang.Loading)
	return waiting && len(w.line.text) == 0 && from.extras == len(w.doc.Extras)
}

func (w *writer) endLinkText() {
	l := &w.line
	if !w.inLink || l.linkAt >= len(l.text) {
		return
	}
	l.linked += len(l.text) - l.linkAt
	if words := w.rules.strip(text.Finish(l.text[l.linkAt:])); w.link != "" && words != "" {
		l.links = append(l.links, Link{w.link, words, w.linkBegan < len(w.doc.Blocks)})
	}
}

// noteSeam notes the start or end of an element, whose neighbour on that side is given.
func (w *writer) noteSeam(neighbour *html.Node) {
	if len(w.line.text) > 0 && !w.pre {
		w.line.seams = append(w.line.seams, Seam{int32(len(w.line.text)), neighbour == nil || neighbour.Type != html.TextNode})
	}
}

func (w *writer) push(p *part) {
	p.parent, p.start = w.open, int32(len(w.doc.Blocks))
	w.doc.parts = append(w.doc.parts, p)
	w.open = p
}

// popThrough closes p and the sections that are open inside it.
func (w *writer) popThrough(p *part) {
	w.flush()
	for closed := (*part)(nil); closed != p; {
		closed, w.open = w.open, w.open.parent
		closed.end = int32(len(w.doc.Blocks))
		if w.open == nil {
			return
		}
		w.open.holds |= closed.holds
		if w.open.blanks = min(w.open.blanks+closed.blanks, 100); closed.size() == 0 {
			w.open.blanks++
			w.doc.parts = w.doc.parts[:len(w.doc.parts)-1]
		}
	}
}

// needsSpaceBefore reports whether a text starts an element that a style sheet must be setting apart from
// the one before it, as in <time>4 May</time><span>By Ann</span>.
func (l *line) needsSpaceBefore(s string) bool {
	if len(l.seams) == 0 {
		return false
	}
	if seam := l.seams[len(l.seams)-1]; int(seam.At) != len(l.text) || !seam.Between {
		return false
	}
	last, _ := utf8.DecodeLastRune(l.text)
	next, _ := utf8.DecodeRuneInString(s)
	return (unicode.IsLower(last) || unicode.IsDigit(last)) && unicode.IsUpper(next)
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

// dropEditLink takes the "[edit]" off a wiki's heading.
func dropEditLink(b *Block) {
	if last := len(b.Links) - 1; b.IsHeading && last >= 0 && scope.IsView(b.Links[last].URL) {
		if heading, found := strings.CutSuffix(b.Text, "["+b.Links[last].Text+"]"); found {
			b.Text, b.linked, b.Links = strings.TrimSpace(heading), b.linked-int32(len(b.Links[last].Text)), b.Links[:last]
		}
	}
}

// dropPermalink takes back the open link's text if it is a sign with which a heading links to itself.
func (l *line) dropPermalink() {
	switch string(bytes.TrimSpace(l.text[l.linkAt:])) {
	case "#", "¶", "§", "🔗", "\uf0c1":
		l.text = l.text[:l.linkAt]
		l.seams = slices.DeleteFunc(l.seams, func(s Seam) bool { return int(s.At) > len(l.text) })
		l.marks = slices.DeleteFunc(l.marks, func(m lineMark) bool { return m.end > len(l.text) })
	}
}
