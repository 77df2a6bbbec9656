package table

import (
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxCells is the size of the largest table that is read. Empty cells count
// where a filled one follows in their row.
const MaxCells = 4_000_000

// ErrTooLarge is the error for a table of over MaxCells.
var ErrTooLarge = errors.New("it has over 4,000,000 cells")

const (
	// separators are in order of preference: a comma is the likeliest to be part of a value.
	separators  = "\t;|,"
	sampleBytes = 256 << 10
	maxColumns  = 100_000
)

// Excel's first line that names the separator.
var separatorLine = regexp.MustCompile(`^"?(?i:sep)=([^\n"\x00\x{fffd}])"?[\t;|, ]*\n`)

// Parse reads UTF-8 text that is separated by tabs, semicolons, bars or commas,
// or by what its "sep=" line says. Stray quotes stay in their cell.
func Parse(text string) (Table, error) {
	text = strings.TrimPrefix(text, "\ufeff")
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	var separator rune
	if match := separatorLine.FindStringSubmatch(text); match != nil {
		separator, _ = utf8.DecodeRuneInString(match[1])
		text = text[len(match[0]):]
	} else {
		separator = findSeparator(text[:min(len(text), sampleBytes)])
	}
	// encoding/csv takes some 50 bytes for each field of a line.
	for line := range strings.Lines(text) {
		if len(line) > maxColumns && strings.Count(line, string(separator)) > maxColumns {
			return Table{}, errors.New("it has over 100,000 columns")
		}
	}

	rows := make([][]string, 0, min(strings.Count(text, "\n")+1, len(text)/8))
	reader, cells := newReader(text, separator), 0
	for {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return FromRows(rows), nil
		} else if err != nil {
			return Table{}, err
		}
		if row = trim(row); len(row) > 0 {
			rows = append(rows, slices.Clone(row))
		}
		if cells += len(row); cells > MaxCells {
			return Table{}, ErrTooLarge
		}
	}
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.ReuseRecord = separator, -1, true, true
	reader.TrimLeadingSpace = !unicode.IsSpace(separator) // or it would swallow empty cells
	return reader
}

// findSeparator gives the separator that cuts the most rows, and the most of them alike.
func findSeparator(sample string) rune {
	best, bestScore := ',', 0
	for _, separator := range separators {
		widths, rows, cut := map[int]int{}, 0, 0
		for reader := newReader(sample, separator); rows < sampleRows; rows++ {
			row, err := reader.Read()
			if err != nil {
				break
			}
			if len(row) > 1 {
				widths[len(row)]++
				cut++
			}
		}
		if score := cut + widths[commonest(widths)]; score > bestScore && 4*cut >= rows {
			best, bestScore = separator, score
		}
	}
	return best
}
