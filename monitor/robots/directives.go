package robots

import (
	"strings"
	"unicode"
)

// Said is what a page asks of robots.
type Said struct {
	NoIndex, NoFollow bool
	NotForUs          bool // its noindex names whatsnew
}

// Directives reads X-Robots-Tag values and the contents of robots meta tags.
// What follows another crawler's name, as in "googlebot: noindex", is not for us.
func Directives(values ...string) (said Said) {
	for _, value := range values {
		forUs, byName := true, false
		for directive := range strings.SplitSeq(strings.ToLower(value), ",") {
			if name, rest, found := strings.Cut(directive, ":"); found && isAgentName(strings.TrimSpace(name)) {
				name = strings.TrimSpace(name)
				forUs, byName, directive = name == Agent || name == "robots" || name == "*", name == Agent, rest
			}
			if !forUs {
				continue
			}
			// The value in "max-image-preview: none" is not the directive "none".
			directive, _, _ = strings.Cut(directive, ":")
			for word := range strings.FieldsFuncSeq(directive, func(r rune) bool { return r == ';' || unicode.IsSpace(r) }) {
				noindex := word == "noindex" || word == "none"
				said.NoIndex, said.NotForUs = said.NoIndex || noindex, said.NotForUs || noindex && byName
				said.NoFollow = said.NoFollow || word == "nofollow" || word == "none"
			}
		}
	}
	return said
}

// isAgentName tells a crawler's name from a directive that takes a value, and from the hour of a date.
func isAgentName(name string) bool {
	return !strings.HasPrefix(name, "max-") && name != "unavailable_after" && !strings.Contains(name, " ")
}
