package extract

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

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
	solid := int32(0)
	for _, cell := range cells {
		column := int(cell.position) - 1
		for _, b := range w.doc.Blocks[cell.start:cell.end] {
			if len(counts) == columns && counts[column] && len(b.Text) <= longestStamp {
				b.Steady, b.Stamp = withoutNumbers(b.Text), Counter
			}
			texts[column], steadies[column] = joinWords(texts[column], b.Text), joinWords(steadies[column], cmp.Or(b.Steady, b.Text))
			joined.Links, joined.linked = append(joined.Links, b.Links...), joined.linked+b.linked
			joined.Stamp = cmp.Or(joined.Stamp, b.Stamp)
			for _, seam := range b.Seams { // each column before this one has left a bar
				joined.Seams = append(joined.Seams, Seam{solid + int32(column) + seam.At, seam.Between})
			}
			solid += int32(len(b.Text) - strings.Count(b.Text, " "))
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
		if p.isSection() || p.hint == namedSidebar || p.hint == namedNav || p.hint == isNav || p.size() > mostBlocks || w.isMenuCell(p, row) {
			return nil, false
		}
		if p.parent == row {
			cells, covered = append(cells, p), covered+p.size()
		}
	}
	slices.Reverse(cells)
	return cells, covered == row.size() && (len(cells) > 1 || covered == 1)
}

// isMenuCell knows the column of links beside the text of a page that a table lays out.
func (w *walker) isMenuCell(cell, row *part) bool {
	const fewestLinks = 3
	return cell.size() >= fewestLinks && !slices.ContainsFunc(w.doc.Blocks[cell.start:cell.end], func(b Block) bool { return !b.IsLink() }) &&
		slices.ContainsFunc(w.doc.Blocks[row.start:row.end], func(b Block) bool { return b.isProse() })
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
