package discover

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"whatsnew/monitor/formats"
	"whatsnew/monitor/scope"
)

func gzipped(text string) string {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	fmt.Fprint(w, text)
	w.Close()
	return packed.String()
}

func entriesOf(body string) ([]Link, error) {
	return Entries(Source{URL: site + "/d/list", Body: []byte(body)}, scope.NewResolver())
}

// The limits of formats.List.
const maxEntries, maxDate = 250_000, 64

const onePage = `<urlset><url><loc>/a</loc></url></urlset>`

var entryCases = []struct{ body, want, failure string }{
	{body: "\ufeff\n" + `<?xml version="1.0" encoding="ISO-8859-1"?><urlset><url><image:image><image:loc>/i.png</image:loc></image:image>
		<loc> https://example.org/a?b=1&amp;c=2&d=3 </loc><lastmod> 2030-01-07 </lastmod></url><url/></urlset>`, want: "[{/a?b=1&c=2&d=3 2030-01-07 false}]"},
	{body: `<s:sitemapindex><s:sitemap><s:loc><![CDATA[http://example.org/m.gz]]></s:loc></s:sitemap></s:sitemapindex>`,
		want: "[{/m.gz  true}]"},
	{body: gzipped(onePage), want: "[{/a  false}]"},
	{body: "https://example.org/a\r\n\r\n# note\rHTTPS://example.org/b", want: "[{/a  false} {/b  false}]"},
	{body: `<rss><channel><link>/home</link><item><atom:link href="/no"/><description>a<br>b&nbsp;` + "\x0c" + `</description><link>/a</link>
		<pubDate>today</pubDate></item><item><guid>https://example.org/b</guid></item>
		<item><guid isPermaLink="false">https://example.org/no</guid></item></channel></rss>`, want: "[{/a today false} {/b  false}]"},
	{body: `<rdf:RDF><item><link>/a</link><dc:date>d</dc:date></item></rdf:RDF>`, want: "[{/a d false}]"},
	{body: `<feed xml:base="/blog/"><entry><source><link href="/no"/><updated>no</updated></source><link rel="edit" href="/no"/>
		<link href="a"/><published>old</published><updated>new</updated></entry></feed>`, want: "[{/blog/a new false}]"},
	{body: `<urlset><url><loc>javascript:x</loc></url></urlset>`, want: "[]"},
	{body: `<!DOCTYPE urlset [<!ENTITY e "expanded">]><urlset><url><loc>/&e;</loc></url></urlset>`,
		want: "[{/&e;  false}]"},
	{body: `<urlset><url><loc>/a</loc></url><url><loc>/b`, want: "[{/a  false}]", failure: "cut off"},
	{body: `{"version": "https://jsonfeed.org/version/1.1", "items": [{"url": "/a", "date_published": "d"}, {"id": "2"}]}`, want: "[{/a d false}]"},
	{body: `<urlset><url><loc>/a</loc></url><url><c</url><url><loc>/d</loc></url></urlset>`,
		want: "[{/a  false} {/d  false}]", failure: "line 1"},
	{body: gzipped(onePage)[:12], want: "[]", failure: "gzip data is damaged"},
}

func TestEntries(t *testing.T) {
	for _, c := range entryCases {
		entries, err := entriesOf(c.body)
		var listed []string
		for _, e := range entries {
			listed = append(listed, fmt.Sprintf("{%s %s %v}", strings.TrimPrefix(e.URL, site), e.Date, e.Sitemap))
		}
		got := fmt.Sprint(listed)
		if got != c.want || (err == nil) != (c.failure == "") || !strings.Contains(fmt.Sprint(err), c.failure) {
			t.Errorf("%.100q\n got %s, %v\nwant %s, %s", c.body, got, err, c.want, c.failure)
		}
	}
	for _, body := range []string{"", "Not found", "<!DOCTYPE html><html><url><loc>/a</loc></url>", `{"a": 1}`} {
		if _, err := entriesOf(body); !errors.Is(err, formats.ErrNotAList) {
			t.Errorf("%q: %v", body, err)
		}
	}
}

func TestHugeSitemapsAreReadUpToTheLimits(t *testing.T) {
	for _, c := range []struct {
		body    string
		entries int
		failure string
	}{
		{gzipped(site + "/a\n" + site + "/" + strings.Repeat("b", formats.MaxSitemapSize)), 1, "larger than 50 MB"},
		{strings.Repeat(site+"/a\n", maxEntries+1), maxEntries, "too long"},
		{"<urlset><url><loc>/a</loc></url>" + strings.Repeat("<a>", 100_000), 1, "nested over 200 deep"},
	} {
		if entries, err := entriesOf(c.body); len(entries) != c.entries || !strings.Contains(fmt.Sprint(err), c.failure) {
			t.Errorf("%d entries, %v; want %d, %s", len(entries), err, c.entries, c.failure)
		}
	}
}

func FuzzEntries(f *testing.F) {
	for _, c := range entryCases {
		f.Add(c.body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		entries, _ := entriesOf(body)
		for _, entry := range entries {
			checkAddress(t, entry.URL)
			if utf8.RuneCountInString(entry.Date) > maxDate+1 || !utf8.ValidString(entry.Date) {
				t.Errorf("date %q", entry.Date)
			}
		}
	})
}
