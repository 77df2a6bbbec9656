package extract

import (
	"strings"

	"whatsnew/monitor/phrase"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A hint is what an element says of itself. Hints from class names and ids are
// often wrong (a restaurant's menu, a card's footer), so they count only where
// what the element holds bears them out.
type hint uint8

const (
	noHint hint = iota

	// From the element's name or role.
	isMain
	isNav
	isHeader
	isFooter
	isAside
	isDialog
	isChooser
	isForm
	isNoscript
	isAlert

	// From its class or id. Of several, the last one listed here counts.
	namedHeader
	namedBanner
	namedWidget
	namedRelated
	namedSidebar
	namedNav
	namedFooter
	namedAd
	namedDialog
	namedConsent

	namedClock
	namedCounter
)

func hintOf(n *html.Node, role, id, class string) hint {
	if h := hintOfRole(role); h != noHint {
		return h
	}
	switch n.DataAtom {
	case atom.Html, atom.Body:
		return noHint
	case atom.Main:
		return isMain
	case atom.Nav:
		return isNav
	case atom.Header:
		return isHeader
	case atom.Footer:
		return isFooter
	case atom.Aside:
		return isAside
	case atom.Dialog:
		return isDialog
	case atom.Select, atom.Datalist:
		return isChooser
	case atom.Form:
		return isForm
	case atom.Noscript:
		return isNoscript
	}
	h := max(hintOfName(id), hintOfName(attribute(n, "data-testid")))
	for name := range strings.FieldsSeq(class) {
		h = max(h, hintOfName(name))
	}
	if h != isAlert && floats(n, class) {
		h = max(h, namedDialog)
	}
	if n.DataAtom == 0 {
		h = max(h, hintOfName(n.Data))
	}
	return h
}

// floats reports whether an element lies over the page and not in it.
func floats(n *html.Node, class string) bool {
	if style := attribute(n, "style"); phrase.ContainsAny(style, "position:fixed", "position: fixed") || attribute(n, "aria-modal") == "true" {
		return true
	}
	// Alone, the class "fixed" may as well be the state of a bug.
	return strings.Contains(" "+class+" ", " fixed ") && phrase.ContainsAny(class, "inset-", "bottom-", "z-")
}

func hintOfRole(role string) hint {
	switch role {
	case "main":
		return isMain
	case "navigation", "menu", "menubar", "search", "toolbar":
		return isNav
	case "banner":
		return isHeader
	case "contentinfo":
		return isFooter
	case "complementary":
		return isAside
	case "dialog", "alertdialog":
		return isDialog
	case "listbox", "combobox":
		return isChooser
	case "alert":
		return isAlert
	}
	return noHint
}

// hintOfName reads a name such as site-footer, cookieBar or Nav_item.
func hintOfName(name string) hint {
	h := noHint
	var buffer [16]byte
	word := buffer[:0]
	for i := 0; i <= len(name); i++ {
		c := byte(' ')
		if i < len(name) {
			c = name[i]
		}
		if c == '[' || c == ':' {
			return noHint // a utility class that mentions another element
		}
		letter := 'a' <= c|0x20 && c|0x20 <= 'z'
		if len(word) > 0 && (!letter || c < 'a' && name[i-1] >= 'a') {
			switch string(word) {
			case "has", "with", "without", "no", "category", "tag":
				return h // what follows describes the content, not the element
			}
			h, word = max(h, hintOfWord(word)), word[:0]
		}
		if letter && len(word) < len(buffer) {
			word = append(word, c|0x20)
		}
	}
	return h
}

func hintOfWord(word []byte) hint {
	switch string(word) {
	case "alert", "emergency":
		return isAlert
	case "header", "masthead", "topbar":
		return namedHeader
	case "banner", "promo", "promotion", "announcement":
		return namedBanner
	case "share", "sharing", "social", "newsletter", "subscribe", "feedback", "helpful", "chat", "chatbot", "captcha", "recaptcha",
		"intercom", "userway", "accessibe", "addthis", "goog":
		return namedWidget
	case "testimonial", "testimonials", "rotator", "rotating", "random", "qotd":
		return namedWidget
	case "related", "recommended", "recommendations", "popular", "trending", "upsell", "upsells", "similar", "suggested", "outbrain", "taboola":
		return namedRelated
	case "sidebar", "sphinxsidebar", "leftcol", "rightcol", "rail":
		return namedSidebar
	case "nav", "navbar", "navigation", "navheader", "navfooter", "navbox", "subnav", "sidenav", "topnav", "mainnav", "menu", "menubar",
		"submenu", "mainmenu", "megamenu", "breadcrumb", "breadcrumbs", "pagination", "pager", "paging",
		"paginator", "prev", "prevnext", "pagenav", "locale", "tagcloud":
		return namedNav
	case "footer", "colophon", "copyright":
		return namedFooter
	case "ad", "ads", "advert", "adverts", "advertisement", "adsbygoogle", "adslot", "sponsored":
		return namedAd
	case "modal", "modals", "modalbox", "popup", "dialog", "lightbox", "toast", "offcanvas", "announcer":
		return namedDialog
	case "cookie", "cookies", "cookiebar", "cookiebanner", "cookieconsent", "cookiebot", "consent", "gdpr", "cmp", "onetrust",
		"didomi", "osano", "truste", "usercentrics", "cookieyes", "cky", "cmplz", "axeptio", "tarteaucitron", "klaro":
		return namedConsent
	case "clock", "countdown", "servertime":
		return namedClock
	case "views", "viewcount", "pageviews", "hits", "hitcounter", "visitorcount":
		return namedCounter
	}
	return noHint
}

// stampOf returns the kind of stamp that an element's numbers are, if any. A
// name must end in the word: "views-field" is the markup of a list, and an
// "icon-clock" stands beside opening hours.
func stampOf(h hint, id, class string) string {
	if h < namedClock {
		return ""
	}
	for name := range strings.FieldsSeq(strings.ToLower(id + " " + class)) {
		switch strings.NewReplacer("-", "", "_", "").Replace(name) {
		case "clock", "liveclock", "siteclock", "countdown", "servertime":
			return Clock
		case "views", "viewcount", "viewscount", "postviews", "numviews", "pageviews", "hits", "hitcounter", "visitorcount":
			return Counter
		}
	}
	return ""
}

func isBlock(a atom.Atom) bool {
	switch a {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Button, atom.Caption, atom.Center,
		atom.Datalist, atom.Dd, atom.Details, atom.Dialog, atom.Dir, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption,
		atom.Figure, atom.Footer, atom.Form, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Header, atom.Hgroup,
		atom.Legend, atom.Li, atom.Listing, atom.Main, atom.Marquee, atom.Menu, atom.Nav, atom.Noscript, atom.Ol, atom.Optgroup,
		atom.Option, atom.P, atom.Pre, atom.Section, atom.Select, atom.Summary, atom.Table, atom.Tbody, atom.Td, atom.Textarea,
		atom.Tfoot, atom.Th, atom.Thead, atom.Tr, atom.Ul, atom.Xmp:
		return true
	}
	return false
}

// wrapsBlocks reports whether an inline element is used as a block, as the link around a card is.
func wrapsBlocks(n *html.Node) bool {
	for child := range n.ChildNodes() {
		if isBlock(child.DataAtom) {
			return true
		}
	}
	return false
}

func headingLevel(a atom.Atom) uint8 {
	switch a {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return a.String()[1] - '0'
	}
	return 0
}
