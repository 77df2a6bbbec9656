package extract

import (
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"
)

// A part is an element that holds blocks, or a section: a heading together with
// the siblings that follow it. Parts outlive the much larger tree of the parser.
type part struct {
	parent     *part
	tag        string // "" for a section and for the root
	id, class  string
	start, end int32 // its blocks
	position   int32 // among its parent element's children, from 1
	atom       atom.Atom
	hint       hint
	holds      holdings
	level      uint8 // of a section's heading
	ordered    bool  // the order of its children has meaning
}

// holdings are the interactive things in a part.
type holdings uint8

const (
	holdsButton   holdings = 1 << iota
	holdsField             // any form field
	holdsIdentity          // a field for an email address, a password or a search
	holdsTable
	holdsMain
)

func (p *part) has(h holdings) bool { return p.holds&h != 0 }
func (p *part) isSection() bool     { return p.level > 0 }
func (p *part) size() int           { return int(p.end - p.start) }

// container returns the nearest ancestor that is an element, or the root.
func (p *part) container() *part {
	outer := p.parent
	for outer.isSection() {
		outer = outer.parent
	}
	return outer
}

// inside reports whether an ancestor is one of these elements.
func (p *part) inside(atoms ...atom.Atom) bool {
	for outer := p.parent; outer != nil; outer = outer.parent {
		for _, a := range atoms {
			if outer.atom == a {
				return true
			}
		}
	}
	return false
}

// step returns CSS for the part among its siblings, and whether that is enough
// to find it in the page.
func (p *part) step() (css string, anchored bool) {
	if !isPlainName(p.tag, true) {
		css = "*"
	} else {
		css = p.tag
	}
	if isPlainName(p.id, false) {
		return css + "#" + p.id, true
	}
	if p.atom == atom.Body {
		return css, true
	}
	for class := range strings.FieldsSeq(p.class) {
		if isPlainName(class, false) {
			css += "." + class
			break
		}
	}
	if p.atom != atom.Main {
		css += ":nth-child(" + strconv.Itoa(int(p.position)) + ")"
	}
	return css, false
}

// isPlainName reports whether a name needs no escaping in CSS. Ids and classes
// with digits tend to be generated, and would not match for long.
func isPlainName(name string, digits bool) bool {
	for i, c := range []byte(name) {
		letter := 'a' <= c|0x20 && c|0x20 <= 'z'
		if !letter && (i == 0 || c != '-' && c != '_' && (!digits || c < '0' || c > '9')) {
			return false
		}
	}
	return name != ""
}
