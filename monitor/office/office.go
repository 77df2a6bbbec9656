// Package office reads the text of Office Open XML and OpenDocument files:
// docx, pptx, odt and odp as paragraphs, and xlsx and ods as tables.
package office

import (
	"bytes"
	"errors"
	"strings"

	"whatsnew/monitor/table"
	"whatsnew/monitor/text"
)

// Read's errors, besides those for a damaged file.
var (
	ErrNotOffice = errors.New("it is not a docx, xlsx, pptx, odt, ods or odp file")
	ErrEncrypted = errors.New("it is encrypted with a password")
	ErrTooLarge  = errors.New("it unpacks to over 256 MB of XML, 64 MB of text, 4,000,000 cells or 400,000 paragraphs")
)

// Document is what a file says. The blocks of a workbook are its comments, text boxes and links.
type Document struct {
	Title    string // from its properties
	Blocks   []Block
	Sheets   []Sheet
	Pictures []uint32 // the checksums of the pictures that it holds, sorted
}

// Sheet is one table of a workbook, with its values as they are displayed.
type Sheet struct {
	Name string
	table.Table
}

// Block is a paragraph or a row of a table. Its white space is single spaces.
type Block struct {
	Text   string   // of a row: its cells, joined by " | "
	Level  int      // of a heading or a slide's title, from 1
	Struck string   // the words of Text that are struck out
	Links  []string // where its hyperlinks lead, outside the document
	Cells  []string // of a row, up to the last that is filled
	Table  int      // which table a row is in, from 1
	Slide  int      // from 1
	Place  Place
}

// Place is the part of a document or slide that a block is in. Blocks come in this order.
type Place int

// The places.
const (
	Body Place = iota
	Note       // a footnote, an endnote or a speaker's notes
	Comment
	Header
	Footer
)

func (p Place) String() string {
	return [...]string{"Body", "Notes", "Comments", "Header", "Footer"}[p]
}

// Read reads a file, whose kind it tells from the content.
func Read(file []byte) (*Document, error) {
	// An encrypted Office Open XML file is an OLE container, as doc, xls and ppt files are.
	if bytes.HasPrefix(file, []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")) {
		streamName := strings.Join(strings.Split("EncryptedPackage", ""), "\x00") // in UTF-16
		if bytes.Contains(file, []byte(streamName)) {
			return nil, ErrEncrypted
		}
	}
	if !bytes.HasPrefix(file, []byte("PK\x03\x04")) {
		return nil, ErrNotOffice
	}
	a, err := openArchive(file)
	if err != nil {
		return nil, err
	}
	var document *Document
	switch {
	case a.has("_rels/.rels"):
		document = readOpenXML(a)
	case a.has("encrypted-package"): // OpenDocument, encrypted as a whole
		return nil, ErrEncrypted
	case a.has("content.xml") && (a.has("mimetype") || a.has(manifestPart)):
		document = readOpenDocument(a)
	}
	if a.err != nil {
		return nil, a.err
	}
	if document == nil {
		return nil, ErrNotOffice
	}
	document.Pictures = a.pictures()
	return document, nil
}

// readTitle reads the Dublin Core title in a part, if the part is there.
func readTitle(a *archive, part string) (title string) {
	if a.has(part) {
		a.scan(part, func(s *scanner, name []byte) {
			if string(name) == "title" {
				title = text.Clean(s.text())
			}
		})
	}
	return title
}
