package number

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/currency"
)

// signs are the ways to write a currency other than its code, a longer one before
// one that it contains. The code is "" where several currencies share the sign.
var signs = []struct{ sign, code string }{
	{"US$", "USD"}, {"US $", "USD"}, {"CA$", "CAD"}, {"AU$", "AUD"}, {"A$", "AUD"}, {"NZ$", "NZD"}, {"HK$", "HKD"},
	{"S$", "SGD"}, {"NT$", "TWD"}, {"MX$", "MXN"}, {"R$", "BRL"}, {"JP¥", "JPY"}, {"CN¥", "CNY"}, {"E£", "EGP"},
	{"€", "EUR"}, {"euro", "EUR"}, {"euros", "EUR"}, {"Euro", "EUR"}, {"£", "GBP"}, {"円", "JPY"},
	{"₹", "INR"}, {"₩", "KRW"}, {"원", "KRW"}, {"₽", "RUB"}, {"₴", "UAH"}, {"грн", "UAH"},
	{"₺", "TRY"}, {"TL", "TRY"}, {"₪", "ILS"},
	{"₫", "VND"}, {"฿", "THB"}, {"₱", "PHP"}, {"₦", "NGN"}, {"₸", "KZT"}, {"₾", "GEL"}, {"৳", "BDT"}, {"zł", "PLN"},
	{"Kč", "CZK"}, {"Ft", "HUF"}, {"Rp", "IDR"}, {"RM", "MYR"},
	{"$", ""}, {"¥", ""}, {"kr", ""},
}

// multipliers are what may follow a number, in any case, with its power of ten.
// "m" may be metres, and "billion" differs between languages.
var multipliers = []struct {
	word     string
	exponent int
}{
	{"thousand", 3}, {"million", 6}, {"millions", 6}, {"millionen", 6}, {"millones", 6}, {"mio", 6}, {"mln", 6},
	{"bn", 9}, {"mrd", 9}, {"lakh", 5}, {"crore", 7}, {"万", 4}, {"萬", 4}, {"만", 4}, {"億", 8}, {"亿", 8},
}

// isWordPart is false for scripts that put no space between words.
func isWordPart(r rune) bool {
	return unicode.IsDigit(r) || unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic)
}

func endsInWord(text string) bool {
	r, _ := utf8.DecodeLastRuneInString(text)
	return isWordPart(r)
}

func startsWord(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return isWordPart(r)
}

// hasWordPrefix says whether text starts with word, and not with a longer one.
func hasWordPrefix(text, word string) bool {
	return strings.HasPrefix(text, word) && (!endsInWord(word) || !startsWord(text[len(word):]))
}

func cutMultiplier(after string) (exponent int, rest string) {
	if hasWordPrefix(after, "k") {
		return 3, after[1:]
	}
	trimmed := strings.TrimPrefix(after, " ")
	for _, m := range multipliers {
		if start := trimmed[:min(len(m.word), len(trimmed))]; strings.EqualFold(start, m.word) &&
			hasWordPrefix(trimmed, start) {
			return m.exponent, strings.TrimPrefix(trimmed[len(start):], ".")
		}
	}
	return 0, after
}

func isCode(text string) bool {
	_, err := currency.ParseISO(text)
	return err == nil && text == strings.ToUpper(text)
}

func cutCurrencyBefore(before string) (code, rest string, found bool) {
	text := strings.TrimSuffix(before, " ")
	if cut := len(text) - 3; cut >= 0 && isCode(text[cut:]) && !endsInWord(text[:cut]) {
		return text[cut:], text[:cut], true
	}
	for _, s := range signs {
		if rest, ok := strings.CutSuffix(text, s.sign); ok && (!startsWord(s.sign) || !endsInWord(rest)) {
			if s.code == "" { // USD $5
				if word := strings.TrimSuffix(rest, " "); len(word) >= 3 && isCode(word[len(word)-3:]) {
					return cutCurrencyBefore(word)
				}
			}
			return s.code, rest, true
		}
	}
	return "", before, false
}

func currencyAfter(after string) string {
	after = strings.TrimLeft(after, " $") // 5 $ CAD
	if len(after) >= 3 && isCode(after[:3]) && !startsWord(after[3:]) {
		return after[:3]
	}
	for _, s := range signs {
		if hasWordPrefix(after, s.sign) {
			return s.code
		}
	}
	return ""
}
