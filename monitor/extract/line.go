package extract

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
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

// joinCells makes one block of a table row, unless the table lays out the page.
func (w *walker) joinCells(row *part, n *html.Node) {
	cells, ok := w.dataCells(row)
	if !ok {
		return
	}
	columns := 0
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode {
			columns++
		}
	}
	// Empty cells keep their place, so that a value which changes column is a change.
	texts, steadies := make([]string, columns), make([]string, columns)
	joined := Block{part: row}
	counts := w.columns[row.container().parent]
	for _, cell := range cells {
		column := int(cell.position) - 1
		for _, b := range w.doc.Blocks[cell.start:cell.end] {
			if len(counts) == columns && counts[column] && len(b.Text) <= longestStamp {
				b.Steady, b.Stamp = withoutNumbers(b.Text), Counter
			}
			texts[column], steadies[column] = joinWords(texts[column], b.Text), joinWords(steadies[column], cmp.Or(b.Steady, b.Text))
			joined.Links, joined.linked = append(joined.Links, b.Links...), joined.linked+b.linked
			joined.Stamp = cmp.Or(joined.Stamp, b.Stamp)
		}
	}
	w.noteCounterColumns(row, texts)
	joined.Text = clean(strings.Join(texts, CellBreak))
	if joined.Stamp != "" {
		joined.Steady = clean(strings.Join(steadies, CellBreak))
	}
	if joined.Text = w.rules.strip(joined.Text); joined.Text == "" {
		joined.Text = strings.TrimSpace(CellBreak)
	}
	w.doc.Blocks = append(w.doc.Blocks[:row.start], joined)
	row.end = row.start + 1
	for w.doc.parts[len(w.doc.parts)-1] != row {
		w.doc.parts = w.doc.parts[:len(w.doc.parts)-1]
	}
}

func joinWords(a, b string) string {
	if a == "" {
		return b
	}
	return a + " " + b
}

// dataCells returns the cells of the row just closed, if they all hold values.
func (w *walker) dataCells(row *part) (cells []*part, ok bool) {
	const mostBlocks = 4
	if row.size() == 0 || row.has(holdsTable) || len(w.rules.selects) > 0 && w.muted {
		return nil, false
	}
	covered := 0
	for i := len(w.doc.parts) - 1; w.doc.parts[i] != row; i-- {
		p := w.doc.parts[i]
		if p.isSection() || p.hint == namedSidebar || p.hint == namedNav || p.hint == isNav || p.size() > mostBlocks {
			return nil, false
		}
		if p.parent == row {
			cells, covered = append(cells, p), covered+p.size()
		}
	}
	slices.Reverse(cells)
	return cells, covered == row.size() && (len(cells) > 1 || covered == 1)
}

// noteCounterColumns reads a table's first row. Views are a counter beside a
// list of topics; in a table of figures they are the point.
func (w *walker) noteCounterColumns(row *part, titles []string) {
	table := row.container().parent
	if table == nil || row.start != table.start {
		return
	}
	counts := make([]bool, len(titles))
	topics := false
	for i, title := range titles {
		title = strings.ToLower(title)
		counts[i] = title == "views" || title == "hits" || title == "reads" || title == "aufrufe" || title == "vues"
		topics = topics || mentions(title, "topic", "thread", "title", "subject", "replies", "thema", "sujet")
	}
	if topics && slices.Contains(counts, true) {
		if w.columns == nil {
			w.columns = map[*part][]bool{}
		}
		w.columns[table] = counts
	}
}

// hasLetters reports whether text holds at least n letters.
func hasLetters(text string, n int) bool {
	for _, r := range text {
		if unicode.IsLetter(r) {
			n -= utf8.RuneLen(r)
		}
		if n <= 0 {
			return true
		}
	}
	return false
}
