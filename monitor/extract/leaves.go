package extract

import (
	"cmp"
	"encoding/hex"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"whatsnew/monitor/scope"
	"whatsnew/monitor/text"
)

const tick = " ☑ "

// leaf deals with the elements whose children are not text of the page, and
// reports whether n is one. What was selected by name is read all the same.
func (w *walker) leaf(n *html.Node, a *attributes, selected bool) bool {
	w.offers.noteProperty(n, w.open)
	switch n.DataAtom {
	case atom.Html:
		w.language = attribute(n, "lang")
		return false
	case atom.Script:
		if n.FirstChild != nil && strings.Contains(attribute(n, "type"), "ld+json") && !w.doc.Selected {
			w.offers.noteJSON(n.FirstChild.Data)
		}
		return !selected
	case atom.Style:
		if n.FirstChild != nil && len(w.striking) < 100 {
			w.striking = append(w.striking, strikingClasses(n.FirstChild.Data)...)
		}
		return !selected
	case atom.Noframes, atom.Noembed, atom.Desc:
		return !selected
	case atom.Template:
		return !selected && attribute(n, "shadowrootmode") == "" && attribute(n, "shadowroot") == ""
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
		w.image(n, a, selected)
	case atom.Iframe:
		w.frame(n, a)
	case atom.Embed, atom.Object, atom.Video, atom.Audio:
		w.embed(n, a)
		return n.DataAtom != atom.Object
	case atom.Progress, atom.Meter:
		w.write(" " + strings.Trim(attribute(n, "value")+"/"+attribute(n, "max"), "/") + " ")
	case atom.Input:
		return !w.input(n, a)
	default:
		address := protectedAddress(a.email)
		w.write(address)
		return address != ""
	}
	return true
}

// wordless writes what a screen reader announces of an element besides its text: a tick,
// a bar's value, the name of an icon.
func (w *walker) wordless(n *html.Node, a *attributes, from position) {
	if a.ticked {
		w.write(tick)
	}
	if w.position() != from {
		return
	}
	name := a.value
	if n.DataAtom == atom.Svg || a.role == "img" || n.DataAtom == atom.I || n.DataAtom == atom.Span {
		name = cmp.Or(name, a.name)
		if title := firstElement(n); name == "" && title != nil && title.DataAtom == atom.Title {
			name = textOf(title)
		}
	}
	if a.decorative {
		name = ""
	}
	if name == "" && (n.DataAtom == atom.I || n.DataAtom == atom.Span) && n.Parent.DataAtom == atom.Td {
		name = signOfClass(a.class)
	}
	if name != "" && w.namesIcons(n) {
		w.write(" " + name + " ")
	}
}

// signOfClass returns the tick or the cross that an icon font draws for a class such as fa-check, or "".
func signOfClass(class string) string {
	for word := range strings.FieldsFuncSeq(class, func(r rune) bool { return r == ' ' || r == '-' }) {
		switch word {
		case "check", "checkmark", "tick":
			return "✓"
		case "times", "xmark", "cross":
			return "✗"
		}
	}
	return ""
}

// namesIcons is false inside a link, a button or a heading, where an icon only adorns the words.
func (w *walker) namesIcons(n *html.Node) bool {
	return !w.inLink && !w.control && w.level == 0 && !hasAncestor(n, atom.Summary)
}

func (w *walker) meta(n *html.Node, selected bool) {
	content := attribute(n, "content")
	switch strings.ToLower(attribute(n, "name")) {
	case "description":
		w.doc.Description = w.rules.strip(text.Clean(content))
	case "keywords":
		w.doc.Keywords = text.Clean(content)
	}
	if selected {
		w.write(content)
	}
}

func (w *walker) image(n *html.Node, a *attributes, selected bool) {
	if w.muted {
		return
	}
	alt, source := w.rules.strip(text.Clean(attribute(n, "alt"))), pictureSource(n)
	address, found := w.resolve(source)
	icon := isIcon(n, a, address)
	// One that links to another site is an advertisement.
	isShown := found && source != "" && !icon && n.DataAtom == atom.Img && w.states&isHidden == 0
	if isShown && (w.link == "" || isPictureFile(w.link) || scope.Host(w.link) == scope.Host(w.page) && !scope.IsFile(w.link)) {
		picture := pictureOf(address, alt)
		picture.link = w.link
		w.addExtra(picture)
	}
	// An icon alone in a cell is that cell's value: a tick, a green light.
	isCell := n.Parent.DataAtom == atom.Td && firstElement(n.Parent) == n && n.Parent.PrevSibling != nil &&
		!isText(n.PrevSibling) && !isText(n.NextSibling)
	switch {
	case alt == "":
	case selected || isCell || icon && (isSmall(n) || mentions(a.class+source, "icon")) && w.namesIcons(n):
		w.write(" " + alt + " ")
	default:
		w.doc.Alts = append(w.doc.Alts, alt)
	}
}

// frame reads a frame's own markup as part of the page, or notes what it embeds.
func (w *walker) frame(n *html.Node, a *attributes) {
	const deepest = 3
	markup := attribute(n, "srcdoc")
	if markup == "" || w.frames == deepest {
		w.embed(n, a)
		return
	}
	if root, err := parse([]byte(markup), countTags([]byte(markup))); err == nil {
		w.frames++
		w.children(root)
		w.frames--
	}
}

func (w *walker) embed(n *html.Node, a *attributes) {
	source := cmp.Or(attribute(n, "data-src"), attribute(n, "src"), attribute(n, "data"))
	if child := firstElement(n); source == "" && child != nil {
		source = attribute(child, "src")
	}
	unseen := (w.states|a.states)&isHidden != 0 || a.decorative || isSmall(n) || hasAncestor(n, atom.Noscript)
	if address, found := w.resolve(source); found && source != "" && !w.muted && !unseen {
		w.addExtra(embedOf(address+routeIn(source), w.rules.strip(text.Clean(attribute(n, "title")))))
	}
}

// input writes a field's value or its tick, or turns a labelled one into the button that it shows as.
func (w *walker) input(n *html.Node, a *attributes) (isButton bool) {
	kind, value := strings.ToLower(attribute(n, "type")), attribute(n, "value")
	unseen := (w.states|a.states)&isHidden != 0 || a.decorative || attribute(n, "tabindex") == "-1"
	w.doc.AsksForName = w.doc.AsksForName || (kind == "" || kind == "text" || kind == "email") && !unseen
	switch {
	case kind == "hidden":
	case (kind == "submit" || kind == "button") && value != "":
		n.DataAtom = atom.Button
		n.AppendChild(&html.Node{Type: html.TextNode, Data: value})
		return true
	case kind == "submit", kind == "button", kind == "image":
		w.open.holds |= holdsButton
	case text.ContainsAny(strings.ToLower(kind+" "+attribute(n, "name")), "email", "password", "search"):
		w.open.holds |= holdsField | holdsIdentity
	case kind == "checkbox", kind == "radio":
		if w.open.holds |= holdsField; a.ticked && !unseen {
			w.write(tick)
		}
		// A task list's boxes are always disabled; a choice that can't be made has a name.
		if a.states&isDisabled != 0 && attribute(n, "name") != "" && !w.muted {
			w.line.marks = append(w.line.marks, lineMark{Mark: Mark{Kind: Unavailable, Text: text.Clean(value)}})
		}
	default:
		if w.open.holds |= holdsField; !unseen && value != "" {
			w.write(" " + value + " ")
		}
	}
	return false
}

// protectedAddress undoes Cloudflare's obfuscation of an email address, which a
// site turns on and off: hexadecimal bytes, each XORed with the first.
func protectedAddress(code string) string {
	address, err := hex.DecodeString(code)
	if err != nil || len(address) == 0 {
		return ""
	}
	for i := 1; i < len(address); i++ {
		address[i] ^= address[0]
	}
	return string(address[1:])
}

// contactIn returns the email address or telephone number that a link leads to, or "".
func contactIn(href string) string {
	scheme, contact, _ := strings.Cut(strings.TrimSpace(href), ":")
	if _, code, found := strings.Cut(href, "/cdn-cgi/l/email-protection#"); found {
		contact = protectedAddress(code)
	} else if !strings.EqualFold(scheme, "mailto") && !strings.EqualFold(scheme, "tel") {
		return ""
	}
	contact, _, _ = strings.Cut(contact, "?")
	if plain, err := url.PathUnescape(contact); err == nil {
		contact = plain
	}
	return strings.ToLower(text.Clean(contact))
}

// shows reports whether a link's words spell out its address, or the end of its telephone number.
func shows(words []byte, contact string) bool {
	const localDigits = 7
	solid := func(s string) string {
		return string(slices.DeleteFunc([]rune(strings.ToLower(s)), func(r rune) bool { return !text.IsAlphanumeric(r) }))
	}
	if contact = solid(contact); !strings.ContainsFunc(contact, unicode.IsLetter) {
		contact = contact[max(len(contact)-localDigits, 0):]
	}
	return strings.Contains(solid(string(words)), contact)
}
