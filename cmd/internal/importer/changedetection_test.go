package importer

import (
	"archive/zip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// zipOf packs files, each given as its name and then its content.
func zipOf(t testing.TB, files ...string) string {
	t.Helper()
	var out strings.Builder
	archive := zip.NewWriter(&out)
	for file := range slices.Chunk(files, 2) {
		entry, err := archive.Create(file[0])
		if err != nil {
			t.Fatal(err)
		}
		_, _ = entry.Write([]byte(file[1]))
	}
	_ = archive.Close()
	return out.String()
}

const (
	shopWatch = `{"url": "https://example.org/shop", "title": "Shop", "date_created": 1, "tags": ["t1"], "headers": {"X-Key": "1"},
		"time_between_check": {"weeks": null, "hours": 1, "minutes": 30}, "time_between_check_use_default": false,
		"include_filters": ["#price", "xpath:.//h1"], "trigger_text": ["sale"], "notification_urls": ["mailto://ann:hunter2@example.org"],
		"fetch_backend": "system", "method": "GET", "processor": "text_json_diff", "filter_text_added": true, "check_count": 9,
		"last_checked": 1700000000, "browser_steps": [{"operation": "Goto site"}], "time_schedule_limit": {"enabled": false, "monday": {"enabled": true}}}`
	appWatch = `{"url": "https://example.org/app", "title": null, "page_title": "App", "date_created": 2, "paused": true,
		"fetch_backend": "html_webdriver", "time_between_check": {"hours": 5}, "time_between_check_use_default": true}`
	tag      = `{"title": "Retail", "subtractive_selectors": [".ad"]}`
	requests = `"requests": {"time_between_check": {"days": 1}, "timeout": 45}, "headers": {"User-Agent": "Mozilla/5.0", "Accept-Encoding": "gzip, deflate"}`
	oldIndex = `{"watching": {"u2": ` + appWatch + `, "u1": ` + shopWatch + `},
		"settings": {` + requests + `, "application": {"global_ignore_text": ["views"], "tags": {"t1": ` + tag + `}}}}`
	newIndex = `{"settings": {` + requests + `, "application": {"global_ignore_text": ["views"]}}}`
)

func TestBackupsOldAndNew(t *testing.T) {
	files := []string{
		"changedetection.json", newIndex, "u1/watch.json", shopWatch, "u2/watch.json", appWatch, "t1/tag.json", tag,
		"u1/history.txt", "\x00", "url-watches.json", `{"watching": {"deleted": {"url": "https://example.org/old"}}}`,
	}
	folder, repacked := t.TempDir(), slices.Clone(files)
	for i := 0; i < len(files); i += 2 {
		repacked[i], repacked[i+1] = `backup\`+strings.ReplaceAll(files[i], "/", `\`), "\ufeff"+files[i+1]
		path := filepath.Join(folder, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil || os.WriteFile(path, []byte(files[i+1]), 0o600) != nil {
			t.Fatal(path, err)
		}
	}
	for form, path := range map[string]string{
		"new": save(t, "a.zip", zipOf(t, files...)), "repacked": save(t, "a", zipOf(t, repacked...)), "unpacked": folder,
		"old": save(t, "a.zip", zipOf(t, "url-watches.json", oldIndex)), "the old index alone": save(t, "a.json", oldIndex),
	} {
		t.Run(form, func(t *testing.T) {
			result, err := Read(path)
			if err != nil {
				t.Fatal(err)
			}
			backup := load(t, result)
			backup.wantYAML(t, `
  - url: https://example.org/shop
    name: Shop
    depth: 0
    headers:
      X-Key: "1"
    ignore: .ad
    ignore_text: (?m)^.*(?i:views).*$
    schedule: '@every 1h30m'
    select:
      - '#price'
      - //h1
  - url: https://example.org/app
    name: App
    depth: 0
    ignore_text: (?m)^.*(?i:views).*$
    paused: true
    render: true
    schedule: '@every 1d'
`)
			backup.wantNotes(t, "Shop: the tag Retail is not", `Shop: notification_urls is not carried over; add a destination under "subscriptions:"`,
				"Shop: trigger_text is not", "global settings: the default User-Agent is not", "earlier snapshots")
		})
	}
}

func TestBackupFiltersLeaveTheSameText(t *testing.T) {
	const data = `{"shop": {"on-sale": [{"price": 5}, {"price": 9}], "name": "A"}}`
	for _, c := range [][3]string{
		{`"css_filter": "#a\\:b", "subtractive_selectors": ["xpath1://span"]`, shopPage, "12 euros; In stock"},
		{`"include_filters": ["p"], "ignore_text": ["VISITORS", "/^seen \\d+/"]`, shopPage, "In stock"},
		{`"include_filters": [".stock"], "ignore_text": ["/SEEN/m", "in.stock"]`, shopPage, "In stock; Seen 40 times"},
		{`"ignore_text": ["views"]`, "<p>12 euros<br>40 views</p>", "12 euros"},
		{`"include_filters": ["json:$.shop['on-sale'][1].price"]`, data, "9"},
		{`"include_filters": ["json:$..price", "jq:.shop.name"]`, data, `5; 9; "A"`},
		{`"include_filters": ["json:shop.on-sale[*].price"]`, data, "5; 9"},
	} {
		result := importFile(t, "watch.json", `{"url": "https://api.example.org/", `+c[0]+`}`)
		result.wantNotes(t, "earlier snapshots")
		if got := result.compared(t, "text/html", c[1]); got != c[2] {
			t.Errorf("%s leaves %q, want %q; it became\n%s", c[0], got, c[2], result.YAML)
		}
	}
}

func TestOneBadPartOfABackupCostsOnlyItself(t *testing.T) {
	backup := importFile(t, "a.zip", zipOf(t,
		"../u0/watch.json", appWatch,
		"u1/watch.json", "{",
		"u2/watch.json", `{"url": "https://example.org/{{ now }}", "title": "Dated"}`,
		"u3/watch.json", `{"url": "https://example.org/", "title": "Odd", "include_filters": ["h1", "p:-soup-contains(x)"]}`,
		"u3/headers.txt", "# ours\r\nX-Key: a:b\r\n"))
	backup.wantYAML(t, `
  - url: https://example.org/
    name: Odd
    depth: 0
    headers:
      X-Key: a:b
    schedule: '@every 3h'
`)
	backup.wantNotes(t, "Dated: not imported: its address is a Jinja template", "Odd: not carried over: select", "Odd: the whole page is compared",
		"../u0/watch.json is not read", "u1/watch.json is not imported: line 1 is not valid JSON", "earlier snapshots")
}
