package fetch

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"

	"whatsnew/monitor/scope"
	"whatsnew/monitor/secret"
)

// variables pairs each ${NAME} of a site's URL with the ways its value is spelt, longest first.
type variables []spelling

type spelling struct {
	placeholder, text string
	isSent            bool // the one spelling that goes on the wire
}

func newVariables(values map[string]secret.Text) variables {
	var v variables
	for name, value := range values {
		placeholder, sent := "${"+name+"}", escape(value.Reveal(), `#"<>`)
		v = append(v, spelling{placeholder, sent, true})
		for _, text := range spellingsOf(value.Reveal()) {
			if text != sent {
				v = append(v, spelling{placeholder, text, false})
			}
		}
	}
	slices.SortFunc(v, func(a, b spelling) int {
		return cmp.Or(cmp.Compare(len(b.text), len(a.text)), cmp.Compare(a.placeholder, b.placeholder))
	})
	return v
}

// ConcealURL puts placeholders in place of the values of a site's variables,
// which a server may repeat in its links and redirects.
func ConcealURL(values map[string]secret.Text, url string) string {
	if len(values) == 0 {
		return url
	}
	origin := scope.Origin(url)
	return origin + string(ConcealText(values, []byte(url[len(origin):])))
}

// ConcealText does the same in the text of a page. A short value counts only where it is part of
// an address, since "en" or "2031" is also a word. The result is text itself if it holds no value.
func ConcealText(values map[string]secret.Text, text []byte) []byte {
	v := newVariables(values)
	if !slices.ContainsFunc(v, func(sp spelling) bool { return bytes.Contains(text, []byte(sp.text)) }) {
		return text
	}
	return []byte(v.replace(string(text), func(sp spelling, before string) bool {
		inQuery := strings.HasSuffix(before, "=") && strings.ContainsAny(before[strings.LastIndexAny(before, " \t\r\n\"'<>")+1:], "?&")
		return len(sp.text) >= unmistakable || inQuery || strings.HasSuffix(before, "/") && !strings.HasSuffix(before, "</")
	}))
}

// spellingsOf returns the ways in which addresses, HTML and JSON write a value.
func spellingsOf(value string) (all []string) {
	for _, text := range []string{value, url.QueryEscape(value), url.PathEscape(value)} {
		quoted, _ := json.Marshal(text) // a string always can be
		inJSON := string(quoted[1 : len(quoted)-1])
		all = append(all, text, html.EscapeString(text), inJSON, strings.ReplaceAll(inJSON, "/", `\/`))
	}
	all = append(all, url.QueryEscape(url.QueryEscape(value)))
	slices.Sort(all)
	return slices.Compact(all)
}

func (v variables) conceal(s string) string {
	return v.replace(s, func(spelling, string) bool { return true })
}

// replace puts placeholders in place of the values that counts accepts, given the text before them.
func (v variables) replace(s string, counts func(sp spelling, before string) bool) string {
	if len(v) == 0 {
		return s
	}
	const context = 100
	var b strings.Builder
	for i := 0; i < len(s); {
		put, skip := s[i:i+1], 1
		for _, sp := range v {
			if strings.HasPrefix(s[i:], sp.placeholder) {
				put, skip = sp.placeholder, len(sp.placeholder)
				break
			}
			if sp.standsAt(s, i) && counts(sp, s[max(i-context, 0):i]) {
				put, skip = sp.placeholder, len(sp.text)
				break
			}
		}
		b.WriteString(put)
		i += skip
	}
	return b.String()
}

// unmistakable is the length from which a value does not occur by chance.
const unmistakable = 8

// standsAt wants a short value to stand alone: "en" is a variable in /en/, not in /content.
func (sp spelling) standsAt(s string, i int) bool {
	if sp.text == "" || !strings.HasPrefix(s[i:], sp.text) {
		return false
	}
	inWord := func(at int) bool {
		return at >= 0 && at < len(s) && ('a' <= s[at]|0x20 && s[at]|0x20 <= 'z' || '0' <= s[at] && s[at] <= '9' || s[at] == '%')
	}
	return len(sp.text) >= unmistakable || !inWord(i-1) && !inWord(i+len(sp.text))
}

// escape percent-encodes white space, controls, what is not ASCII and the bytes in also.
func escape(s, also string) string {
	isUnsafe := func(r rune) bool { return r <= ' ' || r >= 0x7f || strings.IndexByte(also, byte(r)) >= 0 }
	if !strings.ContainsFunc(s, isUnsafe) {
		return s
	}
	var b strings.Builder
	for _, c := range []byte(s) {
		if isUnsafe(rune(c)) {
			fmt.Fprintf(&b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}
