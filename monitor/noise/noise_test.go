package noise

import (
	"slices"
	"strings"
	"testing"
	"time"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/extract/extracttest"
)

// atNoon has the newer version fetched at noon UTC on 4 March 2031, and the older one an hour before.
func atNoon() Facts {
	noon := time.Date(2031, time.March, 4, 12, 0, 0, 0, time.UTC)
	return Facts{Before: noon.Add(-time.Hour), After: noon}
}

func differ(t *testing.T, page string) compare.Difference {
	t.Helper()
	before, after := extracttest.Versions(t, page)
	return Compare(before, after, atNoon())
}

func news(d compare.Difference) (edits []string) {
	for _, e := range compare.News(d.Edits) {
		edits = append(edits, e.Old+" → "+e.New)
	}
	return edits
}

// heldBy returns the ids of the rules that held edits back.
func heldBy(d compare.Difference) string {
	var ids []string
	for _, e := range d.Edits {
		if !e.IsNews() && !slices.Contains(ids, e.Minor) {
			ids = append(ids, e.Minor)
		}
	}
	return strings.Join(ids, " ")
}

func TestSmallEditsAreNews(t *testing.T) {
	for _, markup := range []string{
		"<p>The fee is ${30|80}.</p>",
		"<p>Apply by {14|15} March 2031.</p>",
		"<p>Doors open at {09|10}:30.</p>",
		"<p>Local time: the ferry leaves at {09|10}:30.</p>",
		"<p>Deadline: 2031-03-14 {12|17}:00:00 UTC</p>",
		"<p>2031-03-{14|15} 23:59:59</p>",
		"<dl><dt>Last tremor</dt><dd>2031-03-14 09:{12|47}:33</dd></dl>",
		"<p>Winning time 2:03:{59|41}</p>",
		"<p>Version 2.4.{1|2} is out.</p>",
		"<p>Last updated {14|15} March 2031</p>",
		"<p>You may {|not }share data.</p>",
		"<p>Run by {Harbour Watch|HarbourWatch}.</p>",
		"<p>Run by <b>Harbour</b>{ |}Watch.</p>",
		"<p>It gives <code>'+{| }485'</code>.</p>",
		"<p>Call 555 {12 34|1 234}.</p>",
		"<pre>make{ |\n}all\nrm -rf /{| }tmp</pre>",
		"<p>We erase what was stored more than {30|60} days ago.</p>",
		"<p>Permits that were issued {2|3} years ago have to be renewed at the office before the season starts.</p>",
		"<p>Members get {5|3} views of each article.</p>",
		"<p>The plan includes {100|50} views.</p>",
		"<p>Each holder is allotted {100|200} shares.</p>",
		"<p>Dividend: {100|200} shares</p>",
		"<p>The hall takes {200|150} visitors.</p>",
		"<p>At most {20|50} users online</p>",
		"<p>The tower was built on 3 May {1851|1852}.</p>",
		"<p>Reports are generated in {5|30} seconds</p>",
		"<p>SHA-256: {9f|3a}86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08</p>",
		"<p>Latest build: {4711|4712}</p>",
		"<p>Build {3fa9c01|deadbee}</p>",
		"<p>Posted {2|3} hours ago: the quay is {open|shut}</p>",
		"<details><summary>Fees</summary><p hidden>Dogs {free|extra}</p></details>",
		"<h2>{Summer|Winter} hours</h2>",
		`<p>See <a href="/{old|new}">the tides</a>.</p>`,
		`<article><h2><a href="/{old|new}">Tides</a></h2><p>They turn.</p></article>`,
		"<p>Last updated: 2031-03-14 09:{12|17}:33 UTC</p>",
		"<p>It is currently Fri Mar 14, 2031 9:{12|17} am</p>",
		"<p>2031-03-14T09:{12|17}:33Z</p>",
		`<p><a href="/form-{2030|2031}.pdf">Application form</a></p>`,
		`<p><a href="/tool-{1|2}.zip"><img src="get.png"></a></p>`,
		`<p><a href="/3.8">3.8</a> <a href="/3.9">3.9</a>{| <a href="/4.0">4.0</a>}</p>`,
		`<p>Next: <a href="/meeting">{3|10} March</a></p>`,
		"<table><tr><td>Ann</td><td>{x|}</td><td>{|x}</td></tr></table>",
		"<table><tr><td>Ann</td><td>{early|late}</td></tr><tr><td>Bo</td><td>{late|early}</td></tr></table>",
		"<table><tr><th>Month</th><th>Views</th></tr><tr><td>May</td><td>{10|12}</td></tr></table>",
		"<ol><li>{Cut the power|Open the case}</li><li>{Open the case|Cut the power}</li></ol>",
		"<h2>Allowed</h2><ul><li>Cats</li>{<li>Dogs</li>|}</ul><h2>Banned</h2><ul><li>Rats</li>{|<li>Dogs</li>}</ul>",
		"<p>Allowed:</p><ul><li>Cats</li><li>{Dogs|Bats}</li></ul><p>Banned:</p><ul><li>Rats</li><li>{Bats|Dogs}</li></ul>",
		"<dl><dt>Monday</dt><dd>{Open all day for everyone|Shut all day for the staff}</dd><dt>Friday</dt><dd>{Shut all day for the staff|Open all day for everyone}</dd></dl>",
		`<div class="menu"><h2>Lunch</h2><ul><li>{Leek|Pea} soup</li><li>Fish pie</li></ul></div>`,
		`<aside class="note"><p>Bring {a passport|two photographs}.</p></aside>`,
		`<button>{Add to basket|Sold out}</button>`,
		`<select name="size"><option>S</option>{<option>M</option>|}<option>L</option></select>`,
		`<p>Write to <a href="/cdn-cgi/l/email-protection" data-cfemail="2a{4b|48}6a5204455a">[email protected]</a></p>`,
	} {
		if d := differ(t, extracttest.InMain(markup)); len(news(d)) == 0 {
			t.Errorf("%s: no news (same: %v, minor: %q)", markup, len(d.Edits) == 0, heldBy(d))
		}
	}
}

func TestNoiseInTheContentIsMinor(t *testing.T) {
	for markup, reason := range map[string]string{
		"<p>Posted {3 minutes|an hour} ago by Ann</p>":                        "age",
		"<p>{just now|2h ago} · Harbour</p>":                                  "age",
		"<p>Posted {6 days ago|on 3 March 2031} by Ann</p>":                   "age",
		"<p>Posted {23 hours ago|yesterday}</p>":                              "age",
		"<p>Posted {yesterday|2 days ago}</p>":                                "age",
		"<p>Aktualisiert vor {3 Minuten|einer Stunde}</p>":                    "age",
		"<p>Publié il y a {3|4} jours</p>":                                    "age",
		"<p>{3|12}分钟前</p>":                                                    "age",
		"<p>Page generated in 0.0{13|27} seconds with {9|11} queries</p>":     "duration",
		"<p>Generated on Mon Mar {3|4} 2031 by Doxygen</p>":                   "clock",
		"<p>Last updated: 2031-03-04 09:{12|17}:33 UTC</p>":                   "clock",
		"<dl><dt>Last checked</dt><dd>09:{12|17}</dd></dl>":                   "clock",
		"<p>It is currently Tue Mar 4, 2031 {9|10}:00 am</p>":                 "clock",
		"<p>2031-03-04T{10|11}:59:33Z</p>":                                    "clock",
		"<p>Offer ends in 02:{13|08}:44</p>":                                  "countdown",
		"<p>Request ID: {9f8e|1a2b}7d6c5b4a3928</p>":                          "request-id",
		"<p>{1,204|1.3K} views</p>":                                           "counter",
		"<p>By Ann · {12|13} likes · 4 min read</p>":                          "counter",
		"<p>Views: {88|91}</p>":                                               "counter",
		"<p>You are visitor number 0012{3|4}!</p>":                            "counter",
		"<p>{7|12} people are viewing this</p>":                               "audience",
		`<p>Ann <span class="views">{88|91}</span></p>`:                       "counter",
		"<p>Photographs © 2001–{2030|2031} Ann Lee</p>":                       "copyright",
		"<ul><li>{Ann|Bo}</li><li>Cy</li><li>{Bo|Ann}</li></ul>":              "order",
		"<table>{|<tr><td>Bo<td>2}<tr><td>Ann<td>1{<tr><td>Bo<td>2|}</table>": "order",
		`<img src="a.png" alt="A {red|blue} boat">`:                           "metadata",
		`<section><h2>Related articles</h2><ul><li><a href="/{a|c}">{Tides|Knots}</a><li><a href="/b">Buoys</a></ul></section>`: "widget",
		`<div class="ad-slot">Buy {rope|paint} from Chandlers</div>`:                                                            "widget",
		`<div><a href="/a">« Previous</a> <p><a href="/{b|c}"><p>Next</p><p>{Tides|Knots}</p></a></div>`:                        "menu",
		`{|<button>Copy</button>}`: "controls",
	} {
		if d := differ(t, extracttest.InMain(markup)); len(news(d)) > 0 || heldBy(d) != reason {
			t.Errorf("%s: news %q and minor %q, want only %q", markup, news(d), heldBy(d), reason)
		}
	}
}

func TestAnEditIsShownAloneUnderItsHeading(t *testing.T) {
	d := differ(t, `<nav><a href="/a">Offer {1|2}</a></nav>`+extracttest.InMain(
		"<p>Posted {2|3} hours ago</p><h2>Fees</h2>{<p>Rope is cheap. Paint is dear.</p>|<p>Rope is cheap.</p><p>Paint is dear.</p>}<p>A berth is ${30|80}.</p>"))
	edits := compare.News(d.Edits)
	if len(edits) != 1 || edits[0].Heading != "Fees" || edits[0].Old != "A berth is $30." || edits[0].New != "A berth is $80." {
		t.Errorf("news: %+v", edits)
	}
}

func TestStampsAreNewsWhereTheyAreThePoint(t *testing.T) {
	for name, c := range map[string]struct {
		contentType, body string
		settings          extract.Settings
	}{
		"strict":          {"text/html", extracttest.InMain("<p>{88|91} views</p>"), extract.Settings{Strict: true}},
		"strict, a menu":  {"text/html", "<nav>{a|b}</nav>" + extracttest.InMain(""), extract.Settings{Strict: true}},
		"strict, a title": {"text/html", "<title>{a|b}</title><p>Tides", extract.Settings{Strict: true}},
		"strict, order":   {"text/html", "<ul><li>{a|b}<li>{b|a}</ul>", extract.Settings{Strict: true}},
		"selected": {
			"text/html", extracttest.InMain("<p id=n>{88|91} views</p>"), extract.Settings{Select: []string{"#n"}},
		},
		"data":  {"application/json", `["{88|91} views"]`, extract.Settings{}},
		"lines": {"text/plain", "{a|b}\n{b|a}\n", extract.Settings{}},
	} {
		before, after := extracttest.Variants(c.body)
		if d := Compare(extracttest.Read(t, c.contentType, before, c.settings), extracttest.Read(t, c.contentType, after, c.settings), atNoon()); len(news(d)) == 0 {
			t.Errorf("%s: no news", name)
		}
	}
}

func TestAnInputsLabelIsReadAsAButtons(t *testing.T) {
	got := news(differ(t, extracttest.InMain(`<form><input type="Submit" value="{Register now|Registration closed}"><input type="hidden" value="{a1|b2}"></form>`)))
	if want := []string{"Register now → Registration closed"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
