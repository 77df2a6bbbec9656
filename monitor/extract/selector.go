package extract

import (
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"
)

// Selector returns CSS for the element that holds the block, starting from the
// nearest ancestor with an id, or "" if the block is not from HTML.
func (b *Block) Selector() string {
	path := ""
	for p := b.part; p != nil && p.parent != nil; p = p.parent {
		if p.isSection() {
			continue
		}
		step, anchored := p.step()
		if path != "" {
			step += " > "
		}
		path = step + path
		if anchored {
			break
		}
	}
	return path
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
