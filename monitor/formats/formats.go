// Package formats tells what kind of thing a body is, and reduces every kind
// but HTML to lines of text that can be compared.
package formats

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"

	"golang.org/x/net/html"

	"whatsnew/monitor/formats/pdf"
	"whatsnew/monitor/text"
)

// Line is the unit of comparison: a paragraph, a row, a value with its path.
// The order of lines is part of the content.
type Line struct {
	Heading    string // where the line stands: "Page 3", an entry's title, a sheet's name. It is not compared.
	Text       string
	Entry      string // in a feed, the address of the entry that the line is part of, as written
	Row        *Row
	Style      *Style
	IsMetadata bool // it is about the answer itself, and not its subject
}

// Style is what a document says of a paragraph besides its words.
type Style struct {
	Level  int // of a heading, from 1
	Struck string
	Links  []string
}

// Text is what a body says.
type Text struct {
	Title string
	Lines []Line
	Note  string // for people: why the body is compared by hash, or by line

	Hashed      bool // its one line is the body's hash
	Data        bool // it is values and not prose
	Chosen      bool // jq or selectors picked the lines
	HasHeadings bool // lines with a Style.Level head the others
	Garbled     bool // the body is not valid in its charset
}

// Options say how a site's bodies are read.
type Options struct {
	Charset string // overrides what the server and the body declare
	JQ      *JQ
	// Choose applies a site's selectors to an XML document. It gives a selected
	// attribute as an element of its own, with no parent.
	Choose func(root *html.Node) (selected, ignored []*html.Node, err error)
	// Paragraphs reads the HTML in a feed's entries.
	Paragraphs func(markup string) []string
}

// Reader reads bodies. It is safe for concurrent use.
type Reader struct{ pdf *pdf.Engine }

// NewReader returns a Reader that keeps the compiled PDF engine in cacheDir, or
// nowhere if that is "". It starts nothing until a PDF comes.
func NewReader(cacheDir string) *Reader { return &Reader{pdf: pdf.NewEngine(cacheDir)} }

// Close releases the PDF engine.
func (r *Reader) Close() { r.pdf.Close() }

// Read reduces a body of any kind but HTML to text. What can't
// be read as text gives one line with its size and hash, and a Note. An error
// means that the body is not the page: it is cut off, or jq finds nothing in it.
func (r *Reader) Read(ctx context.Context, kind Kind, contentType string, body []byte, options Options) (read *Text, err error) {
	switch {
	case kind == PDF:
		read, err = r.readPDF(ctx, body)
	case kind == Other:
		read, err = readOffice(body)
	case kind == Archive, kind == Asset && isBinary(body):
		read = Hashed(body, "")
	default:
		decoded, valid := decode(body, contentType, options.Charset)
		if read, err = readText(ctx, kind, decoded, options); err == nil {
			read.Garbled = !valid
		}
	}
	if why, ok := errors.AsType[unreadableError](err); ok {
		return Hashed(body, string(why)), nil
	}
	return read, err
}

var xmlDeclaration = text.Pattern(`^\s*<\?xml\s[^>]*encoding\s*=\s*["']([\w.:-]+)`)

// decode turns a body into text by the site's charset, else the header's, else an XML declaration's.
func decode(body []byte, contentType, charset string) (decoded []byte, valid bool) {
	declared := ""
	if match := xmlDeclaration().FindSubmatch(body[:min(len(body), sniffLength)]); match != nil {
		declared = text.MetaLabel(string(match[1]), "", "")
	}
	encoding, _ := text.Charset(charset, text.Label(contentType), declared)
	return text.Decode(body, encoding)
}

func readText(ctx context.Context, kind Kind, body []byte, options Options) (*Text, error) {
	switch {
	// Only valid JSON is detected under another type; jq says that JSON is meant.
	case kind == JSON, kind == Plain && options.JQ != nil && hasPrefixFold(opening(body), "{", "["):
		return readJSON(ctx, body, options.JQ)
	case kind == XML:
		return readXML(body, options)
	case kind == CSV:
		return readCSV(body)
	}
	return readLines(body)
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
	return out.result(Text{Title: shorten(text.Clean(document.Title))})
}

// unreadableError says why a body, though it is the page, has no text to compare.
type unreadableError string

func (e unreadableError) Error() string { return string(e) }

// Hashed returns the text that stands for a body which can't be read, for a reason that may be "".
func Hashed(body []byte, why string) *Text {
	sum := sha256.Sum256(body)
	// In groups, so that it can be read out and is not taken for a request id.
	line := fmt.Sprintf("File of %d bytes, SHA-256 %x %x %x %x…", len(body), sum[0:4], sum[4:8], sum[8:12], sum[12:16])
	note := "compared by hash"
	if why != "" {
		note += ": " + why
	}
	return &Text{Lines: []Line{{Text: line}}, Note: note, Hashed: true, Data: true}
}
