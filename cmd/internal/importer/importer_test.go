package importer

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"whatsnew/cmd/internal/config"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/formats"
	"whatsnew/monitor/scope"
)

func save(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// imported is an import, with the sites that its YAML gives as a configuration.
type imported struct {
	*Result
	sites []config.Site
}

func importFile(t testing.TB, name, content string) imported {
	t.Helper()
	result, err := Read(save(t, name, content))
	if err != nil {
		t.Fatal(err)
	}
	return load(t, result)
}

func load(t testing.TB, result *Result) imported {
	t.Helper()
	cfg, err := config.Load(save(t, "config.yaml", result.YAML), "", config.NeedAll)
	if err != nil || len(cfg.Warnings) > 0 || len(cfg.Sites) != result.Sites {
		t.Fatalf("%v, %+v from\n%s", err, cfg, result.YAML)
	}
	return imported{result, cfg.Sites}
}

func (i imported) wantYAML(t *testing.T, want string) {
	t.Helper()
	if want = "sites:" + want; i.YAML != want {
		t.Errorf("got\n%s\nwant\n%s", i.YAML, want)
	}
}

// wantNotes wants a note that starts with each text, and no other.
func (i imported) wantNotes(t *testing.T, want ...string) {
	t.Helper()
	if !slices.EqualFunc(i.Notes, want, func(note Note, start string) bool { return strings.HasPrefix(note.String(), start) }) {
		t.Errorf("the notes are\n%q\nwant\n%q", i.Notes, want)
	}
}

// compared gives the text that the first site's filters leave of a body.
func (i imported) compared(t *testing.T, contentType, body string) string {
	t.Helper()
	rules, err := extract.Compile(i.sites[0].Extract)
	if err != nil {
		t.Fatal(err)
	}
	source := extract.Source{URL: i.sites[0].URL, ContentType: contentType, Body: []byte(body)}
	doc, err := extract.NewReader(formats.NewReader(""), scope.NewResolver()).Read(t.Context(), source, rules)
	if err != nil {
		return err.Error()
	}
	var texts []string
	for _, block := range doc.Content() {
		texts = append(texts, block.Text)
	}
	return strings.Join(texts, "; ")
}

func TestFilesThatAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"list.txt", "", "there is no web address in it"},
		{"list.csv", "url\nexample.org/caf\xe9", `line 2 is not UTF-8 text; save the file as UTF-8 (in a spreadsheet, as "CSV UTF-8")`},
		{"list.csv", "name,url\nA,\"https://example.org/\nB,https://example.com/\n", "a quote that is not closed"},
		{"list.xls", "\xd0\xcf\x11\xe0", "this is a spreadsheet"},
		{"list.xlsx", zipOf(t, "[Content_Types].xml", ""), "this is a spreadsheet"},
		{"bookmarks.html", "<!DOCTYPE NETSCAPE-Bookmark-file-1>", "this is HTML or XML"},
		{"config.yaml", "sites:\n- example.org", "a whatsnew configuration already"},
		{"urls.yaml", "# nothing yet\n", "there is no watch in it"},
		{"urls.yaml", "url: https://example.org/\nfilter:\n\t- strip", "line 3: the line is indented with a tab"},
		{"urls.yaml", "url: https://example.org/\nurl: https://example.com/", `jobs are separated by a line of "---"`},
		{"urlwatch.yaml", "report:\n  stdout: {enabled: true}", "import urls.yaml"},
		{"backup.zip", zipOf(t, "url-watches.json", "{}")[:40], "the zip file is damaged or cut off"},
		{"backup.zip", zipOf(t, "readme.txt", ""), "this is no changedetection.io backup"},
		{"backup.zip", zipOf(t, "url-watches.json", "{\n,"), "url-watches.json: line 2 is not valid JSON"},
		{"changedetection.json", `{"settings": {}}`, "import the whole backup"},
	} {
		if _, err := Read(save(t, c[0], c[1])); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s with %.30q gives the error %v, want %q", c[0], c[1], err, c[2])
		}
	}
}

// wantSound checks that whatever is imported loads as a configuration, and that no note can drive a terminal.
func wantSound(t *testing.T, b *batch) {
	t.Helper()
	for _, note := range load(t, b.result()).Notes {
		if strings.ContainsFunc(note.String(), unicode.IsControl) {
			t.Errorf("the note %q holds a control character", note)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{cleanList, jobs, oldIndex, "sep=;\nTitle\n\nURL;Name\nexample.org;${HOME}", "- [A](https://a:b@example.org/#!x) # c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		b := &batch{}
		if text, line := config.DecodeText([]byte(content)); line == 0 && b.readText(text, "") == nil {
			wantSound(t, b)
		}
	})
}

func FuzzBackup(f *testing.F) {
	f.Add("u1/watch.json", shopWatch)
	f.Add("url-watches.json", oldIndex)
	f.Add(`..\u1\headers.txt`, "X-Key: 1")
	f.Fuzz(func(t *testing.T, name, content string) {
		if len(name) > 2000 || strings.HasSuffix(name, "/") {
			return
		}
		b, archive := &batch{}, strings.NewReader(zipOf(t, "u0/watch.json", shopWatch, name, content))
		if b.readBackupZip(archive, archive.Size()) == nil {
			wantSound(t, b)
		}
	})
}

func TestExamplesInTheDocs(t *testing.T) {
	page, err := os.ReadFile("../../../docs/migrating.md")
	examples := regexp.MustCompile("```\\w+\n([^`]*)```\n\nbecomes:\n\n```yaml\nsites:([^`]*)```").FindAllStringSubmatch(string(page), -1)
	if err != nil || len(examples) == 0 {
		t.Fatal("there are no examples:", err)
	}
	for _, example := range examples {
		importFile(t, "file", example[1]).wantYAML(t, example[2])
	}
}
