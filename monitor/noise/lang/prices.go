package lang

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	signsBefore = "$€£¥₹₽₩₺₪"
	signsAfter  = signsBefore + "円元원"
)

// The names of currencies, in lower case, and whether each may stand before an amount too.
var currencies = map[string]bool{
	"usd": true, "eur": true, "gbp": true, "chf": true, "jpy": true, "cad": true, "aud": true, "rs": true,
	"sek": false, "nok": false, "dkk": false, "pln": false, "czk": false, "kr": false, "euro": false, "euros": false, "dollar": false,
	"dollars": false, "pounds": false, "lei": false, "ft": false, "tl": false, "zł": false, "kč": false, "руб": false, "рублей": false,
}

// HasPrice reports whether a text names an amount of money.
func HasPrice(s string) bool {
	for i := range len(s) {
		if isDigitAt(s, i) && (!isDigitAt(s, i-1) && currencyBefore(s[:i]) > 0 || !isDigitAt(s, i+1) && currencyAfter(s[i+1:]) > 0) {
			return true
		}
	}
	return false
}

// currencyBefore returns the length of the currency that a text ends with, as "US$" or "EUR " do, or 0.
func currencyBefore(s string) int {
	const longestCountry = 2
	rest := strings.TrimSuffix(s, " ")
	if last, size := utf8.DecodeLastRuneInString(rest); size > 0 && strings.ContainsRune(signsBefore, last) {
		rest = rest[:len(rest)-size]
		if bare := strings.TrimRightFunc(rest, unicode.IsLetter); len(rest)-len(bare) <= longestCountry {
			rest = bare
		}
		return len(s) - len(rest)
	}
	if strings.HasSuffix(rest, "s.") { // Rs.
		rest = rest[:len(rest)-1]
	}
	bare := strings.TrimRightFunc(rest, unicode.IsLetter)
	if name := rest[len(bare):]; len(name) <= len("usd") && currencies[strings.ToLower(name)] {
		return len(s) - len(bare)
	}
	return 0
}

// currencyAfter returns the length of the currency that a text starts with, as " €" or ",- Kč" do, or 0.
func currencyAfter(s string) int {
	rest := s
	if cents := strings.TrimLeft(s, ",."); len(cents) == len(s)-1 && (strings.HasPrefix(cents, "-") || strings.HasPrefix(cents, "–")) {
		rest = strings.TrimLeft(cents, "-–")
	}
	rest = strings.TrimPrefix(rest, " ")
	if first, size := utf8.DecodeRuneInString(rest); size > 0 && strings.ContainsRune(signsAfter, first) {
		return len(s) - len(rest) + size
	}
	tail := strings.TrimLeftFunc(rest, unicode.IsLetter)
	if _, found := currencies[strings.ToLower(rest[:len(rest)-len(tail)])]; found {
		return len(s) - len(tail)
	}
	return 0
}
