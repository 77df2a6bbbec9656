package extract

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"whatsnew/monitor/text"
)

// textOf returns the text of an element's children.
func textOf(n *html.Node) string {
	var line []byte
	for child := range n.ChildNodes() {
		if child.Type == html.TextNode {
			line = text.Append(line, child.Data)
		}
	}
	return text.Finish(line)
}

func attribute(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

// isText reports whether a node, which may be nil, is text and not only white space.
func isText(n *html.Node) bool {
	return n != nil && n.Type == html.TextNode && strings.TrimSpace(n.Data) != ""
}

func firstElement(n *html.Node) *html.Node {
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode {
			return child
		}
	}
	return nil
}

func hasAncestor(n *html.Node, element atom.Atom) bool {
	for ancestor := range n.Ancestors() {
		if ancestor.DataAtom == element {
			return true
		}
	}
	return false
}

// isMount knows the elements in which scripts draw a whole page.
func isMount(n *html.Node, id string) bool {
	return n.DataAtom == atom.Main || isFrameworkRoot(id) || n.DataAtom == 0 && strings.HasSuffix(n.Data, "-root")
}

func isFrameworkRoot(id string) bool {
	switch id {
	case "root", "app", "__next", "__nuxt", "___gatsby", "__docusaurus", "svelte":
		return true
	}
	return false
}

func isBlock(a atom.Atom) bool {
	switch a {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Button, atom.Caption, atom.Center,
		atom.Datalist, atom.Dd, atom.Details, atom.Dialog, atom.Dir, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption,
		atom.Figure, atom.Footer, atom.Form, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Header, atom.Hgroup,
		atom.Legend, atom.Li, atom.Listing, atom.Main, atom.Marquee, atom.Menu, atom.Nav, atom.Noscript, atom.Ol, atom.Optgroup,
		atom.Option, atom.P, atom.Pre, atom.Section, atom.Select, atom.Summary, atom.Table, atom.Tbody, atom.Td, atom.Textarea,
		atom.Tfoot, atom.Th, atom.Thead, atom.Tr, atom.Ul, atom.Xmp:
		return true
	}
	return false
}

// wrapsBlocks reports whether an inline element is used as a block, as the link around a card is.
func wrapsBlocks(n *html.Node) bool {
	for child := range n.ChildNodes() {
		if isBlock(child.DataAtom) {
			return true
		}
	}
	return false
}

func headingLevel(a atom.Atom) uint8 {
	switch a {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return a.String()[1] - '0'
	}
	return 0
}
