package importer

import (
	"archive/zip"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"whatsnew/cmd/internal/config"
	"whatsnew/notify"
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
		"llm_change_summary_mode": "replace",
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
    tags:
      - Retail
  - url: https://example.org/app
    name: App
    depth: 0
    ignore_text: (?m)^.*(?i:views).*$
    paused: true
    render: true
    schedule: '@every 1d'

# Give each of these its email or webhook, and remove the # from the start of their lines.
#subscriptions:
#  - name: Shop
#    email: you@example.org
#    sites:
#      - Shop
#    when:
#      - added: sale
`)
			backup.wantNotes(t, `Shop: notification_urls is not carried over; add a destination under "subscriptions:"`,
				"Shop: its triggers", "global settings: the default User-Agent is not", "earlier snapshots")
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

func TestHeaderFilesInTheirOrder(t *testing.T) {
	for _, folder := range []string{"", "backup/"} {
		backup := importFile(t, "a.zip", zipOf(t, folder+"changedetection.json", "{}",
			folder+"u1/watch.json", `{"url": "https://example.org/", "tags": ["t1"]}`, folder+"t1/tag.json", `{"title": "Café, 24_7"}`,
			folder+"headers.txt", "A: all\nB: all\nC: all", folder+"u1/headers.txt", "B: watch\nC: watch",
			folder+"headers-café247.txt", "C: tag", folder+"headers-other.txt", "A: other"))
		headers := backup.sites[0].Fetch.Headers
		got := fmt.Sprintln(headers["A"].Reveal(), headers["B"].Reveal(), headers["C"].Reveal(), len(backup.sites[0].Tags))
		if got != "all watch tag 1\n" {
			t.Errorf("in %q, the headers and the number of tags are %s", folder, got)
		}
	}
}

func TestStepsAndRequests(t *testing.T) {
	step := func(operation, selector, value string) string {
		return fmt.Sprintf(`{"operation": %q, "selector": %q, "optional_value": %q}`, operation, selector, value)
	}
	steps := func(all ...string) string { return `"browser_steps": [` + strings.Join(all, ",") + `]` }
	for settings, want := range map[string]string{
		steps(step("Goto site", "", ""), step("Enter text in field", `//*[@id="q"]`, "${tea}"), step("Click element", "/html/body/div[2]/a", ""),
			step("Wait for text in element", ".list", "x"), step("Scroll down", "", ""), step("Choose one", "", "")): "" +
			"fill #q ${tea};click html > body > div:nth-of-type(2) > a ;wait .list ;scroll end ;",
		steps(step("Click element", ".a", ""), step("Press Enter", "", "")):                     "click .a ;paused",
		steps(step("Click element", ".a", ""), step("Click element", "//a[text()='More']", "")): "click .a ;paused",
		`"method": "POST", "body": "{\"query\": \"{seats}\"}"`:                                  `POST{"query": "{seats}"}`,
		`"method": "POST", "body": "day={% now 'utc' %}"`:                                       "POSTpaused",
		`"method": "DELETE"`: "paused",
	} {
		site := importFile(t, "watch.json", `{"url": "https://example.org/", `+settings+`}`).sites[0]
		got := site.Fetch.Method + site.Fetch.Body.Reveal()
		for _, step := range site.Steps {
			got += fmt.Sprintf("%s %s %s;", step.Action, step.Target, step.With.Reveal())
		}
		if site.Paused {
			got += "paused"
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", settings, got, want)
		}
	}
}

func TestTriggersAndLimitsBecomeASubscription(t *testing.T) {
	const limits = `{"price_change_min": 40, "price_change_max": "90.5", "in_stock_processing": "off"}`
	number := func(operator, value string) string {
		return `{"field": "extracted_number", "operator": "` + operator + `", "value": "` + value + `"}`
	}
	for _, c := range []struct{ settings, restockFile, want string }{
		{`"trigger_text": ["50% (off)", "/\\d+ left/i"], "text_should_not_be_present": ["sold out"]`, "", `+50% \(off\); +\d+ left; -sold out;`},
		{`"trigger_text": ["sale", "/(?<=a)b/"]`, "", ""},
		{`"processor": "restock_diff", "restock_settings": ` + limits, "", "<40; >90.5;"},
		{`"processor": "restock_diff"`, limits, "<40; >90.5;"},
		{`"processor": "restock_diff", "tags": ["t1"]`, limits, "<5; +in ?stock; -out ?of ?stock|sold ?out;"},
		{`"processor": "text_json_diff", "restock_settings": ` + limits, "", ""},
		{`"conditions": [` + number("<", "20") + `,` + number(">", "10") + `]`, "", "<20>10;"},
		{`"conditions_match_logic": "ANY", "conditions": [` + number("<", "10") + `,` + number(">", "20") + `]`, "", "<10; >20;"},
		{`"conditions": [` + number("<", "10") + `,` + number("==", "20") + `]`, "", ""},
	} {
		result, err := ReadData("", []byte(zipOf(t, "u1/watch.json", `{"url": "https://example.org/", "title": "A, #1", `+c.settings+`}`,
			"u1/restock_diff.json", `{"restock_diff": `+cmp.Or(c.restockFile, "null")+`}`,
			"t1/tag.json", `{"overrides_watch": true, "processor_config_restock_diff": {"price_change_min": 5}}`)))
		if err != nil {
			t.Fatal(err)
		}
		text := regexp.MustCompile(`(?m)^#(\w|  )`).ReplaceAllString(result.YAML, "$1") + "smtp: {host: localhost, from: a@example.org}"
		cfg, err := config.Load(save(t, "config.yaml", text), "", config.NeedAll)
		if err != nil || cfg.UnknownSites(nil) != nil {
			t.Fatalf("%v in\n%s", err, text)
		}
		var got []string
		for _, subscription := range cfg.Notify.Subscriptions {
			for _, condition := range subscription.When {
				got = append(got, describe(condition))
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s gives %q, want %q", c.settings, got, c.want)
		}
	}
}

func describe(c notify.Condition) (text string) {
	for sign, pattern := range map[string]*regexp.Regexp{"+": c.Added, "-": c.Removed} {
		if pattern != nil {
			text += sign + strings.TrimPrefix(pattern.String(), "(?i)")
		}
	}
	for i, limit := range []*float64{c.Below, c.Above} {
		if limit != nil {
			text += fmt.Sprint("<>"[i:i+1], *limit)
		}
	}
	return text + ";"
}
