package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"whatsnew/monitor/scope"
	"whatsnew/monitor/text"
)

// A walker cuts a tree into blocks and parts.
type walker struct {
	writer
	choice   choice
	resolver *scope.Resolver
	page     string
	base     string // from the base element
	language string
	offers   offers
	tables   tables
	striking []string // the classes that the page's own styles strike out
	frames   int      // srcdoc frames that are open
}

func (w *walker) read(root *html.Node, blocks int) *Document {
	w.doc = &Document{Strict: w.rules.strict, Selected: len(w.rules.selects) > 0, Blocks: make([]Block, 0, blocks)}
	w.push(&part{})
	w.muted = w.doc.Selected && !w.choice.selected[root]
	w.children(root)
	w.muted = false
	for _, node := range w.choice.attributes {
		w.write(textOf(node))
		w.flush()
	}
	w.popThrough(w.doc.parts[0])
	w.tables.guessHeaders()
	return w.doc
}

func (w *walker) children(n *html.Node) {
	position := int32(0)
	for child := n.FirstChild; child != nil; child = child.NextSibling {
		if child.Type == html.ElementNode {
			position++
		}
		if w.choice.ignored[child] {
			if isBlock(child.DataAtom) {
				w.flush()
			}
			continue
		}
		selected := w.muted && w.choice.selected[child]
		if selected {
			w.muted = false
		}
		switch child.Type {
		case html.TextNode:
			w.write(child.Data)
		case html.ElementNode:
			if a := attributesOf(child); !w.leaf(child, &a, selected) {
				w.element(child, &a, position)
			}
		}
		if selected {
			w.flush()
			w.muted = true
		}
	}
}

func (w *walker) element(n *html.Node, a *attributes, position int32) {
	h := hintOf(n, a)
	named := markOfName(a.id, a.class)
	outer := w.within
	if len(w.striking) > 0 {
		for class := range strings.FieldsSeq(a.class) {
			a.set(isStruck, slices.Contains(w.striking, class))
		}
	}
	var p *part
	if isBlock(n.DataAtom) || wrapsBlocks(n) || h != noHint && standsAlone(n, h) {
		p = &part{tag: n.Data, atom: n.DataAtom, id: a.id, class: a.class, position: position, hint: h}
		w.enter(p, a.role)
	}
	w.states |= a.states
	w.noteSeam(n.PrevSibling)
	from := w.position()
	if n.DataAtom == atom.A {
		w.enterLink(n)
	}
	w.children(n)
	w.wordless(n, a, from)
	if n.DataAtom == atom.A {
		w.leaveLink(n, from)
	}
	w.noteSeam(n.NextSibling)

	for i, kind := range stateMarks {
		if (a.states&^outer.states)>>i&1 != 0 {
			w.mark(from, Mark{Kind: kind}, p != nil)
		}
	}
	if named != "" && (named != Unavailable || w.states&isDisabled == 0) {
		w.mark(from, Mark{Kind: named}, p != nil)
	}
	if n.DataAtom == atom.Time && attribute(n, "datetime") != "" {
		w.mark(from, Mark{Kind: Dated, Value: attribute(n, "datetime")}, false)
	}
	if p != nil {
		w.popThrough(p)
		if p.atom == atom.Tr {
			w.tables.joinCells(&w.writer, p, n)
		}
	}
	if isMount(n, a.id) && w.isEmptySince(from) {
		w.doc.EmptyMount = true
	}
	w.within = outer
}

// standsAlone reports whether an inline element with a hint is a block of its
// own and not some words of a sentence.
func standsAlone(n *html.Node, h hint) bool {
	if h <= isAlert {
		return h < isAlert || !isText(n.PrevSibling) && !isText(n.NextSibling)
	}
	return n.DataAtom == 0 && n.Namespace == "" && !isText(n.PrevSibling) && !isText(n.NextSibling)
}

func (w *walker) enter(p *part, role string) {
	w.flush()
	if level := headingLevel(p.atom); level > 0 {
		for w.open.level >= level {
			w.popThrough(w.open)
		}
		w.push(&part{level: level})
		w.level = level
	}
	switch p.atom {
	case atom.Pre, atom.Listing, atom.Xmp:
		w.pre = true
	case atom.Table:
		p.holds |= holdsTable
	case atom.Select, atom.Textarea:
		p.holds |= holdsField
	}
	if p.atom == atom.Button || role == "button" {
		p.holds |= holdsButton
		w.control = true
	}
	if p.hint == isMain {
		p.holds |= holdsMain
	}
	p.ordered = w.pre || p.atom == atom.Ol || p.atom == atom.Dl || p.atom == atom.Tr || role == "row"
	w.push(p)
}

// resolve returns the address that a link or a source in the page leads to.
func (w *walker) resolve(href string) (url string, ok bool) {
	if w.base != "" {
		return w.resolver.Resolve(w.base, href)
	}
	return w.resolver.Resolve(w.page, href)
}

func (w *walker) enterLink(n *html.Node) {
	href := strings.TrimSpace(attribute(n, "href"))
	if href == "" || w.muted {
		return
	}
	// Style sheets set neighbouring links apart.
	if w.line.linkEnd == len(w.line.text) && !w.pre {
		w.line.text = text.AppendSpace(w.line.text)
	}
	w.inLink, w.link, w.linkBegan, w.line.linkAt = true, "", len(w.doc.Blocks), len(w.line.text)
	if href[0] == '#' {
		return
	}
	if url, ok := w.resolve(href); !ok || contactIn(href) != "" {
		w.inLink = strings.HasPrefix(href, "javascript:") // an address or a telephone number is text
	} else if url != w.page || w.level == 0 && !strings.Contains(href, "#") { // menus list the page itself too
		w.link = url + routeIn(href)
	}
}

func (w *walker) leaveLink(n *html.Node, from position) {
	if w.level > 0 && w.inLink && w.link == "" && from.blocks == len(w.doc.Blocks) {
		w.line.dropPermalink()
	}
	if w.position() == from && w.link != "" && scope.IsFile(w.link) {
		w.write(" " + scope.Name(w.link) + " ") // an icon leads to the file, and only its name can stand for it
	}
	if contact := contactIn(attribute(n, "href")); contact != "" && !w.muted &&
		!shows(w.line.text[min(from.offset, len(w.line.text)):], contact) {
		w.line.marks = append(w.line.marks, lineMark{Mark: Mark{Kind: Contact, Text: w.rules.strip(contact)}})
	}
	w.endLinkText()
	w.line.linkAt, w.line.linkEnd = len(w.line.text), len(w.line.text)
}

// routeIn returns an address's fragment if an application takes that for a path, as "#/form/12", and else "".
func routeIn(href string) string {
	if at := strings.IndexByte(href, '#'); at >= 0 && len(href) > at+2 && (href[at+1] == '/' || href[at+1] == '!') {
		return text.Line(href[at:])
	}
	return ""
}
