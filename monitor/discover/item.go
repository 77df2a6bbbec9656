package discover

import (
	"encoding/xml"
	"strings"
)

// itemNameIn returns the element that holds one entry in a document with this root, or "".
func itemNameIn(root string) string {
	switch root {
	case "urlset":
		return "url"
	case "sitemapindex":
		return "sitemap"
	case "rss", "RDF":
		return "item"
	case "feed":
		return "entry"
	}
	return ""
}

// item gathers one entry of a sitemap or feed.
type item struct {
	name xml.Name
	base string

	link, guid         string
	updated, published string

	field    *string // where text goes now
	inSource bool    // Atom's source describes another feed
}

func (it *item) open(element xml.StartElement) {
	it.field = nil
	isOwn := element.Name.Space == it.name.Space // image:loc and atom:link are about something else
	var field *string
	switch name := element.Name.Local; {
	case it.inSource:
	case name == "source":
		it.inSource = isOwn && it.name.Local == "entry"
	case name == "link" && isOwn && it.name.Local == "entry":
		if rel := attribute(element, "rel"); it.link == "" && (rel == "" || rel == "alternate") {
			it.link = attribute(element, "href")
		}
	case (name == "loc" || name == "link") && isOwn:
		field = &it.link
	case name == "guid" && attribute(element, "isPermaLink") != "false":
		field = &it.guid
	case name == "lastmod" || name == "updated" || name == "modified":
		field = &it.updated
	case name == "pubDate" || name == "published" || name == "date":
		field = &it.published
	}
	if field != nil && *field == "" {
		it.field = field
	}
}

func (it *item) close(element xml.EndElement) {
	it.field = nil
	it.inSource = it.inSource && element.Name.Local != "source"
}

func (it *item) address() string {
	if guid := strings.TrimSpace(it.guid); strings.TrimSpace(it.link) == "" && isAbsolute(guid) {
		return guid
	}
	return it.link
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
