package noise

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"whatsnew/monitor/extract"
	"whatsnew/monitor/formats"
	"whatsnew/monitor/scope"
)

func read(t testing.TB, contentType, body string, settings extract.Settings) *extract.Document {
	t.Helper()
	rules, err := extract.Compile(settings)
	if err != nil {
		t.Fatal(err)
	}
	source := extract.Source{URL: "https://example.org/page", ContentType: contentType, Body: []byte(body)}
	doc, err := extract.NewReader(formats.NewReader(""), scope.NewResolver()).Read(t.Context(), source, rules)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func html(t testing.TB, body string) *extract.Document {
	t.Helper()
	return read(t, "text/html; charset=utf-8", body, extract.Settings{})
}

// paragraph is long enough to be prose, and differs with n.
func paragraph(n int) string {
	return fmt.Sprintf("<p>Clause %d of the harbour rules says that each berth holder keeps the quay clear, moors as the harbour master directs, "+
		"and makes good whatever damage the vessel does to the pontoons, the ladders or the lights along the wall.</p>", n)
}

func paragraphs(count int) (text string) {
	for n := range count {
		text += paragraph(n)
	}
	return text
}

// inMain puts markup amid a page's content.
func inMain(markup string) string {
	return "<title>Harbour</title><main><h1>Harbour</h1>" + paragraph(1) + markup + paragraph(2) + "</main>"
}

func news(d Difference) (edits []string) {
	for _, e := range d.News() {
		edits = append(edits, e.Old+" → "+e.New)
	}
	return edits
}

// variants splits "a {b|c} d" into "a b d" and "a c d".
func variants(text string) (before, after string) {
	for {
		head, rest, found := strings.Cut(text, "{")
		before, after = before+head, after+head
		if !found {
			return before, after
		}
		choice, tail, _ := strings.Cut(rest, "}")
		old, now, _ := strings.Cut(choice, "|")
		before, after, text = before+old, after+now, tail
	}
}

func differ(t *testing.T, page string) Difference {
	t.Helper()
	before, after := variants(page)
	return Versions(html(t, before), html(t, after), nil)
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
		"<p>Posted {2|3} hours ago: the quay is {open|shut}</p>",
		"<details><summary>Fees</summary><p hidden>Dogs {free|extra}</p></details>",
		"<h2>{Summer|Winter} hours</h2>",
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
		if d := differ(t, inMain(markup)); len(d.News()) == 0 {
			t.Errorf("%s: no news (same: %v, minor: %q)", markup, d.Same, d.MinorReason())
		}
	}
}

func TestNoiseInTheContentIsMinor(t *testing.T) {
	for markup, reason := range map[string]string{
		"<p>Posted {3 minutes|an hour} ago by Ann</p>":                        Age,
		"<p>{just now|2h ago} · Harbour</p>":                                  Age,
		"<p>Posted {6 days ago|on 3 March 2031} by Ann</p>":                   Age,
		"<p>Posted {23 hours ago|yesterday}</p>":                              Age,
		"<p>Posted {yesterday|2 days ago}</p>":                                Age,
		"<p>Aktualisiert vor {3 Minuten|einer Stunde}</p>":                    Age,
		"<p>Publié il y a {3|4} jours</p>":                                    Age,
		"<p>{3|12}分钟前</p>":                                                    Age,
		"<p>Page generated in 0.0{13|27} seconds with {9|11} queries</p>":     Build,
		"<p>Generated on Mon Mar {3|4} 2031 by Doxygen</p>":                   Build,
		"<p>Last updated: 2031-03-14 09:{12|17}:33 UTC</p>":                   extract.Clock,
		"<dl><dt>Last checked</dt><dd>09:{12|17}</dd></dl>":                   extract.Clock,
		"<p>It is currently Fri Mar 14, 2031 9:{12|17} am</p>":                extract.Clock,
		"<p>2031-03-14T09:{12|17}:33Z</p>":                                    extract.Clock,
		"<p>Offer ends in 02:{13|08}:44</p>":                                  extract.Clock,
		"<p>Request ID: {9f8e|1a2b}7d6c5b4a3928</p>":                          RequestID,
		"<p>{1,204|1.3K} views</p>":                                           extract.Counter,
		"<p>By Ann · {12|13} likes · 4 min read</p>":                          extract.Counter,
		"<p>Views: {88|91}</p>":                                               extract.Counter,
		"<p>You are visitor number 0012{3|4}!</p>":                            extract.Counter,
		"<p>{7|12} people are viewing this</p>":                               extract.Counter,
		`<p>Ann <span class="views">{88|91}</span></p>`:                       extract.Counter,
		"<p>Photographs © 2001–{2030|2031} Ann Lee</p>":                       Copyright,
		"<ul><li>{Ann|Bo}</li><li>Cy</li><li>{Bo|Ann}</li></ul>":              Reordered,
		"<table>{|<tr><td>Bo<td>2}<tr><td>Ann<td>1{<tr><td>Bo<td>2|}</table>": Reordered,
		`<img src="a.png" alt="A {red|blue} boat">`:                           Metadata,
		`<section><h2>Related articles</h2><ul><li><a href="/{a|c}">{Tides|Knots}</a><li><a href="/b">Buoys</a></ul></section>`: extract.Widget,
		`<div class="ad-slot">Buy {rope|paint} from Chandlers</div>`:                                                            extract.Widget,
		`<div><a href="/a">« Previous</a> <p><a href="/{b|c}"><p>Next</p><p>{Tides|Knots}</p></a></div>`:                        extract.Navigation,
		`{|<button>Copy</button>}`: extract.Controls,
	} {
		if d := differ(t, inMain(markup)); len(d.News()) > 0 || d.MinorReason() != reason {
			t.Errorf("%s: news %q and minor %q, want only %q", markup, news(d), d.MinorReason(), reason)
		}
	}
}

func TestMarkupMakesNoVersion(t *testing.T) {
	for _, markup := range []string{
		`<p class="{a|b}">Tides{ |   &nbsp;}turn<!-- {1|2} --></p><script>n = {1|2}</script>`,
		"<p>Tides turn.{ |</p><p>}Boats swing.</p>",
		"{<p>Tides turn.<br>Boats|<div>Tides</div><div>turn. Boats} swing.",
		"{<table><tr><td>Rope</td><td>$5</td></tr></table>|<div><div>Rope</div><div>$5</div></div>}",
		"{<p>• Rope<br>• Paint</p>|<ul><li>Rope<li>Paint</ul>}",
		"<p><span>Updated</span>{ |}<span>May</span>{ |}.</p>",
		"<table><tr><td>Rope<td><b>new</b>{ |}<i>cheap</i></table>",
		"<p>Caf{é|e\u0301} har{|\u00ad}bour</p>{|<p>\u200d</p>}",
		"<p>港口{\n|}规则</p>",
		`<h2 id="a">Tides{| <a href="#a">¶</a>}</h2>`,
		`<p><a href="/form.pdf?v={1|2}&X-Amz-Signature={a|b}">Form</a></p>`,
		`<p>See <a href="/{old|new}">the tides</a>.</p>`,
		`<article><h2><a href="/{old|new}">Tides</a></h2><p>They turn.</p></article>`,
		`<p>Write to {a@x.op|<span data-cfemail="2a4b6a5204455a">[email protected]</span>}</p>`,
	} {
		if d := differ(t, inMain(markup)); !d.Same {
			t.Errorf("%s: news %q, minor %q", markup, news(d), d.MinorReason())
		}
	}
}

func TestAnEditIsShownAloneUnderItsHeading(t *testing.T) {
	d := differ(t, `<nav><a href="/a">Offer {1|2}</a></nav>`+inMain(
		"<p>Posted {2|3} hours ago</p><h2>Fees</h2>{<p>Rope is cheap. Paint is dear.</p>|<p>Rope is cheap.</p><p>Paint is dear.</p>}<p>A berth is ${30|80}.</p>"))
	edits := d.News()
	if len(edits) != 1 || edits[0].Heading != "Fees" || edits[0].Old != "A berth is $30." || edits[0].New != "A berth is $80." {
		t.Errorf("news: %+v", edits)
	}
}

func TestAnotherFileIsNamed(t *testing.T) {
	got := news(differ(t, inMain(`<p><a href="/form-{2030|2031}.pdf">Form</a></p>`)))
	if want := []string{"Form (https://example.org/form-2030.pdf) → Form (https://example.org/form-2031.pdf)"}; !slices.Equal(got, want) {
		t.Errorf("news: %q", got)
	}
}

func TestABlockThatBecomesSurroundingsIsNoNews(t *testing.T) {
	if d := differ(t, "<h1>Harbour</h1>"+paragraphs(3)+"<{div|footer}>Run by the harbour board</{div|footer}>"); !d.Same {
		t.Errorf("news %q, minor %q", news(d), d.MinorReason())
	}
}

func TestStampsAreNewsWhereTheyAreThePoint(t *testing.T) {
	for name, c := range map[string]struct {
		contentType, body string
		settings          extract.Settings
	}{
		"strict":          {"text/html", inMain("<p>{88|91} views</p>"), extract.Settings{Strict: true}},
		"strict, a menu":  {"text/html", "<nav>{a|b}</nav>" + inMain(""), extract.Settings{Strict: true}},
		"strict, a title": {"text/html", "<title>{a|b}</title><p>Tides", extract.Settings{Strict: true}},
		"strict, order":   {"text/html", "<ul><li>{a|b}<li>{b|a}</ul>", extract.Settings{Strict: true}},
		"selected":        {"text/html", inMain("<p id=n>{88|91} views</p>"), extract.Settings{Select: []string{"#n"}}},
		"data":            {"application/json", `["{88|91} views"]`, extract.Settings{}},
		"lines":           {"text/plain", "{a|b}\n{b|a}\n", extract.Settings{}},
	} {
		before, after := variants(c.body)
		if d := Versions(read(t, c.contentType, before, c.settings), read(t, c.contentType, after, c.settings), nil); len(d.News()) == 0 {
			t.Errorf("%s: no news", name)
		}
	}
}

func TestShrunk(t *testing.T) {
	for page, want := range map[string]bool{
		"<h1>Harbour</h1>{" + paragraphs(4) + "|<p>Busy</p>}":           true,
		"<h1>Harbour</h1>{" + paragraphs(4) + "|" + paragraphs(3) + "}": false,
		"<p>{Closed until further notice|Open}</p>":                     false,
	} {
		if got := differ(t, page).Shrunk; got != want {
			t.Errorf("%.60s: shrunk is %v", page, got)
		}
	}
}

func TestABuildHashOfLettersAloneIsAStamp(t *testing.T) {
	if d := differ(t, inMain(`<p>Build {3fa9c01|deadbee}</p>`)); d.Same || len(d.News()) > 0 {
		t.Errorf("got %+v", d.Edits)
	}
}

func TestAnInputsLabelIsReadAsAButtons(t *testing.T) {
	got := news(differ(t, inMain(`<form><input type="Submit" value="{Register now|Registration closed}"><input type="hidden" value="{a1|b2}"></form>`)))
	if want := []string{"Register now → Registration closed"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
