package extract

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"whatsnew/monitor/scope"
)

// ExtraKind is the kind of an Extra.
type ExtraKind uint8

// The kinds of extra.
const (
	Picture ExtraKind = iota
	Embed
	Fact // from schema.org data
)

// Extra is something in the content that is not text: a picture, an embedded thing, a fact for machines.
type Extra struct {
	Kind    ExtraKind
	Text    string // how a change shows it
	Key     string // equal for the same thing
	URL     string
	Before  int // the block that follows it
	Section *Section
	part    *part
	link    string // where a picture leads
}

func pictureOf(url, alt string) Extra {
	return Extra{Kind: Picture, URL: url, Key: scope.PictureTarget(url), Text: strings.TrimSpace(alt + " [picture: " + scope.Name(url) + "]")}
}

func embedOf(url, title string) Extra {
	return Extra{Kind: Embed, URL: url, Key: scope.Target(url), Text: strings.TrimSpace(title + " [embedded: " + url + "]")}
}

// pictureSource returns the address of an image's picture as written, also where scripts load it late.
func pictureSource(n *html.Node) string {
	var source, candidates string
	for _, a := range n.Attr {
		switch value := strings.TrimSpace(a.Val); {
		case strings.HasPrefix(value, "data:"):
		case a.Key == "src":
			source = cmp.Or(source, value)
		case a.Key == "data-src", a.Key == "data-lazy-src", a.Key == "data-original", a.Key == "data-lazy":
			source = cmp.Or(value, source)
		case strings.HasSuffix(a.Key, "srcset"):
			candidates, _, _ = strings.Cut(value, " ")
		}
	}
	return cmp.Or(source, strings.TrimSuffix(candidates, ","))
}

func isPictureFile(url string) bool { return scope.TypeOf(url) == scope.Picture }

// isSmall reports whether an element declares a size that no picture has.
func isSmall(n *html.Node) bool {
	const largestIcon = 64
	size := -1
	for _, key := range [...]string{"width", "height"} {
		if pixels, err := strconv.Atoi(strings.TrimSuffix(attribute(n, key), "px")); err == nil {
			size = max(size, pixels)
		} else if attribute(n, key) != "" {
			return false
		}
	}
	return 0 <= size && size <= largestIcon
}

// isIcon knows icons, avatars, placeholders and counting pixels.
func isIcon(n *html.Node, a *attributes, url string) bool {
	if isSmall(n) || a.decorative || a.role == "presentation" || a.states&isHidden != 0 {
		return true
	}
	_, path, _ := scope.Split(url)
	for word := range strings.FieldsFuncSeq(strings.ToLower(a.class+" "+path), func(r rune) bool { return r < 'a' || r > 'z' }) {
		switch word {
		case "icon", "icons", "emoji", "avatar", "avatars", "spacer", "pixel", "placeholder", "spinner", "logo", "badge":
			return true
		}
	}
	described := attribute(n, "width") != "" || hasAncestor(n, atom.Figure)
	if strings.HasSuffix(path, ".svg") {
		return !described
	}
	return !isPictureFile(url) && !described && attribute(n, "alt") == ""
}

// placeExtras keeps the extras that are in the content, once each, and gives them their sections.
func placeExtras(doc *Document) {
	seen, linked := map[string]bool{}, map[string]bool{}
	if slices.ContainsFunc(doc.Extras, func(e Extra) bool { return e.link != "" }) {
		for i := range doc.Blocks {
			for _, link := range doc.Blocks[i].Links {
				linked[link.URL] = true
			}
		}
	}
	doc.Extras = slices.DeleteFunc(doc.Extras, func(e Extra) bool {
		isThumbnail := linked[e.link] && !isPictureFile(e.link) // words lead where it does
		drop := seen[e.Key] || isThumbnail || e.Kind != Fact && !doc.Selected && !doc.Strict && !isInContent(doc, e)
		seen[e.Key] = seen[e.Key] || !drop
		return drop
	})
	for i := range doc.Extras {
		if e := &doc.Extras[i]; e.Kind != Fact && e.Before > 0 {
			above := &doc.Blocks[min(e.Before, len(doc.Blocks))-1]
			if e.Section = above.Section; above.IsHeading && above.Surroundings == "" {
				e.Section = &Section{Heading: above.Text, Parent: above.Section}
			}
		}
	}
}

// isInContent judges an extra by the nearest element around it that holds text.
func isInContent(d *Document, e Extra) bool {
	p, inMain := e.part, false
	for ; p.parent != nil && p.size() == 0; p = p.parent {
		inMain = inMain || p.hint == isMain
		if p.hint > isMain && p.hint != isNoscript && !inMain &&
			(p.hint != isHeader && p.hint != namedBanner || !p.inside(atom.Main, atom.Article)) {
			return false
		}
	}
	if inMain || p.size() == 0 {
		return true
	}
	if p.has(holdsMain) && !p.isInMain() {
		return false
	}
	// Of its neighbours there, one must be content, and not all of them teasers.
	isContent := func(i int) bool {
		if i < int(p.start) || i >= int(p.end) {
			return false
		}
		b := &d.Blocks[i]
		return b.Surroundings == "" && (b.Entry() == "" || b.Record.part.size() < p.size() || p.atom == atom.P)
	}
	return isContent(e.Before-1) || isContent(e.Before)
}
