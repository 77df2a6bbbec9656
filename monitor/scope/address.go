package scope

import (
	"net/netip"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// MaxURL is the length in bytes of the longest address that is watched.
const MaxURL = 4096

// Split cuts a canonical URL into its origin, its path and its query, the last without "?".
func Split(url string) (origin, path, query string) {
	origin = Origin(url)
	path, query, _ = strings.Cut(url[len(origin):], "?")
	return origin, path, query
}

// Origin returns the scheme, host and port of a canonical URL, with no final slash.
func Origin(url string) string {
	start := strings.IndexByte(url, ':') + len("://")
	if start > len(url) {
		return url
	}
	if end := strings.IndexByte(url[start:], '/'); end >= 0 {
		return url[:start+end]
	}
	return url
}

// Host returns the name or address in a canonical URL, with no port or brackets.
func Host(url string) string {
	host := authority(url)
	if address, isIPv6 := strings.CutPrefix(host, "["); isIPv6 {
		host, _, _ = strings.Cut(address, "]")
		return host
	}
	host, _, _ = strings.Cut(host, ":")
	return host
}

func authority(url string) string {
	_, hostAndPort, _ := strings.Cut(Origin(url), "://")
	return hostAndPort
}

// SameDomain reports whether two URLs are under one registrable domain,
// as www.example.org and docs.example.org are.
func SameDomain(a, b string) bool {
	return domain(Host(a)) == domain(Host(b))
}

func domain(host string) string {
	host = strings.TrimSuffix(host, ".")
	if _, err := netip.ParseAddr(host); err == nil {
		return host
	}
	if registrable, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return registrable
	}
	return host
}

// leaf returns the last segment of a path, less its parameters.
func leaf(path string) string {
	name, _, _ := strings.Cut(path[strings.LastIndexByte(path, '/')+1:], ";")
	return name
}

// extension returns what follows the last dot of a path's leaf, in lower case.
func extension(path string) string {
	name := leaf(path)
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 {
		return ""
	}
	return strings.ToLower(name[dot+1:])
}

// folder returns a path up to and including its last slash.
func folder(path string) string {
	return path[:strings.LastIndexByte(path, '/')+1]
}

// parameters yields the name and value of each pair in a query.
func parameters(query string) func(yield func(name, value string) bool) {
	return func(yield func(name, value string) bool) {
		for pair := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' || r == ';' }) {
			name, value, _ := strings.Cut(pair, "=")
			if !yield(name, value) {
				return
			}
		}
	}
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isHex(c byte) bool    { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }

// consistsOf reports whether s has at least one byte, and only bytes of a class.
func consistsOf(s string, class func(byte) bool) bool {
	for i := range len(s) {
		if !class(s[i]) {
			return false
		}
	}
	return s != ""
}

func isNumber(s string) bool { return consistsOf(s, isDigit) }

// SameAddress reports whether two URLs differ in nothing but the scheme, a subdomain or the port.
func SameAddress(a, b string) bool {
	return a[len(Origin(a)):] == b[len(Origin(b)):] && SameDomain(a, b)
}
