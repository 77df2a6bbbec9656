package formats

import (
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/text"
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
	if line.Text = text.Clean(line.Text); line.Text != "" && c.err == nil {
		c.lines = append(c.lines, line)
	}
}

// result returns read with the lines, or the limit that they passed.
func (c *collector) result(read Text) (*Text, error) {
	read.Lines = c.lines
	return &read, c.err
}

func isLineEnd(r rune) bool { return r == '\n' || r == '\r' }

func readLines(body []byte) (*Text, error) {
	var out collector
	for line := range strings.FieldsFuncSeq(string(body), isLineEnd) {
		if out.add(Line{Text: line}); out.err != nil {
			break
		}
	}
	return out.result(Text{})
}

// readIllFormed reads as plain text what its parser refused.
func readIllFormed(body []byte, cause error) (*Text, error) {
	read, err := readLines(body)
	read.Note = "compared by line: " + shorten(text.Clean(cause.Error()))
	return read, err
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
var identityNames = [...]string{
	"id", "Id", "ID", "_id", "@id", "uuid", "guid", "key", "sku", "slug", "code", "symbol",
	"name", "Name", "title", "Title", "version", "url", "loc",
}

// describesAnswer reports whether a field of this name, outside any list, is about the answer
// itself and not its subject.
func describesAnswer(name string) bool {
	switch strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", "")) {
	case "requestid", "traceid", "correlationid", "generatedat", "generatedon", "generationtime", "generationtimems", "servertime":
		return true
	}
	return false
}
