package scope

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
)

// Reason is why a link is left out of a site. The values are stored and shown.
type Reason string

// The reasons. Refuses gives all but the last four, which a pass decides.
const (
	Outside     Reason = "outside"
	OtherHost   Reason = "other_host"
	Excluded    Reason = "excluded"
	NotIncluded Reason = "not_included"
	Action      Reason = "action"
	OtherView   Reason = "other_view"
	Trap        Reason = "trap"
	Asset       Reason = "asset"
	TooLong     Reason = "too_long"
	TooDeep     Reason = "too_deep"
	Robots      Reason = "robots"
	NoFollow    Reason = "nofollow"
	MaxPages    Reason = "max_pages"
)

// Explain says why one address is not watched, and what would change that.
func (r Reason) Explain() string {
	explanation, _ := r.words()
	return explanation
}

// Summary says that count links were left out for this reason.
func (r Reason) Summary(count int) string {
	_, summary := r.words()
	if count == 1 {
		return "1 link " + strings.Replace(summary, " them", " it", 1)
	}
	return humanize.Comma(int64(count)) + " links " + summary
}

func (r Reason) words() (explanation, summary string) {
	const ownSite = "; add it as a site of its own to watch it"
	switch r {
	case Outside:
		return "it is outside the scope, the start URL's path; `scope: host` follows it",
			"outside the scope; `scope: host` follows them"
	case OtherHost:
		return "it is outside the scope, on another host, port or scheme" + ownSite + ", or name its host in `document_hosts` if it is a document",
			"to other hosts; `document_hosts` follows those to documents"
	case Excluded:
		return "it matches a pattern in `exclude`", "left out by `exclude`"
	case NotIncluded:
		return "it matches no pattern in `include`", "not matched by `include`"
	case Action:
		return "it looks like an action (log out, add to cart, reply, delete, or rel=nofollow with a query)" + ownSite,
			"to actions such as log out or add to cart"
	case OtherView:
		return "it is the history, an old revision, the source or the printable form of another page" + ownSite,
			"to histories, old revisions and printable forms"
	case Trap:
		return "it looks like part of a trap (a far-off calendar page, a combination of filters or a path that repeats itself)" + ownSite,
			"into traps: far-off calendar pages, combinations of filters, repeating paths"
	case Asset:
		return "it is an image, media, a style, a script or a font" + ownSite, "to images, media, styles, scripts or fonts"
	case TooLong:
		return fmt.Sprintf("its address is longer than %d bytes", MaxURL), fmt.Sprintf("longer than %d bytes", MaxURL)
	case TooDeep:
		return "it is more links away from the start page than `depth` allows", "beyond the depth; a greater `depth` follows them"
	case Robots:
		return "robots.txt forbids it; `robots: ignore` is for a site that you own", "forbidden by robots.txt"
	case NoFollow:
		return "the page that links to it says nofollow; `robots: ignore` is for a site that you own", "on pages that say nofollow"
	case MaxPages:
		return "the site has reached `max_pages`", "over the page limit; a greater `max_pages` follows them"
	}
	return string(r), string(r)
}
