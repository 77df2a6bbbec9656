package scope

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Key returns the identity of the page at a canonical URL. Addresses that differ
// only in percent-encoding, in the order of their parameters or, for files, in
// signatures and cache-busters have one key. Keys are stored: what they are
// computed from must not change between releases.
func Key(url string) uint64 {
	if strings.IndexByte(url, '?') < 0 && strings.IndexByte(url, '%') < 0 {
		return xxhash.Sum64String(url)
	}
	origin, path, query := Split(FileLink(url))
	pairs := strings.FieldsFunc(decodeQuery(query), func(r rune) bool { return r == '&' })
	// Stable and by name alone, because the order of a repeated parameter's values can matter.
	slices.SortStableFunc(pairs, func(a, b string) int {
		a, _, _ = strings.Cut(a, "=")
		b, _, _ = strings.Cut(b, "=")
		return strings.Compare(a, b)
	})
	return xxhash.Sum64String(withQuery(origin+decodePath(path), strings.Join(pairs, "&")))
}

func decodePath(path string) string { return decode(path, "%/;?") }

func decodeQuery(query string) string { return decode(strings.ReplaceAll(query, "+", " "), "%&=;+") }

// decode undoes percent-encoding, except of the delimiters that it would turn into structure.
func decode(s, delimiters string) string {
	if strings.IndexByte(s, '%') < 0 {
		return s
	}
	decoded := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if !isEscape(s[i:]) {
			decoded = append(decoded, s[i])
			continue
		}
		c, _ := strconv.ParseUint(s[i+1:i+3], 16, 8)
		if strings.IndexByte(delimiters, byte(c)) >= 0 {
			decoded = append(decoded, strings.ToUpper(s[i:i+3])...)
		} else {
			decoded = append(decoded, byte(c))
		}
		i += 2
	}
	return string(decoded)
}

// isEscape reports whether s starts with a percent-encoded byte.
func isEscape(s string) bool {
	return len(s) >= 3 && s[0] == '%' && isHex(s[1]) && isHex(s[2])
}
