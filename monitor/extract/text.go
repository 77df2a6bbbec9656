package extract

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"whatsnew/monitor/phrase"

	"golang.org/x/net/html"
	"golang.org/x/text/unicode/norm"
)

// appendText adds text to a line, with each run of white space as one space and
// without the characters that nobody sees.
func appendText(line []byte, text string) []byte {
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
			line = appendSpace(line)
		case !isInvisible(r):
			line = utf8.AppendRune(line, r)
		}
	}
	return line
}

func appendSpace(line []byte) []byte {
	if len(line) == 0 || line[len(line)-1] == ' ' {
		return line
	}
	return append(line, ' ')
}

// isInvisible knows control characters, the soft hyphen, the zero-width spaces
// and the marks of direction. Joiners stay: they are spelling in some scripts.
func isInvisible(r rune) bool {
	switch r {
	case 0xAD, 0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF:
		return true
	}
	return unicode.IsControl(r) || 0x202A <= r && r <= 0x202E || 0x2066 <= r && r <= 0x2069
}

// finish also trims joiners, with which editors keep an empty paragraph open.
func finish(line []byte) string { return norm.NFC.String(strings.Trim(string(line), " \u200d\u200c")) }

func clean(text string) string { return finish(appendText(nil, text)) }

// textOf returns the text of an element's children.
func textOf(n *html.Node) string {
	var line []byte
	for child := range n.ChildNodes() {
		if child.Type == html.TextNode {
			line = appendText(line, child.Data)
		}
	}
	return finish(line)
}

func attribute(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

// withoutNumbers returns text with # for each number.
func withoutNumbers(text string) string {
	var out []byte
	for _, c := range []byte(text) {
		inNumber := len(out) > 0 && out[len(out)-1] == '#'
		switch {
		case '0' <= c && c <= '9' && !inNumber:
			out = append(out, '#')
		case !inNumber || !strings.ContainsRune("0123456789.,kK", rune(c)):
			out = append(out, c)
		}
	}
	return string(out)
}

// mentions reports whether text, in lower case, holds one of the phrases.
func mentions(text string, phrases ...string) bool {
	return phrase.ContainsAny(strings.ToLower(text), phrases...)
}

// hasLetters reports whether text holds at least n letters.
func hasLetters(text string, n int) bool {
	for _, r := range text {
		if unicode.IsLetter(r) {
			n -= utf8.RuneLen(r)
		}
		if n <= 0 {
			return true
		}
	}
	return false
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
