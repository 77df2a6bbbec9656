package ui

import (
	"cmp"
	"html/template"
	"slices"
	"strings"
	"unicode/utf8"

	"whatsnew/cmd/internal/service"
	"whatsnew/monitor/diff"
	"whatsnew/monitor/formats"
	"whatsnew/monitor/text"
	"whatsnew/notify/digest"
	"whatsnew/store"
)

// stretch is rows of a comparison that are shown together: as a table if they have Columns.
type stretch struct {
	Where   string // the section's path, where no heading above says it
	Columns []column
	Rows    []shownRow
}

type column struct {
	Name  string
	Spare bool // it neither names the rows nor differs in one, so a phone can do without it
}

type shownRow struct {
	service.Row
	First bool   // of those that differ
	Label string // what names it, if its text does not
	Text  marked
	Cells []shownCell
}

type shownCell struct {
	Text    template.HTML
	Changed bool
}

// marked is a text with its changed words marked: in one run, and for each side.
type marked struct{ Both, Old, New template.HTML }

// stretchesOf arranges rows for showing. Unless whole, long unchanged text is cut short.
func stretchesOf(rows []service.Row, whole bool) (all []stretch) {
	rows = withTableCells(rows)
	first, section := slices.IndexFunc(rows, service.Row.Differs), ""
	for i, row := range rows {
		where := ""
		if path := digest.Path(row.Edit); row.Differs() && path != section {
			if section = path; row.Outside || len(row.Parents) > 0 && !row.UnderTitle {
				where = path
			}
		}
		if i == 0 || where != "" || !slices.EqualFunc(rows[i-1].Cells, row.Cells, isSameColumn) {
			all = append(all, stretch{Where: where})
		}
		all[len(all)-1].add(showRow(row, i == first, whole))
	}
	return all
}

func isSameColumn(a, b store.Cell) bool { return a.Column == b.Column }

func (s *stretch) add(row shownRow) {
	for i, cell := range row.Row.Cells {
		if len(s.Rows) == 0 {
			s.Columns = append(s.Columns, column{cell.Column, i > 0})
		}
		if cell.Old != cell.New || cell.New == row.Edit.Row && cell.New != "" {
			s.Columns[i].Spare = false
		}
	}
	s.Rows = append(s.Rows, row)
}

// withTableCells puts the unchanged rows beside a changed table row into its table, and
// drops the one that is its header.
func withTableCells(rows []service.Row) []service.Row {
	rows = slices.Clone(rows)
	extend := func(row *service.Row, beside []store.Cell) {
		if row.Op != service.Equal || row.Cells != nil || len(beside) < 2 {
			return
		}
		if texts := strings.Split(row.New, formats.CellBreak); len(texts) == len(beside) {
			for i, cell := range texts {
				row.Cells = append(row.Cells, store.Cell{Column: beside[i].Column, Old: cell, New: cell})
			}
		}
	}
	for i := 1; i < len(rows); i++ {
		extend(&rows[i], rows[i-1].Cells)
	}
	for i := len(rows) - 2; i >= 0; i-- {
		extend(&rows[i], rows[i+1].Cells)
	}
	return slices.DeleteFunc(rows, func(row service.Row) bool {
		return row.Op == service.Equal && row.Cells != nil &&
			!slices.ContainsFunc(row.Cells, func(c store.Cell) bool { return c.New != c.Column })
	})
}

func showRow(row service.Row, first, whole bool) shownRow {
	shown := shownRow{Row: row, First: first}
	for _, cell := range row.Cells {
		spans := digest.MarkWords(store.Edit{Old: cell.Old, New: cell.New})
		shown.Cells = append(shown.Cells, shownCell{markUp(spans, diff.Equal), row.Op == service.Edited && cell.Old != cell.New})
	}
	if row.Cells != nil {
		return shown
	}
	if !strings.Contains(row.Old+row.New, row.Row) && row.Row != row.Heading {
		shown.Label = row.Row
	}
	spans := []diff.Span{{Op: diff.Equal, Text: cmp.Or(row.New, row.Old)}}
	if row.Op == service.Edited {
		if text, found := beforeAndAfter(row.Edit); found {
			shown.Text = text
			return shown
		}
		spans = digest.MarkWords(row.Edit)
	}
	if !whole && (row.Op == service.Edited || row.Op == service.Equal) {
		shortenUnchanged(spans)
	}
	shown.Text = marked{markUp(spans, diff.Equal), markUp(spans, diff.Added), markUp(spans, diff.Removed)}
	return shown
}

// beforeAndAfter shows an edit as "old → new" where a digest does, as for a link's target, which is unreadable in fragments.
func beforeAndAfter(edit store.Edit) (_ marked, found bool) {
	passages := digest.Excerpt(store.Change{Edits: []store.Edit{{Old: edit.Old, New: edit.New}}}, 1, digest.All)
	if len(passages) != 1 || !passages[0].Arrows {
		return marked{}, false
	}
	spans := passages[0].Spans
	var oneSide []diff.Span
	for i, span := range spans {
		if isArrow := i > 0 && spans[i-1].Op == diff.Removed; !isArrow {
			oneSide = append(oneSide, span)
		}
	}
	return marked{markUp(spans, diff.Equal), markUp(oneSide, diff.Added), markUp(oneSide, diff.Removed)}, true
}

// shortenUnchanged keeps of unchanged text what stands next to a difference, and marks each cut.
func shortenUnchanged(spans []diff.Span) {
	const kept = 100
	for i, span := range spans {
		if span.Op != diff.Equal || utf8.RuneCountInString(span.Text) <= 2*kept {
			continue
		}
		from := len(span.Text) - kept
		from += strings.IndexByte(span.Text[from:from+kept/2], ' ') + 1 // at a word's start, if one is near
		opening, ending := text.Clip(span.Text, kept), text.From(span.Text, from)
		switch i {
		case len(spans) - 1:
			spans[i].Text = opening
		case 0:
			spans[i].Text = ending
		default:
			spans[i].Text = opening + " " + strings.TrimPrefix(ending, text.Ellipsis)
		}
	}
}
