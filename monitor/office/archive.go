package office

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"

	"whatsnew/monitor/table"
)

// The limits that ErrTooLarge states.
const (
	maxXML  = 256 << 20
	maxText = 64 << 20
	// Anything else that is kept, such as a paragraph or a style, counts as this many cells.
	recordCells = 10
	// Each reading of a part counts as at least this much XML.
	minPartSize = 16 << 10
)

// archive is a zip file being read. It keeps the first error, which ends all scanning.
type archive struct {
	parts map[string]*zip.File // by name in lower case
	err   error

	xmlSize     uint64
	text, cells int
}

func openArchive(file []byte) (*archive, error) {
	reader, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, fmt.Errorf("it is damaged or cut off: %w", err)
	}
	reader.RegisterDecompressor(zip.Deflate, flate.NewReader)
	a := &archive{parts: map[string]*zip.File{}}
	for _, part := range reader.File {
		a.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	return a, nil
}

func (a *archive) has(part string) bool { return a.parts[strings.ToLower(part)] != nil }

func (a *archive) fail(err error) {
	if a.err == nil {
		a.err = err
	}
}

// spend counts cells and bytes of text against the limits, and says whether they may be kept.
func (a *archive) spend(cells, text int) bool {
	if cells > table.MaxCells-a.cells || text > maxText-a.text {
		a.fail(ErrTooLarge)
	}
	if a.err != nil {
		return false
	}
	a.cells, a.text = a.cells+cells, a.text+text
	return true
}

// scan calls visit for each element of a part, but for those inside one that visit has read.
func (a *archive) scan(part string, visit func(s *scanner, name []byte)) {
	file := a.parts[strings.ToLower(part)]
	switch {
	case file == nil:
		a.fail(fmt.Errorf("it is damaged: the part %.80q is missing", part))
	case file.Flags&1 != 0:
		a.fail(ErrEncrypted)
	default:
		// archive/zip fails a part that is longer than it declares.
		if a.xmlSize += min(max(file.UncompressedSize64, minPartSize), maxXML+1); a.xmlSize > maxXML {
			a.fail(ErrTooLarge)
		}
	}
	if a.err != nil {
		return
	}
	content, err := file.Open()
	if err == nil {
		defer content.Close()
		err = a.scanXML(content, visit)
	}
	if err != nil {
		a.fail(fmt.Errorf("it is damaged: in the part %.80q: %w", part, err))
	}
}

func (a *archive) scanXML(content io.Reader, visit func(s *scanner, name []byte)) error {
	s := newScanner(content, func() bool { return a.err != nil })
	for name := range s.elements() {
		visit(s, name)
	}
	return s.err
}

func (a *archive) pictures() (checksums []uint32) {
	for name, part := range a.parts {
		if (strings.HasPrefix(name, "pictures/") || strings.Contains(name, "/media/")) && part.UncompressedSize64 > 0 &&
			!strings.HasSuffix(name, ".svm") { // LibreOffice's preview of a table or chart
			checksums = append(checksums, part.CRC32)
		}
	}
	slices.Sort(checksums)
	return slices.Compact(checksums)
}
