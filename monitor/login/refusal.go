package login

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"whatsnew/monitor/secret"
	"whatsnew/monitor/text"
)

const maxMessage = 200 // characters

var (
	alertMarkup    = regexp.MustCompile(`(?i)error|alert|invalid|danger`)
	unseenElements = []atom.Atom{atom.Head, atom.Script, atom.Style, atom.Template, atom.Noscript}
	inlineElements = []atom.Atom{atom.A, atom.B, atom.I, atom.Em, atom.Strong, atom.Span, atom.Code}
)

// RefusedError says that the site got the password and did not sign us in.
// Trying again soon would not help, and might lock the account.
type RefusedError struct {
	Message string // what the site said, without secrets; may be ""
}

func (e *RefusedError) Error() string {
	if e.Message == "" {
		return "the site refused the user name or password (`login`)"
	}
	return fmt.Sprintf("the site refused the user name or password (`login`), saying %q", e.Message)
}

// Refusal gives the error for a refused password. Its message is the text that
// the answer has and the page with the form had not: its alerts, if it has any.
func Refusal(form, answer *html.Node, settings Settings) *RefusedError {
	known := map[string]bool{}
	visitLines(form, false, func(line string, _ bool) { known[line] = true })
	var alerts, others []string
	visitLines(answer, false, func(line string, isAlert bool) {
		switch {
		case known[line]:
		case isAlert:
			alerts = append(alerts, line)
		default:
			others = append(others, line)
		}
		known[line] = true
	})
	message := cmp.Or(strings.Join(alerts, " "), strings.Join(others, " "))
	return &RefusedError{text.Clip(settings.Redact(message), maxMessage)}
}

// visitLines visits the visible text of each block of a page.
func visitLines(block *html.Node, isAlert bool, visit func(line string, isAlert bool)) {
	var line strings.Builder
	var gather func(parent *html.Node)
	gather = func(parent *html.Node) {
		for n := range parent.ChildNodes() {
			alerts := alertMarkup.MatchString(attribute(n, "class") + " " + attribute(n, "id") + " " + attribute(n, "role"))
			switch {
			case n.Type == html.TextNode:
				line.WriteString(n.Data)
			case isHidden(n) || slices.Contains(unseenElements, n.DataAtom):
			case !alerts && slices.Contains(inlineElements, n.DataAtom):
				gather(n)
			default:
				line.WriteByte(' ')
				visitLines(n, isAlert || alerts && n.DataAtom != atom.Body && n.DataAtom != atom.Html, visit)
			}
		}
	}
	gather(block)
	if cleaned := text.Clean(line.String()); cleaned != "" {
		visit(cleaned, isAlert)
	}
}

// RedactError gives an error as it is, unless its text holds a secret. A refusal's message never does.
func (s Settings) RedactError(err error) error {
	_, isRefusal := errors.AsType[*RefusedError](err)
	if message := s.Redact(err.Error()); message != err.Error() && !isRefusal && !errors.Is(err, ErrNoForm) {
		return errors.New(message)
	}
	return err
}

// Redact masks the password and the further fields in a text, also where they are escaped.
func (s Settings) Redact(message string) string {
	values := []secret.Text{s.Password}
	for _, value := range s.Fields {
		if len(value) > 3 { // "1" or "on" ticks a box
			values = append(values, value)
		}
	}
	slices.SortFunc(values, func(a, b secret.Text) int { return len(b) - len(a) })
	for _, value := range values {
		plain := value.Reveal()
		for _, spelling := range []string{
			plain, text.Clean(plain), url.QueryEscape(plain), url.PathEscape(plain), html.EscapeString(plain),
		} {
			if spelling != "" {
				message = strings.ReplaceAll(message, spelling, value.String())
			}
		}
	}
	return message
}
