package main

import (
	"fmt"
	"strings"
	"testing"

	"whatsnew/cmd/internal/rig"
)

// pdf returns a file with one line of text. It has no table of its objects, which readers rebuild.
func pdf(text, comment string) string {
	return fmt.Sprintf(`%%PDF-1.4
%%%s
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R>> endobj
4 0 obj <<>> stream
BT /F 12 Tf 72 720 Td (%s) Tj ET
endstream endobj
trailer <</Root 1 0 R>>
`, comment, text)
}

func TestDocumentsAreComparedByWhatTheySay(t *testing.T) {
	t.Parallel()
	app, site := rig.New(t), rig.NewSite(t)
	app.Watch(site.URL)
	files := []struct{ path, contentType, first, second, want string }{
		{"/fees.pdf", "application/pdf", pdf("The fee is 30", ""), pdf("The fee is 45", ""), "Page 1"},
		{"/rebuilt.pdf", "application/pdf", pdf("Rules", "one"), pdf("Rules", "two"), ""},
		{"/broken.pdf", "application/pdf", "%PDF-1.4 one", "%PDF-1.4 two", "compared by hash: the PDF is damaged"},
		{"/plans.json", "application/json", `{"plans": [{"id": 7, "price": 5}]}`, `{"plans": [{"id": 7, "price": 6}]}`, "plans[id=7].price"},
		{"/sorted.json", "application/json", `{"a": 1, "b": 2}`, `{"b": 2.0, "a": 1}`, ""},
		{"/stock.csv", "text/csv", "item,left\ntea,3\n", "item,left\r\ntea,2\r\n", "tea, left: 3 → 2"},
	}
	var links []string
	for _, file := range files {
		links = append(links, rig.Link(file.path))
		site.File(file.path, file.contentType, file.first)
	}
	site.Page("/", "Files", links...)
	app.Check()
	for _, file := range files {
		site.File(file.path, file.contentType, file.second)
	}
	digest := app.OK("check")
	for _, file := range files {
		if strings.Contains(digest, file.path) != (file.want != "") || !strings.Contains(digest, file.want) {
			t.Errorf("for %s, want %q in\n%s", file.path, file.want, digest)
		}
	}
}
