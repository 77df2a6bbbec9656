package pdf

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"strings"
)

// file builds a PDF.
type file struct {
	objects []string // from number 3 on; the catalog and the list of pages come first
	pages   []string
	trailer string
}

// add gives a reference to the object.
func (f *file) add(object string) string {
	f.objects = append(f.objects, object)
	return fmt.Sprintf("%d 0 R", len(f.objects)+2)
}

func (f *file) stream(keys, data string) string {
	return f.add(fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", keys, len(data), data))
}

// page adds a page on which /F is a font and /X the object x, if any.
func (f *file) page(contents, x, keys string) *file {
	if x != "" {
		x = "/XObject<</X " + x + ">>"
	}
	f.pages = append(f.pages, f.add("<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents "+contents+
		"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"+x+">>"+keys+">>"))
	return f
}

func (f *file) text(content string) *file { return f.page(f.stream("", content), "", "") }

func (f *file) scan(pixels string) *file {
	image := f.stream("/Subtype/Image/Width 2/Height 2/ColorSpace/DeviceGray/BitsPerComponent 8", pixels)
	return f.page(f.stream("", "600 0 0 780 0 0 cm /X Do"), image, "")
}

func (f *file) bytes() []byte {
	objects := append([]string{
		"<</Type/Catalog/Pages 2 0 R>>",
		fmt.Sprintf("<</Type/Pages/Kids[%s]/Count %d>>", strings.Join(f.pages, " "), len(f.pages)),
	}, f.objects...)
	out, table := []byte("%PDF-1.4\n"), "0000000000 65535 f \n"
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(out))
		out = fmt.Appendf(out, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	size := len(objects) + 1
	return fmt.Appendf(out, "xref\n0 %d\n%strailer\n<</Size %d/Root 1 0 R%s>>\nstartxref\n%d\n%%%%EOF\n", size, table, size, f.trailer, len(out))
}

// typed gives the content that sets lines one below another, the first at height y.
func typed(y int, lines ...string) string {
	return fmt.Sprintf("BT /F 10 Tf 12 TL 72 %d Td (%s) Tj ET\n", y, strings.Join(lines, ") Tj T* ("))
}

func deflated(data []byte) []byte {
	var out bytes.Buffer
	writer := zlib.NewWriter(&out)
	_, _ = writer.Write(data)
	_ = writer.Close()
	return out.Bytes()
}
