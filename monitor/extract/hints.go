package extract

import (
	"slices"
	"strings"

	"whatsnew/monitor/text"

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
)

func hintOf(n *html.Node, a *attributes) hint {
	if h := hintOfRole(a.role); h != noHint {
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
	h := max(hintOfName(a.id), hintOfName(a.testID))
	for name := range strings.FieldsSeq(a.class) {
		h = max(h, hintOfName(name))
	}
	if h != isAlert && floats(a) {
		h = max(h, namedDialog)
	}
	if n.DataAtom == 0 {
		h = max(h, hintOfName(n.Data))
	}
	return h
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
	}
	return noHint
}

// floats reports whether an element lies over the page and not in it.
func floats(a *attributes) bool {
	// Alone, the class "fixed" may as well be the state of a bug.
	isUtility := strings.Contains(a.class, "fixed") && slices.Contains(strings.Fields(a.class), "fixed") &&
		text.ContainsAny(a.class, "inset-", "bottom-", "z-")
	return a.modal || strings.Contains(a.style, "position:fixed") || isUtility
}
