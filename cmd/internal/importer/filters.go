package importer

import (
	"regexp"
	"strconv"
	"strings"

	"whatsnew/monitor/text"
)

var (
	identifier = text.Pattern(`^[A-Za-z_][\w-]*$`)
	slashed    = text.Pattern(`(?i)^/(.+?)/([a-z]*)$`)
	pathStep   = text.Pattern(`^(?:(\.\.?)([\pL_@][\pL\d_@-]*)|\.?\[(?:'([^'\\]*)'|"([^"\\]*)")\]|\.?\[(-?\d+)\]|\.?\[\*\]|\.\*)`)
)

// attributeSelector returns CSS for the elements whose attribute has a value.
func attributeSelector(attribute, value string) string {
	switch {
	case attribute == "id" && identifier().MatchString(value):
		return "#" + value
	case attribute == "class" && identifier().MatchString(value):
		return "." + value
	}
	return "[" + attribute + `="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value) + `"]`
}

// xpath returns an expression in the form by which whatsnew tells XPath from CSS.
// One that computes a value stays as it is, and is refused.
func xpath(expression string) string {
	expression = strings.TrimSpace(expression)
	function, argument, isCall := strings.Cut(expression, "(")
	switch {
	case expression == "" || isXPath(expression):
		return expression
	case function == "string" || function == "normalize-space":
		return xpath(strings.TrimSuffix(argument, ")"))
	case isCall && identifier().MatchString(function):
		return expression
	case strings.HasPrefix(expression, ".//"):
		return expression[1:]
	}
	return "/*/" + expression // both tools start from the root element
}

func isXPath(selector string) bool { return strings.IndexAny(selector, "/(") == 0 }

// fromPython rewrites the one common escape that Go's regular expressions spell otherwise.
func fromPython(pattern string) string {
	return strings.NewReplacer(`\\`, `\\`, `\Z`, `\z`).Replace(pattern)
}

// wholeLine returns a pattern for each line in which pattern matches.
func wholeLine(flags, pattern string) string {
	return "(?m)^.*(?" + flags + ":" + fromPython(pattern) + ").*$"
}

// readTextRule reads one of changedetection.io's rules for text, which is a
// substring in any case, or /pattern/flags, in any case unless it has flags.
func readTextRule(rule string) (flags, pattern string) {
	match := slashed().FindStringSubmatch(rule)
	switch {
	case match == nil:
		return "i", regexp.QuoteMeta(rule)
	case match[2] == "":
		return "i", match[1]
	}
	// Python's a and u choose what \w means, which Go has no flag for.
	return strings.NewReplacer("a", "", "u", "").Replace(strings.ToLower(match[2])), match[1]
}

// jqFromJSONPath translates a JSONPath of names, indexes and wildcards.
func jqFromJSONPath(path string) (program string, ok bool) {
	rest := strings.TrimPrefix(strings.TrimSpace(path), "$")
	if rest != "" && strings.IndexAny(rest, ".[") != 0 {
		rest = "." + rest
	}
	program = "."
	for rest != "" {
		step := pathStep().FindStringSubmatch(rest)
		if step == nil {
			return "", false
		}
		rest = rest[len(step[0]):]
		name := step[2] + step[3] + step[4]
		if step[1] == ".." {
			program = strings.TrimPrefix(program+" | ", ". | ") +
				".. | objects | select(has(" + strconv.Quote(name) + ")) | ."
		}
		switch {
		case name == "":
			program += "[" + step[5] + "]"
		case identifier().MatchString(name) && !strings.Contains(name, "-"):
			program = strings.TrimSuffix(program, ".") + "." + name
		default:
			program += "[" + strconv.Quote(name) + "]"
		}
	}
	return program, true
}
