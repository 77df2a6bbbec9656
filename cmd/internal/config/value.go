package config

import (
	"fmt"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"whatsnew/monitor/secret"
)

// value is what a key holds, or one item of its list. Reading a missing or
// faulty value leaves the setting as it was, at its default.
type value struct {
	r    *reader
	key  string
	node *yaml.Node // nil if the key is missing
	line int
}

func (v value) problem(format string, args ...any) Problem {
	return Problem{File: v.r.file, Line: v.line, Key: v.key, Message: fmt.Sprintf(format, args...)}
}

func (v value) fail(format string, args ...any) {
	v.r.problems = append(v.r.problems, v.problem(format, args...))
}

// unavailable reports a fault of the surroundings, not of the file, which
// matters only to the commands that use this part.
func (v value) unavailable(format string, args ...any) {
	problem := v.problem(format, args...)
	problem.part = v.r.part
	v.r.problems = append(v.r.problems, problem)
}

// given reports whether the key has a value that is not empty.
func (v value) given() bool {
	return v.node != nil && !isNull(v.node) && (len(v.node.Content) > 0 || strings.TrimSpace(v.node.Value) != "")
}

func (v value) isMapping() bool { return v.node != nil && v.node.Kind == yaml.MappingNode }

// written returns a single value as the file has it, with any ${NAME} in place.
func (v value) written() (text string, ok bool) {
	node := v.node
	if node != nil && node.Kind == yaml.SequenceNode && len(node.Content) == 1 {
		node = resolve(node.Content[0])
	}
	switch {
	case node == nil || isNull(node):
	case node.Kind == yaml.SequenceNode:
		v.fail("expected one value, not a list")
	case node.Kind != yaml.ScalarNode:
		v.fail(`expected one value, not keys; check the indentation, and put text with ": " or { } in quotes`)
	case node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.Tag, "!!"):
		v.fail("a value that starts with ! needs quotes; for a secret, write ${NAME}")
	case node.Style == 0 && startsWithCurlyQuote(node.Value):
		v.fail(`the value is in curly quotes, which YAML takes as part of it; use straight ones (")`)
	default:
		return strings.TrimSpace(node.Value), true
	}
	return "", false
}

// text returns a single value with each ${NAME} replaced.
func (v value) text() (text string, ok bool) {
	if text, ok = v.written(); !ok {
		return "", false
	}
	text, ok = v.expand(text)
	return strings.TrimSpace(text), ok
}

// parse hands a value that is not empty to a parser, and reports its error.
func (v value) parse(parser func(text string) error) {
	if text, ok := v.text(); ok && text != "" {
		if err := parser(text); err != nil {
			v.reject(err)
		}
	}
}

// reject reports why the value is wrong. Errors tend to quote the value, so for
// one from a variable only their advice, after the semicolon, is shown.
func (v value) reject(err error) {
	written, _ := v.written()
	if !hasVariable(written) {
		v.fail("%v", err)
		return
	}
	text, _ := v.text()
	advice := "check what it is set to"
	if i := strings.LastIndex(err.Error(), "; "); i >= 0 && !strings.Contains(strings.ToLower(text), ";") {
		if after := err.Error()[i+2:]; !strings.Contains(strings.ToLower(after), strings.ToLower(text)) {
			advice = after
		}
	}
	v.unavailable("the value of %s is not valid here; %s", strings.Join(variablesIn(written), " or "), advice)
}

// refuseLostValue reports `key: #word`, which YAML reads as a comment and no value.
func (v value) refuseLostValue() {
	if v.node != nil && v.node.Value == "" && v.r.commentAfter(v.node) != "" {
		v.fail(`the value is empty, as YAML takes an unquoted # for the start of a comment; put it in quotes, as in "#main"`)
	}
}

// warnOfComment says what was read of `key: div #main`.
func (v value) warnOfComment(read string) {
	if v.node != nil && v.node.Value != "" && v.r.commentAfter(v.node) != "" {
		v.r.warnings = append(v.r.warnings, v.problem("read as %s, as YAML takes an unquoted # for the start of a comment; "+
			"put the whole value in quotes, or a space after the #", read))
	}
}

// secret reads a password or token.
func (v value) secret(into *secret.Text) {
	v.refuseLostValue()
	v.warnOfComment("the part before the #")
	text, ok := v.written()
	if ok && v.node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		text = v.node.Value // spaces inside quotes may belong to a password
		if trimmed := strings.TrimSpace(text); hasVariable(trimmed) {
			text = trimmed
		}
	}
	if text, expanded := v.expand(text); ok && expanded {
		*into = secret.Text(text)
	}
}

// items returns a list's items; any other value is a list of one. ok is false
// if the key is missing or has no value, and true for an empty list.
func (v value) items() (items []value, ok bool) {
	if v.node == nil || isNull(v.node) {
		v.refuseLostValue()
		return nil, false
	}
	if v.node.Kind != yaml.SequenceNode {
		return []value{v}, true
	}
	if !v.r.countValues(len(v.node.Content)) {
		return nil, false
	}
	items = make([]value, len(v.node.Content))
	for i, node := range v.node.Content {
		items[i] = value{r: v.r, key: v.key, node: resolve(node), line: node.Line}
	}
	return items, true
}

// list reads texts, each of which check may refuse or put in its usual form.
func (v value) list(into *[]string, check func(item value, text string) (string, error)) {
	items, ok := v.items()
	if !ok {
		return
	}
	*into = nil
	for _, item := range items {
		item.refuseLostValue()
		item.parse(func(text string) error {
			text, err := check(item, text)
			if err == nil {
				*into = append(*into, text)
			}
			return err
		})
	}
}

// several is list for a key that takes more than one text. It refuses a list
// that lacks its dashes, which YAML reads as one text.
func (v value) several(into *[]string, check func(item value, text string) (string, error)) {
	if node := v.node; node != nil && node.Kind == yaml.ScalarNode && !strings.Contains(node.Value, ",") {
		folded := node.Style == 0 && node.Line > v.line && node.Line <= len(v.r.lines) &&
			!strings.Contains(v.r.lines[node.Line-1], node.Value)
		if folded || node.Style == yaml.LiteralStyle && strings.Contains(strings.TrimSpace(node.Value), "\n") {
			v.fail(`these lines would be read as one value; start each with "- ", or write the one value on one line`)
			return
		}
	}
	v.list(into, check)
}

// words is several where `a, b` needs no brackets. separates says whether a comma
// stands between two items, given the text on either side.
func (v value) words(into *[]string, separates func(before, after string) bool, check func(text string) (string, error)) {
	if v.node != nil && v.node.Kind == yaml.ScalarNode && strings.Contains(v.node.Value, ",") {
		list := &yaml.Node{Kind: yaml.SequenceNode}
		text, start := v.node.Value+",", 0
		for i, c := range text {
			if c == ',' && (i == len(text)-1 || separates(text[:i], text[i+1:])) {
				list.Content = append(list.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: text[start:i], Line: v.line})
				start = i + 1
			}
		}
		v.node = list
	}
	v.several(into, func(_ value, text string) (string, error) { return check(text) })
}

// outsideNumbers takes every comma for a separator but that of 1,000.
func outsideNumbers(before, after string) bool {
	return before == "" || !unicode.IsDigit(rune(before[len(before)-1])) || !unicode.IsDigit(rune(after[0]))
}

// beforeGlob leaves the commas in an address alone.
func beforeGlob(_, after string) bool { return strings.ContainsRune(" /*", rune(after[0])) }

func startsWithCurlyQuote(text string) bool { return strings.IndexAny(text, "“”„‘’«") == 0 }
