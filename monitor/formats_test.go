package monitor

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"whatsnew/store"
)

func encode(t *testing.T, to encoding.Encoding, text string) string {
	encoded, err := to.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestEachFormatIsDecodedInItsCharset(t *testing.T) {
	s := newStage(t)
	script := "<script>" + strings.Repeat("var a;", 400) + "</script>"
	files := []struct {
		path, contentType, body string
		charset                 encoding.Encoding
		words                   string
	}{
		{"/header", "text/html; charset=koi8-r", "<p>%s</p>", charmap.KOI8R, "Причал {открыт|закрыт}"},
		{"/late", "text/html", script + `<meta charset="windows-1251"><p>%s</p>`,
			charmap.Windows1251, "Порт {открыт|закрыт}"},
		{"/equiv", "text/html", `<meta http-equiv="Content-Type" content="text/html; charset=Shift_JIS"><p>%s</p>`,
			japanese.ShiftJIS, "港は{開|閉}鎖中"},
		{"/undeclared", "text/html", script + "<p>%s</p>", unicode.UTF8, "Café {ouvert|fermé}"},
		{"/a.txt", "text/plain; charset=iso-8859-2", "%s", charmap.ISO8859_2, "Přístav {otevřen|zavřen}"},
		{"/b.txt", "text/plain", "%s", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "Tür {geöffnet|zu}"},
		{"/a.csv", "text/csv; charset=windows-1252", "name,state\nquay,%s\npier,open\n", charmap.Windows1252, "{libre|occupé}"},
		{"/a.json", "application/json; charset=iso-8859-1", `{"state": "%s"}`, charmap.ISO8859_1, "{fri|låst}"},
		{"/a.xml", "application/xml", `<?xml version="1.0" encoding="ISO-8859-7"?><state>%s</state>`,
			charmap.ISO8859_7, "{ανοιχτό|κλειστό}"},
	}
	var paths, want []string
	for _, f := range files {
		paths, want = append(paths, f.path), append(want, "changed "+f.path)
		s.file(f.path, f.contentType, encode(t, f.charset, fmt.Sprintf(f.body, side(f.words, 1))))
	}
	s.hub(paths...)
	s.expect()
	for _, f := range files {
		s.file(f.path, f.contentType, encode(t, f.charset, fmt.Sprintf(f.body, side(f.words, 2))))
	}
	changes := s.expect(want...)
	for _, f := range files {
		s.contains(f.path, editsOf(changes["changed "+f.path]), side(f.words, 1), side(f.words, 2))
	}

	// The same words in another charset are no news.
	s.file("/header", "text/html; charset=utf-8", "<p>Причал закрыт</p>")
	s.expect()
}

func TestTextThatIsNotValidInItsCharset(t *testing.T) {
	for _, contentType := range []string{"text/html", "text/plain", "text/csv"} {
		t.Run(contentType, func(t *testing.T) {
			s := newStage(t)
			serve := func(text string) { s.file("/", contentType, encode(t, charmap.Windows1251, text)) }
			serve("Порт открыт")
			s.contains("the notice", s.expectOne("notice /").Reason, "`charset`")
			serve("Порт закрыт")
			s.expect("changed /")
			s.configure(func(site *Site) { site.Extract.Charset = "windows-1251" })
			s.expect()
			serve("Порт открыт")
			s.expectEdits("changed /", "Порт закрыт → Порт открыт")
		})
	}
}

// zipped packs pairs of a name and its content.
func zipped(t *testing.T, parts ...string) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for i := 0; i < len(parts); i += 2 {
		part, err := archive.Create(parts[i])
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(part, parts[i+1])
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

const (
	officeSchemas = "http://schemas.openxmlformats.org"
	docxType      = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
	xlsxType      = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
)

func relationship(kind, target string) string {
	return fmt.Sprintf(`<Relationships xmlns="%s/package/2006/relationships"><Relationship Id="r1" Target="%s" `+
		`Type="%[1]s/officeDocument/2006/relationships/%[3]s"/></Relationships>`, officeSchemas, target, kind)
}

func docx(t *testing.T, saved string, paragraphs ...string) string {
	body := "<w:p><w:r><w:t>" + strings.Join(paragraphs, "</w:t></w:r></w:p><w:p><w:r><w:t>") + "</w:t></w:r></w:p>"
	return zipped(t, "[Content_Types].xml", "<Types/>", "_rels/.rels", relationship("officeDocument", "word/document.xml"),
		"word/document.xml", `<w:document xmlns:w="`+officeSchemas+`/wordprocessingml/2006/main"><w:body>`+body+"</w:body></w:document>",
		"docProps/core.xml", "<coreProperties><modified>"+saved+"</modified></coreProperties>")
}

// xlsx makes a sheet named Prices from rows whose cells are separated by commas.
func xlsx(t *testing.T, rows ...string) string {
	const open, shut, space = `<c t="inlineStr"><is><t>`, "</t></is></c>", `xmlns="` + officeSchemas + `/spreadsheetml/2006/main"`
	data := ""
	for _, row := range rows {
		data += "<row>" + open + strings.ReplaceAll(row, ",", shut+open) + shut + "</row>"
	}
	return zipped(t, "[Content_Types].xml", "<Types/>", "_rels/.rels", relationship("officeDocument", "xl/workbook.xml"),
		"xl/workbook.xml", "<workbook "+space+` xmlns:r="`+officeSchemas+`/officeDocument/2006/relationships">`+
			`<sheets><sheet name="Prices" sheetId="1" r:id="r1"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels", relationship("worksheet", "one.xml"),
		"xl/one.xml", "<worksheet "+space+"><sheetData>"+data+"</sheetData></worksheet>")
}

func TestOfficeFiles(t *testing.T) {
	s := newStage(t)
	s.hub("/form.docx", "/prices.xlsx", "/prices.csv")
	publish := func(saved, grant, csv string, rows ...string) {
		s.file("/form.docx", docxType, docx(t, saved, "Apply by post.", "Grants are up to "+grant+"."))
		s.file("/prices.xlsx", xlsxType, xlsx(t, append([]string{"Code,Retail,Wholesale"}, rows...)...))
		s.file("/prices.csv", "text/csv", csv)
	}
	publish("Monday", "£500", "Item,Left\nRope,3\nPaint,8\n", "A-100,5.10,4.20", "B-150,9.30,7.44")
	s.expect()
	publish("Tuesday", "£500", "\"Left\";\"Item\"\r\n8;Paint\r\n\r\n3;Rope\r\n", "B-150,9.30,7.44", "A-100,5.10,4.20")
	s.expect()

	publish("Friday", "£250", "Item,Left\nRope,2\nPaint,8\n", "A-100,5.10,4.20", "B-150,9.30,77.77")
	changes := s.expect("changed /form.docx", "changed /prices.xlsx", "changed /prices.csv")
	s.contains("the document", editsOf(changes["changed /form.docx"]), "Grants are up to £500. → Grants are up to £250.")
	cells := func(change store.Change) (all string) {
		for _, edit := range change.Edits {
			all += fmt.Sprint(edit.Section(), edit.Row, edit.ChangedCells())
		}
		return all
	}
	sheet, csv := cells(changes["changed /prices.xlsx"]), cells(changes["changed /prices.csv"])
	if sheet != "[Prices]B-150[{Wholesale 7.44 77.77}]" || csv != "[]Rope[{Left 3 2}]" {
		t.Errorf("the cells are %s and %s", sheet, csv)
	}

	whole := docx(t, "Sunday", "Apply by post.", "Grants are up to £100.")
	s.file("/form.docx", docxType, whole[:len(whole)-60])
	s.contains("the remark", s.expectOne("changed /form.docx").Reason, "hash", "damaged")
	s.file("/form.docx", docxType, whole)
	if mended := s.expectOne("changed /form.docx"); mended.Reason != "" || !strings.Contains(editsOf(mended), "£100") {
		t.Errorf("the mended file shows %q, with the remark %q", editsOf(mended), mended.Reason)
	}
}

func TestADocumentReplacedUnderANewNameIsOneChange(t *testing.T) {
	for name, keepsOld := range map[string]bool{"the old one deleted": false, "the old one left unlinked": true} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			minutes := func(seed, sum string) string {
				return docx(t, "", strings.Trim(babble(seed), "</p>"), strings.Trim(babble(seed+"2"), "</p>"),
					"The contract costs "+sum+".")
			}
			s.article("/", "Meetings", babble(1), "<p>", anchor("/minutes.docx", "October minutes"), "</p>")
			s.file("/minutes.docx", docxType, minutes("october", "£48,000"))
			s.expect()
			if !keepsOld {
				s.handle("/minutes.docx", nil)
			}
			s.file("/minutes-1.docx", docxType, minutes("october", "£94,000"))
			s.replace("/", "/minutes.docx", "/minutes-1.docx")
			names, changes := s.pass()
			if len(names) != 1 || editsOf(changes[names[0]]) != "The contract costs £48,000. → The contract costs £94,000." {
				t.Fatalf("the pass reported %q", names)
			}
			s.expect()

			s.file("/november.docx", docxType, minutes("november", "£94,000"))
			s.replace("/", "</main>", "<p>"+anchor("/november.docx", "November minutes")+"</p></main>")
			s.expect("new /november.docx")
		})
	}
}
