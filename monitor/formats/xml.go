package formats

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"whatsnew/monitor/text"
)

func readXML(body []byte, options Options) (*Text, error) {
	root, err := new(xmlParser).parse(body)
	if _, pastLimit := errors.AsType[unreadableError](err); pastLimit || errors.Is(err, errNotXML) || errors.Is(err, errCutOff) {
		return nil, err
	}
	if err != nil {
		// Feeds are often ill-formed for years, and their changes still count.
		return readIllFormed(bytes.ReplaceAll(body, []byte("><"), []byte(">\n<")), err)
	}
	out := xmlLines{paragraphs: options.Paragraphs}
	if out.chosen, err = narrow(root, options); err != nil {
		return nil, err
	}
	if channel := feedChannel(root); channel != nil {
		return out.feed(root, channel)
	}
	out.element("", root)
	return out.result(Text{Title: contentOf(childOf(root, "title")), Chosen: out.chosen})
}

// narrow cuts a document down to what the selectors choose. If they select
// nothing it stays whole, since they may be meant for the site's HTML.
func narrow(root *html.Node, options Options) (narrowed bool, err error) {
	if options.Choose == nil {
		return false, nil
	}
	// XPath wants a name as it is written, and CSS in lower case.
	in, out, err := options.Choose(root.Parent)
	restore := lowerNames(root.Parent)
	lowerIn, lowerOut, _ := options.Choose(root.Parent)
	restore()
	selected, ignored := map[*html.Node]bool{}, map[*html.Node]bool{}
	for _, n := range slices.Concat(in, lowerIn) {
		selected[n] = true
	}
	for _, n := range slices.Concat(out, lowerOut) {
		ignored[n] = true
	}
	if len(lowerIn) > len(in) {
		in = lowerIn
	}
	attributes := slices.DeleteFunc(in, func(n *html.Node) bool { return n.Parent != nil || n.Type != html.ElementNode })
	prune(root, selected, ignored, len(selected) == 0 || selected[root.Parent])
	for _, attribute := range attributes {
		attribute.Data = "@" + attribute.Data
		root.AppendChild(attribute)
	}
	return len(selected) > 0, err
}

// lowerNames puts the names of all elements and attributes in lower case, until restore is called.
func lowerNames(document *html.Node) (restore func()) {
	written := map[*string]string{}
	lower := func(name *string) {
		if small := strings.ToLower(*name); small != *name {
			written[name], *name = *name, small
		}
	}
	for n := range document.Descendants() {
		if n.Type == html.ElementNode {
			lower(&n.Data)
		}
		for i := range n.Attr {
			lower(&n.Attr[i].Key)
		}
	}
	return func() {
		for name, as := range written {
			*name = as
		}
	}
}

// prune keeps what is selected and the bare elements around it, and reports whether any is left.
func prune(n *html.Node, selected, ignored map[*html.Node]bool, inside bool) bool {
	if inside = inside || selected[n]; !inside {
		n.Attr = nil
	}
	for _, child := range slices.Collect(n.ChildNodes()) {
		if ignored[child] || !prune(child, selected, ignored, inside) {
			n.RemoveChild(child)
		}
	}
	return inside || n.FirstChild != nil
}

// labelOf returns an element's name and whatever tells it from its neighbours: "book[id=7]".
func labelOf(n *html.Node) string {
	for _, name := range identityNames {
		id := attributeOf(n, name)
		if child := childOf(n, name); id == "" && child != nil && elementsIn(child) == nil {
			id = contentOf(child)
		}
		if id != "" {
			return n.Data + "[" + name + "=" + shorten(id) + "]"
		}
	}
	return n.Data
}

// xmlLines writes a document as one line an entry: an element with its
// attributes and its simple children. Like JSON's, its paths hold no positions.
type xmlLines struct {
	collector
	template   Line // all but the text
	chosen     bool // selectors picked these elements, so all of them are wanted
	paragraphs func(markup string) []string
}

func (x *xmlLines) say(said string) {
	line := x.template
	line.Text = said
	x.add(line)
}

func (x *xmlLines) element(parent string, n *html.Node) {
	if x.err != nil {
		return
	}
	path := strings.TrimPrefix(parent+"/"+labelOf(n), "/")
	var fields []string
	field := func(name, value string) {
		if describesAnswer(name) && parent == "" && !x.chosen {
			x.add(Line{Text: path + "/" + name + ": " + value, IsMetadata: true})
		} else {
			fields = append(fields, name+": "+value)
		}
	}
	for _, a := range n.Attr {
		field(a.Key, text.Clean(a.Val))
	}
	nested := elementsIn(n)
	if hasOwnText(n) {
		var markup strings.Builder
		writeMarkup(&markup, n, strings.Clone)
		fields, nested = append(fields, text.Clean(markup.String())), nil
	}
	count := map[string]int{}
	for _, child := range nested {
		count[child.Data]++
	}
	nested = slices.DeleteFunc(nested, func(child *html.Node) bool {
		// The root's children are the entries, however simple they are.
		simple := count[child.Data] == 1 && len(child.Attr) == 0 && elementsIn(child) == nil &&
			(parent != "" || describesAnswer(child.Data))
		if simple {
			field(child.Data, contentOf(child))
		}
		return simple
	})
	x.say(strings.TrimSuffix(path+": "+strings.Join(fields, "; "), ": "))
	for _, child := range nested {
		x.element(path, child)
	}
}

func hasOwnText(n *html.Node) bool {
	for child := range n.ChildNodes() {
		if child.Type == html.TextNode && strings.TrimSpace(child.Data) != "" {
			return true
		}
	}
	return false
}
