package config

import (
	"errors"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// piece is a stretch of a value: literal text, or the name of a variable.
type piece struct {
	text     string
	variable bool
}

// pieces splits a value at each ${NAME}. $${ stands for a literal ${.
func pieces(text string) ([]piece, error) {
	var all []piece
	for {
		before, after, found := strings.Cut(text, "${")
		inside, rest, closed := strings.Cut(after, "}")
		name := strings.TrimSpace(inside)
		switch {
		case !found:
			return append(all, piece{text: text}), nil
		case strings.HasSuffix(before, "$"):
			all, text = append(all, piece{text: before + "{"}), after
		case !closed || !isVariableName(name):
			return nil, errors.New("a variable is written ${NAME}, with letters, digits, _, - and . and no default; " +
				"for a literal ${ write $${")
		default:
			all, text = append(all, piece{text: before}, piece{text: name, variable: true}), rest
		}
	}
}

func isVariableName(name string) bool {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"
	return strings.IndexAny(name, letters) == 0 && strings.Trim(name, letters+"0123456789-.") == ""
}

// variablesIn returns each ${NAME} of a value.
func variablesIn(text string) []string {
	if !strings.Contains(text, "${") {
		return nil
	}
	all, _ := pieces(text)
	var names []string
	for _, p := range all {
		if p.variable {
			names = append(names, placeholder(p.text))
		}
	}
	return names
}

func hasVariable(text string) bool { return len(variablesIn(text)) > 0 }

// holdsVariable reports whether a ${NAME} is anywhere in a value, in its lists and keys too.
func (v value) holdsVariable() bool {
	return v.node != nil && (hasVariable(v.node.Value) || slices.ContainsFunc(v.node.Content, func(node *yaml.Node) bool {
		return value{r: v.r, node: node}.holdsVariable()
	}))
}

func placeholder(name string) string { return "${" + name + "}" }

// Literal returns text written so that a configuration file reads it unchanged.
func Literal(text string) string { return strings.ReplaceAll(text, "${", "$${") }

// expand replaces each ${NAME} by its value.
func (v value) expand(text string) (string, bool) {
	return v.substitute(text, func(_, _, value string) string { return value })
}

// substitute replaces each ${NAME} by what replace makes of it, given the result so far.
func (v value) substitute(text string, replace func(before, name, value string) string) (result string, ok bool) {
	if !strings.Contains(text, "${") {
		return text, true
	}
	all, err := pieces(text)
	if err != nil {
		v.fail("%v", err)
		return "", false
	}
	var out strings.Builder
	ok = true
	for _, p := range all {
		if !p.variable {
			out.WriteString(p.text)
		} else if v.r.remote {
			v.fail("%s is for the configuration file only; put this there, or write the value itself", placeholder(p.text))
			ok = false
		} else if value, err := v.r.environment.lookup(p.text); err != nil {
			v.unavailable("%v", err)
			ok = false
		} else {
			out.WriteString(replace(out.String(), p.text, value))
		}
	}
	return out.String(), ok
}
