package noise

import (
	"fmt"
	"strings"
	"testing"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/extract/extracttest"
)

// versionsOf reads an example as Rule describes them.
func versionsOf(t *testing.T, example string) (before, after *extract.Document) {
	t.Helper()
	if sheet, isCSV := strings.CutPrefix(example, "csv:"); isCSV {
		old, now := extracttest.Variants(sheet)
		return extracttest.Read(t, "text/csv", old, extract.Settings{}),
			extracttest.Read(t, "text/csv", now, extract.Settings{})
	}
	if markup, isAbove := strings.CutPrefix(example, "^"); isAbove {
		return extracttest.Versions(t, markup+extracttest.InMain(""))
	}
	return extracttest.Versions(t, extracttest.InMain(example))
}

func decide(t *testing.T, example string, facts Facts) compare.Difference {
	t.Helper()
	before, after := versionsOf(t, example)
	return Compare(before, after, facts)
}

// withHistory gives the examples of the rules that go by what a page has been seen to do.
func withHistory(t *testing.T, id string) (noise, news compare.Difference) {
	t.Helper()
	facts := atNoon()
	switch id {
	case Varies:
		first, second := versionsOf(t, "<p>Vygenerováno za {12|31} ms na serveru</p>")
		facts.Places = Learn([]*extract.Document{first, second}, extracttest.Origin, facts)
		return decide(t, "<p>Vygenerováno za {31|47} ms na serveru</p>", facts),
			decide(t, "<p>Vygenerováno za {31|47} ms na {serveru|záloze}</p>", facts)
	case "rotation":
		refill := func(old, now string) compare.Difference {
			return Compare(extracttest.HTML(t, document("", box(old))), extracttest.HTML(t, document("", box(now))), facts)
		}
		facts.Refilled = Refilled(refill("ropes", "hats").Edits, nil)
		news = refill("hats", "tides")
		facts.Refilled = Refilled(news.Edits, facts.Refilled)
		return refill("tides", "knots"), news
	}
	t.Fatal("the rule has no examples")
	return noise, news
}

// box is a list of three links about a topic.
func box(topic string) string {
	return fmt.Sprintf(`<div><ul><li><a href="/a/%[1]s">All about %[1]s</a><li><a href="/b/%[1]s">Buying %[1]s</a>`+
		`<li><a href="/c/%[1]s">Caring for %[1]s</a></ul></div>`, topic)
}

func TestEachRuleHoldsBackItsNoiseAndNotItsNews(t *testing.T) {
	ids := map[string]bool{}
	for _, rule := range rules {
		if ids[rule.ID] || Explain(rule.ID) != rule.Reason+" ["+rule.ID+"]" || rule.Reason == "" {
			t.Errorf("%q is used twice, or is not explained", rule.ID)
		}
		if ids[rule.ID] = true; rule.proposes == nil {
			continue // the tests of settle and visit have its examples
		}
		t.Run(rule.ID, func(t *testing.T) {
			var quiet, loud compare.Difference
			if rule.noise == "" || rule.news == "" {
				quiet, loud = withHistory(t, rule.ID)
			} else {
				quiet, loud = decide(t, rule.noise, atNoon()), decide(t, rule.news, atNoon())
			}
			if len(news(quiet)) > 0 || heldBy(quiet) != rule.ID {
				t.Errorf("its noise %s gives the news %q, and is held by %q", rule.noise, news(quiet), heldBy(quiet))
			}
			if len(news(loud)) == 0 {
				t.Errorf("its news %s is held by %q", rule.news, heldBy(loud))
			}
		})
	}
}

// Each pair is an edit that is no news because of where it stands or what it looks like, and one much like it that is.
func TestWhatLooksLikeNoiseCanBeNews(t *testing.T) {
	for _, pair := range [][2]string{
		{"^<header><p>{Harbour|Marina} Board</p></header>",
			"^<header><p>The office is {open|closed} on Mondays.</p></header>"},
		{"^<header>{|<p>Welcome</p>}</header>", "^<header>{|<p>Boil all tap water.</p>}</header>"},
		{"^<footer><p>© {2030|2031} Harbour</p></footer>", "^<footer><p>Mon–Fri 9:00–{17|15}:00</p></footer>"},
		{"^<footer><p>{Contact|Get in touch}</p></footer>", "^<footer><p>Tel. 01632 960{123|999}</p></footer>"},
		{"^<footer><p>{Write|Mail}</p></footer>", "^<footer><p>{ann|bo}@example.org</p></footer>"},
		{"^<footer><p>{Find|Visit} us</p></footer>", "^<footer><p>{12|40} Quay Street</p></footer>"},
		{"^<footer><p>web{18|9}</p></footer>", "^<footer><p>Places left: {18|9}</p></footer>"},
		{"^<aside><h2>{Topics|Themes}</h2></aside>", "^<aside><p>Day ticket €{5|7}</p></aside>"},
		{`^<aside><ul><li><a href="/{a|c}">{Tides|Knots}</a><li><a href="/b">Buoys</a></ul></aside>`,
			"^<aside><ul><li>Next sailing {3|10} March<li>Buoys</ul></aside>"},
		{`^<div class="banner">{The quay is closed today.|}</div>`,
			`^<div class="banner">{|The quay is closed today.}</div>`},
		{`^<div class="banner" {|hidden}>The quay is closed today.</div>`,
			`^<div class="banner" {hidden|}>The quay is closed today.</div>`},
		{`^<div role="alert">{Do not drink the water|}</div>`, `^<div role="alert">{|Do not drink the water}</div>`},
		{`^<div role="dialog"><button>{Close|Dismiss}</button></div>`,
			`^<div role="dialog">{|<p>All sailings are cancelled today.</p>}</div>`},
		{`^<div class="banner">{|<p>Our site uses cookies to count visits.</p><button>Accept</button>}</div>`,
			`^<div class="banner">{|<p>Recall: our oat cookies contain peanuts.</p>}</div>`},
		{`^<nav><a href="/a">Home</a> {|<a href="/b">Jobs</a>}</nav>`,
			`^<nav><a href="/a">Home</a>{|<p>The office has moved to the north quay.</p>}</nav>`},
		{`^<form role="search"><label>{Search|Find}</label><input name="q"></form>`,
			`<form><label>Fee: ${5|7}</label><input name="q"></form>`},
		{`<div class="ad-slot">Buy {rope|paint}</div>`, `<div class="add-on">Buy {rope|paint}</div>`},
		{`<div class="share"><a href="https://example.com/s">{Tweet|Post}</a></div>`,
			`<div class="share"><p>Share price: ${12|13}.50</p></div>`},
		{`<section><h2>Related articles</h2><a href="/{a|c}">{Tides|Knots}</a></section>`,
			`<section><h2>Related documents</h2><a href="/{a|c}.pdf">{Tides|Knots}</a></section>`},
		{"<p>© {2030|2031} Ann Lee</p>", "<p>© Ann Lee. Licence valid until {2030|2031}</p>"},
		{`<p><time datetime="2031-03-01">{hace dos días|hace tres días}</time></p>`,
			`<p><time datetime="2031-03-09">{Sunday, as planned|Cancelled}</time></p>`},
		{"<h3>Weather</h3><p>{14 °C, cloudy|17 °C, sunny}</p>",
			"<h3>Weather</h3><p>{14 °C, cloudy|2 °C, ferry cancelled}</p>"},
		{"<p>Last modified: {3|1} March 2031, 09:00</p>", "<p>Doors open: {3|1} March 2031, 09:00</p>"},
		{"<p>Users online: {12|7}</p>", "<p>Users online: at most {12|7}</p>"},
		{"<h3>Visitor statistics</h3><p>Today {120|131}</p>", "<h3>Visitor statistics</h3><p>Adults ${12|13}</p>"},
		{"^<header><p>Dnes je {3|4}. března 2031, svátek má {Kamil|Stela}</p></header>",
			"^<header><p>Dnes je 4. března 2031, svátek má Stela{|. Úřad je dnes pro veřejnost uzavřen.}</p></header>"},
		{"<p>Posted: {today|yesterday} at 09:15</p>", "<p>Posted: today at {09|10}:15 at the latest</p>"},
		{`^<aside><p><a href="/works">Works</a> ({12|13})</p></aside>`, `^<aside><p>Places left ({12|13})</p></aside>`},
		{"<p>{12|13} comments</p>", "<p>{12|13} places</p>"},
		{"<p>Posted {2|3} hours ago</p>", "<p>Closes in {2|3} hours</p>"},
		{"<p>Last updated: 4 March 2031, 11:{02|57}</p>", "<p>Last updated: {4|9} March 2031, 11:02</p>"},
		{"<ul><li>{Ann|Bo}<li>{Bo|Ann}</ul>", "<table><tr><td>{Ann|Bo}<td>{Bo|Ann}<tr><td>Cy<td>Di</table>"},
		{`<p><a href="/pay?utm_source={a|b}">Pay online</a></p>`, `<p><a href="/pay?payee={a|b}">Pay online</a></p>`},
		{`<img src="/boat.jpg?w={400|800}" width="400">`, `<img src="/{boat|ship}.jpg?w=400" width="400">`},
		{"<p>Rope {<b>$5</b>|<i>$5</i>}</p>", "<p>Rope {<b>$5</b>|<s>$5</s>}</p>"},
		{`<button class="{red|blue}">Book</button>`, `<button {disabled|}>Book</button>`},
	} {
		if d := decide(t, pair[0], atNoon()); len(news(d)) > 0 {
			t.Errorf("%s is news: %q", pair[0], news(d))
		}
		if d := decide(t, pair[1], atNoon()); len(news(d)) == 0 {
			t.Errorf("%s is no news (held by %q)", pair[1], heldBy(d))
		}
	}
}

func TestABoxThatWaitsForAScriptIsNoNews(t *testing.T) {
	const blanks = "<h2></h2><p></p><div></div><span></span>"
	for below, isNews := range map[string]bool{
		blanks + "<button>Continue</button>":              false,
		blanks + "<button>Pay $5</button>":                true,
		blanks + `<a href="/form.pdf">Continue</a>`:       true,
		"<h2>Closed</h2><p></p><button>Continue</button>": true,
		`<a href="/apply">Applications are open</a>`:      true,
	} {
		if d := differ(t, document("", "{|<div>"+below+"</div>}")); len(news(d)) > 0 != isNews {
			t.Errorf("%s: news %q, held by %q", below, news(d), heldBy(d))
		}
	}
}

func TestAnOppositeEditInASidebarCancelsNothing(t *testing.T) {
	d := differ(t, "<aside><p>{Sold out|In stock}</p></aside>"+extracttest.InMain("<p>{In stock|Sold out}</p>"))
	if got := news(d); len(got) == 0 || got[0] != "In stock → Sold out" {
		t.Errorf("news: %q", got)
	}
}

func TestAPlaceIsLearntAsNarrowlyAsItWasSeenToVary(t *testing.T) {
	const strip = `<h2>Picks</h2><div class="strip"><p>%s</p><p>%s</p></div><h2>Fees</h2><p>A berth is %s.</p>`
	for name, c := range map[string]struct{ seen, noise, news string }{
		"a figure": {
			"<p>Served by node {4|7}. Berths are $30.</p>",
			"<p>Served by node {7|12}. Berths are $30.</p>",
			"<p>Served by node {7|12}. Berths are ${30|80}.</p>",
		},
		"a figure, and not a word in its place": {
			"<p>Vygenerováno za {12|31} ms</p>", "<p>Vygenerováno za {31|8} ms</p>", "<p>Vygenerováno za {31|mnoho} ms</p>",
		},
		"two wordings": {
			"<p>{Join us today|Become a member}</p>",
			"<p>{Become a member|Join us today}</p>",
			"<p>{Become a member|Membership is closed}</p>",
		},
		"a strip": {
			fmt.Sprintf(strip, "{Red rope|Brass bell}", "{Oak oar|Tin mug}", "$30"),
			fmt.Sprintf(strip, "{Brass bell|Wool hat}", "{Tin mug|Sea chart}", "$30"),
			fmt.Sprintf(strip, "{Brass bell|Wool hat}", "{Tin mug|Sea chart}", "{$30|$80}"),
		},
		"one paragraph among its like": {
			"<p>Tip of the day</p><p>Node {4|7} answered</p><p>Dogs are welcome</p>",
			"<p>Tip of the day</p><p>Node {7|9} answered</p><p>Dogs are welcome</p>",
			"<p>Tip of the day</p><p>Node 7 answered</p><p>Dogs are {welcome|banned}</p>",
		},
	} {
		first, second := versionsOf(t, c.seen)
		facts := atNoon()
		facts.Places = Learn([]*extract.Document{first, second}, extracttest.Origin, facts)
		if d := decide(t, c.noise, facts); len(news(d)) > 0 || heldBy(d) != Varies {
			t.Errorf("%s: its noise gives the news %q, and is held by %q", name, news(d), heldBy(d))
		}
		if d := decide(t, c.news, facts); len(news(d)) == 0 {
			t.Errorf("%s: its news is held by %+v", name, facts.Places)
		}
	}
}

func FuzzFigureChanges(f *testing.F) {
	f.Add("Posted 3 minutes ago · 1,204 views", "Posted on 4 March 2031, 11:57 · 1.3K views")
	f.Add("© 2001–2030 | ID 9f8e7d6c5b4a3928", "© 2001–2031 | ID 1a2b7d6c5b4a3928")
	f.Add("3分钟前 €5,50", "١٢ İ 5 €")
	f.Fuzz(func(t *testing.T, old, now string) {
		changes, _ := figureChanges(old, now)
		for _, c := range changes {
			if c.oldText == c.newText || !strings.Contains(old, c.oldText) || !strings.Contains(now, c.newText) {
				t.Errorf("%q → %q is no change of a figure", c.oldText, c.newText)
			}
		}
		if changes, _ := figureChanges(now, now); len(changes) > 0 {
			t.Errorf("a text differs from itself: %+v", changes)
		}
	})
}

func TestAClassThatThePageStrikesOutIsNews(t *testing.T) {
	for style, want := range map[string]int{"color:grey": 0, "text-decoration:line-through": 1} {
		page := func(class string) *extract.Document {
			return extracttest.HTML(t, "<style>.gone{"+style+"}</style>"+extracttest.InMain(`<p class="`+class+`">Weiler on Wednesdays</p>`))
		}
		if got := news(Compare(page(""), page("gone"), atNoon())); len(got) != want {
			t.Errorf("with %s the news is %q", style, got)
		}
	}
}
