// Package formats tells what kind of thing a body is, and reduces every kind
// but HTML to lines of text that can be compared.
package formats

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"

	"golang.org/x/sync/semaphore"

	"whatsnew/monitor/formats/pdf"
)

// Line is the unit of comparison: a paragraph, a row, a value with its path.
// The order of lines is part of the content.
type Line struct {
	Heading string // where the line stands: "Page 3", an entry's title. It is not compared.
	Text    string
	Minor   string // why a difference in this line is no news; "" for content
	Link    string // in a feed, the address of the entry that the line is part of, as written
}

// Text is what a body says.
type Text struct {
	Title string
	Lines []Line
	Note  string // for people: why the body is compared by hash, or by line
}

// Reader reads bodies. It is safe for concurrent use.
type Reader struct {
	pdf     *pdf.Engine
	parsing *semaphore.Weighted
}

// parsedAtOnce bounds the JSON and XML being read, as their trees take some
// thirty times their size. A larger body is read alone.
const parsedAtOnce = 8 << 20

// NewReader returns a Reader that keeps the compiled PDF engine in cacheDir, or
// nowhere if that is "". It starts nothing until a PDF comes.
func NewReader(cacheDir string) *Reader {
	return &Reader{pdf: pdf.NewEngine(cacheDir), parsing: semaphore.NewWeighted(parsedAtOnce)}
}

// Close releases the PDF engine.
func (r *Reader) Close() {
	r.pdf.Close()
}

// Read reduces a body of any kind but HTML to text. What can't
// be read as text gives one line with its size and hash, and a Note. An error
// means that the body is not the page: it is cut off, or jq finds nothing in it.
func (r *Reader) Read(ctx context.Context, kind Kind, contentType string, body []byte, filters Filters) (*Text, error) {
	if kind == JSON || kind == XML {
		weight := min(int64(len(body)), parsedAtOnce)
		if err := r.parsing.Acquire(ctx, weight); err != nil {
			return nil, err
		}
		defer r.parsing.Release(weight)
	}
	text, err := r.read(ctx, kind, contentType, body, filters)
	if why, ok := errors.AsType[unreadableError](err); ok {
		return hashed(body, "compared by hash: "+string(why)), nil
	}
	return text, err
}

func (r *Reader) read(ctx context.Context, kind Kind, contentType string, body []byte, filters Filters) (*Text, error) {
	switch {
	// Only valid JSON is detected under another type; jq says that JSON is meant.
	case kind == JSON, kind == Plain && filters.JQ != nil && hasPrefixFold(opening(body), "{", "["):
		return readJSON(ctx, body, filters.JQ)
	case kind == PDF:
		return r.readPDF(ctx, body)
	case kind == XML:
		return readXML(contentType, body, filters)
	case kind == Plain, kind == CSV, kind == Asset && !isBinary(body):
		return readLines(kind, contentType, body)
	}
	return hashed(body, "compared by hash"), nil
}

func (r *Reader) readPDF(ctx context.Context, body []byte) (*Text, error) {
	document, err := r.pdf.Read(ctx, body)
	if why, ok := errors.AsType[pdf.UnreadableError](err); ok {
		return nil, unreadableError(why)
	}
	if err != nil {
		return nil, err
	}
	var out collector
	for _, paragraph := range document.Paragraphs {
		out.add(Line{Heading: "Page " + strconv.Itoa(paragraph.Page), Text: paragraph.Text})
	}
	return out.text(shorten(clean(document.Title)))
}

// unreadableError says why a body, though it is the page, has no text to compare.
type unreadableError string

func (e unreadableError) Error() string { return string(e) }

func hashed(body []byte, note string) *Text {
	sum := sha256.Sum256(body)
	// In groups, so that it can be read out and is not taken for a request id.
	digest := fmt.Sprintf("%x %x %x %x", sum[0:4], sum[4:8], sum[8:12], sum[12:16])
	line := fmt.Sprintf("File of %d bytes, SHA-256 %s…", len(body), digest)
	return &Text{Lines: []Line{{Text: line}}, Note: note}
}
