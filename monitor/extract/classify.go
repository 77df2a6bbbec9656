package extract

import (
	"golang.org/x/net/html/atom"

	"whatsnew/monitor/noise/lang"
)

// declared judges a part by its element or role.
func (l *layout) declared(p *part) string {
	if p.hint == noHint || p.hint >= isAlert {
		return ""
	}
	// A landmark with half of the text is misused or unclosed, unless the content is plainly elsewhere.
	elsewhere := l.title >= 0 && !l.holdsTitle(p) && (l.inMain[l.title] && !l.inMain[p.start] || p.end <= l.title)
	if l.isBulk(p) && !elsewhere && !l.isSmallPrint(p) {
		return ""
	}
	switch p.hint {
	case isNav:
		if !l.inContent(p) || !l.any(p, (*Block).HasFile) && !l.any(p, hasPrice) {
			return Navigation
		}
	case isHeader:
		if !l.inContent(p) && l.atPageLevel(p) && (l.holdsTitle(p) || l.own.before(p) <= l.own.after(p)) {
			return Header
		}
	case isFooter:
		if l.isPageFooter(p) {
			return Footer
		}
	case isAside:
		if l.isSidebar(p) {
			return Sidebar
		}
	case isDialog:
		return l.dialog(p)
	case isChooser:
		// A few options are an offer (sizes, dates); many are countries or languages.
		if p.atom != atom.Select || mentions(p.id+p.class, "lang", "locale", "theme") ||
			p.size() > 20 && !l.any(p, func(b *Block) bool { return b.hasDigit() }) {
			return Controls
		}
	case isForm:
		if p.has(holdsIdentity) && !l.holdsTitle(p) && !p.has(holdsTable) && !l.hasPriceOrFile(p) && l.count(p, (*Block).isProse) <= 2 {
			return Controls
		}
	case isNoscript:
		if l.any(p, isBrowserWarning) && p.size() <= 4 {
			return Widget
		}
	}
	return ""
}

// isSmallPrint reports whether a part that outweighs a short page is surroundings all the same.
func (l *layout) isSmallPrint(p *part) bool {
	if l.title < 0 || l.holdsTitle(p) {
		return false
	}
	return p.hint == isDialog || p.hint == isFooter && l.any(p, isCopyright) || p.hint == isAside && l.inMain[l.title] && !l.inMain[p.start]
}

// inContent reports whether a part lies in the main content or in an article.
func (l *layout) inContent(p *part) bool {
	return l.inMain[p.start] || p.inside(atom.Article, atom.Blockquote, atom.Figure, atom.Details, atom.Li)
}

// atPageLevel tells the header or footer of a page from that of a card or a section.
func (l *layout) atPageLevel(p *part) bool {
	outer := p.container()
	for outer.parent != nil && l.own.of(outer) == l.own.of(p) {
		outer = outer.container()
	}
	return outer.parent == nil || outer.has(holdsMain) || l.own.of(outer)*10 >= l.own.total()*9 && outer.atom != atom.Section
}

func (l *layout) isPageFooter(p *part) bool {
	if l.any(p, isCopyright) && l.own.after(p) <= l.own.before(p) && !p.inside(atom.Figure, atom.Blockquote) {
		return true
	}
	if l.inContent(p) {
		return l.atEnd(p) && l.isLinkList(p) && l.count(p, hasLink) >= 5 && !l.hasPriceOrFile(p)
	}
	return p.container().atom == atom.Body || l.title >= 0 && l.inMain[l.title] || l.atPageLevel(p) && !l.any(p, hasPrice)
}

// isSidebar tells a sidebar from a note, a fact box or a shop's price box.
func (l *layout) isSidebar(p *part) bool {
	hasMain := l.title >= 0 && l.inMain[l.title]
	switch {
	case l.holdsTitle(p):
		return false
	case hasMain && !l.inMain[p.start]:
		return true
	case l.any(p, func(b *Block) bool { return b.Entry() == "" && hasPrice(b) }):
		return false
	case l.inContent(p) && l.any(p, (*Block).HasFile):
		return false
	case l.isLinkList(p), l.isRelated(p), mentions(p.id+" "+p.class, "sidebar") && !p.inside(atom.Article, atom.Section):
		return true
	}
	return !l.inContent(p) && !l.amidProse(p) && !mentions(p.class, "note", "callout", "admonition", "warning", "alert")
}

// amidProse reports whether a part has a paragraph as its neighbour on both sides.
func (l *layout) amidProse(p *part) bool {
	isSibling := func(i int32) bool {
		return i >= 0 && int(i) < len(l.blocks) && l.blocks[i].part.parent != nil && l.blocks[i].part.atom == atom.P &&
			l.blocks[i].part.container() == p.container()
	}
	return isSibling(p.start-1) && isSibling(p.end)
}

// dialog keeps the dialogs amid the content, which hold its details.
func (l *layout) dialog(p *part) string {
	switch {
	case l.holdsTitle(p):
	case l.any(p, mentionsCookies) && (p.has(holdsButton) || l.any(p, isAcceptance)):
		return Consent
	case p.has(holdsIdentity), !l.inContent(p) && l.atEdge(p):
		return Dialog
	}
	return ""
}

// named judges a part by its class, its id or its heading.
func (l *layout) named(p *part) string {
	if l.holdsTitle(p) && p.hint != namedHeader || l.text.of(p) == l.text.total() {
		return ""
	}
	if l.isRelated(p) {
		return Widget
	}
	if l.isBulk(p) && (l.title < 0 || p.end > l.title || !l.isLinkList(p)) {
		return ""
	}
	switch p.hint {
	case namedNav:
		if l.isStepper(p) {
			return Navigation
		}
		if l.isLinkList(p) && !l.any(p, hasPrice) && (!l.any(p, (*Block).HasFile) || l.atTop(p)) &&
			(l.atEdge(p) || !mentions(p.id+p.class, "menu")) {
			return Navigation
		}
	case namedHeader:
		if !l.inContent(p) && l.own.before(p) == 0 && l.atPageLevel(p) && l.count(p, hasLink) > 0 && !l.any(p, hasPrice) &&
			!p.inside(atom.Table) {
			return Header
		}
	case namedFooter:
		if l.atEnd(p) && (l.any(p, isCopyright) && !l.any(p, isLongProse) ||
			!l.inContent(p) && l.atPageLevel(p) && !l.any(p, hasPrice) && isFooterName(p)) {
			return Footer
		}
	case namedSidebar:
		if l.isSidebar(p) && (l.isLinkList(p) || l.atEdge(p)) {
			return Sidebar
		}
	case namedBanner:
		if l.title >= 0 && p.end <= l.title && !l.inContent(p) && l.any(p, hasLink) && l.text.of(p) < 600 {
			return Banner
		}
	case namedAd:
		isClassified := !l.any(p, hasLink) && l.any(p, func(b *Block) bool { return b.IsHeading || hasPrice(b) })
		if l.text.of(p) < 400 && p.size() <= 5 && !l.isOneOfMany(p) && !isClassified {
			return Widget
		}
	case namedWidget:
		if l.isWidget(p) {
			return Widget
		}
	case namedDialog:
		return l.dialog(p)
	case namedConsent:
		if l.atEdge(p) && l.text.of(p) < 600 && !l.inContent(p) && l.any(p, mentionsCookies) && !l.any(p, hasPrice) &&
			(p.has(holdsButton) || l.any(p, hasLink) || mentions(p.id+p.class, "banner", "bar")) {
			return Consent
		}
	}
	return ""
}

func isLongProse(b *Block) bool { return b.Unlinked() > 400 }

func isFooterName(p *part) bool {
	return !mentions(p.id+" "+p.class, "card", "table", "post", "entry", "item", "panel", "article", "copyright")
}

// isOneOfMany reports whether a part's neighbour is of its kind, as classified advertisements are.
func (l *layout) isOneOfMany(p *part) bool {
	for _, i := range []int32{p.start - 1, p.end} {
		if i < 0 || int(i) == len(l.blocks) {
			continue
		}
		for other := l.blocks[i].part; other != nil; other = other.parent {
			if other.hint == p.hint && other.class == p.class {
				return true
			}
		}
	}
	return false
}

// isWidget knows share buttons, feedback boxes, sign-up forms and rotating quotations.
func (l *layout) isWidget(p *part) bool {
	if l.hasPriceOrFile(p) || l.text.of(p) > 1500 {
		return false
	}
	if mentions(p.id+" "+p.class, "testimonial", "qotd", "quote") {
		return true
	}
	figures := l.any(p, func(b *Block) bool { return len(b.Links) > 0 && b.hasDigit() })
	return !figures && (p.has(holdsIdentity) || l.isLinkList(p) && !l.any(p, func(b *Block) bool { return len(b.Text) > 60 }))
}

// isRelated knows the lists of other pages that a site suggests, and other boxes that rotate.
func (l *layout) isRelated(p *part) bool {
	first := &l.blocks[p.start]
	titled := p.size() > 1 && len(first.Text) < 60 && first.level != 1 && len(first.Links) == 0 &&
		(first.IsHeading == p.isSection() || p.hint == isAside)
	if p.hint != namedRelated && !titled || l.title < 0 && l.own.before(p) == 0 && l.text.before(p) < l.text.of(p) {
		return false
	}
	label := lang.LabelOf(first.Text)
	if p.hint != namedRelated && !label.Starts(lang.Related) && !label.Starts(lang.Rotating) {
		return false
	}
	if titled && p.size() <= 3 && label.Starts(lang.Rotating) && !l.isBulk(p) {
		return true
	}
	entries := l.count(p, func(b *Block) bool { return b.Entry() != "" })
	others := l.count(p, func(b *Block) bool { return b.Entry() == "" && (b.isProse() || b.hasDigit()) })
	if entries == 0 || others > 0 || l.any(p, (*Block).HasFile) {
		return false
	}
	if titled && label.Starts(lang.Related) {
		return true
	}
	// One "popular" plan among others is no list of suggestions.
	return p.hint == namedRelated && l.blocks[p.end-1].Entry() != first.Entry() && (l.count(p, hasLink) > 1 || !l.any(p, hasPrice))
}

// isStepper knows the links to the page before and the page after, with those pages' titles.
func (l *layout) isStepper(p *part) bool {
	const mostBlocks, mostText = 6, 400
	return p.size() <= mostBlocks && l.text.of(p) <= mostText && !l.isBulk(p) && l.any(p, isStep) && !l.hasPriceOrFile(p) &&
		!l.any(p, (*Block).isProse)
}

// isUnfilledTemplate knows the boxes that wait at the end of the body for a script to fill and show them:
// empty elements around one button.
func (l *layout) isUnfilledTemplate(p *part) bool {
	const fewestBlanks, longestLabel = 3, 30
	b := &l.blocks[p.start]
	return p.size() == 1 && p.blanks >= fewestBlanks && p.container().atom == atom.Body && l.own.after(p) == 0 && l.own.before(p) > 0 &&
		(b.IsControl || b.IsLink()) && len(b.Text) <= longestLabel && !b.hasDigit() && !b.HasFile()
}

// unnamed judges a part that says nothing of itself.
func (l *layout) unnamed(p *part) string {
	const fewestLinks = 3
	if !p.isSection() && !l.holdsTitle(p) && l.isStepper(p) && !l.any(p, func(b *Block) bool { return !b.IsLink() && !isStep(b) }) {
		return Navigation
	}
	if l.isUnfilledTemplate(p) {
		return Controls
	}
	if p.size() < fewestLinks || p.isSection() || l.holdsTitle(p) || l.isBulk(p) && p.end > l.title {
		return ""
	}
	// A table of contents repeats the page's own headings.
	anchors := func(b *Block) bool { return b.IsLink() && len(b.Links) == 0 && !b.IsHeading }
	if (p.atom == atom.Ul || p.atom == atom.Ol || p.atom == atom.Dl) && anchors(&l.blocks[p.start]) &&
		l.count(p, anchors) == p.size() && !l.any(p, hasPrice) {
		return Navigation
	}
	column := p.atom == atom.Td && l.own.of(p.parent)*10 >= l.own.total()*7 && l.text.of(p)*2 < l.text.of(p.parent)
	aboveTitle := l.title >= 0 && l.atTop(p)
	if (column || aboveTitle) && l.isLinkList(p) && l.count(p, hasLink) >= fewestLinks && !l.hasPriceOrFile(p) {
		return Navigation
	}
	return ""
}
