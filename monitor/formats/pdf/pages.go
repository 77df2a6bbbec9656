package pdf

import (
	"crypto/sha256"
	"fmt"
	"hash"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

const (
	// breakHyphen is what PDFium puts for a hyphen at the end of a line, and no line break after it.
	breakHyphen = '\ufffe'
	// captionLength is the most text that a scanned page carries: a stamp, a page number.
	captionLength = 60
	// farthest is a distance in points that lies off every page.
	farthest = 1e7
)

// page is what stands on one page.
type page struct {
	lines []line
	notes []string // what has no place among the lines: form fields, a scan
}

// line is a line of type. Its measures are in points, along and across its own direction.
type line struct {
	text        string
	left, right float64
	y           float64 // of its baseline, growing downwards
	size        float64
}

// readPages calls progress before each page.
func readPages(engine pdfium.Pdfium, file []byte, progress func()) (title string, pages []page, err error) {
	opened, err := engine.OpenDocument(&requests.OpenDocument{File: &file})
	if err != nil {
		return "", nil, err
	}
	count, err := engine.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return "", nil, err
	}
	size := 0
	for index := range count.PageCount {
		progress()
		reader := pageReader{engine, requests.Page{ByIndex: &requests.PageByIndex{Document: opened.Document, Index: index}}}
		p, length, err := reader.read()
		if err != nil {
			return "", nil, err
		}
		if size += length; size > maxText {
			return "", nil, errTooLong
		}
		pages = append(pages, p)
	}
	if size == 0 {
		return "", nil, errScanned
	}
	if meta, err := engine.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: opened.Document, Tag: "Title"}); err == nil {
		title = meta.Value
	}
	return title, pages, nil
}

type pageReader struct {
	engine pdfium.Pdfium
	page   requests.Page
}

// read also gives the length of the page's text.
func (r pageReader) read() (p page, length int, err error) {
	if p.lines, err = r.lines(); err != nil {
		return p, 0, err
	}
	if p.notes, err = r.annotations(); err != nil {
		return p, 0, err
	}
	for _, l := range p.lines {
		length += len(l.text)
	}
	for _, note := range p.notes {
		length += len(note)
	}
	if length <= captionLength {
		// A scanned page among typed ones can change too.
		sum, err := r.pictures()
		if err != nil {
			return p, 0, err
		}
		if sum != nil {
			p.notes = append(p.notes, fmt.Sprintf("Scan or picture, SHA-256 %x %x…", sum[:4], sum[4:8]))
		}
	}
	return p, length, nil
}

func (r pageReader) lines() ([]line, error) {
	loaded, err := r.engine.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: r.page})
	if err != nil {
		return nil, err
	}
	textPage := loaded.TextPage
	defer func() { _, _ = r.engine.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: textPage}) }()
	count, err := r.engine.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: textPage})
	if err != nil || count.Count <= 0 {
		return nil, err
	}
	text, err := r.engine.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: textPage, Count: count.Count})
	if err != nil {
		return nil, err
	}

	// Calls into the engine are dear, so only three characters of a line are measured.
	var lines []line
	units := utf16.Encode([]rune(text.Text))
	var end int
	for start := 0; start < len(units); start = end {
		end = len(units)
		if i := slices.IndexFunc(units[start:], func(u uint16) bool { return u == '\n' || u == breakHyphen }); i >= 0 {
			end = start + i + 1
		}
		var inked []int
		for i := start; i < end; i++ {
			if c := rune(units[i]); !unicode.IsSpace(c) && !unicode.IsControl(c) {
				inked = append(inked, i)
			}
		}
		if len(inked) > 0 {
			l := r.measure(textPage, inked[0], inked[len(inked)/2], inked[len(inked)-1])
			l.text = strings.Join(strings.Fields(string(utf16.Decode(units[inked[0]:inked[len(inked)-1]+1]))), " ")
			lines = append(lines, l)
		}
	}
	return lines, nil
}

// measure places a line by its first, middle and last character. One that
// can't be placed has no size, and stays a paragraph of its own.
func (r pageReader) measure(textPage references.FPDF_TEXTPAGE, indexes ...int) line {
	var xs, ys, sizes []float64
	for _, index := range indexes {
		char, err := r.engine.FPDFText_GetCharIndexFromTextIndex(&requests.FPDFText_GetCharIndexFromTextIndex{TextPage: textPage, NTextIndex: index})
		if err != nil {
			return line{}
		}
		origin, err := r.engine.FPDFText_GetCharOrigin(&requests.FPDFText_GetCharOrigin{TextPage: textPage, Index: char.CharIndex})
		if err != nil {
			return line{}
		}
		matrix, err := r.engine.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: textPage, Index: char.CharIndex})
		if err != nil {
			return line{}
		}
		font, err := r.engine.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: textPage, Index: char.CharIndex})
		if err != nil {
			return line{}
		}
		m := matrix.Matrix
		sin, cos := math.Sincos(math.Atan2(float64(m.B), float64(m.A)))
		xs = append(xs, origin.X*cos+origin.Y*sin)
		ys = append(ys, origin.X*sin-origin.Y*cos)
		sizes = append(sizes, math.Abs(font.FontSize*(float64(m.D)*cos-float64(m.C)*sin)))
	}
	// The medians pass over a footnote mark or a bullet.
	size := median(sizes)
	if extent := slices.Max(xs) - slices.Min(xs) + math.Abs(xs[0]) + math.Abs(median(ys)) + size; math.IsNaN(extent) || extent > farthest {
		return line{}
	}
	return line{left: slices.Min(xs), right: slices.Max(xs) + size/2, y: median(ys), size: size}
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

// annotations gives the values of form fields and the text of notes laid over the page.
func (r pageReader) annotations() ([]string, error) {
	count, err := r.engine.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: r.page})
	if err != nil {
		return nil, err
	}
	var notes []string
	for index := range count.Count {
		got, err := r.engine.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: r.page, Index: index})
		if err != nil {
			continue // viewers pass over an entry that is no annotation
		}
		value := func(key string) string {
			if got, err := r.engine.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: got.Annotation, Key: key}); err == nil {
				return got.Value
			}
			return ""
		}
		switch value("Subtype") {
		case "Widget":
			if v := value("V"); v != "" {
				notes = append(notes, strings.TrimPrefix(value("T")+": "+v, ": "))
			}
		case "FreeText", "Text":
			notes = append(notes, value("Contents"))
		}
		if _, err := r.engine.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: got.Annotation}); err != nil {
			return nil, err
		}
	}
	return notes, nil
}

// pictures gives a hash of the page's images, or nil if it has none.
func (r pageReader) pictures() ([]byte, error) {
	count, err := r.engine.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: r.page})
	if err != nil {
		return nil, err
	}
	sum, found := sha256.New(), false
	for index := range count.Count {
		got, err := r.engine.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: r.page, Index: index})
		if err != nil {
			return nil, err
		}
		found = r.hashImages(sum, got.PageObject) || found
	}
	if !found {
		return nil, nil
	}
	return sum.Sum(nil), nil
}

// hashImages reports whether an object is, or holds, an image.
func (r pageReader) hashImages(sum hash.Hash, object references.FPDF_PAGEOBJECT) (found bool) {
	kind, err := r.engine.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object})
	switch {
	case err != nil:
	case kind.Type == enums.FPDF_PAGEOBJ_IMAGE:
		if image, err := r.engine.FPDFImageObj_GetImageDataRaw(&requests.FPDFImageObj_GetImageDataRaw{ImageObject: object}); err == nil {
			sum.Write(image.Data)
			return true
		}
	case kind.Type == enums.FPDF_PAGEOBJ_FORM:
		for index := uint64(0); ; index++ {
			inner, err := r.engine.FPDFFormObj_GetObject(&requests.FPDFFormObj_GetObject{PageObject: object, Index: index})
			if err != nil {
				break // past the last one
			}
			found = r.hashImages(sum, inner.PageObject) || found
		}
	}
	return found
}
