package discover

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"pgregory.net/rapid"

	"whatsnew/monitor/scope"
)

const (
	site     = "https://example.org"
	htmlUTF8 = "text/html; charset=utf-8"
)

func scan(markup string) *Page {
	return Scan(Source{URL: site + "/d/page", ContentType: htmlUTF8, Body: []byte(markup)}, scope.NewResolver(), nil)
}

// listed writes links on one line, each with its marks.
func listed(links []Link) string {
	var words []string
	for _, link := range links {
		word := strings.TrimPrefix(link.URL, site)
		for mark, has := range map[string]bool{"(embedded)": link.Embedded, "(nofollow)": link.NoFollow, "(feed)": link.Feed} {
			if has {
				word += mark
			}
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

var linkCases = []struct{ markup, want string }{
	{`<A HREF=one><a href='two?a=1&amp;b=2&copy=3'><a href="./one#x"><a name=n><a href="#top">`,
		"/d/one /d/two?a=1&b=2&copy=3"},
	{`<map><area href="/region"></map><svg><a xlink:href="/drawn"/></svg>`, "/region /drawn"},
	{`<frameset><frame src=left><noframes><a href=plain></a></noframes></frameset>`, "/d/left(embedded) /d/plain"},
	{`<iframe src=in><a href=fallback></a></iframe><iframe src="about:blank"></iframe>`, "/d/in(embedded) /d/fallback"},
	{`<noscript><a href=plain></a></noscript>`, "/d/plain"},
	{`<meta http-equiv=REFRESH content="0;URL='a b'"><meta http-equiv=refresh content=30>`, "/d/a%20b(embedded)"},
	{`<meta content="5, url = next" http-equiv=refresh>`, "/d/next(embedded)"},
	{`<a href=a></a><base target=_top><base href="../b/"><base href="/c/">`, "/b/a"},
	{`<base href="javascript:"><a href=a>`, "/d/a"},
	{`<option value=/a><option value="b.HTML"><option value="c/"><option value="?p=1">`, "/a /d/b.HTML /d/c/ /d/page?p=1"},
	{`<option value=blue><option value=1.5><option value=Europe/Berlin><option>x`, ""},
	{`<script>document.write('<a hr' + "ef=\"\/one\">"); document.writeln("\x3ca href=two>")</script>`, "/one /d/two"},
	{`<script>document.write('<a href="/p/' + id + '">'); log.write("<a href=no>"); s = "<a href=no>"</script>`, ""},
	{`<link rel=alternate type="application/rss+xml" href=/rss><link rel=alternate hreflang=de href=/de><link rel=icon href=i>`, "/rss(feed)"},
	{`<link rel=alternate type="application/rss+xml" title="Post Comments Feed" href=/c>`, ""},
	{`<a rel="ugc NoFollow" href=a><a rel=nofollow href=b><a href=./b>`, "/d/a(nofollow) /d/b"},
	{`<embed src=a.pdf#page=2><object data=movie.swf></object>`, "/d/a.pdf(embedded)"},
	{`<a href="http://example.org/old"><a href="http://example.org:81/">`, "/old http://example.org:81/"},
	{`<form action=f></form><img src=i ismap><a href=/x data-method=delete><a href="mailto:a@b"><!-- <a href=c> --><textarea><a href=t></textarea>`, ""},
	{`<title/><a href=a>`, "/d/a"},
	{`<p title="` + strings.Repeat("x", longTag) + `"><a href=a><script data-x="` + strings.Repeat("x",
		longTag) + `"><a href=no></script><a href=b>`, "/d/a /d/b"},
}

func TestLinks(t *testing.T) {
	for _, c := range linkCases {
		if got := listed(scan(c.markup).Links); got != c.want {
			t.Errorf("%.200s\n got %s\nwant %s", c.markup, got, c.want)
		}
	}
}

func TestWhatAScanTellsBesidesLinks(t *testing.T) {
	got := scan(`<svg><title>icon</title></svg><title> Fish &amp;` + "\n\x1b" + `chips </title><link rel=canonical href=/c>
		<meta name=ROBOTS content=noindex><meta name=whatsnew content=nofollow><meta name=otherbot content=none>
		<style>p{}</style><script>go()</script><h1>Sign<b>ing</b>&nbsp;in</h1><p>here<input type=PASSWORD>`)
	got.TextHash, got.MarkupHash, got.TextLen, got.ShortText, got.Links = 0, 0, 0, "", nil
	want := &Page{
		Title: "Fish & chips", Canonical: site + "/c", Robots: []string{"robots: noindex", "whatsnew: nofollow"},
		Scripts: true, PasswordField: true,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestEncodings(t *testing.T) {
	for _, c := range []struct{ contentType, body, text, links string }{
		{"text/html; charset=ISO-8859-1", "<a href='\xe9?q=\xe9'><title>caf\xe9", "café", "/%C3%A9?q=%E9"},
		{"text/html", "<meta charset=koi8-r><title>\xc4\xc1", "да", ""},
		{"text/html; charset=latin1", "\ufeff<title>café", "café", ""},
		{"", "\xff\xfe<\x00t\x00i\x00t\x00l\x00e\x00>\x00o\x00k\x00", "ok", ""},
		{htmlUTF8, "<title>a\xffb", "a%FFb", ""},
		{"text/html", "<script>" + strings.Repeat(" ",
			5000) + "</script><a href=\xc4></a><meta charset=koi8-r><title>\xc4\xc1", "да", "/%D0%B4"},
	} {
		page := Scan(Source{URL: site + "/", ContentType: c.contentType, Body: []byte(c.body)}, scope.NewResolver(), nil)
		if page.Title != c.text || listed(page.Links) != c.links {
			t.Errorf("%.80q: title %q, links %s", c.body, page.Title, listed(page.Links))
		}
	}
}

func TestDeepNestingAndEndlessLinks(t *testing.T) {
	var markup strings.Builder
	for n := range maxLinks + 1 {
		fmt.Fprintf(&markup, "<div><a href=%d>", n)
	}
	if page := scan(markup.String()); len(page.Links) != maxLinks {
		t.Errorf("%d links", len(page.Links))
	}
	if page := scan("<a href=a>"); len(page.Links) != 1 {
		t.Errorf("the next page: %+v", page)
	}
}

func TestSkippedCodeEndsWhereTheTokenizerEndsIt(t *testing.T) {
	piece := rapid.SampledFrom([]string{
		"x", "<", "</", ">", " ", "/", "\x00", "<!--", "-->", "<script>", "</script>", "</SCRIPT", "</style>",
		"</Style", "</ſcript>",
	})
	rapid.Check(t, func(t *rapid.T) {
		element := rapid.SampledFrom([]atom.Atom{atom.Script, atom.Style}).Draw(t, "element")
		rest := "x" + strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		tokenizer := html.NewTokenizer(strings.NewReader("<" + element.String() + ">" + rest))
		tokenizer.Next()
		tokenizer.Next()
		if got, want := codeLength([]byte(rest), element), len(tokenizer.Raw()); got != 0 && got != want {
			t.Fatalf("it ends at %d, not %d", want, got)
		}
	})
	padding := strings.Repeat(" ", longCode)
	page := scan("a<style>" + padding + "</style>b<script>" + padding + "document.write('<a href=w>')</script ><a href=x>c")
	if page.TextHash != scan("abc").TextHash || listed(page.Links) != "/d/x /d/w" {
		t.Errorf("got %+v", page)
	}
}

func checkAddress(t *testing.T, url string) {
	t.Helper()
	again, _ := scope.NewResolver().Resolve(site+"/", url)
	if len(url) <= scope.MaxURL && again != url || strings.ContainsFunc(url, func(r rune) bool { return r <= ' ' || r > '~' }) {
		t.Errorf("%q is not canonical: as a link it leads to %q", url, again)
	}
}

func FuzzScan(f *testing.F) {
	for _, c := range linkCases[:len(linkCases)-1] {
		f.Add([]byte(c.markup), false)
	}
	f.Add([]byte("<meta charset=shift_jis><title>\x82\xa0</title><td><s><a href=?\x82\xa0><svg><![CDATA[x]]>"), true)
	f.Fuzz(func(t *testing.T, body []byte, undeclared bool) {
		contentType, before := htmlUTF8, slices.Clone(body)
		if undeclared {
			contentType = "text/html"
		}
		page := Scan(Source{URL: site + "/d/page", ContentType: contentType, Body: body}, scope.NewResolver(), nil)
		for _, link := range page.Links {
			checkAddress(t, link.URL)
		}
		if text := page.Title; !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
			t.Errorf("title %q", page.Title)
		}
		if !slices.Equal(body, before) || !reflect.DeepEqual(page, Scan(Source{URL: site + "/d/page", ContentType: contentType, Body: body}, scope.NewResolver(), nil)) {
			t.Error("the scan has altered the body, or left something behind for the next")
		}
	})
}
