package formats

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// feedChannel returns the element that describes an RSS, RDF or Atom feed, or nil if the document is none.
func feedChannel(root *html.Node) *html.Node {
	switch {
	case root.Data == "rss", root.Data == "RDF":
		return childOf(root, "channel")
	case root.Data == "feed" && childOf(root, "entry", "updated") != nil:
		return root
	}
	return nil
}

// addressOf returns where an entry of a feed or a sitemap leads, as written.
func addressOf(entry *html.Node) string {
	for _, child := range elementsIn(entry) {
		rel := attributeOf(child, "rel")
		isOwn := child.Namespace == entry.Namespace // image:loc and atom:link are about something else
		if isOwn && (child.Data == "loc" || child.Data == "link") && (rel == "" || rel == "alternate") {
			if address := cmp.Or(attributeOf(child, "href"), contentOf(child)); address != "" {
				return address
			}
		}
	}
	if guid := childOf(entry, "guid"); guid != nil && attributeOf(guid, "isPermaLink") != "false" && isAbsolute(contentOf(guid)) {
		return contentOf(guid)
	}
	return ""
}

// feed gives a feed's entries in the order of their ids, since a feed may
// list the same entries in any order.
func (x *xmlLines) feed(root, channel *html.Node) (*Text, error) {
	elements := elementsIn(channel)
	if root != channel {
		elements = append(elements, elementsIn(root)...) // RDF has its items beside the channel
	}
	var entries []*html.Node
	ids := map[*html.Node]string{}
	for _, element := range elements {
		switch element.Data {
		case "channel", "items":
		case "item", "entry":
			entries = append(entries, element)
			ids[element] = cmp.Or(contentOf(childOf(element, "guid", "id")), addressOf(element), x.titleOf(element))
		case "title", "description", "subtitle":
			for _, paragraph := range x.prose(element) {
				x.say(paragraph)
			}
		default:
			x.metadata(element)
		}
	}
	slices.SortStableFunc(entries, func(a, b *html.Node) int { return cmp.Compare(ids[b], ids[a]) })
	for _, entry := range entries {
		x.entry(entry)
	}
	return x.result(Text{Title: x.titleOf(channel), Chosen: x.chosen})
}

func (x *xmlLines) titleOf(n *html.Node) string {
	title := childOf(n, "title")
	if title != nil && attributeOf(title, "type") == "html" {
		return strings.Join(x.paragraphs(contentOf(title)), " ")
	}
	return contentOf(title)
}

func (x *xmlLines) entry(entry *html.Node) {
	title := x.titleOf(entry)
	x.template = Line{Heading: shorten(title), Entry: addressOf(entry)}
	x.say(title)
	said := map[string]bool{} // the summary often is the content's first paragraph
	titled := childOf(entry, "title")
	for _, child := range elementsIn(entry) {
		switch child.Data {
		case "description", "summary", "content", "encoded":
			if attributeOf(child, "url") != "" || attributeOf(child, "src") != "" {
				x.element("", child)
			}
			for _, paragraph := range x.prose(child) {
				if !said[paragraph] {
					x.say(paragraph)
				}
				said[paragraph] = true
			}
		case "guid", "id", "pubDate", "published", "updated", "modified", "date", "comments", "commentRss", "total":
			x.metadata(child)
		case "link":
			if attributeOf(child, "rel") == "enclosure" {
				x.element("", child)
			} else {
				x.metadata(child)
			}
		default:
			if counters := childOf(child, "community"); counters != nil { // Media RSS's views and ratings
				child.RemoveChild(counters)
			}
			if child != titled {
				x.element("", child)
			}
		}
	}
	if title == "" && len(said) == 0 {
		x.say(x.template.Entry)
	}
}

func (x *xmlLines) metadata(n *html.Node) {
	x.template.IsMetadata = !x.chosen
	x.element("", n)
	x.template.IsMetadata = false
}

// prose gives the paragraphs of an element that holds text, escaped HTML or XHTML.
func (x *xmlLines) prose(n *html.Node) []string {
	spell := strings.Clone
	switch attributeOf(n, "type") {
	case "text":
		return []string{contentOf(n)}
	case "xhtml":
		spell = html.EscapeString
	}
	var markup strings.Builder
	writeMarkup(&markup, n, spell)
	return x.paragraphs(markup.String())
}
