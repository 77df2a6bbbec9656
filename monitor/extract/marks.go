package extract

import (
	"bytes"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"whatsnew/monitor/text"
)

// MarkKind is what markup says of some text, in the words that a change shows.
type MarkKind string

// The kinds of mark.
const (
	Struck      MarkKind = "struck out"
	Hidden      MarkKind = "hidden"
	Unavailable MarkKind = "no longer available"
	Chosen      MarkKind = "selected"
	Contact     MarkKind = "link to" // an email address or a telephone number that the words don't show

	// These say what the text is, and are no part of what the page says.
	NamedCounter MarkKind = "counter"
	NamedClock   MarkKind = "clock"
	Dated        MarkKind = "dated" // a time element
)

// Mark is something that the markup says of a block or of some of its words.
type Mark struct {
	Kind  MarkKind
	Text  string // the words; "" for the whole block
	Value string // of Dated, its datetime
}

// IsState reports whether a visitor would notice the mark.
func (m Mark) IsState() bool {
	return m.Kind != NamedCounter && m.Kind != NamedClock && m.Kind != Dated
}

func (m Mark) String() string {
	if m.Text == "" {
		return "[" + string(m.Kind) + "]"
	}
	return "[" + string(m.Kind) + ": " + m.Text + "]"
}

// states is a set of the marks that an element puts on all that it holds.
type states uint8

const (
	isStruck states = 1 << iota
	isHidden
	isDisabled
	isChosen
)

var stateMarks = [...]MarkKind{Struck, Hidden, Unavailable, Chosen}

// attributes are those of an element that the reader looks at.
type attributes struct {
	role, id, class, style, testID string
	name                           string // aria-label
	email                          string // as Cloudflare hides it
	value                          string // aria-valuetext or aria-valuenow
	states                         states
	modal, decorative, ticked      bool
}

func attributesOf(n *html.Node) (a attributes) {
	for _, attr := range n.Attr {
		switch on := attr.Val == "true"; attr.Key {
		case "role":
			a.role = attr.Val
		case "id":
			a.id = attr.Val
		case "class":
			a.class = attr.Val
		case "style":
			a.style = strings.ToLower(strings.ReplaceAll(attr.Val, " ", ""))
		case "data-testid":
			a.testID = attr.Val
		case "data-cfemail":
			a.email = attr.Val
		case "aria-label":
			a.name = attr.Val
		case "aria-valuetext", "aria-valuenow":
			if a.value == "" || attr.Key == "aria-valuetext" {
				a.value = attr.Val
			}
		case "aria-modal":
			a.modal = on
		case "aria-hidden":
			a.decorative = on
		case "aria-checked":
			a.ticked = on
		case "checked":
			a.ticked = true
		case "hidden":
			a.set(isHidden, attr.Val != "until-found")
		case "disabled":
			a.set(isDisabled, true)
		case "aria-disabled":
			a.set(isDisabled, on)
		case "selected":
			a.set(isChosen, true)
		case "aria-selected", "aria-pressed":
			a.set(isChosen, on)
		}
	}
	a.set(isHidden, text.ContainsAny(a.style, "display:none", "visibility:hidden"))
	a.set(isStruck, n.DataAtom == atom.S || n.DataAtom == atom.Del || n.DataAtom == atom.Strike ||
		strings.Contains(a.style, "line-through"))
	if a.role == "tab" || a.role == "tabpanel" { // which tab is open is the visitor's choice
		a.states &^= isHidden | isChosen
	}
	return a
}

func (a *attributes) set(s states, on bool) {
	if on {
		a.states |= s
	}
}

var plainClassSelector = text.Pattern(`^\s*\w*\.([\w-]+)\s*$`)

// strikingClasses returns the first few classes that a style sheet strikes out wherever they are.
func strikingClasses(css string) (classes []string) {
	const most = 10
	if !strings.Contains(css, "line-through") {
		return nil
	}
	for rule := range strings.SplitSeq(css, "}") {
		selectors, declarations, _ := strings.Cut(rule, "{")
		if !strings.Contains(declarations, "line-through") {
			continue
		}
		for selector := range strings.SplitSeq(selectors, ",") {
			if match := plainClassSelector().FindStringSubmatch(selector); match != nil && len(classes) < most {
				classes = append(classes, match[1])
			}
		}
	}
	return classes
}

// markOfName returns what an element's id and classes say of its text, or "". A counter's or a clock's
// name must be whole: "views-field" is the markup of a list, and an "icon-clock" stands beside opening hours.
func markOfName(id, class string) MarkKind {
	var buffer [40]byte
	for _, names := range [...]string{id, class} {
		for name := range strings.FieldsSeq(names) {
			if kind := markOfWord(appendLetters(buffer[:0], name[max(len(name)-len(buffer), 0):])); kind != "" {
				return kind
			}
		}
	}
	return ""
}

// appendLetters appends a name in lower case without its hyphens, or nothing for a utility class such as "hover:line-through".
func appendLetters(word []byte, name string) []byte {
	for _, c := range []byte(name) {
		switch c {
		case ':', '[':
			return nil
		case '-', '_':
		default:
			word = append(word, c|0x20)
		}
	}
	return word
}

func markOfWord(word []byte) MarkKind {
	switch string(word) {
	case "clock", "liveclock", "siteclock", "countdown", "servertime":
		return NamedClock
	case "views", "viewcount", "viewscount", "postviews", "numviews", "pageviews", "hits", "hitcounter", "visitorcount",
		"commentcount", "commentscount":
		return NamedCounter
	case "linethrough", "strikethrough":
		return Struck
	case "disabled", "isdisabled", "btndisabled", "sold", "issold", "isfull":
		return Unavailable
	}
	for _, ending := range unavailableNames {
		if rest, found := bytes.CutSuffix(word, ending); found && !bytes.HasSuffix(rest, []byte("not")) &&
			!bytes.HasPrefix(rest, []byte("hide")) {
			return Unavailable
		}
	}
	return ""
}

var unavailableNames = bytes.Fields([]byte("unavailable notavailable soldout outofstock cancelled canceled booked discontinued " +
	"ausverkauft ausgebucht uitverkocht vyprodano agotado epuise esaurito"))
