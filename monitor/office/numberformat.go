package office

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"whatsnew/monitor/text"
)

const maxFormatCode = 255 // as in Excel

// builtInFormats are those of ECMA-376 part 1, 18.8.30, and the usual accounting
// ones. The short date, which follows the reader's locale, is ISO 8601 here.
var builtInFormats = map[int]string{
	1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 48: "##0.0E+0",
	5: "#,##0;(#,##0)", 6: "#,##0;(#,##0)", 7: "#,##0.00;(#,##0.00)", 8: "#,##0.00;(#,##0.00)",
	14: isoDate, 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 22: isoDate + " h:mm",
	18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0",
	37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)", 39: "#,##0.00;(#,##0.00)", 40: "#,##0.00;(#,##0.00)",
	41: "#,##0;(#,##0);-", 42: "#,##0;(#,##0);-", 43: "#,##0.00;(#,##0.00);-", 44: "#,##0.00;(#,##0.00);-",
	// East Asian dates and times.
	27: isoDate, 28: isoDate, 29: isoDate, 30: isoDate, 31: isoDate, 32: "h:mm", 33: "h:mm:ss", 36: isoDate,
	50: isoDate, 51: isoDate, 54: isoDate, 57: isoDate, 58: isoDate,
}

var (
	formatToken = regexp.MustCompile(`(?is)"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]0+|y+|m+|d+|h+|s+|.`)
	condition   = regexp.MustCompile(`^\[([<>=]+)(-?[\d.]+)\]$`)
)

// numberFormat is how a spreadsheet displays a number. A nil one is "General".
type numberFormat struct {
	sections []formatSection // for positive numbers, negative ones and zero, unless they have conditions
}

type formatSection struct {
	tokens []token

	comparison string // as in [>=100]
	bound      float64

	isDate, twelveHours bool
	grouped, scientific bool
	general             bool // also for fractions, which are shown as decimals
	places, decimals    int  // digit placeholders before and after the point
	scale               float64
}

// token is a code in lower case, such as "0" or "yyyy", or else literal text.
type token struct{ code, literal string }

func parseFormat(code string) *numberFormat {
	if code == "" || code == "@" || strings.EqualFold(code, "general") || len(code) > maxFormatCode {
		return nil
	}
	f := &numberFormat{sections: []formatSection{{scale: 1}}}
	for _, content := range formatToken.FindAllString(slashedDateCode.ReplaceAllString(code, "${1}"+isoDate), -1) {
		if content == ";" {
			f.sections = append(f.sections, formatSection{scale: 1})
		} else {
			f.sections[len(f.sections)-1].add(content)
		}
	}
	for i := range f.sections {
		f.sections[i].measure()
	}
	return f
}

func (s *formatSection) add(content string) {
	lower := strings.ToLower(content)
	t := token{literal: content}
	switch {
	case content[0] == '"':
		t.literal = strings.Trim(content, `"`)
	case content[0] == '\\':
		t.literal = content[1:]
	case content[0] == '_' || content[0] == '*': // padding
		t.literal = " "
	case strings.HasPrefix(content, "[$"): // a currency and a locale
		t.literal, _, _ = strings.Cut(strings.TrimSuffix(content[2:], "]"), "-")
	case content[0] == '[' && len(content) > 2 && strings.Trim(lower, "[hms]") == "":
		t, s.isDate = token{code: lower}, true
	case content[0] == '[': // a colour or a condition
		if match := condition.FindStringSubmatch(content); match != nil {
			s.comparison = match[1]
			s.bound, _ = strconv.ParseFloat(match[2], 64)
		}
		return
	case lower == "general" || lower == "@":
		t, s.general = token{code: "general"}, true
	case lower == "am/pm" || lower == "a/p":
		t, s.twelveHours = token{code: "am/pm"}, true
	case strings.ContainsAny(lower[:1], "ymdhs"):
		t, s.isDate = token{code: lower}, true
	case lower[0] == 'e' && len(content) > 1:
		s.scientific = true
	case strings.ContainsAny(content, "0#?.,%/"):
		t.code = content
	}
	s.tokens = append(s.tokens, t)
}

func (t token) isDigit() bool { return t.code == "0" || t.code == "#" || t.code == "?" }

func (s *formatSection) measure() {
	afterPoint, commas := false, 0
	for i, t := range s.tokens {
		switch {
		case t.isDigit() && afterPoint:
			s.decimals++
		case t.isDigit():
			s.places++
			s.grouped, commas = s.grouped || commas > 0, 0
		case t.code == ".":
			afterPoint = true
		case t.code == "," && s.places > 0:
			commas++
		case t.code == "%":
			s.scale *= 100
		case t.code == "/" && !s.isDate && i > 0 && s.tokens[i-1].isDigit():
			s.tokens, s.general = []token{{code: "general"}}, true
			return
		}
	}
	s.scale /= math.Pow(1000, float64(commas)) // commas after the last digit
}

func (s *formatSection) matches(value float64) bool {
	return value < s.bound && strings.Contains(s.comparison, "<") ||
		value > s.bound && strings.Contains(s.comparison, ">") ||
		value == s.bound && strings.Contains(s.comparison, "=")
}

// section picks the section for a value, and says whether it writes the sign itself.
func (f *numberFormat) section(value float64) (s *formatSection, signed bool) {
	switch {
	case f.sections[0].comparison != "":
		for i := range f.sections {
			if s = &f.sections[i]; s.comparison == "" || s.matches(value) {
				break
			}
		}
		return s, s.comparison != "" && s.bound <= 0
	case value < 0 && len(f.sections) > 1 && f.sections[1].hasNoTextCode():
		return &f.sections[1], true
	case value == 0 && len(f.sections) > 2:
		return &f.sections[2], true
	}
	return &f.sections[0], false
}

// hasNoTextCode is false for the "@" that ends a code such as "d/m/yy;@".
func (s *formatSection) hasNoTextCode() bool { return !s.general || len(s.tokens) > 1 }

func (f *numberFormat) display(value float64, epoch time.Time) string {
	if f == nil || math.IsNaN(value) || math.Abs(value) > 1e100 {
		return general(value)
	}
	s, signed := f.section(value)
	if s.isDate {
		return s.displayDate(value, epoch)
	}
	content := text.Clean(s.displayNumber(math.Abs(value)))
	if value < 0 && !signed && strings.ContainsAny(content, "123456789") {
		return "-" + content
	}
	return content
}

// general shows the 15 digits that spreadsheets keep.
func general(value float64) string {
	return strconv.FormatFloat(value, 'G', 15, 64)
}

func (s *formatSection) displayNumber(value float64) string {
	if s.scientific {
		return fmt.Sprintf("%.*E", s.decimals, value)
	}
	// Halves round up, also where binary makes them a little less.
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(value*s.scale*(1+4e-16), 'f', min(s.decimals, 30), 64), ".")
	whole = strings.TrimLeft(whole, "0")

	var out []byte
	// writeDigit writes the whole number's digit for a power of ten.
	writeDigit := func(power int) {
		digit := byte('0')
		if power < len(whole) {
			digit = whole[len(whole)-1-power]
		}
		if out = append(out, digit); s.grouped && power > 0 && power%3 == 0 {
			out = append(out, ',')
		}
	}
	place, unwritten := s.places, len(whole)
	writeDownTo := func(power int) {
		for ; unwritten > power; unwritten-- {
			writeDigit(unwritten - 1)
		}
	}
	for _, t := range s.tokens {
		switch {
		case t.code == "general":
			out = append(out, general(value)...)
		case t.isDigit() && place > 0:
			if place--; place >= len(whole) && t.code == "0" {
				writeDigit(place)
			}
			writeDownTo(place)
		case t.isDigit() && fraction != "":
			if t.code == "0" || strings.Trim(fraction, "0") != "" {
				out = append(out, fraction[0])
			}
			fraction = fraction[1:]
		case t.code == "." && !s.general:
			writeDownTo(0)
			out = append(out, '.')
		case t.code != "," && !t.isDigit():
			out = append(out, t.literal...)
		}
	}
	return strings.TrimSuffix(string(out), ".")
}
