package formats

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/discover"
)

// Limits on what one body may become. Past them it is compared by hash.
const (
	maxLines = 2_000_000
	maxText  = 256 << 20 // paths repeat on every line, so text can outgrow its body
	maxDepth = 200
)

const (
	errTooLong = unreadableError("it has over 2,000,000 lines or values, or 256 MB of text")
	errTooDeep = unreadableError("it is nested over 200 deep")
)

// collector gathers lines until a limit is reached.
type collector struct {
	lines []Line
	size  int
	err   error
}

func (c *collector) add(line Line) {
	if c.size += len(line.Text); c.size > maxText || len(c.lines) == maxLines {
		c.err = errTooLong
	}
	if line.Text = clean(line.Text); line.Text != "" && c.err == nil {
		c.lines = append(c.lines, line)
	}
}

func (c *collector) text(title string) (*Text, error) {
	if c.err != nil {
		return nil, c.err
	}
	return &Text{Title: title, Lines: c.lines}, nil
}

// readLines reads plain text and CSV. The first row of a CSV file heads the others.
func readLines(kind Kind, contentType string, body []byte) (*Text, error) {
	var out collector
	var heading string
	isBreak := func(r rune) bool { return r == '\n' || r == '\r' }
	for line := range strings.FieldsFuncSeq(string(discover.UTF8(body, contentType)), isBreak) {
		if kind == CSV {
			// Tabs are white space elsewhere, but here they say which column a value is in.
			line = strings.ReplaceAll(line, "\t", " | ")
		}
		if out.add(Line{Heading: heading, Text: line}); out.err != nil {
			break
		}
		if kind == CSV && heading == "" {
			heading = shorten(clean(line))
		}
	}
	return out.text("")
}

// readIllFormed reads as plain text what its parser refused.
func readIllFormed(contentType string, body []byte, cause error) (*Text, error) {
	text, err := readLines(Plain, contentType, body)
	if err == nil {
		text.Note = "compared by line: " + shorten(clean(cause.Error()))
	}
	return text, err
}

// clean gives valid UTF-8 without control characters and with single spaces.
func clean(text string) string {
	if isClean(text) {
		return text
	}
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\ufffd"), isBlank), " ")
}

func isClean(text string) bool {
	afterBlank := true
	for _, r := range text {
		blank := isBlank(r)
		if r == utf8.RuneError || blank && (afterBlank || r != ' ') {
			return false
		}
		afterBlank = blank
	}
	return !afterBlank
}

func isBlank(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsControl(r) || r == '\ufeff'
}

// shorten bounds a name that is repeated on many lines. Different names stay different.
func shorten(name string) string {
	const limit = 160
	if len(name) <= limit {
		return name
	}
	return fmt.Sprintf("%s…%06x", strings.ToValidUTF8(name[:limit], ""), xxhash.Sum64String(name)>>40)
}

// identityNames are the members that commonly tell an element of a list from
// its neighbours, the most stable first.
func identityNames() []string {
	return []string{
		"id", "Id", "ID", "_id", "@id", "uuid", "guid", "key", "sku", "slug", "code", "symbol",
		"name", "Name", "title", "Title", "version", "url", "loc",
	}
}

// stampReason says whether a field of this name is about the answer itself
// rather than its subject, and so differs on every visit.
func stampReason(name string) string {
	switch strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", "")) {
	case "requestid", "traceid", "correlationid":
		return "request id"
	case "generatedat", "generatedon", "generationtime", "generationtimems", "servertime":
		return "clock"
	}
	return ""
}
