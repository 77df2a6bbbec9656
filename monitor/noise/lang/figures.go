package lang

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"whatsnew/monitor/text"
)

// Kind is the kind of a figure.
type Kind uint8

// The kinds of figure.
const (
	Number  Kind = iota
	Price        // with its currency
	Version      // 2.4.1
	Code         // a long run of hexadecimal digits
	Time         // a date, a time of day or both
	Age          // 5 minutes ago
	AgeWord      // yesterday; such a word may mean something else in another language
)

// Figure is a value in a text, which people read as one thing.
type Figure struct {
	Kind       Kind
	Start, End int
	Value      float64 // of a Number, or an age in seconds
	Moment             // of a Time
}

var (
	codePattern      = text.Pattern(`^(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{7,64})\b`)
	versionPattern   = text.Pattern(`^\d+(?:\.\d+){2,}(?:-?(?:rc|alpha|beta|pre)\.?\d*)?`)
	numberPattern    = text.Pattern(`^(?:\d{1,3}(?:[ '’]\d{3})+\b|\d+)(?:[.,]\d+)*(?:[km]\b|万)?`)
	thousandsMark    = text.Pattern(`^\d{1,3}(?:[.,]\d{3})+$`)
	earlierPartOfAge = text.Pattern(`^ ?\pL+,? (?:\pL{1,3} )?$`)
)

// Figures finds the figures in a text, in order.
func Figures(s string) (figures []Figure) {
	s = lower(s)
	end := 0
	for at, word := range text.Words(s) {
		if at < end {
			continue
		}
		figure, found := figureAt(s, at, word)
		if !found {
			continue
		}
		figure.Start, end = max(figure.Start, end), figure.End
		if last := len(figures) - 1; last >= 0 && figures[last].absorb(figure, s[figures[last].End:figure.Start]) {
			continue
		}
		figures = append(figures, figure)
	}
	return figures
}

// lower keeps every offset, which strings.ToLower does not.
func lower(s string) string {
	if !utf8.ValidString(s) {
		return s
	}
	return strings.Map(func(r rune) rune {
		if small := unicode.ToLower(r); utf8.RuneLen(small) == utf8.RuneLen(r) {
			return small
		}
		return r
	}, s)
}

func figureAt(s string, at int, word string) (Figure, bool) {
	const shortestCode, longestFigure = 7, 80
	digit := strings.IndexAny(word, "0123456789")
	if digit < 0 {
		return timeWords().ageAt(s, at)
	}
	ahead := s[at:min(at+longestFigure, len(s))]
	if len(word) >= shortestCode {
		if code := codePattern().FindString(ahead); strings.ContainsAny(code, "abcdef") {
			return Figure{Kind: Code, Start: at, End: at + len(code)}, true
		}
	}
	if digit > 0 {
		return Figure{}, false // a name, such as B150
	}
	if figure, found := timeAt(s, at, ahead); found {
		return figure, true
	}
	number := numberPattern().FindString(ahead)
	figure := Figure{Kind: Number, Start: at, End: at + len(number), Value: valueOf(number)}
	if age, found := timeWords().ageAround(s, at, at+len(strings.TrimRight(number, "km")), valueOf(strings.TrimRight(number, "km"))); found {
		return age, true
	}
	if length := currencyBefore(s[:at]); length > 0 {
		figure.Kind, figure.Start = Price, at-length
	} else if length := currencyAfter(s[figure.End:]); length > 0 {
		figure.Kind, figure.End = Price, figure.End+length
	} else if version := versionPattern().FindString(ahead); version != "" && !thousandsMark().MatchString(version) {
		figure.Kind, figure.End = Version, at+len(version)
	}
	return figure, true
}

// valueOf reads a number well enough to tell whether a count has risen.
func valueOf(number string) float64 {
	digits := strings.TrimRight(number, "km万")
	scale := map[string]float64{"": 1, "k": 1e3, "万": 1e4, "m": 1e6}[number[len(digits):]]
	decimalMark := "."
	if thousandsMark().MatchString(digits) {
		decimalMark = ""
	}
	value, _ := strconv.ParseFloat(strings.NewReplacer(" ", "", "'", "", "’", "", ",", decimalMark, ".", decimalMark).Replace(digits), 64)
	return value * scale
}

// absorb joins the next figure to f if they are one: a date and its time of day, or "1 day, 3 hours ago".
func (f *Figure) absorb(next Figure, between string) bool {
	const longestJoint = 8 // ", at ", " um "
	joint := len(between) <= longestJoint && !strings.ContainsAny(between, "|·•()")
	switch {
	case f.Kind == Time && next.Kind == Time && joint && f.HasClock != next.HasClock && f.HasDate() != next.HasDate():
		f.Moment = f.join(next.Moment)
	case f.Kind == Time && f.HasClock && f.HasDate() && f.year == 0 && next.Kind == Number && between == " " && isYear(int(next.Value)):
		f.year = int(next.Value)
	case f.Kind == AgeWord && next.Kind == Time && joint && !next.HasDate():
		f.Kind, f.Moment = Time, next.Moment
	case f.Kind == Number && next.Kind == Age && earlierPartOfAge().MatchString(between) && startsAUnit(between):
		f.Kind, f.Value = Age, 0
	default:
		return false
	}
	f.End = next.End
	return true
}

func startsAUnit(s string) bool {
	unit, _, _ := strings.Cut(strings.TrimSpace(strings.ReplaceAll(s, ",", " ")), " ")
	first, _ := utf8.DecodeRuneInString(unit)
	return slices.ContainsFunc(timeWords().ages[first], func(p agePattern) bool { return strings.HasPrefix(p.after+" ", unit+" ") })
}

func isDigitAt(s string, i int) bool { return i >= 0 && i < len(s) && '0' <= s[i] && s[i] <= '9' }

// TellsAge reports whether a short text holds a phrase such as "3 hours ago".
func TellsAge(s string) bool {
	const longest = 60
	if len(s) > longest {
		return false
	}
	start := strings.IndexAny(s, "0123456789")
	if start < 0 {
		return false
	}
	end := start
	for isDigitAt(s, end) {
		end++
	}
	_, found := timeWords().ageAround(lower(s), start, end, 1)
	return found
}
