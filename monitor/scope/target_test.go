package scope

import (
	"strings"
	"testing"
)

func TestTargets(t *testing.T) {
	link := func(url string) string { return Target(url, "https://example.org/", "https://old.example/") }
	for _, c := range []struct {
		target      func(string) string
		same, other string
	}{
		{link, "http://a.example/x https://www.a.example/x/ https://a.example/x/index.html?ref=nav&sig=1", "https://b.example/x https://a.example/y"},
		{link, "https://example.org/x https://old.example/x", "https://a.example/x"},
		{link, "https://a.example/watch?v=1&t=2 https://a.example/watch?t=2&v=1&_=1700000000", "https://a.example/watch?v=2&t=2"},
		{
			PictureTarget,
			"https://a.example/f/quay.jpg?w=800&v=17 https://cdn.example/f/quay-800x600.webp https://a.example/w_80,h_60/f/quay@2x.jpg.avif " +
				"https://a.example/_next/image?url=%2Ff%2Fquay.jpg&w=64",
			"https://a.example/f/quay-2.jpg https://a.example/g/quay.jpg",
		},
		{PictureTarget, "https://a.example/img?id=1&w=8 https://a.example/img?id=1", "https://a.example/img?id=2"},
	} {
		first := c.target(strings.Fields(c.same)[0])
		for want, urls := range map[bool]string{true: c.same, false: c.other} {
			for url := range strings.FieldsSeq(urls) {
				if got := c.target(url); (got == first) != want {
					t.Errorf("%s gives %q, beside %q", url, got, first)
				}
			}
		}
	}
}

func TestOtherViewsOfAPageAreLeftAlone(t *testing.T) {
	expect(t, New(site+"/", Settings{}), map[Reason]string{
		OtherView: "/w?title=A&action=history /w?title=A&diff=7&oldid=6 /w?title=A&printable=yes /doku.php?id=a&do=revisions /w?title=A&redirect=no",
		"":        "/w?title=History /history /w?title=A&action=view /shop?print=heron /?id=diff",
	})
}

func TestARedirectOfTheStartPageNeverNarrowsTheScope(t *testing.T) {
	expect(t, New(site+"/wiki/Main_Page", Settings{}).Widened("http://example.org/"), map[Reason]string{"": "/wiki/Other /about"})
	expect(t, New(site+"/new/", Settings{}).Widened(site+"/old/"), map[Reason]string{"": "/new/a", Outside: "/old/a /about"})
}
