package robots

import (
	"strings"
	"unicode"
)

// Directives reads X-Robots-Tag values and the contents of robots meta tags.
// What follows another crawler's name, as in "googlebot: noindex", is not for us.
func Directives(values ...string) (noindex, nofollow bool) {
	for _, value := range values {
		forUs := true
		for directive := range strings.SplitSeq(strings.ToLower(value), ",") {
			if name, rest, found := strings.Cut(directive, ":"); found && isAgentName(strings.TrimSpace(name)) {
				name = strings.TrimSpace(name)
				forUs, directive = name == Agent || name == "robots" || name == "*", rest
			}
			if !forUs {
				continue
			}
			// The value in "max-image-preview: none" is not the directive "none".
			directive, _, _ = strings.Cut(directive, ":")
			for word := range strings.FieldsFuncSeq(directive, func(r rune) bool { return r == ';' || unicode.IsSpace(r) }) {
				noindex = noindex || word == "noindex" || word == "none"
				nofollow = nofollow || word == "nofollow" || word == "none"
			}
		}
	}
	return noindex, nofollow
}

// isAgentName tells a crawler's name from a directive that takes a value, and from the hour of a date.
func isAgentName(name string) bool {
	return !strings.HasPrefix(name, "max-") && name != "unavailable_after" && !strings.Contains(name, " ")
}
