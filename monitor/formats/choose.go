package formats

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// Filters choose the part of a body that is compared. The zero value takes all of it.
type Filters struct {
	JQ *JQ
	// Choose applies a site's selectors to an XML document. It gives a selected
	// attribute as an element of its own, with no parent.
	Choose func(root *html.Node) (selected, ignored []*html.Node, err error)
}

// narrow cuts a document down to what the selectors choose. If they select
// nothing it stays whole, since they may be meant for the site's HTML.
func narrow(root *node, filters Filters) (narrowed bool, err error) {
	if filters.Choose == nil {
		return false, nil
	}
	selected, ignored := map[*node]bool{}, map[*node]bool{}
	var attributes []*node
	// XPath wants a name as it is written, and CSS in lower case.
	for _, spell := range []func(string) string{strings.Clone, strings.ToLower} {
		origins := map[*html.Node]*node{}
		document := &html.Node{Type: html.DocumentNode}
		document.AppendChild(root.mirror(spell, origins))
		origins[document] = root
		in, out, err := filters.Choose(document)
		if err != nil {
			return false, err
		}
		var found []*node
		for _, n := range in {
			if origin := origins[n]; origin != nil {
				selected[origin] = true
			} else if n.FirstChild != nil {
				found = append(found, &node{name: "@" + n.Data, children: []*node{{text: n.FirstChild.Data}}})
			}
		}
		if len(found) > len(attributes) {
			attributes = found
		}
		for _, n := range out {
			ignored[origins[n]] = true
		}
	}
	narrowed = len(selected)+len(attributes) > 0
	root.prune(selected, ignored, !narrowed)
	root.children = append(root.children, attributes...)
	return narrowed, nil
}

// mirror gives an element as the kind of tree that selectors work on.
func (n *node) mirror(spell func(string) string, origins map[*html.Node]*node) *html.Node {
	twin := &html.Node{Type: html.TextNode, Data: n.text}
	if n.name != "" {
		twin.Type, twin.Data = html.ElementNode, spell(n.name)
	}
	for _, attribute := range n.attributes {
		twin.Attr = append(twin.Attr, html.Attribute{Key: spell(attribute.Name.Local), Val: attribute.Value})
	}
	for _, child := range n.children {
		twin.AppendChild(child.mirror(spell, origins))
	}
	origins[twin] = n
	return twin
}

// prune keeps what is selected and the bare elements around it, and reports whether any is left.
func (n *node) prune(selected, ignored map[*node]bool, inside bool) bool {
	if inside = inside || selected[n]; !inside {
		n.attributes = nil
	}
	n.children = slices.DeleteFunc(n.children, func(child *node) bool {
		return ignored[child] || !child.prune(selected, ignored, inside)
	})
	return inside || len(n.children) > 0
}
