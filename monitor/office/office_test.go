package office

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"
)

// pack zips parts, given as a name and its content in turn.
func pack(parts ...string) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for i := 0; i < len(parts); i += 2 {
		method := zip.Store // which keeps fuzzing quick
		if len(parts[i+1]) > 1<<16 {
			method = zip.Deflate
		}
		part, _ := w.CreateHeader(&zip.FileHeader{Name: parts[i], Method: method})
		_, _ = io.WriteString(part, parts[i+1])
	}
	_ = w.Close()
	return file.Bytes()
}

const (
	relationshipTypes = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	sheetNamespace    = ` xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
)

// rels lists relationships, given as a kind, which is also the id, and a target in turn.
func rels(pairs ...string) string {
	list := `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	for i := 0; i < len(pairs); i += 2 {
		list += fmt.Sprintf(`<Relationship Id=%q Type="%s/%[1]s" Target=%[3]q/>`, pairs[i], relationshipTypes, pairs[i+1])
	}
	return list + "</Relationships>"
}

func docx(body string) []byte {
	return pack("_rels/.rels", rels("officeDocument", "/word/main.xml"), "word/main.xml", "<w:document><w:body>"+body+"</w:body></w:document>")
}

// xlsx gives a workbook in which the style with index i has the format codes[i-1].
func xlsx(rows, shared string, codes ...string) []byte {
	var formats, styles string
	for i, code := range codes {
		formats += fmt.Sprintf(`<numFmt numFmtId="%d" formatCode="%s"/>`, 164+i, html.EscapeString(code))
		styles += fmt.Sprintf(`<xf numFmtId="%d" applyNumberFormat="1"/>`, 164+i)
	}
	return pack("_rels/.rels", rels("officeDocument", "xl/workbook.xml"),
		"xl/_rels/workbook.xml.rels", rels("worksheet", "sheet.xml", "sharedStrings", "strings.xml", "styles", "styles.xml"),
		"xl/workbook.xml", `<workbook`+sheetNamespace+` xmlns:r="`+relationshipTypes+`"><sheets><sheet name="Prices" sheetId="1" r:id="worksheet"/></sheets></workbook>`,
		"xl/styles.xml", "<styleSheet"+sheetNamespace+"><numFmts>"+formats+`</numFmts><cellXfs><xf numFmtId="0"/>`+styles+"</cellXfs></styleSheet>",
		"xl/strings.xml", "<sst"+sheetNamespace+">"+shared+"</sst>",
		"xl/sheet.xml", "<worksheet"+sheetNamespace+"><sheetData>"+rows+"</sheetData></worksheet>")
}

func ods(rows string) []byte {
	return pack("mimetype", "application/vnd.oasis.opendocument.spreadsheet", "content.xml",
		`<office:document-content><office:spreadsheet><table:table table:name="Prices">`+rows+"</table:table></office:spreadsheet></office:document-content>")
}

func read(t *testing.T, file []byte) *Document {
	t.Helper()
	document, err := Read(file)
	if err != nil {
		t.Fatal(err)
	}
	return document
}

// readSample reads a file that LibreOffice wrote.
func readSample(t *testing.T, name string) *Document {
	t.Helper()
	file, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return read(t, file)
}

func TestBothFormatsReadTheSame(t *testing.T) {
	rows := func(slide int) []Block {
		return []Block{
			{Text: "Item | Adult | Child", Cells: []string{"Item", "Adult", "Child"}, Table: 1, Slide: slide},
			{Text: "Swim |  | 2.50", Cells: []string{"Swim", "", "2.50"}, Table: 1, Slide: slide},
		}
	}
	notice := &Document{Title: "Pool notice", Blocks: []Block{
		{Text: "Fees & hours", Level: 1},
		{Text: "We open at nine ten.", Struck: "nine"},
		{Text: "Paying", Level: 2},
		{Text: "Cards only"},
		{Text: "Pay online", Links: []string{"https://example.org/pay?a=1&b=2"}},
		rows(0)[0], rows(0)[1],
		{Text: "Not on Sundays.", Place: Note},
		{Text: "Check this", Place: Comment},
		{Text: "Town pool", Place: Header},
		{Text: "Page", Place: Footer},
	}}
	talk := &Document{Blocks: append([]Block{
		{Text: "Budget", Level: 1, Slide: 1},
		{Text: "Up 4% 5%, details", Struck: "4%", Links: []string{"https://example.org/budget"}, Slide: 1},
		{Text: "Speak slowly", Slide: 1, Place: Note},
	}, rows(2)...)}
	for name, want := range map[string]*Document{"notice.docx": notice, "notice.odt": notice, "talk.pptx": talk, "talk.odp": talk} {
		if got := readSample(t, name); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\ngot  %+v\nwant %+v", name, got, want)
		}
	}
}

func TestWhatASheetSaysOutsideItsCells(t *testing.T) {
	want := []Block{{Text: "Draft"}, {Text: "https://example.org/nut", Place: Note}, {Text: "Per box", Place: Comment}}
	for _, name := range []string{"extras.xlsx", "extras.ods"} {
		got := readSample(t, name)
		if !reflect.DeepEqual(got.Blocks, want) || fmt.Sprint(got.Sheets[0].Table) != "{[] [Item Price] [[Nut 2]]}" {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestWordFieldsAndRuns(t *testing.T) {
	field := func(instruction, result string) string {
		return `<w:r><w:fldChar w:fldCharType="begin"/><w:instrText>` + instruction + `</w:instrText><w:fldChar w:fldCharType="separate"/>` +
			`<w:t>` + result + `</w:t><w:fldChar w:fldCharType="end"/></w:r>`
	}
	got := read(t, docx(`<w:p><w:r><w:t>Ap</w:t></w:r><!-- > --><w:ins><w:r><w:rPr><w:strike w:val='0'/></w:rPr><w:t><![CDATA[ply <]]> </w:t></w:r></w:ins>`+
		field(` HYPERLINK "https://example.org/" `, "here")+field("PAGE", "7")+
		`<w:r><w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox></w:r></w:p>`)).Blocks
	if want := []Block{{Text: "Apply < here☒", Links: []string{"https://example.org/"}}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

// displayed is also the content of testdata/formats.*.
var displayed = []struct{ code, value, want string }{
	{"General", "0.30000000000000004", "0.3"},
	{"0.00", "2.675", "2.68"},
	{"0", "2.5", "3"},
	{"#,##0.00", "-1234567.891", "-1,234,567.89"},
	{"0.0%", "0.125", "12.5%"},
	{"0.0#", "1.5", "1.5"},
	{"00000", "501", "00501"},
	{"000-0000", "5550100", "555-0100"},
	{`#,##0.00\ [$€-407]`, "1250.5", "1,250.50 €"},
	{`"£"#,##0;[Red]\("£"#,##0\)`, "-1250", "(£1,250)"},
	{`_(* #,##0_);_(* \(#,##0\);_(* "-"_);_(@_)`, "0", "-"},
	{`0.0,,"m"`, "2500000", "2.5m"},
	{`[>=1000]0,"k";0`, "12000", "12k"},
	{"0.00E+00", "12345", "1.23E+04"},
	{"m/d/yyyy", "46391", "2027-01-04"},
	{`dd\.mm\.yyyy`, "46391", "04.01.2027"},
	{`dddd\,\ d\ mmmm\ yyyy;@`, "46391", "Monday, 4 January 2027"},
	{"yyyy-mm-dd hh:mm", "46391.708333333336", "2027-01-04 17:00"},
	{"h:mm AM/PM", "0.5", "12:00 PM"},
	{"[h]:mm:ss", "1.5", "36:00:00"},
}

func formatsWorkbook() []byte {
	var rows string
	var codes []string
	for i, c := range displayed {
		rows += fmt.Sprintf(`<row><c t="s"><v>0</v></c><c s="%d"><v>%s</v></c></row>`, i+1, c.value)
		codes = append(codes, c.code)
	}
	return xlsx(`<row><c t="inlineStr"><is><t>Item</t></is></c><c t="s"><v>0</v></c></row>`+rows, "<si><t>Value</t></si>", codes...)
}

func TestValuesAreAsDisplayed(t *testing.T) {
	for name, document := range map[string]*Document{
		"generated": read(t, formatsWorkbook()), "saved again": readSample(t, "formats.xlsx"), "converted": readSample(t, "formats.ods"),
	} {
		sheet := document.Sheets[0]
		if sheet.Name != "Prices" || len(sheet.Rows) != len(displayed) {
			t.Fatalf("%s: got %+v", name, sheet)
		}
		for i, c := range displayed {
			if got := sheet.Rows[i][1]; got != c.want {
				t.Errorf("%s: %s as %s is %q, not %q", name, c.value, c.code, got, c.want)
			}
		}
	}
}

func TestCells(t *testing.T) {
	const want = `[{"Prices" {[] ["東京 x" "TRUE" "=A1*2"] [["a" "" "a"] ["a" "" "a"]]}}]`
	const text, empty = `<table:table-cell><text:p>%s</text:p></table:table-cell>`, `<table:table-cell table:number-columns-repeated="%d"/>`
	for name, file := range map[string][]byte{
		"xlsx": xlsx(`<row><c r="B2" t="s"><v>0</v></c><c t="b"><v>1</v></c><c r="AA2"><f>A1*2</f><v/></c></row>`+
			strings.Repeat(`<row><c r="B9" t="str"><v>a</v></c><c r="AA9" t="inlineStr"><is><t>a</t></is></c></row>`, 2),
			`<si><r><t>東京</t></r><r><t>_x000D_x</t></r><rPh><t>トウキョウ</t></rPh></si>`),
		"ods": ods(fmt.Sprintf(`<table:table-row>`+text+text+text+empty+`</table:table-row>`+
			`<table:table-row table:number-rows-repeated="2">`+text+empty+text+`</table:table-row>`+
			`<table:table-row table:number-rows-repeated="1048000">`+empty+`</table:table-row>`,
			"東京<text:s/>x", "TRUE", "=A1*2", 16000, "a", 1, "a", 16384)),
	} {
		if got := fmt.Sprintf("%q", read(t, file).Sheets); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestFilesThatAreNotRead(t *testing.T) {
	var bomb bytes.Buffer
	w := zip.NewWriter(&bomb)
	_, _ = w.CreateRaw(&zip.FileHeader{Name: "_rels/.rels", Method: zip.Deflate, UncompressedSize64: 1 << 40})
	_ = w.Close()
	whole, damaged := docx("<w:p/>"), errors.New("it is damaged")
	for name, c := range map[string]struct {
		file []byte
		want error
	}{
		"another zip":    {pack("readme.txt", "hello"), ErrNotOffice},
		"a doc file":     {[]byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), ErrNotOffice},
		"encrypted docx": {[]byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1E\x00n\x00c\x00r\x00y\x00p\x00t\x00e\x00d\x00P\x00a\x00c\x00k\x00a\x00g\x00e\x00"), ErrEncrypted},
		"encrypted odt":  {pack("content.xml", "?", manifestPart, "<m:manifest><m:encryption-data/></m:manifest>"), ErrEncrypted},
		"a zip bomb":     {bomb.Bytes(), ErrTooLarge},
		"repeated cells": {ods(`<table:table-row table:number-rows-repeated="99999999999"><table:table-cell table:number-columns-repeated="999" office:value="1"/></table:table-row>`), ErrTooLarge},
		"repeated text":  {xlsx("<row>"+strings.Repeat(`<c t="s"><v>0</v></c>`, 100)+"</row>", "<si><t>"+strings.Repeat("x", 1<<20)+"</t></si>"), ErrTooLarge},
		"cut off":        {whole[:len(whole)-30], damaged},
		"unclosed":       {docx("<w:p>"), damaged},
		"too deep":       {docx(strings.Repeat("<w:tbl><w:tr><w:tc>", 1000)), damaged},
		"a missing part": {pack("_rels/.rels", rels("officeDocument", "gone.xml")), damaged},
	} {
		if _, err := Read(c.file); err == nil || !strings.HasPrefix(err.Error(), c.want.Error()) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`<p><r><rPr strike="x"/><t>a&amp;</t></r></p><tbl><tr><tc><gridSpan val="2"/></tc></tr></tbl>`, "0.0%")
	f.Add(`<row><c r="B1" s="1"><v>1.5</v></c></row>`, `[h]:mm;"x"#,##0.0#`)
	f.Add(`<table-row number-rows-repeated="2"><table-cell date-value="2027-01-04"><p>1/4/27</p></table-cell></table-row>`, "")
	f.Fuzz(func(t *testing.T, content, code string) {
		for _, value := range []float64{0, -1.5, 46391.25, 1e30} {
			parseFormat(code).display(value, epoch1900)
		}
		for _, file := range [][]byte{docx(content), xlsx(content, content, code), ods(content)} {
			if document, err := Read(file); (document == nil) == (err == nil) {
				t.Errorf("got %v and %v", document, err)
			}
		}
	})
}

func BenchmarkRead50000Rows(b *testing.B) {
	var excel, shared, open strings.Builder
	for i := range 50_000 {
		fmt.Fprintf(&shared, "<si><t>Part B-%d</t></si>", i)
		fmt.Fprintf(&excel, `<row r="%d" spans="1:8">`, i+1)
		open.WriteString(`<table:table-row table:style-name="ro1">`)
		for column := range 8 {
			if column < 3 {
				fmt.Fprintf(&excel, `<c r="%c%d" s="0" t="s"><v>%d</v></c>`, 'A'+column, i+1, i)
			} else {
				fmt.Fprintf(&excel, `<c r="%c%d" s="%d" t="n"><v>%d.25</v></c>`, 'A'+column, i+1, column%3, i+column)
			}
			fmt.Fprintf(&open, `<table:table-cell office:value-type="float" office:value="%d" calcext:value-type="float"><text:p>%[1]d</text:p></table:table-cell>`, i+column)
		}
		excel.WriteString("</row>")
		open.WriteString("</table:table-row>")
	}
	for name, file := range map[string][]byte{"xlsx": xlsx(excel.String(), shared.String(), "#,##0.00", isoDate), "ods": ods(open.String())} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Read(file); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
