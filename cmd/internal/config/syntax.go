package config

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	encunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"
)

// DecodeText returns a file as UTF-8 with \n for every line end. A byte-order mark
// may declare UTF-16. badLine is the first line that is not text, or 0.
func DecodeText(data []byte) (text string, badLine int) {
	data, _, err := transform.Bytes(encunicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	if err != nil {
		return "", 1
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	for line := range strings.Lines(text) {
		if badLine++; !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return "", badLine
		}
	}
	return text, 0
}

// parse returns the file's one YAML document, or nil if it is empty or malformed.
func (r *reader) parse(data []byte) *yaml.Node {
	text, badLine := DecodeText(data)
	if badLine > 0 {
		r.failAt(badLine, "the file is not UTF-8 text; save it as UTF-8")
		return nil
	}
	roots := r.documents(text)
	if len(roots) > 1 {
		r.failAt(roots[1].Line, `a second YAML document starts here; `+
			`remove the "---" (for a urlwatch file, run whatsnew import)`)
	}
	if len(roots) == 0 {
		return nil
	}
	return roots[0]
}

// ParseYAML returns the roots of the documents in any YAML text, or the first
// thing wrong with it, explained as for the configuration file.
func ParseYAML(text string) ([]*yaml.Node, error) {
	r := newReader("")
	roots := r.documents(text)
	if len(r.problems) > 0 {
		return nil, fmt.Errorf("line %d: %s", r.problems[0].Line, r.problems[0].Message)
	}
	return roots, nil
}

// documents returns the roots of the documents that are not empty, or nil if the text is malformed.
func (r *reader) documents(text string) (roots []*yaml.Node) {
	if r.lines = strings.Split(text, "\n"); !r.checkCharacters() {
		return nil
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return roots
		case err != nil:
			r.explainSyntax(err)
			return nil
		case len(document.Content) > 0 && !isNull(document.Content[0]):
			roots = append(roots, document.Content[0])
		}
	}
}

// checkCharacters finds what the YAML parser refuses without a line, or misreads.
func (r *reader) checkCharacters() bool {
	for i, line := range r.lines {
		text := strings.TrimLeft(line, " \t-")
		first, _ := utf8.DecodeRuneInString(text)
		key, value, _ := strings.Cut(text, ":")
		afterKey, _ := utf8.DecodeRuneInString(value)
		switch {
		case strings.ContainsFunc(line, func(c rune) bool { return unicode.IsControl(c) && c != '\t' }):
			r.failAt(i+1, "the line holds a control character; remove it")
		case unicode.IsSpace(first):
			r.failAt(i+1, "the line is indented with a special space (%U), as text copied from a web page can be; "+
				"use ordinary spaces", first)
		case afterKey > unicode.MaxASCII && unicode.IsSpace(afterKey) && isVariableName(key):
			r.failAt(i+1, "a special space (%U) follows %q, as in text copied from a web page; use an ordinary space",
				afterKey, key+":")
		default:
			continue
		}
		return false
	}
	return true
}

// explainSyntax turns a YAML error into advice. The parser often names the line
// on which the enclosing block starts, so the cause is sought from there on.
// Lines are not quoted, as they may hold passwords.
func (r *reader) explainSyntax(err error) {
	cause, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
	if rest, ok := strings.CutPrefix(cause, "line "); ok {
		number, after, _ := strings.Cut(rest, ": ")
		line, _ = strconv.Atoi(number)
		cause = after
	}
	if rest, ok := strings.CutPrefix(cause, "unknown anchor '"); ok {
		alias, _, _ := strings.Cut(rest, "'")
		for i, text := range r.lines {
			if strings.Contains(text, "*"+alias) {
				r.failAt(i+1, "a value that starts with * needs quotes, unless it names an anchor (&name) above it")
				return
			}
		}
	}
	hints := syntaxHints()
	for i := max(line, 1) - 1; i < len(r.lines); i++ {
		if strings.HasPrefix(strings.TrimSpace(r.lines[i]), "#") {
			continue
		}
		for _, hint := range hints {
			if match := hint.line.FindStringSubmatchIndex(r.lines[i]); match != nil && strings.Contains(cause, hint.cause) {
				r.failAt(i+1, "%s", hint.line.ExpandString(nil, hint.advice, r.lines[i], match))
				return
			}
		}
	}
	if strings.HasPrefix(cause, "did not find expected") {
		line = r.lineWhereParsingStops()
	}
	r.failAt(line, "this is not valid YAML (%s); check the indentation and the quotes here and just above", cause)
}

// lineWhereParsingStops is for the errors that the parser puts on the first line of their list or mapping.
func (r *reader) lineWhereParsingStops() int {
	text := strings.Join(r.lines, "\n")
	unread := strings.NewReader(text)
	for decoder := yaml.NewDecoder(byteByByte{unread}); decoder.Decode(new(yaml.Node)) == nil; {
	}
	return 1 + strings.Count(strings.TrimSpace(text[:len(text)-unread.Len()]), "\n")
}

// byteByByte keeps a parser from reading ahead.
type byteByByte struct{ io.Reader }

func (r byteByByte) Read(p []byte) (int, error) { return r.Reader.Read(p[:min(1, len(p))]) }

type syntaxHint struct {
	cause  string // part of the parser's error; "" for any
	line   *regexp.Regexp
	advice string
}

func syntaxHints() []syntaxHint {
	// unquoted matches a line up to where an unquoted value starts.
	const unquoted = `^(?:[^"'#]|"[^"]*"|'[^']*')*?(?:: +|^ *- +|[\[,] *)`
	hint := func(cause, line, advice string) syntaxHint {
		return syntaxHint{cause, regexp.MustCompile(line), advice}
	}
	return []syntaxHint{
		hint("", "^```", "the ``` is Markdown, copied with an example; remove the line"),
		hint("", `^ *\t\s*[^\s#"{}\[\]]`, "the line is indented with a tab; YAML needs spaces"),
		hint("", `(?i)^[ -]*schedule: +([@*][^#]*?) *(?:#.*)?$`, `this schedule needs quotes; write schedule: "$1"`),
		hint("", unquoted+"([@%`])", "a value that starts with $1 needs quotes"),
		hint("", unquoted+`\*(?:[^\w-]|$)`, "a value that starts with * needs quotes"),
		hint("expected ','", `^[^"'#]*[\[{](?:[^"'#]|"[^"]*"|'[^']*')*?(\$\{\w+\}|[#?])`,
			`inside [ ] or { }, a value with $1 needs quotes`),
		hint("escape", `"[^"]*\\[^"\\/nt]`, `inside double quotes a backslash starts an escape; `+
			`use single quotes, as in 'Seen by \d+'`),
		hint("mapping values", `^[ -]*\w+: +[^"'{\[#][^#]*?:(?: |$)`, `a value with ": " in it needs quotes`),
		hint("", `^[ -]*([A-Za-z_]+):(?:[^\s/]|/[^/])`, `write a space after "$1:"`),
	}
}

// commentAfter returns the "#word" that follows an unquoted or missing value,
// where YAML sees a comment but a selector or password may have been meant.
func (r *reader) commentAfter(node *yaml.Node) string {
	if node.Kind != yaml.ScalarNode || node.Style != 0 || node.Line < 1 || node.Line > len(r.lines) {
		return ""
	}
	line := r.lines[node.Line-1]
	if node.Value == "" && strings.HasSuffix(strings.TrimSpace(line), ":") && node.Line < len(r.lines) {
		// The value may have been put on the next line, further in than its key.
		if next := r.lines[node.Line]; strings.Index(next, "#") > len(line)-len(strings.TrimLeft(line, " -")) &&
			len(strings.Fields(next)) == 1 {
			line += next
		}
	}
	before, comment, ok := strings.Cut(strings.ReplaceAll(line, "\t", " "), " #")
	first, _ := utf8.DecodeRuneInString(comment)
	if !ok || comment == "" || unicode.IsSpace(first) || first == '#' ||
		!strings.HasSuffix(strings.TrimSpace(before), node.Value) {
		return ""
	}
	return "#" + strings.TrimSpace(comment)
}
