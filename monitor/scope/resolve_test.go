package scope

import (
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const (
	site  = "https://example.org"
	token = "a1b2c3d4e5f60718293a4b5c6d7e8f90"
)

func TestResolve(t *testing.T) {
	r := NewResolver()
	for href, want := range map[string]string{
		"":                          "/a/b/page?x=1",
		"#part":                     "/a/b/page?x=1",
		"?y=2":                      "/a/b/page?y=2",
		" next.html#top\n":          "/a/b/next.html",
		"ne\nxt":                    "/a/b/next",
		"./":                        "/a/b/",
		"..":                        "/a/",
		"../../../../up":            "/up",
		"%2e%2E/up":                 "/a/up",
		`..\win\dows`:               "/a/win/dows",
		"https:same":                "/a/b/same",
		"//EXAMPLE.org:443":         "/",
		"https://u:p@example.org/x": "/x",
		"/my file é":                "/my%20file%20%C3%A9",
		"/50%":                      "/50%25",
		"/~ann/q$all;page=2?a=b&c":  "/~ann/q$all;page=2?a=b&c",

		"/s;jsessionid=" + token + "?id=1":     "/s?id=1",
		"/s;page=2;JSESSIONID=x":               "/s;page=2",
		"/(S(lit3py55t21z5v55vlm25s55))/a.asp": "/a.asp",
		"/PHPSESSID/" + token + "/a":           "/a",
		"/t?s=" + token + "&t=5":               "/t?t=5",
		"/t?a=1&amp;sid=" + token:              "/t?a=1",
		"/t?UTM_Source=a&id=7&fbclid=b&p=2":    "/t?id=7&p=2",
		"/d/%2e;jsessionid=1":                  "/d/",
		"/story?sid=12":                        "/story?sid=12",
		"/talks?session=keynote":               "/talks?session=keynote",
		"/?s=kettles":                          "/?s=kettles",
	} {
		if got, ok := r.Resolve(site+"/a/b/page?x=1", href); got != site+want || !ok {
			t.Errorf("%q leads to %q, want %q", href, got, site+want)
		}
	}
	for _, href := range []string{"mailto:a@example.org", " JavaScript:go()", "java\nscript:go()", "file:///etc", "data:,x", "http://", "http://a b/"} {
		if got, ok := r.Resolve(site+"/", href); ok {
			t.Errorf("%q leads to %q", href, got)
		}
	}
}

func TestPagesInheritVariablesButCannotNameThem(t *testing.T) {
	r := NewResolver()
	if got, _ := r.Resolve(site+"/${KEY}/a", "b c"); got != site+"/${KEY}/b%20c" {
		t.Errorf("a relative link leads to %s", got)
	}
	for _, href := range []string{"/echo/${KEY}", "/echo?${KEY}", "/echo?$\n{KEY}", "/echo/$%7BKEY%7D", "//other.example/${KEY}/"} {
		if got, _ := r.Resolve(site+"/${KEY}/a", href); strings.Contains(got, "${") {
			t.Errorf("%q leads to %s", href, got)
		}
	}
}

func TestRedirectAsksWithTheSessionID(t *testing.T) {
	request, url, ok := Redirect(site+"/a", "/a;jsessionid="+token+"#top")
	if request != site+"/a;jsessionid="+token || url != site+"/a" || !ok {
		t.Errorf("got %q, %q, %v", request, url, ok)
	}
}

func TestResolverCacheIsBounded(t *testing.T) {
	r := NewResolver()
	for i := range 100 {
		r.remember(reference{site, strconv.Itoa(i)}, strings.Repeat("a", cacheBytes/10))
	}
	if len(r.cache) > 11 {
		t.Errorf("the cache holds %d tenths of its limit", len(r.cache))
	}
}

// hrefs draws links from the pieces that resolvers get wrong.
func hrefs() *rapid.Generator[string] {
	piece := rapid.SampledFrom([]string{
		"a", "B.html", "7", "/", "/", "//", ".", "..", "../", "./", "?", "&", "=", ";", "#", ":", "@", "%", "%2e", "%2F", "%41", "+", " ", "\t",
		`\`, "'", "é", "~", "$", "http:", "https://", "http://", "example.org", "Example.ORG", ":443", "0x7f", "utm_id=1", ";jsessionid=1",
	})
	return rapid.Map(rapid.SliceOfN(piece, 0, 9), func(pieces []string) string { return strings.Join(pieces, "") })
}

func pages() *rapid.Generator[string] {
	return rapid.Map(hrefs(), func(href string) string { return withoutVisitorMarks(join(site+"/", "/d/"+href)) })
}

func TestShortcutsAgreeWithTheURLStandard(t *testing.T) {
	r := NewResolver() // shared, so that a cache entry used for the wrong page shows
	rapid.Check(t, func(t *rapid.T) {
		bases := rapid.SliceOfN(pages(), 3, 3).Draw(t, "bases")
		for _, href := range rapid.SliceOfN(hrefs(), 10, 10).Draw(t, "hrefs") {
			for _, base := range bases {
				want := withoutVisitorMarks(join(base, href))
				if got, _ := r.Resolve(base, href); got != want {
					t.Fatalf("%q from %s leads to %q, want %q", href, base, got, want)
				}
			}
		}
	})
}

func TestCanonicalFormIsStable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := NewResolver()
		url, ok := r.Resolve(pages().Draw(t, "base"), hrefs().Draw(t, "href"))
		if !ok {
			return
		}
		if again, _ := r.Resolve("http://other.example/x/", url+"#part"); again != url {
			t.Fatalf("%s as a link leads to %s", url, again)
		}
		if typed, err := Parse(url); typed != url {
			t.Fatalf("%s typed in is %s, %v", url, typed, err)
		}
	})
}

func TestVisitorMarksMakeNoOtherPage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pairs := rapid.SliceOfN(rapid.StringMatching(`[a-d]=[a-z0-9]{0,3}`), 0, 4).Draw(t, "pairs")
		marked := append([]string{}, pairs...)
		at := rapid.IntRange(0, len(pairs)).Draw(t, "at")
		mark := rapid.SampledFrom([]string{"utm_medium=x", "PHPSESSID=1", "sid=" + token, "gclid"}).Draw(t, "mark")
		marked = append(marked[:at:at], append([]string{mark}, pairs[at:]...)...)
		got, _ := NewResolver().Resolve(site+"/", "p?"+strings.Join(marked, "&"))
		if want := withQuery(site+"/p", strings.Join(pairs, "&")); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestKey(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"/~ann", "/%7eann", true},
		{"/%C3%A9", "/%c3%a9", true},
		{"/?a=1&b=2", "/?b=2&a=1", true},
		{"/?q=a+b", "/?q=a%20b", true},
		{"/a.pdf", "/a.pdf?v=3", true},
		{"/a.pdf?id=1", "/a.pdf?Expires=1&Signature=x&id=1&Key-Pair-Id=k", true},
		{"/a.pdf?id=1", "/a.pdf?id=2", false},
		{"/watch?v=1", "/watch?v=2", false},
		{"/?a=1&a=2", "/?a=2&a=1", false},
		{"/a/b", "/a%2Fb", false},
		{"/?q=a%26b", "/?q=a&b", false},
		{"/?q=c%2B", "/?q=c+", false},
		{"/A", "/a", false},
	} {
		if same := Key(site+c.a) == Key(site+c.b); same != c.same {
			t.Errorf("%s and %s have one key: %v", c.a, c.b, same)
		}
	}
}

func TestStoredKeysStayValid(t *testing.T) {
	if got := Key(site + "/%7Eann/?b=2&a=%41"); got != 0x950d73c098e747eb {
		t.Errorf("the key is now %#x, so every stored page would be new", got)
	}
}
