package extract

import (
	"encoding/hex"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"whatsnew/monitor/scope"
)

// A walker cuts a tree into blocks and parts.
type walker struct {
	rules    *Rules
	choice   choice
	resolver *scope.Resolver
	page     string
	base     string // from the base element

	doc  *Document
	open *part
	line line
	within

	columns map[*part][]bool // by table: which columns count views
}

// within is what the enclosing elements say of the text.
type within struct {
	muted   bool // not selected
	pre     bool
	control bool
	level   uint8
	inLink  bool
	link    string // "" for a link within the page
}

func (w *walker) read(root *html.Node, elements int) *Document {
	w.doc = &Document{Strict: w.rules.strict, Blocks: make([]Block, 0, elements/4)}
	w.push(&part{})
	w.muted = len(w.rules.selects) > 0 && !w.choice.selected[root]
	w.children(root)
	w.muted = false
	for _, node := range w.choice.attributes {
		w.write(textOf(node))
		w.flush()
	}
	w.popThrough(w.doc.parts[0])
	w.doc.Selected = len(w.rules.selects) > 0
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
			if !w.leaf(child, selected) {
				w.element(child, position)
			}
		}
		if selected {
			w.flush()
			w.muted = true
		}
	}
}

// leaf deals with the elements whose children are not text of the page, and
// reports whether n is one. What was selected by name is read all the same.
func (w *walker) leaf(n *html.Node, selected bool) bool {
	switch n.DataAtom {
	case atom.Script, atom.Style, atom.Iframe, atom.Noframes, atom.Noembed, atom.Desc:
		return !selected
	case atom.Template:
		return !selected && attribute(n, "shadowrootmode") == ""
	case atom.Title:
		if w.doc.Title == "" && n.Namespace == "" {
			w.doc.Title = w.rules.strip(textOf(n))
		}
		return !selected
	case atom.Meta:
		w.meta(n, selected)
	case atom.Base:
		if href := attribute(n, "href"); w.base == "" && href != "" {
			w.base, _ = w.resolver.Resolve(w.page, href)
		}
	case atom.Br, atom.Hr:
		w.flush()
	case atom.Img, atom.Area:
		w.image(n, selected)
	case atom.Input:
		return !w.input(n)
	default:
		address := protectedAddress(n)
		w.write(address)
		return address != ""
	}
	return true
}

// protectedAddress undoes Cloudflare's obfuscation of an email address, which a
// site turns on and off: hexadecimal bytes, each XORed with the first.
func protectedAddress(n *html.Node) string {
	code := attribute(n, "data-cfemail")
	if code == "" {
		return ""
	}
	address, err := hex.DecodeString(code)
	if err != nil {
		return ""
	}
	for i := 1; i < len(address); i++ {
		address[i] ^= address[0]
	}
	return string(address[1:])
}

func (w *walker) meta(n *html.Node, selected bool) {
	content := attribute(n, "content")
	switch strings.ToLower(attribute(n, "name")) {
	case "description":
		w.doc.Description = w.rules.strip(clean(content))
	case "keywords":
		w.doc.Keywords = clean(content)
	}
	if selected {
		w.write(content)
	}
}

func (w *walker) image(n *html.Node, selected bool) {
	alt := attribute(n, "alt")
	if alt == "" || w.muted {
		return
	}
	// An icon alone in a cell is that cell's value: a tick, a green light.
	if selected || n.Parent.DataAtom == atom.Td && n.Parent.FirstChild.NextSibling == nil && n.Parent.PrevSibling != nil {
		w.write(alt)
	} else if alt = w.rules.strip(clean(alt)); alt != "" {
		w.doc.Alts = append(w.doc.Alts, alt)
	}
}

// input notes a form's field, or turns a labelled one into the button that it shows as.
func (w *walker) input(n *html.Node) (isButton bool) {
	kind, label := strings.ToLower(attribute(n, "type")), attribute(n, "value")
	switch {
	case kind == "hidden":
	case (kind == "submit" || kind == "button") && label != "":
		n.DataAtom = atom.Button
		n.AppendChild(&html.Node{Type: html.TextNode, Data: label})
		return true
	case kind == "submit", kind == "button", kind == "image":
		w.open.holds |= holdsButton
	case mentions(kind+" "+attribute(n, "name"), "email", "password", "search"):
		w.open.holds |= holdsField | holdsIdentity
	default:
		w.open.holds |= holdsField
	}
	return false
}

func (w *walker) element(n *html.Node, position int32) {
	var role, id, class string
	for _, a := range n.Attr {
		switch a.Key {
		case "role":
			role = a.Val
		case "id":
			id = a.Val
		case "class":
			class = a.Val
		}
	}
	h := hintOf(n, role, id, class)
	stamp := stampOf(h, id, class)
	if h >= namedClock {
		h = noHint
	}
	outer := w.within
	var p *part
	if isBlock(n.DataAtom) || wrapsBlocks(n) || h != noHint && standsAlone(n, h) {
		p = &part{tag: n.Data, atom: n.DataAtom, id: id, class: class, position: position, hint: h}
		w.enter(p, role)
	}
	w.noteSeam(n.PrevSibling)
	from := w.mark()
	if n.DataAtom == atom.A {
		w.enterLink(n)
	}
	w.children(n)
	if n.DataAtom == atom.A {
		w.leaveLink(from)
	}
	w.noteSeam(n.NextSibling)
	if stamp != "" {
		w.markStamp(from, stamp)
	}
	if p != nil {
		w.popThrough(p)
		if p.atom == atom.Tr {
			w.joinCells(p, n)
		}
	}
	w.within = outer
}

// standsAlone reports whether an inline element with a hint is a block of its
// own and not some words of a sentence.
func standsAlone(n *html.Node, h hint) bool {
	if h < isAlert {
		return true
	}
	isText := func(n *html.Node) bool {
		return n != nil && n.Type == html.TextNode && strings.TrimSpace(n.Data) != ""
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

func (w *walker) push(p *part) {
	p.parent, p.start = w.open, int32(len(w.doc.Blocks))
	w.doc.parts = append(w.doc.parts, p)
	w.open = p
}

// popThrough closes p and the sections that are open inside it.
func (w *walker) popThrough(p *part) {
	w.flush()
	for closed := (*part)(nil); closed != p; {
		closed, w.open = w.open, w.open.parent
		closed.end = int32(len(w.doc.Blocks))
		if w.open == nil {
			return
		}
		w.open.holds |= closed.holds
		if closed.size() == 0 {
			w.doc.parts = w.doc.parts[:len(w.doc.parts)-1]
		}
	}
}
