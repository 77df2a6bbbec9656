package visit

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding/htmlindex"

	"whatsnew/monitor/extract"
)

// Pages and their parts, in which each @ is filled with words, each # with a number and each ~ with an address.
var (
	templates = []string{
		`<title>Harbour</title><nav><a href="/">Home</a> <a href="/b">Jobs</a></nav><main><h1>Harbour</h1>%s</main><footer>© 2031</footer>`,
		`<div id="menu"><a href="/">Home</a><br><a href="/b">Jobs</a></div><div id="content"><h1>Harbour</h1>%s</div>`,
		`<table><tr><td><a href="/">Home</a><br><a href="/b">Jobs</a><td><h1>Harbour</h1>%s</table>`,
		"<html><h1>Harbour</h1>%s",
		"<header>Harbour</header><article><h1>Harbour</h1>%s</article><script>start()</script>",
	}
	parts = []string{
		`<p>@ @ # @ <a href="~">@</a> @.</p>`,
		"<h2>@</h2><p>@ <b>@</b> #.</p>",
		`<ul><li>@ #<li><a href="~">@</a> @<li>@</ul>`,
		"<ol><li>@<li>@ #</ol>",
		`<table><tr><th>@<th>@<tr><td>@<td>#<tr><td><a href="~">@</a><td>#</table>`,
		`<div class="card"><h3><a href="~">@</a></h3><p>@</p><p>£#</p></div><div class="card"><h3><a href="~">@</a></h3><p>@</p><p>£#</p></div>`,
		"<dl><dt>@<dd>#<dt>@<dd>@</dl>",
		"<details><summary>@</summary><p hidden>@ #</p></details>",
		"<pre>@ #\n@</pre>",
		"<div>@<br>@ #</div>",
	}
	otherFormats = [][3]string{ // a type, a template and its part
		{"text/plain", "%s", "@ # @\n"},
		{"text/csv", "Name,Note,Count\n%s", "@,@,#\n"},
		{"application/json", "[%s 1]", `{"name": "@", "count": #, "link": "~"},`},
		{"application/xml", "<list>%s</list>", `<entry count="#"><name>@</name><link>~</link></entry>`},
	}
)

// alteredBody returns a body, and the same with one word, digit or address altered, and what then stands in its place.
func alteredBody(r *rand.Rand, pattern string) (old, now, mark string) {
	words := strings.Fields("quay rope tide berth ferry lamp wall buoy crane sail café Möwe lifts paints the each")
	slot := r.IntN(strings.Count(pattern, "@") + strings.Count(pattern, "#") + strings.Count(pattern, "~"))
	for {
		at := strings.IndexAny(pattern, "@#~")
		if at < 0 {
			return old + pattern, now + pattern, mark
		}
		var was, is string
		switch number := 10 + r.IntN(900); pattern[at] {
		case '@':
			first := words[r.IntN(len(words))] + " "
			was, is = first+words[r.IntN(len(words))], first+"Wäl"
		case '#':
			was, is = fmt.Sprint(number), fmt.Sprint(number^1)
		default:
			was, is = fmt.Sprint("/docs/", number), fmt.Sprint("/docs/", number^1)
		}
		if slot--; slot == -1 {
			mark = is
		} else {
			is = was
		}
		old, now, pattern = old+pattern[:at]+was, now+pattern[:at]+is, pattern[at+1:]
	}
}

func encoded(t *testing.T, charset, body string) string {
	t.Helper()
	encoding, err := htmlindex.Get(charset)
	if err == nil {
		body, err = encoding.NewEncoder().String(body)
	}
	if err != nil {
		t.Fatal(err)
	}
	if strings.HasPrefix(charset, "utf-16") {
		return "\xff\xfe" + body
	}
	return body
}

func TestOneWordDigitOrLinkIsReportedFromTheBytesOn(t *testing.T) {
	failures := 0
	for seed := range uint64(1500) {
		r := rand.New(rand.NewPCG(seed, 6))
		contentType, template, choices := "text/html", templates[r.IntN(len(templates))], parts
		if r.IntN(5) == 0 {
			format := otherFormats[r.IntN(len(otherFormats))]
			contentType, template, choices = format[0], format[1], format[2:]
		}
		var pattern string
		for range 1 + r.IntN(8) {
			pattern += choices[r.IntN(len(choices))]
		}
		old, now, mark := alteredBody(r, pattern)
		charset := []string{"utf-8", "windows-1252", "gb18030", "utf-16le"}[r.IntN(4)]
		if contentType == "text/html" && r.IntN(2) == 0 {
			template = `<meta charset="` + charset + `">` + template
		} else {
			contentType += "; charset=" + charset
		}
		w := newWatch(t, contentType, extract.Settings{})
		w.visit(encoded(t, charset, fmt.Sprintf(template, old)))
		result := w.visit(encoded(t, charset, fmt.Sprintf(template, now)))
		if got := reported(t, result); !strings.Contains(got, mark) {
			t.Errorf("seed %d, %s: %q is not in the news %q (%s%s) of\n"+template, seed, contentType, mark, got,
				result.Reason, result.Mention, now)
			if failures++; failures == 5 {
				return
			}
		}
	}
}
