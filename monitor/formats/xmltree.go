package formats

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"whatsnew/monitor/text"
)

var (
	errNotXML = errors.New("the answer is not XML")
	errCutOff = errors.New("the XML is cut off")
)

// xmlParser builds the tree of an XML document, in the nodes that selectors work on. An element's
// Data is its local name and its Namespace its prefix, which is the writer's choice.
type xmlParser struct {
	// closed, if set, hears of each element at its end. It may take the element out of the tree, and
	// its error ends the parsing.
	closed func(*html.Node) error

	document, open  *html.Node
	depth, elements int
}

// parse returns the root element, if there is one, and the first flaw. It reads on past a flaw.
func (p *xmlParser) parse(body []byte) (root *html.Node, flaw error) {
	const mostFlaws = 1000
	p.document = &html.Node{Type: html.DocumentNode}
	p.open = p.document
	if bytes.ContainsFunc(body, isIllegalInXML) {
		body = bytes.Join(bytes.FieldsFunc(body, isIllegalInXML), nil)
	}
	for range mostFlaws {
		decoder := xml.NewDecoder(bytes.NewReader(body))
		decoder.Strict, decoder.Entity = false, xml.HTMLEntity
		decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
		resumable, err := p.read(decoder)
		if flaw = cmp.Or(flaw, err); !resumable {
			break
		}
		body = body[max(decoder.InputOffset(), 1):]
	}
	return p.document.FirstChild, flaw
}

func isIllegalInXML(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' }

// read goes on to the end of the root element, or to an error.
func (p *xmlParser) read(decoder *xml.Decoder) (resumable bool, err error) {
	for err == nil && (p.open != p.document || p.document.FirstChild == nil) {
		token, failure := decoder.RawToken()
		syntax, _ := errors.AsType[*xml.SyntaxError](failure)
		switch atEnd := errors.Is(failure, io.EOF) || syntax != nil && strings.HasPrefix(syntax.Msg, "unexpected EOF"); {
		case atEnd && p.document.FirstChild == nil:
			return false, errNotXML
		case atEnd:
			return false, errCutOff
		case failure != nil:
			return true, failure
		}
		switch token := token.(type) {
		case xml.StartElement:
			err = p.start(token)
		case xml.EndElement:
			err = p.end(token.Name)
		case xml.CharData:
			if p.open != p.document {
				p.open.AppendChild(&html.Node{Type: html.TextNode, Data: string(token)})
			}
		}
	}
	return false, err
}

func (p *xmlParser) start(token xml.StartElement) error {
	if p.depth++; p.depth > maxDepth {
		return errTooDeep
	}
	if p.elements++; p.elements > maxLines {
		return errTooLong
	}
	element := &html.Node{Type: html.ElementNode, Data: shorten(token.Name.Local), Namespace: token.Name.Space}
	for _, a := range token.Attr {
		if a.Name.Space != "xmlns" && a.Name.Local != "xmlns" {
			element.Attr = append(element.Attr, html.Attribute{Key: a.Name.Local, Val: a.Value})
		}
	}
	slices.SortStableFunc(element.Attr, func(a, b html.Attribute) int { return cmp.Compare(a.Key, b.Key) })
	p.open.AppendChild(element)
	p.open = element
	return nil
}

// end closes the nearest open element of a name, and any that were left open inside it.
func (p *xmlParser) end(name xml.Name) error {
	depth := p.depth
	for n := p.open; n != p.document; n = n.Parent {
		if depth--; n.Data == shorten(name.Local) && n.Namespace == name.Space {
			if p.open, p.depth = n.Parent, depth; p.closed != nil {
				return p.closed(n)
			}
			break
		}
	}
	return nil
}

func elementsIn(n *html.Node) (elements []*html.Node) {
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode {
			elements = append(elements, child)
		}
	}
	return elements
}

// childOf returns an element's first child of one of the names, the earlier names first, or nil.
func childOf(n *html.Node, names ...string) *html.Node {
	for _, name := range names {
		for child := range n.ChildNodes() {
			if child.Type == html.ElementNode && child.Data == name {
				return child
			}
		}
	}
	return nil
}

func attributeOf(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return text.Clean(a.Val)
		}
	}
	return ""
}

// contentOf returns all the text in an element, which may be nil.
func contentOf(n *html.Node) string {
	if n == nil {
		return ""
	}
	var line []byte
	for inner := range n.Descendants() {
		if inner.Type == html.TextNode {
			line = text.Append(line, inner.Data)
		}
	}
	return text.Finish(line)
}

// writeMarkup writes what is inside an element, with its tags and with its text as spell gives it.
func writeMarkup(out *strings.Builder, n *html.Node, spell func(string) string) {
	for child := range n.ChildNodes() {
		if child.Type == html.TextNode {
			out.WriteString(spell(child.Data))
			continue
		}
		out.WriteString("<" + child.Data)
		for _, a := range child.Attr {
			fmt.Fprintf(out, " %s=%q", a.Key, a.Val)
		}
		out.WriteString(">")
		writeMarkup(out, child, spell)
		out.WriteString("</" + child.Data + ">")
	}
}
