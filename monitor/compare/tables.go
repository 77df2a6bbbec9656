package compare

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"whatsnew/monitor/extract"
	"whatsnew/monitor/formats"
	"whatsnew/monitor/noise/lang"
	"whatsnew/monitor/text"
)

// keyColumns says, for each table, which columns name its rows.
type keyColumns map[*formats.Table][]int

func (k keyColumns) nameOf(b *extract.Block) string {
	if b.Row.Table == nil || b.Row.IsHeader || b.IsHeading || len(b.Row.Cells) < 2 && !b.Row.Table.IsSheet {
		return ""
	}
	var cells []string
	for _, column := range k[b.Row.Table] {
		if cell := cellAt(b.Row, column); cell != "" {
			cells = append(cells, cell)
		}
	}
	return strings.Join(cells, ", ")
}

func cellAt(row *formats.Row, column int) string {
	if row == nil || column < 0 || column >= len(row.Cells) {
		return ""
	}
	return row.Cells[column]
}

// A grid is a table with its rows of values.
type grid struct {
	*formats.Table
	heading string
	rows    []*formats.Row
}

func gridsOf(doc *extract.Document) (grids []*grid) {
	byTable := map[*formats.Table]*grid{}
	for i := range doc.Blocks {
		b := &doc.Blocks[i]
		if b.Row == nil || b.Row.Table == nil || b.Row.IsHeader || b.IsHeading {
			continue
		}
		g := byTable[b.Row.Table]
		if g == nil {
			g = &grid{Table: b.Row.Table, heading: b.Heading()}
			byTable[b.Row.Table], grids = g, append(grids, g)
		}
		g.rows = append(g.rows, b.Row)
	}
	return grids
}

// matchTables chooses the columns that name each table's rows. It returns the older version's
// blocks with the columns of its sheets in the newer one's order.
func matchTables(before, after *extract.Document) (oldBlocks []extract.Block, keys keyColumns) {
	oldBlocks, keys = before.Blocks, keyColumns{}
	olds, orders := map[string][]*grid{}, map[*formats.Table]*reordering{}
	for _, g := range gridsOf(before) {
		olds[g.heading], keys[g.Table] = append(olds[g.heading], g), g.namingColumns()
	}
	for _, g := range gridsOf(after) {
		candidates := olds[g.heading]
		if len(candidates) == 0 {
			keys[g.Table] = g.namingColumns()
			continue
		}
		old := candidates[0]
		olds[g.heading] = candidates[1:]
		for _, column := range keys[old.Table] {
			keys[g.Table] = append(keys[g.Table], sameColumn(old.Header, column, g.Header))
		}
		if slices.Contains(keys[g.Table], -1) || len(old.rows) < 2 && !old.IsSheet {
			keys[g.Table] = g.namingColumns()
		} else if r := reorderingOf(old.Table, g.Table); r != nil {
			orders[old.Table] = r
		}
	}
	if len(orders) > 0 {
		oldBlocks = slices.Clone(oldBlocks)
		for i := range oldBlocks {
			if row := oldBlocks[i].Row; row != nil && orders[row.Table] != nil {
				orders[row.Table].apply(&oldBlocks[i])
			}
		}
	}
	return oldBlocks, keys
}

var amount = text.Pattern(`^[-−]?[\d ,.']*\d[.,]\d{1,3}$`)

// namingColumns returns the first column that is no running number and, if its values repeat,
// those of the next two that it takes to tell the rows apart. Prices name nothing.
func (g *grid) namingColumns() (columns []int) {
	const most = 3
	first := 0
	if len(g.rows) > 2 && len(g.rows[0].Cells) > 2 && g.isNumbered() {
		first = 1
	}
	isAmount := func(column int) bool {
		sample := cellAt(g.rows[0], column)
		return lang.HasPrice(sample) || amount().MatchString(sample)
	}
	if g.IsSheet && (isAmount(first) || !g.areDistinct([]int{first})) { // a sheet's columns may stand in any order
		for column, sample := range g.rows[0].Cells[:min(len(g.rows[0].Cells), 10)] {
			if text.HasLetters(sample, 1) && !isAmount(column) && g.areDistinct([]int{column}) {
				return []int{column}
			}
		}
	}
	for column := first; column < first+most; column++ {
		if column > first && (isAmount(column) || column >= len(g.rows[0].Cells)-1) {
			break
		}
		if columns = append(columns, column); g.areDistinct(columns) {
			break
		}
	}
	return columns
}

func (g *grid) isNumbered() bool {
	for i, row := range g.rows {
		if strings.TrimSuffix(cellAt(row, 0), ".") != strconv.Itoa(i+1) {
			return false
		}
	}
	return true
}

// areDistinct reports whether nearly all rows differ in these columns.
func (g *grid) areDistinct(columns []int) bool {
	const sampled = 2000
	rows, seen := g.rows[:min(len(g.rows), sampled)], map[string]bool{}
	for _, row := range rows {
		name := ""
		for _, column := range columns {
			name += cellAt(row, column) + "\n"
		}
		seen[name] = true
	}
	return len(seen)*10 >= len(rows)*9
}

// sameColumn returns where a column stands under another header: by its title, or else in its
// place if the other header has as many columns. It returns -1 if it is gone.
func sameColumn(header []string, column int, other []string) int {
	if column >= len(header) || other == nil || column < len(other) && header[column] == other[column] {
		return column
	}
	at := slices.Index(other, header[column])
	if at < 0 && len(header) == len(other) && !slices.Contains(header, other[column]) {
		return column
	}
	return at
}

// A reordering puts a sheet's columns in the order of another version.
type reordering struct {
	to     *formats.Table
	places []int // by old column
}

func reorderingOf(old, now *formats.Table) *reordering {
	sorted := func(header []string) []string { return slices.Compact(slices.Sorted(slices.Values(header))) }
	if !old.IsSheet || slices.Equal(old.Header, now.Header) || len(sorted(old.Header)) != len(old.Header) ||
		!slices.Equal(sorted(old.Header), sorted(now.Header)) || len(old.Header) != len(now.Header) {
		return nil
	}
	r := &reordering{to: now}
	for _, title := range old.Header {
		r.places = append(r.places, slices.Index(now.Header, title))
	}
	return r
}

func (r *reordering) apply(b *extract.Block) {
	row := &formats.Row{Table: r.to, IsHeader: b.Row.IsHeader, Cells: make([]string, max(len(r.places), len(b.Row.Cells)))}
	for column, cell := range b.Row.Cells {
		if column < len(r.places) {
			column = r.places[column]
		}
		row.Cells[column] = cell
	}
	for len(row.Cells) > 0 && row.Cells[len(row.Cells)-1] == "" {
		row.Cells = row.Cells[:len(row.Cells)-1]
	}
	b.Row, b.Text = row, row.Text()
}

// cellsOf lays two versions of a row under their header. Either may be nil.
func cellsOf(from, to *line) (cells []Cell) {
	var old, now *formats.Row
	if from != nil {
		old = from.Row
	}
	if to != nil {
		now = to.Row
	}
	if from != nil && to != nil && (from.Text == to.Text || !hasColumns(from) || !hasColumns(to)) || !hasColumns(cmp.Or(to, from)) {
		return nil
	}
	shown := cmp.Or(now, old)
	header := shown.Table.Header
	for column := range max(len(header), len(shown.Cells)) {
		cell := Cell{Column: cellAt(&formats.Row{Cells: header}, column), New: cellAt(now, column)}
		if old != nil {
			cell.Old = cellAt(old, sameColumn(header, column, old.Table.Header))
		}
		cells = append(cells, cell)
	}
	for column := 0; old != nil && now != nil && column < len(old.Cells); column++ {
		if at := sameColumn(old.Table.Header, column, header); at < 0 || at >= len(cells) {
			cells = append(cells, Cell{Column: cellAt(&formats.Row{Cells: old.Table.Header}, column), Old: old.Cells[column]})
		}
	}
	return cells
}

// hasColumns reports whether a block is a row whose cells stand under a header.
func hasColumns(l *line) bool {
	if l.Row == nil || l.Row.Table == nil || l.Row.IsHeader || l.IsHeading {
		return false
	}
	return l.Row.Table.Header != nil && (l.Row.Table.IsSheet || len(l.Row.Cells) == len(l.Row.Table.Header))
}
