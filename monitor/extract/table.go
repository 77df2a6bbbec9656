package extract

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"whatsnew/monitor/formats"
	"whatsnew/monitor/text"
)

// tables holds the data tables of a page, by their element.
type tables struct {
	byPart map[*part]*table
}

type table struct {
	formats.Table
	firstRows []*formats.Row // up to three
}

// joinCells makes one block of the table row that has just been written, unless the table lays out the page.
func (ts *tables) joinCells(w *writer, row *part, n *html.Node) {
	parts, ok := dataCells(w, row)
	if !ok {
		return
	}
	columns, count, allHeaders := columnsOf(n)
	// Empty cells keep their place, so that a value which changes column is a change.
	cells, joined, solid := make([]string, count), Block{part: row}, int32(0)
	for _, cell := range parts {
		column := columns[cell.position-1]
		for _, b := range w.doc.Blocks[cell.start:cell.end] {
			cells[column] = strings.TrimPrefix(cells[column]+" "+b.Text, " ")
			joined.Links, joined.linked = append(joined.Links, b.Links...), joined.linked+b.linked
			for _, m := range b.Marks {
				if m.Text == "" && !isOnAll(w.doc.Blocks[row.start:row.end], m) {
					m.Text = b.Text
				}
				if !slices.Contains(joined.Marks, m) {
					joined.Marks = append(joined.Marks, m)
				}
			}
			for _, seam := range b.Seams { // each column before this one has left a bar
				joined.Seams = append(joined.Seams, Seam{solid + int32(column) + seam.At, seam.Between})
			}
			solid += int32(len(b.Text) - strings.Count(b.Text, " "))
		}
	}
	t := ts.of(row)
	joined.Row = &formats.Row{Cells: cells, Table: &t.Table}
	switch spansTable := len(columns) == 1 && (count > 1 || allHeaders); {
	case spansTable && len(cells[0]) <= longestHeading && (allHeaders || !strings.HasSuffix(cells[0], ".")):
		joined.IsHeading, joined.level, joined.Row.Cells = true, rowHeading, cells[:1]
	case (allHeaders || row.parent.atom == atom.Thead) && len(t.firstRows) == 0:
		t.Header, joined.Row.IsHeader = cells, true
	case len(t.firstRows) < 3:
		t.firstRows = append(t.firstRows, joined.Row)
	}
	joined.Text = joined.Row.Text()
	if w.rules.stripBlock(&joined); joined.Text == "" {
		joined.Text = strings.TrimSpace(formats.CellBreak)
	}
	w.doc.Blocks = append(w.doc.Blocks[:row.start], joined)
	row.end = row.start + 1
	for i := len(w.doc.Extras) - 1; i >= 0 && w.doc.Extras[i].Before >= int(row.start); i-- {
		if e := &w.doc.Extras[i]; e.part == row || e.part.isInside(row) {
			e.Before, e.part = int(row.start), row
		}
	}
	for w.doc.parts[len(w.doc.parts)-1] != row {
		w.doc.parts = w.doc.parts[:len(w.doc.parts)-1]
	}
}

func isOnAll(blocks []Block, m Mark) bool {
	return !slices.ContainsFunc(blocks, func(b Block) bool { return !slices.Contains(b.Marks, m) })
}

func (ts *tables) of(row *part) *table {
	element := row.container().parent
	if ts.byPart[element] == nil {
		if ts.byPart == nil {
			ts.byPart = map[*part]*table{}
		}
		ts.byPart[element] = &table{}
	}
	return ts.byPart[element]
}

// columnsOf returns the column in which each cell of a row starts, and how many columns they span.
func columnsOf(row *html.Node) (columns []int, count int, allHeaders bool) {
	const widest = 50
	allHeaders = true
	for cell := range row.ChildNodes() {
		if cell.Type != html.ElementNode {
			continue
		}
		span, _ := strconv.Atoi(attribute(cell, "colspan"))
		columns, count = append(columns, count), count+min(max(span, 1), widest)
		allHeaders = allHeaders && (cell.DataAtom == atom.Th || cell.FirstChild == nil && len(columns) == 1)
	}
	return columns, count, allHeaders
}

// guessHeaders takes a first row of words above rows with figures for the header of a table that declares none.
func (ts *tables) guessHeaders() {
	hasFigure := func(row *formats.Row) bool { return slices.ContainsFunc(row.Cells[1:], text.HasDigit) }
	for _, t := range ts.byPart {
		if rows := t.firstRows; t.Header == nil && len(rows) == 3 && len(rows[0].Cells) > 2 && !hasFigure(rows[0]) &&
			hasFigure(rows[1]) && hasFigure(rows[2]) {
			t.Header, rows[0].IsHeader = rows[0].Cells, true
		}
	}
}

// dataCells returns the cells of the row just closed, if they all hold values.
func dataCells(w *writer, row *part) (cells []*part, ok bool) {
	const mostBlocks = 4
	if row.size() == 0 || row.has(holdsTable) || w.muted {
		return nil, false
	}
	covered, blocks := 0, w.doc.Blocks
	for i := len(w.doc.parts) - 1; w.doc.parts[i] != row; i-- {
		p := w.doc.parts[i]
		isLayout := p.isSection() || p.hint == namedSidebar || p.hint == namedNav || p.hint == isNav
		if isLayout || p.size() > mostBlocks || isMenuCell(blocks[p.start:p.end], blocks[row.start:row.end]) {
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
func isMenuCell(cell, row []Block) bool {
	const fewestLinks = 3
	return len(cell) >= fewestLinks && !slices.ContainsFunc(cell, func(b Block) bool { return !b.IsLink() }) &&
		slices.ContainsFunc(row, func(b Block) bool { return b.isProse() })
}
