package importer

import (
	"slices"
	"strings"
	"testing"
)

const jobs = `name: Shop
url: https://example.org/shop#1
max_tries: 3
timeout: 90
https_proxy: http://proxy:3128
cookies: {agent: 007}
headers: {X-Key: "${KEY}"}
ssl_no_verify: true
filter:
  - css: {selector: "#price", exclude: .ad, maxitems: 1}
  - html2text: {method: lynx}
  - shellpipe: mail hunter2
---
navigate: https://example.org/app
enabled: false
---
name: Search
url: https://example.org/search
data: {password: hunter2}
---
name: Disk
command: df
`

func TestURLWatchJobs(t *testing.T) {
	result := importFile(t, "jobs.txt", jobs)
	result.wantYAML(t, `
  - url: https://example.org/shop
    name: Shop
    depth: 0
    fail_after: 3
    headers:
      Cookie: agent=007
      X-Key: $${KEY}
    ignore: .ad
    proxy: http://proxy:3128
    select: '#price'
    timeout: 90s
  - url: https://example.org/app
    depth: 0
    paused: true
    render: true
  - url: https://example.org/search
    name: Search
    body: password=hunter2
    depth: 0
    headers:
      Content-Type: application/x-www-form-urlencoded
    method: POST
`)
	result.wantNotes(t, "Shop: maxitems of filter css is not", "Shop: filter shellpipe is not carried over; whatsnew runs no programs", "Shop: ssl_no_verify is not",
		"Disk: not imported: the job runs a command", "urlwatch's schedule")
}

const shopPage = `<h1>Shop</h1><div id="a:b"><p class="price now">12 euros <span>3 visitors</span></p><p class=stock>In stock</p></div>
	<p class=stock>Seen 40 times</p><a href="/v2.zip">Get it</a>`

func TestURLWatchFiltersLeaveTheSameText(t *testing.T) {
	const feed = `<rss xmlns:m="urn:m"><channel><title>News</title><item><title>One</title><m:keywords>tea</m:keywords></item></channel></rss>`
	for _, c := range []struct{ filter, body, want string }{
		{`[{element-by-id: "a:b"}, html2text, strip]`, shopPage, "12 euros 3 visitors; In stock"},
		{`"element-by-class:price now,html2text"`, shopPage, "12 euros 3 visitors"},
		{`[{element-by-tag: div}, {element-by-class: stock}]`, shopPage, "In stock"},
		{`[{xpath: {path: //div, exclude: //span}}]`, shopPage, "12 euros; In stock"},
		{`[{xpath: "//div/p[1]/text()"}]`, shopPage, "12 euros"},
		{`[{xpath: "//a/@href"}]`, shopPage, "/v2.zip"},
		{`[{xpath: "normalize-space(//h1)"}]`, shopPage, "Shop"},
		{`[{xpath: "body/h1"}]`, shopPage, "Shop"},
		{`[{css: p}, html2text, {grepi: "^Seen \\d+"}, {re.sub: {pattern: " \\d+ visitors", repl: ""}}]`, shopPage, "12 euros; In stock"},
		{`[{xpath: {path: "//item/m:keywords/text()", method: xml, namespaces: {m: "urn:m"}}}]`, feed, "keywords: tea"},
		{`[{css: {selector: "item > title", method: xml}}]`, feed, "One"},
		{`[{jq: .plans}, {jq: {query: ".[0]"}}, format-json]`, `{"plans": [5, 9]}`, "5"},
	} {
		result := importFile(t, "urls.yaml", "url: https://api.example.org/\nfilter: "+c.filter)
		result.wantNotes(t, "urlwatch's schedule")
		if got := result.compared(t, "text/html", c.body); got != c.want {
			t.Errorf("%s leaves %q, want %q; it became\n%s", c.filter, got, c.want, result.YAML)
		}
	}
}

func TestURLWatchFiltersThatWouldHideChangesAreLeftOut(t *testing.T) {
	for filter, note := range map[string]string{
		`{grep: Price}`:                         "A: filter grep is not",
		`{re.sub: {pattern: "(.)x", repl: \1}}`: "A: filter re.sub with this repl is not",
		`{re.sub: "<b>.*"}`:                     `A: filter re.sub "<b>.*" is not`,
		`{grepi: "(?<=a)b"}`:                    "A: not carried over: ignore_text",
		`xpath: count(//a)`:                     "A: not carried over: select",
		`css: #main`:                            "A: filter css with no value",
	} {
		result := importFile(t, "urls.yaml", "name: A\nurl: https://example.org/\nfilter:\n- "+filter)
		result.wantYAML(t, "\n  - url: https://example.org/\n    name: A\n    depth: 0\n")
		if !strings.HasPrefix(result.Notes[0].String(), note) {
			t.Errorf("%s gives the notes %q, want %q", filter, result.Notes, note)
		}
	}
}

func TestURLWatchRequests(t *testing.T) {
	for job, want := range map[string]string{
		`data: {q: a b, id: [007, 8]}`:                                   "POST id=007&id=8&q=a+b application/x-www-form-urlencoded",
		"data: {page: 2, all: true}\ndata_as_json: true":                 `POST {"all":true,"page":2} application/json`,
		"data: '{\"q\": \"${x}\"}'\nheaders: {content-type: text/plain}": `POST {"q": "${x}"} text/plain`,
		"method: post":                   "POST",
		"method: PUT\ndata: a=1":         "paused",
		"data: a=1\nuse_browser: true":   "paused rendered",
		"use_browser: false":             "",
		"encoding: latin2\ntags: [a, b]": "iso-8859-2 a b",
		"use_browser: true\nwait_for_selector: .list\nfilters: [{css: h1}]": "rendered .list h1",
	} {
		site := importFile(t, "urls.yaml", "url: https://example.org/\n"+job).sites[0]
		got := slices.Concat([]string{
			site.Fetch.Method, site.Fetch.Body.Reveal(), site.Fetch.Headers["Content-Type"].Reveal(), site.Extract.Charset,
			map[bool]string{true: "paused"}[site.Paused], map[bool]string{true: "rendered"}[site.Render], site.WaitFor,
		}, site.Extract.Select, site.Tags)
		if got := strings.Join(slices.DeleteFunc(got, func(part string) bool { return part == "" }), " "); got != want {
			t.Errorf("%q gives %q, want %q", job, got, want)
		}
	}
}
