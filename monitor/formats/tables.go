package formats

import (
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	"whatsnew/monitor/office"
	"whatsnew/monitor/table"
	"whatsnew/monitor/text"
)

// CellBreak stands between the cells of a row.
const CellBreak = " | "

// Table is what the rows of one table share.
type Table struct {
	Header []string // nil if it has none
	// IsSheet is set where the table is a file or a sheet of its own, in which the order of rows and columns says nothing.
	IsSheet bool
}

// Row is a row of a table.
type Row struct {
	Cells    []string
	Table    *Table
	IsHeader bool
}

// Text returns the row as one line.
func (r *Row) Text() string { return text.Clean(strings.Join(r.Cells, CellBreak)) }

func (c *collector) addRow(heading string, row Row) {
	for i, cell := range row.Cells {
		row.Cells[i] = text.Clean(cell)
	}
	c.add(Line{Heading: heading, Text: row.Text(), Row: &row})
}

// addSheet writes a table. The lines of a title above its header are rows of no table.
func (c *collector) addSheet(name string, sheet table.Table) {
	name = shorten(text.Clean(name))
	for _, title := range sheet.Title {
		c.add(Line{Heading: name, Text: title, Row: &Row{Cells: []string{title}}})
	}
	shared := &Table{Header: sheet.Header, IsSheet: true}
	if sheet.Header != nil {
		c.addRow(name, Row{Cells: sheet.Header, Table: shared, IsHeader: true})
	}
	for _, cells := range sheet.Rows {
		c.addRow(name, Row{Cells: cells, Table: shared})
	}
}

func readCSV(body []byte) (*Text, error) {
	sheet, err := table.Parse(string(body))
	if err != nil {
		return nil, unreadableError(err.Error())
	}
	out := collector{lines: make([]Line, 0, min(len(sheet.Rows)+1, maxLines))}
	out.addSheet("", sheet)
	return out.result(Text{Data: true})
}

func readOffice(body []byte) (*Text, error) {
	document, err := office.Read(body)
	if errors.Is(err, office.ErrNotOffice) {
		return Hashed(body, ""), nil
	}
	if err != nil {
		return nil, unreadableError(text.Line(err.Error()))
	}
	var out collector
	for _, sheet := range document.Sheets {
		out.addSheet(sheet.Name, sheet.Table)
	}
	read := Text{Title: shorten(text.Clean(document.Title)), Data: len(document.Sheets) > 0}
	tables := map[int]*Table{}
	for _, block := range document.Blocks {
		heading := ""
		if block.Slide > 0 {
			heading = "Slide " + strconv.Itoa(block.Slide)
		}
		if block.Place != office.Body {
			heading = strings.TrimPrefix(heading+", "+block.Place.String(), ", ")
		}
		line := Line{Heading: heading, Text: block.Text, Style: &Style{block.Level, block.Struck, block.Links}}
		if block.Table > 0 {
			line.Row = &Row{Cells: block.Cells, IsHeader: tables[block.Table] == nil && !text.HasDigit(block.Text)}
			if line.Row.IsHeader {
				tables[block.Table] = &Table{Header: block.Cells}
			} else if tables[block.Table] == nil {
				tables[block.Table] = &Table{}
			}
			line.Row.Table = tables[block.Table]
		}
		read.HasHeadings = read.HasHeadings || block.Level > 0
		out.add(line)
	}
	if len(document.Pictures) > 0 {
		sum := crc32.ChecksumIEEE(fmt.Append(nil, document.Pictures))
		out.add(Line{Text: fmt.Sprintf("[%s, checksum %04x %04x]", text.Count(len(document.Pictures), "picture"), sum>>16, sum&0xffff)})
	}
	return out.result(read)
}
