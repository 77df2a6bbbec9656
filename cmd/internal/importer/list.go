package importer

import (
	"encoding/csv"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// row is a line of a list, or a record of a table.
type row struct {
	line  int
	cells []string
}

func (r row) cell(column int) string {
	if column < 0 || column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

// readList reads addresses, one a line or in a column of a table.
func (b *batch) readList(text string) error {
	b.source = "a list of addresses"
	rows := splitRows(text)
	for _, r := range rows {
		if slices.ContainsFunc(r.cells, func(cell string) bool {
			return strings.Count(cell, "\n") > 0 && strings.Count(cell, "://") > 1
		}) {
			return fmt.Errorf("line %d has a cell with several addresses, or a quote that is not closed; "+
				"give each address a row", r.line)
		}
	}
	column := addressColumn(rows)
	first := slices.IndexFunc(rows, func(r row) bool { return likeness(r.cell(column)) > 0 })
	if first < 0 {
		return fmt.Errorf("there is no web address in it; write one a line, such as %s", "https://example.org/prices")
	}
	var header row
	if first > 0 && rows[first-1].cell(column) != "" &&
		(column > 0 || len(filled(rows[first-1])) > 1 || isAddressHeading(rows[first-1].cell(column))) {
		header = rows[first-1]
	}
	keys := b.columnKeys(header, rows[first:], column)
	for _, r := range rows {
		switch {
		case slices.Equal(r.cells, header.cells):
		case likeness(r.cell(column)) == 0:
			b.note("line %d is not imported: it has no address in the column that holds the others", r.line)
		default:
			readRow(b.add(fmt.Sprintf("line %d", r.line)), r, column, keys)
		}
	}
	return nil
}

func readRow(w *watch, r row, column int, keys map[int]string) {
	w.url = r.cell(column)
	for i, key := range keys {
		switch text := r.cell(i); {
		case text == "":
		case key == "name":
			w.name = text
		case key == "depth":
			w.keys[key] = numberOrText(text)
		case key == "select":
			w.extend(key, text)
		default:
			w.set(key, text)
		}
	}
	if len(r.cells) == 1 && strings.ContainsAny(w.url, ",;") {
		w.note("the comma or semicolon is read as part of the address; " +
			"if it separates columns, give the file a header row with url in it")
	}
}

// columnKeys returns the site key that each further column sets. With no header,
// the first column of words holds the names.
func (b *batch) columnKeys(header row, rows []row, addresses int) map[int]string {
	keys, used := map[int]string{}, map[string]bool{}
	hasWords := map[int]bool{}
	width := 0
	for _, r := range rows {
		for _, i := range filled(r) {
			hasWords[i] = hasWords[i] || strings.ContainsFunc(r.cells[i], unicode.IsLetter)
			width = max(width, i+1)
		}
	}
	for i := range width {
		words, hasValues := hasWords[i]
		key := headingKey(header.cell(i))
		if header.cells == nil && words {
			key = "name"
		}
		switch {
		case i == addresses || !hasValues:
		case key != "" && !used[key]:
			keys[i], used[key] = key, true
		case header.cell(i) != "":
			b.note("the column %q is not carried over; those that are: name, schedule, select, depth", header.cell(i))
		default:
			b.note("column %d is not carried over, as it has no heading; those that are: name, schedule, select, depth", i+1)
		}
	}
	return keys
}

func filled(r row) []int {
	var columns []int
	for i, cell := range r.cells {
		if cell != "" {
			columns = append(columns, i)
		}
	}
	return columns
}

func headingWords(heading string) []string {
	return strings.FieldsFunc(strings.ToLower(heading), func(r rune) bool { return !unicode.IsLetter(r) })
}

func hasWord(heading, words string) bool {
	return slices.ContainsFunc(headingWords(heading),
		func(word string) bool { return slices.Contains(strings.Fields(words), word) })
}

func isAddressHeading(heading string) bool {
	return likeness(heading) == 0 && len(headingWords(heading)) <= 3 &&
		hasWord(heading, "url urls address addresses link links website websites site sites page pages href")
}

func headingKey(heading string) string {
	switch {
	case hasWord(heading, "select selector css xpath filter"):
		return "select"
	case hasWord(heading, "schedule interval frequency every"):
		return "schedule"
	case hasWord(heading, "depth"):
		return "depth"
	case hasWord(heading, "name title label") ||
		slices.Contains([]string{"site", "page", "website"}, strings.ToLower(heading)):
		return "name"
	}
	return ""
}

// addressColumn returns the column that looks most like addresses.
func addressColumn(rows []row) int {
	scores := []int{0}
	for _, r := range rows {
		for i, cell := range r.cells {
			if i == len(scores) {
				scores = append(scores, 0)
			}
			scores[i] += likeness(cell)
		}
	}
	return slices.Index(scores, slices.Max(scores))
}

var (
	withScheme = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z]+://`) })
	hostName   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(localhost|([\pL\d_-]+\.)+\pL{2,})(:\d+)?$`)
	})
	linked = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\[(.*)\]\((\S+)\)$`) })
	marker = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([-*•]|\d+[.)])\s+`) })
)

// likeness is 0 for what is no address, and highest for one with a scheme: a name can be Booking.com.
func likeness(cell string) int {
	host, _, hasPath := strings.Cut(strings.ReplaceAll(cell, "?", "/"), "/")
	_, notIP := netip.ParseAddr(strings.Split(host, ":")[0])
	switch {
	case withScheme().MatchString(cell):
		return 3
	case notIP != nil && !hostName().MatchString(host):
		return 0
	case hasPath:
		return 2
	}
	return 1
}

// splitRows cuts text into rows with the separator that most rows bear out, or else at spaces.
func splitRows(text string) []row {
	separators := "\t;,|"
	if first, rest, _ := strings.Cut(text, "\n"); len(first) == 5 && strings.EqualFold(first[:4], "sep=") {
		return tableRows(rune(first[4]), "\n"+rest) // as Excel marks it
	}
	best, bestScore := plainRows(text), 0
	for _, separator := range separators {
		if strings.ContainsRune(text, separator) {
			rows := tableRows(separator, text)
			if score := separated(rows, separator); score > bestScore {
				best, bestScore = rows, score
			}
		}
	}
	return best
}

func tableRows(separator rune, text string) []row {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, true, -1, separator != '\t'
	var rows []row
	for {
		cells, err := reader.Read()
		if err != nil { // with these settings, only the end of the text or an impossible separator
			return rows
		}
		r := row{cells: cells}
		r.line, _ = reader.FieldPos(0)
		for i := range cells {
			cells[i] = trimCell(cells[i])
		}
		if len(filled(r)) > 0 && !strings.HasPrefix(cells[0], "# ") &&
			(likeness(strings.TrimPrefix(cells[0], "#")) == 0 || likeness(cells[0]) > 0) {
			rows = append(rows, r)
		}
	}
}

// separated counts the rows in which an address is plainly one cell of several.
// It is 0 if they are few, as addresses may hold commas and semicolons themselves.
func separated(rows []row, separator rune) int {
	headed, addresses, count := false, 0, 0
	for _, r := range rows {
		i := slices.IndexFunc(r.cells, func(cell string) bool { return likeness(cell) > 0 })
		if i < 0 {
			headed = headed || addresses == 0 && len(r.cells) > 1 && slices.ContainsFunc(r.cells, isAddressHeading)
			continue
		}
		addresses++
		next, _ := utf8.DecodeRuneInString(r.cell(i + 1))
		endsWell := strings.HasSuffix(r.cells[i], "/") || !strings.Contains(strings.Replace(r.cells[i], "://", "", 1), "/")
		if len(r.cells) > 1 && !strings.Contains(r.cells[i], " ") &&
			(headed || i > 0 || separator == '\t' || endsWell || r.cell(i+1) == "" || unicode.IsUpper(next) ||
				strings.Contains(r.cell(i+1), " ")) {
			count++
		}
	}
	if headed {
		return addresses + count
	}
	if 2*count < addresses {
		return 0
	}
	return count
}

// plainRows takes each line for an address, with any words before or after it as a name.
func plainRows(text string) []row {
	var rows []row
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(" "+strings.TrimSpace(line), " #")
		if line = marker().ReplaceAllString(trimCell(line), ""); line == "" {
			continue
		}
		words, cells := strings.Fields(line), []string{line}
		at := slices.IndexFunc(words, func(word string) bool { return likeness(trimCell(word)) == 3 })
		if link := linked().FindStringSubmatch(line); link != nil {
			cells = []string{link[2], link[1]}
		} else if at = max(at, 0); len(words) > 1 && likeness(trimCell(words[at])) > 0 {
			address := strings.TrimRight(trimCell(words[at]), ",;")
			cells = []string{address, strings.Trim(strings.Join(slices.Delete(words, at, at+1), " "), " -–—:")}
		}
		rows = append(rows, row{i + 1, cells})
	}
	return rows
}

func trimCell(cell string) string {
	cell = strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	for _, pair := range []string{`""`, "''", "<>"} {
		if len(cell) > 2 && cell[0] == pair[0] && cell[len(cell)-1] == pair[1] && likeness(cell[1:len(cell)-1]) > 0 {
			return cell[1 : len(cell)-1]
		}
	}
	return cell
}
