package extract

import "whatsnew/monitor/text"

// A layout tells a page's content from its surroundings. It works in rounds,
// from the surest evidence to the weakest, each measuring what the last left.
type layout struct {
	blocks []Block
	parts  []*part
	text   sums  // bytes of content
	own    sums  // of those, the ones outside links and outside small parts with a hint
	title  int32 // the block of the page's own heading, or -1
	inMain []bool
}

// sums holds, for each block, the total of some measure over the blocks before it.
type sums []int32

func (s sums) of(p *part) int     { return int(s[p.end] - s[p.start]) }
func (s sums) before(p *part) int { return int(s[p.start]) }
func (s sums) after(p *part) int  { return s.total() - int(s[p.end]) }
func (s sums) total() int         { return int(s[len(s)-1]) }

func markSurroundings(doc *Document) {
	n := len(doc.Blocks)
	l := &layout{blocks: doc.Blocks, parts: doc.parts[1:], text: make(sums, n+1), own: make(sums, n+1), inMain: make([]bool, n)}
	for _, p := range l.parts {
		if p.hint == isMain {
			for i := p.start; i < p.end; i++ {
				l.inMain[i] = true
			}
		}
	}
	l.round(l.declared)
	l.markConsent()
	l.round(l.named)
	l.markOutsideMain()
	l.markOutsideApp()
	l.round(l.unnamed)
	l.markLines()
	l.markEdges()
	l.markAroundText()
	const mostOwnText = 60 // a heading
	l.measure()
	doc.EmptyMount = doc.EmptyMount && l.text.total() <= mostOwnText
	l.keepSomething()
	l.noteMenus()
}

// round asks judge about each part that still holds content, outermost first.
func (l *layout) round(judge func(*part) string) {
	l.measure()
	for _, p := range l.parts {
		if l.text.of(p) > 0 && !p.has(holdsMain) {
			if reason := judge(p); reason != "" {
				l.mark(p, reason)
			}
		}
	}
	l.measure()
}

func (l *layout) mark(p *part, reason string) {
	for i := p.start; i < p.end; i++ {
		if b := &l.blocks[i]; b.Surroundings == "" && !l.survives(i, p, reason) {
			b.Surroundings = reason
		}
	}
}

// survives reports whether a block is content though its part is not.
func (l *layout) survives(i int32, p *part, reason string) bool {
	b := &l.blocks[i]
	switch reason {
	case Header: // many pages put their heading, its date and an introduction there
		underTitle := p.start <= l.title && l.title <= i
		return underTitle && !b.IsLink() && !b.IsControl || b.isProse()
	case Controls:
		return p.hint == isForm && b.hasDigit() && !text.ContainsAny(b.Text, "=", "+") && b.part.hint != isChooser
	}
	return i == l.title
}

func (l *layout) measure() {
	l.title = -1
	for i := range l.blocks {
		b := &l.blocks[i]
		l.text[i+1] = l.text[i]
		if b.Surroundings != "" {
			continue
		}
		l.text[i+1] += int32(len(b.Text))
		if b.level == 1 && l.isBetterTitle(int32(i)) {
			l.title = int32(i)
		}
	}
	hinted := int32(0) // the end of the small hinted part that is being passed
	parts := l.parts
	for i := range int32(len(l.blocks)) {
		for ; len(parts) > 0 && parts[0].start <= i; parts = parts[1:] {
			if p := parts[0]; p.hint > isMain && !l.isBulk(p) && !l.holdsTitle(p) {
				hinted = max(hinted, p.end)
			}
		}
		l.own[i+1] = l.own[i]
		if b := &l.blocks[i]; b.Surroundings == "" && i >= hinted {
			l.own[i+1] += int32(b.Unlinked())
		}
	}
}

// isBetterTitle prefers the first h1 of the main content, then the first that is
// neither a logo nor the title of a dialog or a footer.
func (l *layout) isBetterTitle(i int32) bool {
	if l.title >= 0 && (l.inMain[l.title] || !l.inMain[i]) {
		return false
	}
	for p := l.blocks[i].part; p != nil && p.hint != isMain; p = p.parent {
		switch p.hint {
		case isDialog, isFooter, isNav, isAside, isNoscript:
			return false
		}
	}
	return l.inMain[i] || !l.blocks[i].IsLink()
}

func (l *layout) holdsTitle(p *part) bool { return p.start <= l.title && l.title < p.end }

// isBulk reports whether a part holds half of the content.
func (l *layout) isBulk(p *part) bool { return l.text.of(p)*2 >= l.text.total() }

// atEdge reports whether next to none of the page's own text comes before a part, or next to none after it.
func (l *layout) atEdge(p *part) bool { return l.atTop(p) || l.atEnd(p) }

func (l *layout) atTop(p *part) bool {
	if l.title >= 0 && l.own[l.title]*2 <= l.own[len(l.blocks)] {
		return p.end <= l.title
	}
	return l.own.before(p)*20 <= l.own.after(p)
}

func (l *layout) atEnd(p *part) bool { return l.own.after(p)*10 <= l.own.before(p) }

// any reports whether a block of the part that is still content passes a test.
func (l *layout) any(p *part, test func(*Block) bool) bool {
	for i := p.start; i < p.end; i++ {
		if b := &l.blocks[i]; b.Surroundings == "" && test(b) {
			return true
		}
	}
	return false
}

func (l *layout) count(p *part, test func(*Block) bool) (n int) {
	for i := p.start; i < p.end; i++ {
		if b := &l.blocks[i]; b.Surroundings == "" && test(b) {
			n++
		}
	}
	return n
}

// isLinkList reports whether a part is mostly links and buttons, and has no prose.
func (l *layout) isLinkList(p *part) bool {
	linked := 0
	for i := p.start; i < p.end; i++ {
		switch b := &l.blocks[i]; {
		case b.Surroundings != "":
		case b.isProse():
			return false
		case b.IsControl || b.IsHeading && p.size() > 2:
			linked += len(b.Text)
		default:
			linked += int(b.linked)
		}
	}
	return linked*10 >= l.text.of(p)*6
}

// hasPriceOrFile reports whether a part has what no template would: a price or a file.
func (l *layout) hasPriceOrFile(p *part) bool {
	return l.any(p, hasPrice) || l.any(p, (*Block).HasFile)
}

// keepSomething makes a page that seems to be all surroundings all content.
func (l *layout) keepSomething() {
	if l.text.total() == 0 {
		for i := range l.blocks {
			l.blocks[i].Surroundings = ""
		}
	}
}
