package noise

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/extract/extracttest"
)

// A shape is a body of items that are all alike. In an item, # stands for its number and @ for a word.
type shape struct{ name, contentType, opening, item, closing string }

const sentenceOfItem = "Berth # is kept @ by its holder, who moors as the harbour master directs."

var shapes = []shape{
	{"paragraph of links", "text/html", "<p>", `<a href="/#">Berth # @</a> `, ""},
	{"list items", "text/html", "<ul>", `<li><a href="/#">Berth #</a> is @</li>`, "</ul>"},
	{"table rows", "text/html", "<table><tr><th>Berth<th>State<th>Fee", "<tr><td>B-#<td>@<td>#.50", "</table>"},
	{"cards", "text/html", "", `<article><h2><a href="/#">Berth #</a></h2><p>It is @.</p><p>$#</p></article>`, ""},
	{"deep nesting", "text/html", "", "<div><p>" + sentenceOfItem + "</p>", ""},
	{"headings", "text/html", "", "<h2>Berth #</h2><p>It is @.</p>", ""},
	{"pictures", "text/html", "", `<img src="/#-@.jpg" width="400" alt="Berth #">`, ""},
	{"form controls", "text/html", "<form>", `<label>Berth # <input type="checkbox" checked> @</label>` +
		"<select><option>Day<option selected>Week</select><button>Book</button>", "</form>"},
	{"paragraphs", "text/html", "", "<p>" + sentenceOfItem + "</p>", ""},
	{"JSON", "application/json", "[", `{"id": #, "state": "@", "tags": ["a", "b"]},`, "1]"},
	{"XML", "application/xml", "<berths>", `<berth id="#"><state>@</state><fee>#.50</fee></berth>`, "</berths>"},
	{"CSV", "text/csv", "berth,state,fee\n", "B-#,@,#.50\n", ""},
	{"plain text", "text/plain", "", sentenceOfItem + "\n", ""},
}

// An alteration gives the number and the word of the item at each place.
type alteration func(place, items int) (number int, word string)

func unaltered(place, _ int) (int, string) { return place, "clear" }

func oneEdit(place, items int) (int, string) {
	if place == items/2 {
		return place, "shut"
	}
	return place, "clear"
}

func allChanged(place, _ int) (int, string) { return place, "shut" }

func allReordered(place, items int) (int, string) {
	const prime = 7919
	return place * prime % items, "clear"
}

func (s shape) body(items int, alter alteration) string {
	var body strings.Builder
	body.WriteString(s.opening)
	for place := range items {
		number, word := alter(place, items)
		body.WriteString(strings.ReplaceAll(strings.ReplaceAll(s.item, "#", fmt.Sprint(number)), "@", word))
	}
	return body.String() + s.closing
}

// readAndCompare also reports the memory that is allocated, and that is still in use at the end, for each byte of the two bodies.
func readAndCompare(b *testing.B, contentType, old, now string) (d compare.Difference) {
	b.Helper()
	var (
		before, after *extract.Document
		start, end    runtime.MemStats
	)
	b.ReportAllocs()
	b.SetBytes(int64(len(old) + len(now)))
	runtime.GC()
	runtime.ReadMemStats(&start)
	for b.Loop() {
		before = extracttest.Read(b, contentType, old, extract.Settings{})
		after = extracttest.Read(b, contentType, now, extract.Settings{})
		d = Compare(before, after, atNoon())
	}
	runtime.GC()
	runtime.ReadMemStats(&end)
	size := float64(len(old) + len(now))
	b.ReportMetric(float64(end.TotalAlloc-start.TotalAlloc)/float64(b.N)/size, "allocated/byte")
	b.ReportMetric((float64(end.HeapAlloc)-float64(start.HeapAlloc))/size, "kept/byte")
	if before.Note+after.Note != "" {
		b.Fatal(before.Note, after.Note)
	}
	return d
}

func BenchmarkShapes(b *testing.B) {
	for _, s := range shapes {
		for _, edit := range []struct {
			name  string
			alter alteration
		}{{"one edit", oneEdit}, {"all changed", allChanged}, {"all reordered", allReordered}} {
			for _, items := range []int{1000, 10_000} {
				b.Run(fmt.Sprint(s.name, "/", edit.name, "/", items), func(b *testing.B) {
					readAndCompare(b, s.contentType, s.body(items, unaltered), s.body(items, edit.alter))
				})
			}
		}
	}
}

func BenchmarkSheetOf50000RowsWithOneEdit(b *testing.B) {
	const rows = 50_000
	words := func(cells ...string) string {
		const opening, closing = `<c t="inlineStr"><is><t>`, "</t></is></c>"
		return opening + strings.Join(cells, closing+opening) + closing
	}
	csv := shape{opening: "part,name,state,wholesale,retail,stock\n", item: "B-#,Shackle #,@,#.25,#.75,#\n"}
	sheet := shape{
		opening: "<worksheet><sheetData><row>" + words("part", "name", "state", "wholesale", "retail", "stock") + "</row>",
		item:    "<row>" + words("B-#", "Shackle #", "@") + "<c><v>#.25</v></c><c><v>#.75</v></c><c><v>#</v></c></row>",
		closing: "</sheetData></worksheet>",
	}
	run := func(name, contentType string, file func(alteration) string) {
		b.Run(name, func(b *testing.B) {
			if got := news(readAndCompare(b, contentType, file(unaltered), file(oneEdit))); len(got) != 1 ||
				!strings.Contains(got[0], "shut") {
				b.Fatalf("news: %.5q", got)
			}
		})
	}
	run("CSV", "text/csv", func(alter alteration) string { return csv.body(rows, alter) })
	run("xlsx", "application/octet-stream", func(alter alteration) string { return workbookOf(b, sheet.body(rows, alter)) })
}

func workbookOf(b *testing.B, sheet string) string {
	b.Helper()
	const (
		types    = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
		relation = `<Relationships><Relationship Id="r" Type="` + types + `/%s" Target=%q/></Relationships>`
	)
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range map[string]string{
		"[Content_Types].xml":        "<Types/>",
		"_rels/.rels":                fmt.Sprintf(relation, "officeDocument", "xl/workbook.xml"),
		"xl/_rels/workbook.xml.rels": fmt.Sprintf(relation, "worksheet", "sheet.xml"),
		"xl/workbook.xml":            `<workbook xmlns:r="` + types + `"><sheets><sheet name="Prices" r:id="r"/></sheets></workbook>`,
		"xl/sheet.xml":               sheet,
	} {
		part, err := archive.Create(name)
		if err == nil {
			_, err = io.WriteString(part, content)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		b.Fatal(err)
	}
	return file.String()
}
