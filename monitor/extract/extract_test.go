package extract

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"whatsnew/monitor/formats"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/text"
)

const prose = "<p>Each berth holder keeps the quay clear, moors as the harbour master directs, and makes good any damage to the pontoons.</p>"

func tryRead(t testing.TB, body string, settings Settings) (*Document, error) {
	t.Helper()
	rules, err := Compile(settings)
	if err != nil {
		t.Fatal(err)
	}
	source := Source{URL: "https://example.org/page", ContentType: "text/html; charset=utf-8", Body: []byte(body)}
	return NewReader(formats.NewReader(""), scope.NewResolver()).Read(t.Context(), source, rules)
}

func read(t testing.TB, body string, settings Settings) *Document {
	t.Helper()
	doc, err := tryRead(t, body, settings)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func texts(doc *Document) (all []string) {
	for _, b := range doc.Blocks {
		all = append(all, b.Text)
	}
	return all
}

func blockWith(t *testing.T, doc *Document, word string) *Block {
	t.Helper()
	at := slices.IndexFunc(doc.Blocks, func(b Block) bool { return strings.Contains(b.Text, word) })
	if at < 0 {
		t.Fatalf("%q is not in %q", word, texts(doc))
	}
	return &doc.Blocks[at]
}

func TestBlocks(t *testing.T) {
	for body, want := range map[string][]string{
		"<p>One <b>bo</b>ld\n  word<br>Two</p><script>no</script><p hidden>Three": {"One bold word", "Two", "Three"},
		"<pre>a  b\n\nc</pre>": {"a b", "c"},
		"<table><tr><th>A<th>B<th>C<tr><td>1<td><td><p>2<p>3</table>":        {"A | B | C", "1 | | 2 3"},
		`<table><tr><td>API<td><img alt="down"></table>`:                     {"API | down"},
		"<table><tr><td><h1>Title</h1><p>Text<td><p>Aside</table>":           {"Title", "Text", "Aside"},
		`<h2>Tides<a href="#t">¶</a></h2><a href="a">A</a><a href="b">B</a>`: {"Tides", "A B"},
		strings.Repeat("<div>", 2000) + "deep":                               {"deep"},
		strings.Repeat("<font><b>", 500) + "<p>a<p>b":                        {"a", "b"},
	} {
		if got := texts(read(t, body, Settings{})); !slices.Equal(got, want) {
			t.Errorf("%.80s: %q, want %q", body, got, want)
		}
	}
}

// In each page, the block in question is the one that says WORD.
func TestSurroundings(t *testing.T) {
	const (
		links = `<ul><li><a href="/a">Home</a><li><a href="/b">WORD</a><li><a href="/c">Help</a></ul>`
		text  = "<h1>Harbour</h1>" + prose + prose + prose
	)
	for body, want := range map[string]string{
		"<nav>" + links + "</nav>" + text:                                                Navigation,
		`<div class="mainMenu">` + links + "</div>" + text:                               Navigation,
		"<div>" + links + "</div>" + text:                                                Navigation,
		"<table><tr><td>" + links + "<td>" + text + "</table>":                           Navigation,
		text + `<p><a href="/">Home</a> | <a href="/b">WORD</a> | <a href="/c">Help</a>`: Navigation,
		text + `<div class="navfooter"><a href="/a">Prev</a><p>WORD</div>`:               Navigation,
		"<header><p>WORD</p></header><main>" + text + "</main>":                          Header,
		text + "<footer>WORD</footer>":                                                   Footer,
		text + `<div id="footer">WORD</div>`:                                             Footer,
		"<main>" + text + "</main><aside>WORD</aside>":                                   Sidebar,
		"<main>" + text + "</main><div>WORD</div>":                                       Outside,
		text + `<div role="dialog">WORD</div>`:                                           Dialog,
		text + "<div><p>We use cookies, WORD.</p><button>Accept</button></div>":          Consent,
		text + `<form><label>WORD</label><input type="email"></form>`:                    Controls,

		"<header><h1>WORD</h1></header>" + prose:                                          "",
		"<article>" + text + "<footer>WORD</footer></article>":                            "",
		"<main>" + text + "<aside>WORD $5</aside></main>":                                 "",
		"<main>" + text + links + "</main>":                                               "",
		"<nav>" + text + "<p>WORD":                                                        "",
		"<main>Hi</main>" + text + "<p>WORD":                                              "",
		`<form>` + text + `<input name="search"><p>WORD</form>`:                           "",
		`<div role="alert">WORD: do not drink the water</div><main>` + text + "</main>":   Outside,
		`<div class="cookie-policy"><h1>Cookies</h1>` + prose + "<p>WORD cookies</div>":   "",
		text + `<div class="menu"><a href="/a">WORD $5</a><br><a href="/b">Pie</a></div>`: "",
		text + `<ul><li class="fixed">WORD</ul>`:                                          "",
		"<footer>WORD</footer>":                                                           "",
	} {
		if got := blockWith(t, read(t, body, Settings{}), "WORD").Surroundings; got != want {
			t.Errorf("%s: %q, want %q", strings.ReplaceAll(body, prose, "…"), got, want)
		}
	}
}

func TestEntries(t *testing.T) {
	for body, want := range map[string]string{
		`<article><h2><a href="/a">A</a></h2><p>WORD</p></article><article><h2><a href="/b">B</a></h2></article>`: "/a",
		`<h2><a href="/a">A</a></h2><p>Text</p><h2><a href="/b">B</a></h2><p>WORD</p>`:                            "/b",
		`<ul><li><h2><a href="/a">A</a><p>WORD</p></h2><li><h2><a href="/b">B</a></h2></ul>`:                      "/a",
		`<article><h2>WORD</h2><p>Text</p><a href="/a">Read more</a></article>`:                                   "/a",
		`<a href="/a"><h3>A</h3><p>WORD</p></a><a href="/b"><h3>B</h3></a>`:                                       "/a",
		`<p>WORD is one of many things that are said in this sentence, and <a href="/a">this</a> is another.`:     "",
	} {
		got := blockWith(t, read(t, "<h1>List</h1>"+body, Settings{}), "WORD").Entry()
		if strings.TrimPrefix(got, "https://example.org") != want {
			t.Errorf("%s: %q, want %q", body, got, want)
		}
	}
}

func TestFilters(t *testing.T) {
	const page = `<nav id="n">Menu</nav><p class="price" data-cents="500">$5 <i>today</i></p><p>Seen by 3 owls</p>`
	for _, c := range []struct {
		settings Settings
		want     []string
	}{
		{Settings{Select: []string{".price", "#absent"}}, []string{"$5 today"}},
		{Settings{Select: []string{"//nav"}}, []string{"Menu"}},
		{Settings{Select: []string{"//p/@data-cents"}}, []string{"500"}},
		{Settings{Select: []string{"p"}, Ignore: []string{"i"}, IgnoreText: []string{`by \d+`}}, []string{"$5", "Seen owls"}},
	} {
		if doc := read(t, page, c.settings); !slices.Equal(texts(doc), c.want) || len(doc.Content()) != len(c.want) {
			t.Errorf("%+v: %q, of which %d are content", c.settings, texts(doc), len(doc.Content()))
		}
	}
	if _, err := tryRead(t, page, Settings{Select: []string{"#absent"}}); err == nil || !strings.Contains(err.Error(), "matches nothing") {
		t.Errorf("a selector that matches nothing gave %v", err)
	}
	for key, settings := range map[string]Settings{"select": {Select: []string{"p["}}, "ignore": {Ignore: []string{"//p["}}, "ignore_text": {IgnoreText: []string{"("}}} {
		if _, err := Compile(settings); err == nil || !strings.HasPrefix(err.Error(), key+" ") {
			t.Errorf("a bad %s gave %v", key, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`<nav><a href="/a">A</a></nav><main><h1>T<a href="#t">¶</a></h1>` + prose + `<table><tr><td>a<td><b class="views">1</b></table></main>`)
	f.Add(`<form><select><option>a</select></form><pre>a` + "\n" + `b</pre><div class="cookie"><button>OK</button></div><a href="a.pdf"><img alt=a></a>`)
	f.Add(`<div id="root"><h2>a</h2>` + strings.Repeat(prose, 25) + `</div><div class="ad"><span data-cfemail="00">x</span></div><footer>© 2031</footer>`)
	f.Fuzz(func(t *testing.T, body string) {
		for _, settings := range []Settings{{}, {Select: []string{"html", "td"}, Ignore: []string{"b"}, IgnoreText: []string{`\d+`}}} {
			doc, err := tryRead(t, "<html>"+body, settings)
			if err != nil {
				continue
			}
			if len(doc.Blocks) > 0 && len(doc.Content()) == 0 {
				t.Error("the page has text and no content")
			}
			for _, b := range doc.Blocks {
				if b.Text == "" || !utf8.ValidString(b.Text) || text.Clean(b.Text) != b.Text {
					t.Errorf("a block has the text %q", b.Text)
				}
			}
			for _, s := range doc.Siblings() {
				if s.Start >= s.End || s.End > len(doc.Blocks) {
					t.Errorf("a sibling spans %d to %d of %d blocks", s.Start, s.End, len(doc.Blocks))
				}
			}
		}
	})
}
