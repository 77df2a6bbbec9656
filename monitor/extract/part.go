package extract

import (
	"strings"

	"github.com/cespare/xxhash/v2"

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
	blanks     uint8 // elements in it that could hold blocks and are empty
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

func (p *part) isInside(other *part) bool {
	for p = p.parent; p != nil && p != other; {
		p = p.parent
	}
	return p != nil
}

func (p *part) isInMain() bool {
	for p != nil && p.hint != isMain {
		p = p.parent
	}
	return p != nil
}

func (p *part) isItem() bool { return p.atom == atom.Li || p.atom == atom.Article || p.atom == atom.Tr }

// name returns the part's id or first class, unless those look generated.
func (p *part) name() string {
	for name := range strings.FieldsSeq(p.id + " " + p.class) {
		if isPlainName(name, false) {
			return name
		}
	}
	return ""
}

// slot is a hash of the elements and names on the way to the part, but for the body's, which differ from page to page.
func (p *part) slot() (hash uint64) {
	for ; p != nil && p.atom != atom.Body; p = p.parent {
		if !p.isSection() {
			hash = mix(mix(hash, xxhash.Sum64String(p.tag)), xxhash.Sum64String(p.name()))
		}
	}
	return hash
}

// Slot is equal for blocks that a template puts in the same kind of place, on one page or on many.
// Named says that an element close around the block has a class or an id.
func (b *Block) Slot() (slot uint64, named bool) {
	const close = 3
	for p, steps := b.part, 0; p != nil && p.atom != atom.Body && p.hint != isMain && steps < close; p, steps = p.parent, steps+1 {
		named = named || p.name() != ""
	}
	return b.part.slot(), named
}

// IsNamed reports whether the block's element, or the one around it, has a word in its id or class.
func (b *Block) IsNamed(word string) bool {
	p := b.part
	return p != nil && p.parent != nil && mentions(p.id+p.class+p.container().id+p.container().class, word)
}

// IsListItem reports whether the block is a whole item of a list whose order has no meaning.
func (b *Block) IsListItem() bool {
	return b.part != nil && b.part.atom == atom.Li && b.part.size() == 1 && !b.part.container().ordered
}

// IsInForm reports whether the block is an option or a label of a form that asks who the visitor is.
func (b *Block) IsInForm() bool {
	p := b.part
	for p != nil && p.hint != isChooser && (p.hint != isForm || !p.has(holdsIdentity) || p.has(holdsMain)) {
		p = p.parent
	}
	return p != nil
}

// IsInMain reports whether the block lies in the page's main element, be it content or not.
func (b *Block) IsInMain() bool { return b.part.isInMain() }

// IsAddress reports whether the page marks the block as a way to get in touch.
func (b *Block) IsAddress() bool {
	return b.part != nil && (b.part.atom == atom.Address || b.part.inside(atom.Address))
}

// IsAlert reports whether the page marks the block as a warning.
func (b *Block) IsAlert() bool {
	p := b.part
	for p != nil && p.hint != isAlert {
		p = p.parent
	}
	return p != nil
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

// IsAcceptance reports whether the block is a button or link that answers a consent dialog.
func (b Block) IsAcceptance() bool { return isAcceptance(&b) }
