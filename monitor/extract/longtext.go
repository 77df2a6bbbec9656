package extract

import (
	"slices"

	"golang.org/x/net/html/atom"

	"whatsnew/monitor/scope"
)

// longDocument is the length from which a page's own text stands out from all around it.
const longDocument = 2500

const fewestMenuLinks = 10

// markAroundText deals with the elements before the heading and after the last paragraph of a long
// text. Menus and forms there are surroundings; the rest is content, at the edge.
func (l *layout) markAroundText() {
	above, below := l.aroundText()
	slices.Reverse(below)
	for side, parts := range [][]*part{above, below} {
		for _, p := range parts { // from the edge of the page inwards
			if l.text.of(p) == 0 {
				continue
			}
			named := side == 0 && (p.hint == namedNav || p.hint == namedHeader) && l.title >= 0 && !l.hasPriceOrFile(p)
			if !l.inContent(p) && (l.isMenu(p) || named && p.size() >= fewestMenuLinks) {
				l.mark(p, Navigation)
				continue
			}
			if l.isText(p) {
				break
			}
			if p.has(holdsField) || slices.ContainsFunc(l.blocks[p.start:p.end], func(b Block) bool { return isDismissal(&b) }) {
				l.mark(p, Dialog)
			}
			for i := p.start; i < p.end; i++ {
				l.blocks[i].AtEdge = true
			}
		}
	}
}

// aroundText returns the largest parts before and after the smallest one that holds most of the prose.
func (l *layout) aroundText() (above, below []*part) {
	const leastProse = 5
	var body *part
	for _, p := range l.parts {
		if l.own.of(p)*10 >= l.own.total()*7 && !p.isSection() && p.size() > leastProse {
			body = p
		}
	}
	if body == nil || l.own.of(body) < longDocument || l.count(body, (*Block).isProse) < leastProse {
		return nil, nil
	}
	done := int32(0)
	for _, p := range l.parts {
		switch {
		case p.start < done:
		case p.end <= body.start && !l.holdsTitle(p):
			if done = p.end; l.title < 0 || p.end <= l.title {
				above = append(above, p)
			}
		case p.start >= body.end:
			below, done = append(below, p), p.end
		}
	}
	return above, below
}

// isText reports whether a part carries the document on.
func (l *layout) isText(p *part) bool {
	switch p.atom {
	case atom.P, atom.Ul, atom.Ol, atom.Dl, atom.Pre, atom.Blockquote, atom.Address, atom.Details, atom.Article:
		return true
	}
	return p.isSection() || l.holdsTitle(p) || p.has(holdsTable) || l.hasPriceOrFile(p) ||
		l.any(p, (*Block).isProse) && !p.has(holdsButton|holdsField)
}

// isMenu knows a site's map of itself: many short links to one host, with a few labels between them.
func (l *layout) isMenu(p *part) bool {
	hosts, most := map[string]int{}, 0
	links := l.count(p, func(b *Block) bool {
		if isMenuItem(b) {
			host := scope.Host(b.Links[0].URL)
			hosts[host]++
			most = max(most, hosts[host])
		}
		return isMenuItem(b)
	})
	all := l.count(p, func(*Block) bool { return true })
	// One heading above one list names a subject; a menu has several lists.
	isList := p.isSection() || p.atom == atom.Ul || p.atom == atom.Ol || all-links < 2
	return links >= fewestMenuLinks && most*2 >= links && links*2 >= all && !isList && !l.any(p, (*Block).isProse) && !l.hasPriceOrFile(p)
}

func isMenuItem(b *Block) bool {
	return len(b.Links) > 0 && b.IsLink() && len(b.Text) <= 60 && !b.IsHeading && !b.HasFile() && !hasPrice(b)
}

func (l *layout) noteMenus() {
	for i := 1; i < len(l.blocks); i++ {
		if a, b := &l.blocks[i-1], &l.blocks[i]; !l.inMain[i-1] && !l.inMain[i] && isMenuItem(a) && isMenuItem(b) && !b.part.inside(atom.Article) {
			a.InMenu, b.InMenu = true, true
		}
	}
}
