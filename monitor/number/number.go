// Package number reads a number, and its currency, as people write them.
package number

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/width"
)

// What Read's errors wrap.
var (
	ErrNone      = errors.New("the text holds no number")
	ErrSeveral   = errors.New("the text holds more than one number")
	ErrAmbiguous = errors.New("the number is ambiguous")
)

// Number is an amount, perhaps of money.
type Number struct {
	Value    float64
	Currency string // an ISO 4217 code; "" if there is none, or a sign that several share, such as $
}

const (
	arabicDecimal = "\u066b"
	maxLength     = 40 // of a number's digits and marks
)

var (
	// A space groups digits only in threes, and only before the decimals.
	digitsPattern = regexp.MustCompile(`(\d{1,3}(?: \d{3})+(?:[.,\x{66b}]\d+)?|\d+(?:[.,'\x{66b}]\d+)*)(?:\D|$)`)
	// Groups of three, India's of two, or China's of four.
	groupedPattern = regexp.MustCompile(`^(?:\d+|[1-9]\d{0,2}(?:(?:'\d{3})+|(?:'\d\d)+'\d{3})|[1-9]\d{0,3}(?:'\d{4}){2,})$`)
	signAsPoint    = regexp.MustCompile(`(\d)([€$£])(\d\d)\b`) // 12€50
	barePoint      = regexp.MustCompile(`(^|[ (\p{Sc}-])\.(\d)`)
	noCents        = regexp.MustCompile(`^[.,]-+`) // 25.–
)

// Read gives the one number in a text, which may repeat it. The language tag,
// which may be "", decides only where a mark could be either kind, as in 1.250.
func Read(text, languageTag string) (Number, error) {
	text = strings.Join(strings.Fields(strings.Map(toASCII, width.Fold.String(text))), " ")
	text = barePoint.ReplaceAllString(signAsPoint.ReplaceAllString(text, "$1.$3$2"), "${1}0.$2")

	var found *Number
	for start := 0; ; {
		span := digitsPattern.FindStringSubmatchIndex(text[start:])
		if span == nil {
			break
		}
		from, to := start+span[2], start+span[3]
		n, err := readAt(text[:from], text[from:to], text[to:], languageTag)
		switch {
		case err != nil:
			return Number{}, err
		case found != nil && found.Value != n.Value:
			return Number{}, fmt.Errorf("%w: %s and %s", ErrSeveral, format(found.Value), format(n.Value))
		case found == nil || found.Currency == "":
			found = &n
		}
		start = to
	}
	if found == nil {
		return Number{}, ErrNone
	}
	return *found, nil
}

func format(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// toASCII gives one spelling to each digit, dash and grouping mark.
func toASCII(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return r
	case unicode.IsDigit(r):
		// Unicode lays out each script's digits in order, from zero.
		first := r
		for unicode.IsDigit(first - 1) {
			first--
		}
		return '0' + (r-first)%10
	case r == '−' || unicode.Is(unicode.Pd, r):
		return '-'
	case r == '’' || r == 'ʼ' || r == '\u066c':
		return '\''
	case unicode.Is(unicode.Cf, r):
		return -1
	}
	return r
}

func readAt(before, digits, after, languageTag string) (Number, error) {
	if len(digits) > maxLength {
		return Number{}, fmt.Errorf("%w: %.20s… is too long to be one", ErrNone, digits)
	}
	whole, fraction := digits, ""
	if cents := noCents.FindString(after); cents != "" && !strings.Contains(digits, cents[:1]) {
		after = after[len(cents):]
	} else {
		var err error
		if whole, fraction, err = split(digits, languageTag); err != nil {
			return Number{}, err
		}
	}
	grouped := strings.NewReplacer(".", "'", ",", "'", " ", "'").Replace(whole)
	if !groupedPattern.MatchString(grouped) {
		return Number{}, fmt.Errorf("%w: %s", ErrSeveral, digits) // a date, a version or a list
	}
	exponent, after := cutMultiplier(after)
	value, err := strconv.ParseFloat(fmt.Sprintf("%s.%se%d", strings.ReplaceAll(grouped, "'", ""), fraction, exponent), 64)
	if err != nil {
		return Number{}, err
	}

	// A minus stands on either side of the currency, and a hyphen after a word is none.
	rest, negative := strings.CutSuffix(before, "-")
	code, rest, isMoney := cutCurrencyBefore(rest)
	if isMoney && !negative {
		rest, negative = strings.CutSuffix(rest, "-")
	}
	if negative && !endsInWord(rest) {
		value = -value
	}
	if following := currencyAfter(after); following != "" {
		code = following
	}
	return Number{value, code}, nil
}

// split cuts digits at their decimal mark, if they have one.
func split(digits, languageTag string) (whole, fraction string, err error) {
	if whole, fraction, ok := strings.Cut(digits, arabicDecimal); ok && !strings.ContainsAny(fraction, ".,'"+arabicDecimal) {
		return whole, fraction, nil
	}
	last := strings.LastIndexAny(digits, ".,' ")
	if last < 0 {
		return digits, "", nil
	}
	whole, mark, fraction := digits[:last], digits[last:last+1], digits[last+1:]
	switch {
	case mark == "'" || mark == " " || strings.Contains(whole, mark) || strings.Contains(fraction, arabicDecimal):
		return digits, "", nil
	case len(fraction) != 3 || len(whole) > 3 || whole[0] == '0':
		return whole, fraction, nil
	}
	switch grouping, decimal := marksOf(languageTag); mark {
	case decimal:
		return whole, fraction, nil
	case grouping:
		return digits, "", nil
	}
	return "", "", fmt.Errorf("%w: %s may have decimals or thousands, and the page's language does not say which",
		ErrAmbiguous, digits)
}

// marksOf gives the marks that CLDR has for a language, or none.
func marksOf(languageTag string) (grouping, decimal string) {
	tag, err := language.Parse(strings.TrimSpace(languageTag))
	if _, confidence := tag.Base(); err != nil || confidence != language.Exact {
		return "", ""
	}
	if tag, err = tag.SetTypeForKey("nu", "latn"); err != nil {
		return "", ""
	}
	marks := strings.FieldsFunc(message.NewPrinter(tag).Sprintf("%.1f", 1234567.5), unicode.IsDigit)
	if len(marks) < 2 {
		return "", ""
	}
	return marks[0], marks[len(marks)-1]
}
