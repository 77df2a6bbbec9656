package login

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// These are matched against markup (addresses, ids and names), which is mostly English on any site.
var (
	signInMarkup = regexp.MustCompile(`(?i)(log|sign)[-_ ]?(in|on)|session`)
	otherMarkup  = regexp.MustCompile(`(?i)regist|sign[-_ ]?up|create|join|reset|change|delete`)
	hidingStyle  = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*hidden`)
)

// Form is a sign-in form.
type Form struct {
	Username *html.Node // nil where a password is all that is asked for
	Password *html.Node
	Button   *html.Node // that submits it, or else one whose script seems to sign in; or nil

	element  *html.Node // nil for controls that only scripts can send
	controls []*html.Node
}

// HasForm says whether a page holds a sign-in form.
func HasForm(page *html.Node) bool { return FindForm(page, Settings{}) != nil }

// FindForm gives the form of a page that is likeliest to be for signing in, or nil.
// One for signing up or for changing a password never is.
func FindForm(page *html.Node, settings Settings) *Form {
	var best *Form
	bestScore := 0
	for _, form := range listForms(page) {
		if score, ok := form.assess(settings); ok && (best == nil || score > bestScore) {
			best, bestScore = form, score
		}
	}
	return best
}

func lookUp(n *html.Node, name string) (value string, ok bool) {
	if n != nil {
		for _, a := range n.Attr {
			if a.Key == name {
				return a.Val, true
			}
		}
	}
	return "", false
}

func attribute(n *html.Node, name string) string {
	value, _ := lookUp(n, name)
	return value
}

func has(n *html.Node, name string) bool {
	_, ok := lookUp(n, name)
	return ok
}

func isHidden(n *html.Node) bool {
	return has(n, "hidden") || hidingStyle.MatchString(attribute(n, "style"))
}

// typeOf gives a control's type, with HTML's defaults.
func typeOf(n *html.Node) string {
	kind := strings.ToLower(strings.TrimSpace(attribute(n, "type")))
	switch {
	case n.DataAtom == atom.Select || n.DataAtom == atom.Textarea:
		return n.Data
	case n.DataAtom == atom.Button && kind != "button" && kind != "reset":
		return "submit"
	case kind == "":
		return "text"
	}
	return kind
}

// listForms gives each form with its enabled controls, and last the controls that belong to none.
func listForms(page *html.Node) []*Form {
	var forms []*Form
	byID, loose := map[string]*Form{}, &Form{}
	type owned struct {
		control *html.Node
		form    *Form
	}
	var controls []owned
	var walk func(parent *html.Node, form *Form)
	walk = func(parent *html.Node, form *Form) {
		for n := range parent.ChildNodes() {
			switch n.DataAtom {
			case atom.Form:
				inner := &Form{element: n}
				if id := attribute(n, "id"); byID[id] == nil && id != "" {
					byID[id] = inner
				}
				forms = append(forms, inner)
				walk(n, inner)
				if parent.DataAtom == atom.Table || parent.DataAtom == atom.Tbody || parent.DataAtom == atom.Tr {
					form = inner // parsing leaves such a form empty, and what follows it is its own
				}
			case atom.Input, atom.Button, atom.Select, atom.Textarea:
				if !has(n, "disabled") {
					controls = append(controls, owned{n, form})
				}
			case atom.Template:
			default:
				if n.DataAtom != atom.Fieldset || !has(n, "disabled") {
					walk(n, form)
				}
			}
		}
	}
	walk(page, loose)
	for _, c := range controls {
		if named := byID[attribute(c.control, "form")]; named != nil {
			c.form = named
		}
		c.form.controls = append(c.form.controls, c.control)
	}
	return append(forms, loose)
}

// assess finds the form's fields, and says whether it is for signing in, and how surely.
func (f *Form) assess(settings Settings) (score int, ok bool) {
	var texts, passwords, buttons, scripted []*html.Node
	before := 0 // how many of texts come before the password
	for _, n := range f.controls {
		_, isGiven := settings.Fields[attribute(n, "name")]
		switch kind := typeOf(n); {
		case kind == "submit" || kind == "image":
			buttons = append(buttons, n)
		case kind == "button" && signInMarkup.MatchString(describe(n)):
			scripted = append(scripted, n)
		case isGiven || isHidden(n):
		case kind == "password":
			passwords, before = append(passwords, n), len(texts)
		case kind == "text" || kind == "email" || kind == "tel" || kind == "number":
			texts = append(texts, n)
		}
	}
	if len(passwords) != 1 {
		return 0, false
	}
	f.Password = passwords[0]
	if i := slices.IndexFunc(texts, func(n *html.Node) bool { return completesAs(n, "username") }); i >= 0 {
		f.Username = texts[i]
	} else if len(texts) > 0 {
		f.Username = texts[max(before-1, 0)]
	}
	if buttons == nil || f.element == nil {
		buttons = append(scripted, buttons...)
	}
	f.Button = f.chooseButton(buttons)

	markup := describe(f.element) + describe(f.Button)
	saysSignIn := signInMarkup.MatchString(markup) || completesAs(f.Password, "current-password")
	saysOther := otherMarkup.MatchString(markup) || completesAs(f.Password, "new-password")
	switch {
	case saysOther && (!saysSignIn || f.Username == nil):
		return 0, false
	case !saysSignIn && f.element == nil && f.Username == nil, !saysSignIn && f.element != nil && len(texts) > 2:
		return 0, false
	case saysSignIn && !saysOther:
		score = 10
	}
	return score - max(len(texts)-1, 1-len(texts)), true
}

// chooseButton prefers a button that says that it signs in to the first that follows the password.
func (f *Form) chooseButton(buttons []*html.Node) *html.Node {
	var best *html.Node
	bestRank, password := -1, slices.Index(f.controls, f.Password)
	for _, button := range buttons[:min(len(buttons), 100)] {
		rank := 0
		if slices.Index(f.controls, button) > password {
			rank = 2
		}
		if markup := describe(button); signInMarkup.MatchString(markup) && !otherMarkup.MatchString(markup) {
			rank++
		}
		if rank > bestRank {
			best, bestRank = button, rank
		}
	}
	return best
}

func completesAs(n *html.Node, token string) bool {
	return slices.Contains(strings.Fields(strings.ToLower(attribute(n, "autocomplete"))), token)
}

// describe gives what the markup calls a form or a button.
func describe(n *html.Node) string {
	// The query may name the page to return to.
	action, _, _ := strings.Cut(attribute(n, "action"), "?")
	if _, path, ok := strings.Cut(action, "//"); ok {
		_, action, _ = strings.Cut(path, "/")
	}
	words := []string{action, attribute(n, "id"), attribute(n, "name"), attribute(n, "class"), attribute(n, "value"), ""}
	if n != nil && n.DataAtom == atom.Button {
		words = append(words, textOf(n), "")
	}
	return strings.Join(words, "|")
}

func textOf(n *html.Node) string {
	var text strings.Builder
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			text.WriteString(d.Data)
		}
	}
	return text.String()
}
