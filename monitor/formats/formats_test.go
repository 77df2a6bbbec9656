package formats

import (
	"html"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func read(t testing.TB, contentType, body string, options Options) (*Text, error) {
	t.Helper()
	reader := NewReader("")
	defer reader.Close()
	options.Paragraphs = paragraphsOf
	return reader.Read(t.Context(), Detect(contentType, "https://example.org/", []byte(body)), contentType, []byte(body), options)
}

// paragraphsOf stands in for package extract, which imports this one.
func paragraphsOf(markup string) (paragraphs []string) {
	for _, paragraph := range strings.Split(markup, "<p>") {
		if paragraph = strings.TrimSpace(html.UnescapeString(tagOrScript.ReplaceAllString(paragraph, ""))); paragraph != "" {
			paragraphs = append(paragraphs, paragraph)
		}
	}
	return paragraphs
}

var tagOrScript = regexp.MustCompile(`<script>.*?</script>|<[^>]*>`)

// lines gives what a body says, with lines of metadata in brackets.
func lines(t testing.TB, contentType, body string, options Options) []string {
	t.Helper()
	text, err := read(t, contentType, body, options)
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, line := range text.Lines {
		if line.IsMetadata {
			line.Text = "(" + line.Text + ")"
		}
		all = append(all, line.Text)
	}
	return all
}

func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

func TestDetect(t *testing.T) {
	const zip, binary = "PK\x03\x04\x14\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x08\x00\x00\x00", "\x00\x01\xff\x02"
	for _, c := range []struct {
		contentType, name, body string
		want                    Kind
	}{
		{"text/html", "a.pdf", "<p>Not found", HTML},
		{"TEXT/HTML; charset=utf-8, text/html", "a", "words", HTML},
		{"text/html", "a", "<p>a stray \x00", HTML},
		{"application/xhtml+xml", "a", `<?xml version="1.0"?><html/>`, HTML},
		{"application/pdf", "a.pdf", "<!DOCTYPE html><p>Sign in", HTML},
		{"", "a", "<!-- c --><HTML>", HTML},
		{"text/plain", "a.html", "<html>its source", Plain},
		{"", "a", "BMW prices", Plain},
		{"text/plain", "a", "[1] A footnote", Plain},
		{"text/plain", "a", "\xff\xfea\x00", Plain},
		{"application/x-bibtex", "a", "@book{x}", Plain},
		{"text/csv", "a", "a,b", CSV},
		{"application/vnd.ms-excel", "a.csv", "a,b", CSV},
		{"application/octet-stream", "a.TSV?v=2", "a\tb", CSV},
		{"text/html", "a", "\ufeff {\"a\": 1}", JSON},
		{"application/ld+json", "a", "{", JSON},
		{"text/html", "a", `<?xml version="1.0"?><rss/>`, XML},
		{"application/atom+xml", "a", "<feed/>", XML},
		{"text/html", "a", "%PDF-1.4", PDF},
		{"application/octet-stream", "a", binary + "%PDF-1.4", PDF},
		{"application/msword", "a.doc", `{\rtf1`, Other},
		{"application/vnd.ms-excel", "a.xls", binary, Other},
		{"application/zip", "a", zip + "mimetype", Other},
		{"application/zip", "a.docx", zip + "word", Other},
		{"application/octet-stream", "a", binary, Other},
		{"text/plain", "a", binary, Other},
		{"application/octet-stream", "a", zip + "a.txt", Archive},
		{"", "a", "\x7fELF" + binary, Archive},
		{"application/octet-stream", "a", "\x89PNG\r\n\x1a\n" + binary, Asset},
		{"image/svg+xml", "a", "<svg/>", Asset},
		{"text/css", "a", "p {}", Asset},

		{"application/octet-stream", "a.tar.gz", "", Archive},
		{"application/octet-stream", "a.pdf", "", Other},
		{"application/zip", "a.xlsx", "", Other},
		{"text/html", "a.zip", "", HTML},
	} {
		if got := Detect(c.contentType, "https://example.org/"+c.name, []byte(c.body)); got != c.want {
			t.Errorf("%q named %s with %q is %s, want %s", c.contentType, c.name, c.body, got, c.want)
		}
	}
}

func TestTextIsTheSameHoweverItIsSaved(t *testing.T) {
	for body, contentType := range map[string]string{
		"café 1\ntea\n":                  "text/plain",
		"\ufeffcafé \t 1\r\n\r\n  tea  ": "text/plain",
		"café 1\ntea":                    "text/plain; charset=unheard-of",
		"caf\xe9 1\rtea":                 "text/plain; charset=iso-8859-1",
		"\xff\xfec\x00a\x00f\x00\xe9\x00 \x001\x00\n\x00t\x00e\x00a\x00": "text/plain",
	} {
		wantLines(t, lines(t, contentType, body, Options{}), "café 1", "tea")
	}
}

func TestCSVRowsStandUnderTheHeader(t *testing.T) {
	text, err := read(t, "text/tab-separated-values", "item\told\tnew\ntea\t\t3\n", Options{})
	if err != nil || len(text.Lines) != 2 {
		t.Fatalf("got %+v, %v", text, err)
	}
	wantLines(t, text.Lines[1].Row.Table.Header, "item", "old", "new")
	wantLines(t, text.Lines[1].Row.Cells, "tea", "", "3")
	wantLines(t, []string{text.Lines[1].Text}, "tea | | 3")
}

func TestOtherDocumentsAreComparedByHash(t *testing.T) {
	one, two := lines(t, "application/msword", "\x00\x01", Options{}), lines(t, "application/msword", "\x00\x02", Options{})
	if len(one) != 1 || one[0] == two[0] || !strings.HasPrefix(one[0], "File of 2 bytes, SHA-256 b413f47d") {
		t.Errorf("got %q and %q", one, two)
	}
}

func TestNotesSayWhyABodyIsNotParsed(t *testing.T) {
	for _, c := range [][3]string{
		{"application/json", strings.Repeat("[", 300) + "1" + strings.Repeat("]", 300), "compared by hash: it is nested over 200 deep"},
		{"application/xml", strings.Repeat("<a>", 300), "compared by hash: it is nested over 200 deep"},
		{"application/json", "[" + strings.Repeat("1,", 2*maxLines) + "1]", "compared by hash: it has over 2,000,000"},
		{"application/json", "{\n// a comment\n\"a\": 1}", "compared by line: the answer is not JSON"},
		{"application/json", `callback({"a": 1})`, "compared by line"},
		{"application/xml", "<a>\n<b>1 < 2</b></a>", "compared by line: XML syntax error on line 2"},
		{"application/xml", `<?xml version="1.1"?><a/>`, "compared by line"},
	} {
		if text, err := read(t, c[0], c[1], Options{}); err != nil || !strings.HasPrefix(text.Note, c[2]) || len(text.Lines) == 0 {
			t.Errorf("%.40q gives %+v, %v; want the note %q", c[1], text, err, c[2])
		}
	}
}

func TestBodiesThatAreNotThePage(t *testing.T) {
	for _, c := range [][3]string{
		{"application/json", `{"a": [1, `, "the JSON is cut off"},
		{"application/json", " ", "the JSON is cut off"},
		{"application/json", "Service unavailable", "the answer is not JSON"},
		{"application/xml", "<rss><channel><item>", "the XML is cut off"},
		{"application/xml", "Service unavailable", "the answer is not XML"},
	} {
		if _, err := read(t, c[0], c[1], Options{}); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q gives the error %v, want %q", c[1], err, c[2])
		}
	}
}

// FuzzRead checks that any body gives the same lines each time, fit for the database and a terminal.
func FuzzRead(f *testing.F) {
	f.Add("application/json", `{"a": [{"id": 1, "b": [[1.50e2], {}]}, "x\u0000"], "requestId": 7}`)
	f.Add("application/xml", `<a x="1"><b id="2">t<c/></b><d>&nbsp;</d></a>`)
	f.Add("text/xml; charset=utf-16", rss)
	f.Add("", rss)
	f.Add("", atomFeed)
	f.Add("text/csv", "a,b\r\n\"1\n\",2")
	f.Fuzz(func(t *testing.T, contentType, body string) {
		if kind := Detect(contentType, "", []byte(body)); kind == PDF || kind == HTML {
			return
		}
		text, err := read(t, contentType, body, Options{})
		if err != nil {
			return
		}
		for _, line := range text.Lines {
			all := line.Text + line.Heading + line.Entry + text.Title + text.Note
			if line.Text == "" || !utf8.ValidString(all) || strings.ContainsFunc(all, unicode.IsControl) {
				t.Errorf("the line %+v of %q is not clean", line, text.Title)
			}
		}
		if again, _ := read(t, contentType, body, Options{}); !reflect.DeepEqual(again.Lines, text.Lines) {
			t.Errorf("first %v, then %v", text.Lines, again.Lines)
		}
	})
}
