package formats

import (
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/cascadia"
	"github.com/antchfx/htmlquery"
	"golang.org/x/net/html"
)

const (
	xmlType = "application/xml"

	firstItem = `<item><title>First</title><link>https://example.org/1</link><guid>1</guid><pubDate>Monday</pubDate>
		<description>&lt;p&gt;Tea &amp;amp; cake&lt;script&gt;x()&lt;/script&gt;&lt;p&gt;At four</description></item>`
	secondItem = `<item><title>Second</title><guid>2</guid><enclosure url="https://example.org/2.mp3"/>
		<description><![CDATA[Hello]]></description><content:encoded><![CDATA[<p>Hello</p><p>More</p>]]></content:encoded></item>`
	rss = `<?xml version="1.0"?><rss xmlns:content="urn:content"><channel><title>News</title><lastBuildDate>Now</lastBuildDate>` +
		firstItem + secondItem + `</channel></rss>`

	atomFeed = `<feed xmlns="http://www.w3.org/2005/Atom"><title>Log</title><entry><id>1</id><title type="html">A &lt;b&gt;bold&lt;/b&gt; step</title>
		<link href="/step"/><content type="xhtml"><div><p>One</p><p>Two &lt;b&gt; three</p></div></content></entry></feed>`
)

func TestXMLIsShownByEntry(t *testing.T) {
	want := []string{"(shop/generatedAt: 12:00)", "shop", "shop/item[id=7]: id: 7; unit: kg; price: 5", "shop/note: Open <b>daily</b> at café"}
	wantLines(t, lines(t, xmlType, `<shop><generatedAt>12:00</generatedAt><item id="7" unit="kg"><price>5</price></item><note>Open <b>daily</b> at café</note></shop>`, Options{}), want...)
	wantLines(t, lines(t, xmlType, "<?xml version='1.0' encoding='ISO-8859-1'?>\r\n<!-- again -->\r\n<s:shop xmlns:s='urn:s'>\r\n<s:generatedAt>12:00</s:generatedAt>"+
		"<s:item unit='kg' id='7'>\r\n <s:price><![CDATA[5]]></s:price></s:item><note>Open&nbsp;<b>daily</b> at caf\xe9</note></s:shop>", Options{}), want...)
}

func TestAnUnknownEncodingIsReadAsUTF8(t *testing.T) {
	wantLines(t, lines(t, xmlType, `<?xml version="1.0" encoding="unheard-of"?><a>café</a>`, Options{}), "a: café")
}

func TestXMLEntitiesAreNotExpanded(t *testing.T) {
	const body = `<!DOCTYPE a [<!ENTITY file SYSTEM "xml_test.go"><!ENTITY x "xx"><!ENTITY many "&x;&x;">]><a>&file; &many;</a>`
	wantLines(t, lines(t, xmlType, body, Options{}), "a: &file; &many;")
}

func TestFeedsAreReadByEntryInAnyOrder(t *testing.T) {
	want := []string{
		"News", "(lastBuildDate: Now)",
		"Second", "(guid: 2)", "enclosure[url=https://example.org/2.mp3]: url: https://example.org/2.mp3", "Hello", "More",
		"First", "(link: https://example.org/1)", "(guid: 1)", "(pubDate: Monday)", "Tea & cake", "At four",
	}
	wantLines(t, lines(t, xmlType, rss, Options{}), want...)
	wantLines(t, lines(t, xmlType, strings.Replace(rss, firstItem+secondItem, secondItem+firstItem, 1), Options{}), want...)

	text, err := read(t, "application/atom+xml", atomFeed, Options{})
	if err != nil || text.Title != "Log" || !slices.Contains(text.Lines, Line{Heading: "A bold step", Text: "Two <b> three", Entry: "/step"}) {
		t.Errorf("got %+v, %v", text, err)
	}
	const rdf = `<rdf:RDF xmlns:rdf="urn:rdf"><channel><title>Old</title><items/></channel><item><title>Entry</title></item></rdf:RDF>`
	wantLines(t, lines(t, xmlType, rdf, Options{}), "Old", "Entry")
}

func TestSelectorsNarrowXML(t *testing.T) {
	find := func(root *html.Node, selector string) []*html.Node {
		switch {
		case selector == "":
			return nil
		case selector[0] == '/':
			return htmlquery.Find(root, selector)
		}
		group, _ := cascadia.ParseGroup(selector)
		return cascadia.QueryAll(root, group)
	}
	choose := func(selected, ignored string) []string {
		return lines(t, xmlType, rss, Options{Choose: func(root *html.Node) (_, _ []*html.Node, _ error) {
			return find(root, selected), find(root, ignored), nil
		}})
	}
	wantLines(t, choose("//item/title/text()|//item/pubDate", ""), "Second", "First", "pubDate: Monday")
	wantLines(t, choose("item > title, item > pubDate", ""), "Second", "First", "pubDate: Monday")
	wantLines(t, choose("//item[2]", "guid, enclosure, encoded"), "Second", "Hello")
	wantLines(t, choose("//enclosure/@url", ""), "rss", "rss/@url: https://example.org/2.mp3")
	wantLines(t, choose("", "item"), "News", "(lastBuildDate: Now)")
	wantLines(t, choose("main", "nav"), lines(t, xmlType, rss, Options{})...)
}
