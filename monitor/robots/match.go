package robots

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/temoto/robotstxt"

	"whatsnew/monitor/scope"
	"whatsnew/monitor/text"
)

const (
	// maxWork bounds one check: the sum, over the wildcard patterns that come
	// close to matching, of pattern length times address length.
	maxWork = 1 << 20
	// anchor starts both pattern and address, and can occur nowhere else in them.
	// Without it the library lets a wildcard pattern match in the middle of a path.
	anchor = "/^"
)

type rule struct {
	allow   bool
	line    int
	written string
	pattern string   // normalised
	parts   []string // what lies between the wildcards
	matcher func() *robotstxt.Group
}

func newRule(allow bool, written string, line int) *rule {
	value := written
	if strings.HasPrefix(value, "http://") || strings.HasPrefix(value, "https://") {
		value = value[len(scope.Origin(value)):]
	}
	if !strings.HasPrefix(value, "/") && !strings.HasPrefix(value, "*") {
		value = "/" + value
	}
	value, atEnd := strings.CutSuffix(value, "$")
	r := &rule{allow: allow, line: line, written: written, parts: strings.Split(value, "*")}
	for i, part := range r.parts {
		r.parts[i] = normalise(part)
	}
	r.pattern = strings.Join(r.parts, "*")
	if atEnd {
		r.pattern += "$"
	}
	r.matcher = sync.OnceValue(r.compile)
	return r
}

// compile gives the library a file of this rule alone. It returns nil if the pattern is too much for it.
func (r *rule) compile() *robotstxt.Group {
	file, err := robotstxt.FromString("User-agent: *\nDisallow: " + anchor + r.pattern + "\n")
	if err != nil {
		return nil
	}
	return file.FindGroup("*")
}

// rank puts longer patterns first and, of two as long, the one that allows.
func (r *rule) rank() int {
	if r.allow {
		return 2*len(r.pattern) + 1
	}
	return 2 * len(r.pattern)
}

// mayMatch is a quick test that every match passes. It spares compiling the rules that are far off.
func (r *rule) mayMatch(target string) bool {
	if !strings.HasPrefix(target, r.parts[0]) {
		return false
	}
	for _, part := range r.parts[1:] {
		if !strings.Contains(target, part) {
			return false
		}
	}
	return true
}

func (r *rule) String() string {
	key := "Disallow"
	if r.allow {
		key = "Allow"
	}
	return fmt.Sprintf("line %d: %s: %.200s", r.line, key, text.Clean(r.written))
}

// Allows reports whether a canonical URL may be fetched, and the line that
// decides it, if one does: "line 2: Disallow: /private".
func (rs *Rules) Allows(url string) (ok bool, line string) {
	if len(rs.rules) == 0 {
		return true, ""
	}
	target := normalise(url[len(scope.Origin(url)):])
	if target == "/robots.txt" {
		return true, ""
	}
	work := 0
	for _, r := range rs.rules {
		if !r.mayMatch(target) {
			continue
		}
		if work += (len(r.pattern) - len(r.parts[0])) * len(target); work > maxWork || r.matcher() == nil {
			return false, r.String() + " (too many wildcards to work out, so taken to forbid)"
		}
		if !r.matcher().Test(anchor + target) { // its one rule forbids what it matches
			return r.allow, r.String()
		}
	}
	return true, ""
}

// normalise writes each octet one way (RFC 9309, 2.2.2): unreserved characters
// plain, delimiters as they came, and the rest, with * and $, as %XX.
func normalise(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r > 0x7f || !isUnreserved(byte(r)) && !isDelimiter(byte(r)) }) {
		return s
	}
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		c, encoded := s[i], false
		if c == '%' && i+2 < len(s) {
			if octet, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c, encoded = byte(octet), true
				i += 2
			}
		}
		if isUnreserved(c) || isDelimiter(c) && !encoded {
			b.WriteByte(c)
		} else {
			const hex = "0123456789ABCDEF"
			b.Write([]byte{'%', hex[c>>4], hex[c&0xf]})
		}
	}
	return b.String()
}

func isUnreserved(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '-' || c == '.' || c == '_' || c == '~'
}

// isDelimiter leaves out the apostrophe, which browsers encode in a query but not in a path.
func isDelimiter(c byte) bool { return strings.IndexByte("/?:@!&()+,;=[]", c) >= 0 }
