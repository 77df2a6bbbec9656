package extract

import (
	"slices"

	"whatsnew/monitor/scope"

	"golang.org/x/net/html/atom"
)

// markConsent finds consent dialogs by what they say: they open on cookies and
// have a button to accept them, and they lie apart from the page's text.
func (l *layout) markConsent() {
	const opening, mostDialogs = 3, 20
	found := 0
	for i := range l.blocks {
		b := &l.blocks[i]
		if b.Surroundings != "" || !isAcceptance(b) {
			continue
		}
		if found++; found > mostDialogs {
			return
		}
		var dialog *part
		for p := b.part; p.parent != nil && !p.has(holdsMain) && !l.holdsTitle(p); p = p.parent {
			if l.isBulk(p) && (l.title < 0 || p.hint != namedConsent && p.end > l.title && l.inMain[p.start] == l.inMain[l.title]) {
				break
			}
			start := part{start: p.start, end: min(p.start+opening, p.end)}
			apart := p.hint == namedConsent && !l.any(p, isLongProse) || l.atEdge(p) && !l.inContent(p)
			if apart && !p.isSection() && l.any(&start, mentionsCookies) {
				dialog = p
			}
		}
		if dialog != nil {
			l.mark(dialog, Consent)
		}
	}
}

// markOutsideMain believes a main element that holds a fair share of the text.
func (l *layout) markOutsideMain() {
	inside, first := 0, int32(-1)
	for i, in := range l.inMain {
		if in {
			inside += int(l.text[i+1] - l.text[i])
			if first < 0 {
				first = int32(i)
			}
		}
	}
	if inside*5 <= l.text.total() {
		return
	}
	for _, p := range l.parts {
		if p.has(holdsMain) || l.inMain[p.start] || p.parent.parent != nil && !p.parent.has(holdsMain) {
			continue
		}
		// The heading may stand above main, and a stray end tag may close main early.
		hero := l.title >= 0 && l.title < p.end && p.end <= first
		spilled := p.hint == noHint && !p.has(holdsButton|holdsField) && l.own.of(p)*10 >= l.text.of(p)*8 && l.any(p, (*Block).isProse)
		if !hero && !spilled {
			l.mark(p, Outside)
		}
	}
}

// markOutsideApp believes the element in which a framework draws the whole page.
// What follows it was put there by other scripts: chats, surveys, measuring sticks.
func (l *layout) markOutsideApp() {
	for _, p := range l.parts {
		if isFrameworkRoot(p.id) {
			rest := part{start: p.end, end: int32(len(l.blocks))}
			if p.container().atom == atom.Body && l.own.total() > longDocument && l.atEnd(&rest) && !l.hasPriceOrFile(&rest) {
				l.mark(&rest, Outside)
			}
			return
		}
	}
}

// markLines judges single blocks by what they say.
func (l *layout) markLines() {
	for i := range l.blocks {
		switch b := &l.blocks[i]; {
		case b.Surroundings != "" || int32(i) == l.title:
		case isPager(b):
			b.Surroundings = Navigation
		case isCommand(b) && !b.HasFile():
			b.Surroundings = Controls
		case isWidgetLine(b), citesRevision(b):
			b.Surroundings = Widget
		}
	}
	l.measure()
}

// markEdges deals with what lies beyond the header and the footer, where pages
// put announcements and scripts leave their scaffolding.
func (l *layout) markEdges() {
	for i := len(l.blocks) - 1; i >= 0; i-- {
		rest := part{start: int32(i), end: int32(len(l.blocks))}
		if b := &l.blocks[i]; l.own.of(&rest)*5 > l.own.total() || rest.start <= l.title {
			break
		} else if b.Surroundings == Footer && !l.any(&rest, hasPrice) && (l.atEnd(&rest) || !l.any(&rest, isLongProse)) {
			l.mark(&rest, Footer)
			break
		} else if b.Surroundings == "" && !l.inMain[i] && len(b.Text) < 200 && isCopyright(b) && rest.size() < 6 {
			b.Surroundings = Footer
		}
	}
	const mostBanner = 400
	for i := range l.blocks {
		top := part{end: int32(i)}
		if l.text.of(&top) > mostBanner || l.title >= 0 && top.end > l.title || l.own.of(&top)*5 > l.own.total() {
			break
		}
		if s := l.blocks[i].Surroundings; (s == Header || s == Navigation) && l.text.of(&top) > 0 && l.any(&top, hasLink) &&
			!l.any(&top, (*Block).HasFile) {
			l.mark(&top, Banner)
			break
		}
	}
	for i := range l.blocks {
		b := &l.blocks[i]
		own := part{start: int32(i), end: int32(i + 1)}
		if b.Surroundings == "" && isLinkBar(b) && l.atEdge(&own) && l.own.total() > 2*len(b.Text) {
			b.Surroundings = Navigation
		}
	}
	l.measure()
}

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
		if a, b := &l.blocks[i-1], &l.blocks[i]; !l.inMain[i-1] && !l.inMain[i] && isMenuItem(a) && isMenuItem(b) &&
			!b.part.inside(atom.Article) {
			a.InMenu, b.InMenu = true, true
		}
	}
}
