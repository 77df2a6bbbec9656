package formats

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"mime"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"whatsnew/monitor/discover"
)

// node is an XML element or, with no name, a run of text. Names are local:
// prefixes are the writer's choice.
type node struct {
	name       string
	space      string
	text       string
	attributes []xml.Attr // sorted, without namespace declarations
	children   []*node
}

var errNotXML = errors.New("the answer is not XML")

func readXML(contentType string, body []byte, filters Filters) (*Text, error) {
	root, err := parseXML(contentType, body)
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok && strings.HasPrefix(syntax.Msg, "unexpected EOF") {
		return nil, errors.New("the XML is cut off")
	}
	if _, pastLimit := errors.AsType[unreadableError](err); pastLimit || errors.Is(err, errNotXML) {
		return nil, err
	}
	if err != nil {
		// Feeds are often ill-formed for years, and their changes still count.
		return readIllFormed(contentType, bytes.ReplaceAll(body, []byte("><"), []byte(">\n<")), err)
	}
	narrowed, err := narrow(root, filters)
	if err != nil {
		return nil, err
	}
	out := xmlLines{chosen: narrowed}
	if channel := feedChannel(root); channel != nil {
		return out.feed(root, channel)
	}
	out.element("", root)
	return out.text(root.child("title").content())
}

func newXMLDecoder(contentType string, body []byte) *xml.Decoder {
	// A byte order mark or the header outranks the XML declaration (RFC 7303, section 3.2).
	_, parameters, _ := mime.ParseMediaType(contentType)
	reader := charset.NewReaderLabel
	if parameters["charset"] != "" || hasPrefixFold(body, byteOrderMark, "\xff\xfe", "\xfe\xff") {
		body = discover.UTF8(body, contentType)
		reader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	}
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.CharsetReader = reader
	decoder.Strict = false
	decoder.Entity = xml.HTMLEntity
	return decoder
}

// parseXML gives the root element.
func parseXML(contentType string, body []byte) (*node, error) {
	decoder := newXMLDecoder(contentType, body)
	open := []*node{{}}
	for elements := 0; elements <= maxLines; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil, errNotXML
		}
		if err != nil {
			return nil, err
		}
		parent := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			if len(open) > maxDepth {
				return nil, errTooDeep
			}
			element := newElement(token)
			parent.children = append(parent.children, element)
			open = append(open, element)
			elements++
		case xml.EndElement:
			if open = open[:len(open)-1]; len(open) == 1 {
				return parent, nil
			}
		case xml.CharData:
			parent.children = append(parent.children, &node{text: string(token)})
		}
	}
	return nil, errTooLong
}

func newElement(start xml.StartElement) *node {
	attributes := slices.DeleteFunc(start.Attr, func(a xml.Attr) bool {
		return a.Name.Space == "xmlns" || a.Name.Local == "xmlns"
	})
	slices.SortStableFunc(attributes, func(a, b xml.Attr) int { return cmp.Compare(a.Name.Local, b.Name.Local) })
	return &node{name: shorten(start.Name.Local), space: start.Name.Space, attributes: attributes}
}

// child is the first child of that name, or nil.
func (n *node) child(name string) *node {
	for _, child := range n.children {
		if child.name == name {
			return child
		}
	}
	return nil
}

func (n *node) attribute(name string) string {
	for _, attribute := range n.attributes {
		if attribute.Name.Local == name {
			return clean(attribute.Value)
		}
	}
	return ""
}

func (n *node) hasElements() bool {
	return slices.ContainsFunc(n.children, func(child *node) bool { return child.name != "" })
}

func (n *node) hasText() bool {
	return slices.ContainsFunc(n.children, func(child *node) bool { return strings.TrimSpace(child.text) != "" })
}

// content is all the text in an element, which may be nil.
func (n *node) content() string {
	if n == nil {
		return ""
	}
	var text strings.Builder
	n.write(&text, false)
	return clean(text.String())
}

// write gives what is inside an element: its text, with or without the tags in it.
func (n *node) write(text *strings.Builder, tags bool) {
	for _, child := range n.children {
		if child.name == "" || !tags {
			text.WriteString(child.text)
			child.write(text, tags)
			continue
		}
		text.WriteString("<" + child.name)
		for _, attribute := range child.attributes {
			fmt.Fprintf(text, " %s=%q", attribute.Name.Local, attribute.Value)
		}
		text.WriteString(">")
		child.write(text, tags)
		text.WriteString("</" + child.name + ">")
	}
}

// label is the element's name and whatever tells it from its neighbours: "book[id=7]".
func (n *node) label() string {
	for _, name := range identityNames() {
		id := n.attribute(name)
		if child := n.child(name); id == "" && child != nil && !child.hasElements() {
			id = child.content()
		}
		if id != "" {
			return n.name + "[" + name + "=" + shorten(id) + "]"
		}
	}
	return n.name
}

// xmlLines writes a document as one line an entry: an element with its
// attributes and its simple children. Like JSON's, its paths hold no positions.
type xmlLines struct {
	collector
	template Line // all but the text
	chosen   bool // selectors picked these elements, so all of them are wanted
}

func (x *xmlLines) element(parent string, n *node) {
	if x.err != nil {
		return
	}
	path := n.label()
	if parent != "" {
		path = parent + "/" + path
	}
	var fields []string
	field := func(name, value string) {
		if reason := stampReason(name); reason != "" && parent == "" && !x.chosen {
			x.add(Line{Text: path + "/" + name + ": " + value, Minor: reason})
		} else {
			fields = append(fields, name+": "+value)
		}
	}
	for _, attribute := range n.attributes {
		field(attribute.Name.Local, clean(attribute.Value))
	}

	var nested []*node
	if n.hasText() {
		var text strings.Builder
		n.write(&text, true)
		fields = append(fields, clean(text.String()))
	} else {
		count := make(map[string]int)
		for _, child := range n.children {
			count[child.name]++
		}
		for _, child := range n.children {
			simple := count[child.name] == 1 && len(child.attributes) == 0 && !child.hasElements()
			switch {
			case child.name == "":
			// The root's children are the entries, however simple they are.
			case simple && (parent != "" || stampReason(child.name) != ""):
				field(child.name, child.content())
			default:
				nested = append(nested, child)
			}
		}
	}

	line := x.template
	if line.Text = path; len(fields) > 0 {
		line.Text += ": " + strings.Join(fields, "; ")
	}
	x.add(line)
	for _, child := range nested {
		x.element(path, child)
	}
}
