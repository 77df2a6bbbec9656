package webhook

import (
	"strings"
	"whatsnew/monitor/text"
)

// gap is a zero-width space, which breaks up markup without showing.
const gap = "\u200b"

// markup matches the start of a mention or tag, and an emoji's name.
var markup = text.Pattern(`[@<]\S|:[\w+-]*[a-z+][\w+-]*:`)

// addresses matches a web or an email address, without the punctuation that follows it.
var addresses = text.Pattern(`https?://[^\s<>|"\x60…]*[^\s<>|"\x60….,;:!?)\]]|\w[\w.+-]*@[\w-]+(\.[\w-]+)+`)

// broadcast matches the mentions that work even in the middle of an address.
var broadcast = text.Pattern(`@(everyone|here|channel)\b`)

// defuse keeps text from mentioning anyone, also in a service that gets it second hand.
func defuse(text string) string {
	for range 2 { // matches can overlap, as in <@U1>
		text = markup().ReplaceAllStringFunc(text, func(found string) string {
			if strings.HasPrefix(found[1:], gap) {
				return found
			}
			return found[:1] + gap + found[1:]
		})
	}
	return text
}

// defuseProse is defuse that leaves addresses fit to be copied and followed.
func defuseProse(text string) string {
	return aroundAddresses(text, defuse, func(address string) string { return address })
}

// aroundAddresses rewrites the addresses in a text with one function, and what lies between them with another.
func aroundAddresses(text string, prose, address func(string) string) string {
	var rewritten strings.Builder
	end := 0
	for _, at := range addresses().FindAllStringIndex(text, -1) {
		found := text[at[0]:at[1]]
		if strings.Contains(found, "://") {
			found = safeURL(found)
		} else if broadcast().MatchString(found) {
			continue
		}
		before := prose(text[end:at[0]])
		if strings.HasSuffix(before, "<") || strings.HasSuffix(before, "@") {
			before += gap
		}
		rewritten.WriteString(before + address(found))
		end = at[1]
	}
	return rewritten.String() + prose(text[end:])
}

// safeURL escapes what would end a link in chat markup, or mention a whole channel.
func safeURL(address string) string {
	address = broadcast().ReplaceAllString(address, "%40$1")
	return strings.NewReplacer("<", "%3C", ">", "%3E", "|", "%7C", " ", "%20", "`", "%60", `\`, "%5C").Replace(address)
}

// enclose puts marks around text. They only work next to words, so white space stays outside them.
func enclose(mark, text string) string {
	core := strings.TrimSpace(text)
	if core == "" {
		return text
	}
	return strings.Replace(text, core, mark+core+mark, 1)
}
