// Package text is the one place where bytes become text, and where text is cleaned, folded,
// cut into words and shortened.
package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Clean returns text as a visitor reads it: on one line, with single spaces, composed accents
// and no invisible characters.
func Clean(text string) string {
	if isCleanASCII(text) {
		return text
	}
	return Finish(Append(make([]byte, 0, len(text)), text))
}

func isCleanASCII(text string) bool {
	for i := range len(text) {
		if c := text[i]; c-' ' > '~'-' ' || c == ' ' && (i == 0 || i == len(text)-1 || text[i-1] == ' ') {
			return false
		}
	}
	return true
}

// Append adds text to a line that is being cleaned piece by piece. Finish ends the line.
func Append(line []byte, text string) []byte {
	for i := 0; i < len(text); {
		start := i
		for i < len(text) && (text[i]-'!' <= '~'-'!' || text[i] == ' ' && i > start && text[i-1] != ' ') {
			i++
		}
		line = append(line, text[start:i]...)
		if i == len(text) {
			break
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		i += size
		switch {
		case unicode.IsSpace(r):
			line = AppendSpace(line)
		case !isInvisible(r):
			line = utf8.AppendRune(line, r)
		}
	}
	return line
}

// AppendSpace ends the last word of a line.
func AppendSpace(line []byte) []byte {
	if len(line) == 0 || line[len(line)-1] == ' ' {
		return line
	}
	return append(line, ' ')
}

// Finish returns a line that Append has built. It also trims joiners, with which editors keep
// an empty paragraph open.
func Finish(line []byte) string { return norm.NFC.String(strings.Trim(string(line), " \u200d\u200c")) }

// isInvisible knows control characters, the soft hyphen, the zero-width spaces and the marks
// of direction. Joiners stay: they are spelling in some scripts.
func isInvisible(r rune) bool {
	switch r {
	case 0xAD, 0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF:
		return true
	}
	return unicode.IsControl(r) || reversesText(r)
}

func reversesText(r rune) bool { return 0x202A <= r && r <= 0x202E || 0x2066 <= r && r <= 0x2069 }

// Harmless returns text on one line, with nothing in it that a terminal would obey or that
// would reverse the text after it. Unlike Clean, it keeps the spacing.
func Harmless(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\u2028' || r == '\u2029' || unicode.IsControl(r) && unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r):
			return utf8.RuneError
		case reversesText(r):
			return -1
		}
		return r
	}, text)
}

// Line makes a message from a server fit to store and to show: clean, and of bounded length.
func Line(text string) string {
	const longest = 1000
	return Clip(Clean(text[:min(len(text), 8*longest)]), longest)
}

// Fold evens out letter case, ligatures and white space, for matching what people type.
func Fold(text string) string {
	if text = Clean(text); isCleanASCII(text) {
		return strings.ToLower(text)
	}
	return cases.Fold().String(norm.NFKC.String(text))
}

// FoldAccents is Fold that also drops accents.
func FoldAccents(text string) string {
	if text = Fold(text); isCleanASCII(text) {
		return text
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if 0x300 <= r && r <= 0x36F {
			return -1
		} else if r == 'ı' {
			return 'i'
		}
		return r
	}, norm.NFD.String(text)))
}
