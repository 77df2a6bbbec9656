// Package table finds the title, header and rows of delimited text and of sheets.
package table

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	maxTitleRows = 20
	sampleRows   = 200 // that are looked at to find the layout
)

// Table is a grid without blank rows or empty columns, whose cells are trimmed.
// The header and each row end with their last filled cell, so their lengths can differ.
type Table struct {
	Title  []string // the rows above the header, their cells joined by " | "
	Header []string // nil if the first row is data
	Rows   [][]string
}

// FromRows makes a table of rows of cells, which it alters and keeps.
func FromRows(rows [][]string) Table {
	for i, row := range rows {
		rows[i] = trim(row)
	}
	rows = slices.DeleteFunc(rows, func(row []string) bool { return len(row) == 0 })
	dropEmptyColumns(rows)

	var t Table
	titles := countTitleRows(rows)
	for _, row := range rows[:titles] {
		t.Title = append(t.Title, strings.Join(slices.DeleteFunc(row, isEmpty), " | "))
	}
	if t.Rows = rows[titles:]; titles > 0 {
		dropEmptyColumns(t.Rows)
	}
	if len(t.Rows) > 0 && isHeader(t.Rows[0], t.Rows[1:]) {
		t.Header, t.Rows = t.Rows[0], t.Rows[1:]
	}
	return t
}

func isEmpty(cell string) bool { return cell == "" }

func trim(row []string) []string {
	end := 0
	for i, cell := range row {
		if row[i] = strings.TrimFunc(cell, isBlank); row[i] != "" {
			end = i + 1
		}
	}
	return row[:end]
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' }

func dropEmptyColumns(rows [][]string) {
	var used []bool
	for _, row := range rows {
		used = append(used, make([]bool, max(0, len(row)-len(used)))...)
		for column, cell := range row {
			used[column] = used[column] || cell != ""
		}
	}
	if !slices.Contains(used, false) {
		return
	}
	for i, row := range rows {
		rows[i] = row[:0]
		for column, cell := range row {
			if used[column] {
				rows[i] = append(rows[i], cell)
			}
		}
	}
}

func countFilled(row []string) (filled int) {
	for _, cell := range row {
		if cell != "" {
			filled++
		}
	}
	return filled
}

// commonest gives the value that is counted most often, the larger in a tie.
func commonest(counts map[int]int) (value int) {
	for candidate, count := range counts {
		if count > counts[value] || count == counts[value] && candidate > value {
			value = candidate
		}
	}
	return value
}

// countTitleRows counts the first rows that fill at most half as many cells as is usual.
func countTitleRows(rows [][]string) int {
	counts := map[int]int{}
	for _, row := range rows[:min(len(rows), sampleRows)] {
		if filled := countFilled(row); filled > 1 {
			counts[filled]++
		}
	}
	usual := commonest(counts)
	for i, row := range rows[:min(len(rows), maxTitleRows+1)] {
		emptyCorner := usual == 2 && len(row) == 2 // a header that names only the second column
		if 2*countFilled(row) > usual || emptyCorner {
			return i
		}
	}
	return 0
}

// figureKinds tell a header such as "Region, 2026, 2027" from the figures under it.
var figureKinds = []*regexp.Regexp{
	regexp.MustCompile(`^(19|20)\d\d$`),
	regexp.MustCompile(`^\d{1,4}[./-]\d\d?[./-]\d{1,4}\b|^\d\d?:\d\d\b`),
	regexp.MustCompile(`^\PL*\p{Nd}\PL*$`),
}

// kindOf gives an index of figureKinds, or -1 for words.
func kindOf(cell string) int {
	return slices.IndexFunc(figureKinds, func(kind *regexp.Regexp) bool { return kind.MatchString(cell) })
}

// isHeader is true unless the row has a figure of the kind that most of its column holds.
func isHeader(row []string, below [][]string) bool {
	for column, cell := range row {
		kind := kindOf(cell)
		if kind < 0 {
			continue
		}
		alike, filled := 0, 0
		for _, other := range below[:min(len(below), sampleRows)] {
			if column < len(other) && other[column] != "" {
				if filled++; kindOf(other[column]) == kind {
					alike++
				}
			}
		}
		if 2*alike > filled || len(below) == 0 {
			return row[0] == "" && len(below) > 0 // an empty corner marks a header, whatever follows
		}
	}
	return true
}
