package text

import (
	"iter"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Tokens yields the words and marks of a text with their offsets. A number such as 1,250.50
// or 09:30 is one word, and so is each character of a script that is written without spaces.
func Tokens(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for start := 0; start < len(text); {
			first, size := utf8.DecodeRuneInString(text[start:])
			end := start + size
			if !unicode.IsSpace(first) {
				end = wordEnd(text, end, first)
				if !yield(start, text[start:end]) {
					return
				}
			}
			start = end
		}
	}
}

// Words is Tokens without the punctuation.
func Words(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for at, token := range Tokens(text) {
			if first, _ := utf8.DecodeRuneInString(token); IsAlphanumeric(first) && !yield(at, token) {
				return
			}
		}
	}
}

func wordEnd(text string, end int, first rune) int {
	spelled := isSpelled(first)
	for spelled && end < len(text) && text[end]|0x20-'a' <= 'z'-'a' { // most words are plain letters
		first, end = rune(text[end]), end+1
	}
	for last := first; end < len(text); {
		r, size := utf8.DecodeRuneInString(text[end:])
		inNumber := isDigit(last) && (r == '.' || r == ',' || r == ':') && end+1 < len(text) && isDigit(rune(text[end+1]))
		continues := spelled && (isSpelled(r) || inNumber) || r >= utf8.RuneSelf && unicode.IsMark(r)
		if !continues {
			break
		}
		last, end = r, end+size
	}
	return end
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isSpelled(r rune) bool { return IsAlphanumeric(r) && !IsUnspaced(r) }

// IsAlphanumeric reports whether r is a letter or a digit.
func IsAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// IsUnspaced reports whether r belongs to a script that puts no spaces between words.
func IsUnspaced(r rune) bool {
	const first = 0x0E00
	return r >= first && (strings.ContainsRune("ーｰﾞﾟ", r) || // kana's marks of length and voice are of no script
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// HasDigit reports whether text holds a digit of any script.
func HasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

// HasLetters reports whether text holds at least so many bytes of letters, which weighs a
// Chinese character as three Latin ones.
func HasLetters(text string, bytes int) bool {
	for _, r := range text {
		if unicode.IsLetter(r) {
			bytes -= utf8.RuneLen(r)
		}
		if bytes <= 0 {
			return true
		}
	}
	return false
}

// WithoutNumbers returns text with # in place of each number.
func WithoutNumbers(text string) string {
	out := make([]byte, 0, len(text))
	for i, c := range []byte(text) {
		inNumber := i > 0 && len(out) > 0 && out[len(out)-1] == '#'
		switch {
		case isDigit(rune(c)) && !inNumber:
			out = append(out, '#')
		case isDigit(rune(c)), inNumber && (c == '.' || c == ',') && i+1 < len(text) && isDigit(rune(text[i+1])):
		default:
			out = append(out, c)
		}
	}
	return string(out)
}

// ContainsAny reports whether text holds one of the parts.
func ContainsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

// Pattern returns a regular expression that is compiled on first use, and so not at start-up.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
