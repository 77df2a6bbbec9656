package formats

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// feedChannel is the element that describes an RSS, RDF or Atom feed, or nil
// if the document is none.
func feedChannel(root *node) *node {
	switch {
	case root.name == "rss", root.name == "RDF":
		return root.child("channel")
	case root.name == "feed" && (strings.Contains(strings.ToLower(root.space), "atom") || root.child("entry") != nil):
		return root
	}
	return nil
}

type entry struct {
	*node
	id, title, link string
}

// feed gives a feed's entries in the order of their ids, since a feed may
// list the same entries in any order.
func (x *xmlLines) feed(root, channel *node) (*Text, error) {
	elements := channel.children
	if root != channel {
		elements = slices.Concat(elements, root.children) // RDF has its items beside the channel
	}
	var entries []entry
	for _, element := range elements {
		switch element.name {
		case "", "channel", "items":
		case "item", "entry":
			entries = append(entries, newEntry(element))
		case "title", "description", "subtitle":
			x.prose(element)
		default:
			x.metadata(element)
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(b.id, a.id) })
	for _, entry := range entries {
		x.entry(entry)
	}
	return x.text(plainTitle(channel))
}

func newEntry(n *node) entry {
	e := entry{node: n, title: plainTitle(n)}
	for _, child := range n.children {
		if rel := child.attribute("rel"); child.name == "link" && e.link == "" && (rel == "" || rel == "alternate") {
			e.link = cmp.Or(child.attribute("href"), child.content())
		}
	}
	e.id = cmp.Or(n.child("guid").content(), n.child("id").content(), e.link, e.title)
	return e
}

func plainTitle(n *node) string {
	title := n.child("title")
	if title != nil && title.attribute("type") == "html" {
		return strings.Join(paragraphs(title.content()), " ")
	}
	return title.content()
}

func (x *xmlLines) entry(e entry) {
	x.template = Line{Heading: shorten(e.title), Link: e.link}
	x.say(e.title)
	said := make(map[string]bool) // the summary often is the content's first paragraph
	title := e.child("title")
	for _, child := range e.children {
		switch child.name {
		case "":
		case "description", "summary", "content", "encoded":
			if child.attribute("url") != "" || child.attribute("src") != "" {
				x.element("", child)
			}
			for _, paragraph := range prose(child) {
				if !said[paragraph] {
					x.say(paragraph)
				}
				said[paragraph] = true
			}
		case "guid", "id", "pubDate", "published", "updated", "modified", "date", "comments", "commentRss", "total":
			x.metadata(child)
		case "link":
			if child.attribute("rel") == "enclosure" {
				x.element("", child)
			} else {
				x.metadata(child) // like a link in a page that leads to another page
			}
		default:
			if child != title {
				child.dropCounters()
				x.element("", child)
			}
		}
	}
	if e.title == "" && len(said) == 0 {
		x.say(e.link)
	}
}

// dropCounters removes Media RSS's view counts and ratings.
func (n *node) dropCounters() {
	n.children = slices.DeleteFunc(n.children, func(child *node) bool {
		return child.name == "community" && strings.Contains(child.space, "mrss")
	})
}

func (x *xmlLines) say(text string) {
	line := x.template
	line.Text = text
	x.add(line)
}

func (x *xmlLines) prose(n *node) {
	for _, paragraph := range prose(n) {
		x.say(paragraph)
	}
}

func (x *xmlLines) metadata(n *node) {
	if !x.chosen {
		x.template.Minor = "metadata"
	}
	x.element("", n)
	x.template.Minor = ""
}

// prose gives the paragraphs of an element that holds text, escaped HTML or XHTML.
func prose(n *node) []string {
	switch n.attribute("type") {
	case "text":
		return []string{n.content()}
	case "xhtml":
		n.escape()
	}
	var markup strings.Builder
	n.write(&markup, true)
	return paragraphs(markup.String())
}

// escape keeps an element's text from being taken for tags.
func (n *node) escape() {
	n.text = html.EscapeString(n.text)
	for _, child := range n.children {
		child.escape()
	}
}

// paragraphs gives the text of a piece of HTML.
func paragraphs(markup string) []string {
	var all []string
	var text strings.Builder
	flush := func() {
		if paragraph := clean(text.String()); paragraph != "" {
			all = append(all, paragraph)
		}
		text.Reset()
	}
	tokenizer := html.NewTokenizer(strings.NewReader(markup))
	for hidden := false; ; {
		switch kind := tokenizer.Next(); kind {
		case html.ErrorToken:
			flush()
			return all
		case html.TextToken:
			if !hidden {
				text.Write(tokenizer.Text())
			}
		case html.StartTagToken, html.EndTagToken, html.SelfClosingTagToken:
			name, _ := tokenizer.TagName()
			switch atom.Lookup(name) {
			case atom.Script, atom.Style:
				hidden = kind == html.StartTagToken
			case atom.Td, atom.Th, atom.Br:
				text.WriteByte(' ')
			case atom.P, atom.Div, atom.Li, atom.Dt, atom.Dd, atom.Tr, atom.Pre, atom.Blockquote,
				atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
				flush()
			}
		}
	}
}
