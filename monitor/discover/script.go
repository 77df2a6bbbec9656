package discover

import (
	"bytes"
	"strconv"
	"unicode/utf8"
)

// computed stands in written markup for what only running the script would tell.
const computed = '\x01'

// appendWritten appends the markup that a script's calls of document.write and
// document.writeln produce, as far as their string literals show it.
func appendWritten(markup, script []byte) []byte {
	for {
		var found bool
		// The search starts at the rarer letter, and runs over every script of every page.
		at := bytes.Index(script, []byte("write"))
		if at < 0 {
			return markup
		}
		isCall := bytes.HasSuffix(script[:at], []byte("document."))
		script = bytes.TrimLeft(bytes.TrimPrefix(script[at+len("write"):], []byte("ln")), " \t\r\n")
		if script, found = bytes.CutPrefix(script, []byte("(")); found && isCall {
			markup, script = appendArguments(markup, script)
		}
	}
}

// appendArguments reads up to the parenthesis that closes a call.
func appendArguments(markup, script []byte) (_, rest []byte) {
	for depth := 1; depth > 0 && len(script) > 0; {
		c := script[0]
		script = script[1:]
		switch c {
		case '"', '\'', '`':
			markup, script = appendLiteral(markup, script, c)
		case '(':
			depth++
		case ')':
			depth--
		case '+', ',', ' ', '\t', '\r', '\n':
		default:
			if !bytes.HasSuffix(markup, []byte{computed}) {
				markup = append(markup, computed)
			}
		}
	}
	return markup, script
}

// appendLiteral reads up to the quote that closes a string.
func appendLiteral(markup, script []byte, quote byte) (_, rest []byte) {
	for len(script) > 0 {
		c := script[0]
		script = script[1:]
		switch {
		case c == quote, c == '\n' && quote != '`':
			return markup, script
		case c == '$' && quote == '`' && bytes.HasPrefix(script, []byte("{")):
			markup = append(markup, computed)
		case c == '\\' && len(script) > 0:
			markup, script = appendEscaped(markup, script)
		default:
			markup = append(markup, c)
		}
	}
	return markup, nil
}

// appendEscaped reads what follows a backslash.
func appendEscaped(markup, script []byte) (_, rest []byte) {
	digits := 0
	switch script[0] {
	case 'n', 'r', 't':
		return append(markup, ' '), script[1:]
	case '\r', '\n':
		return markup, bytes.TrimPrefix(script[1:], []byte("\n"))
	case 'x':
		digits = 2
	case 'u':
		digits = 4
	}
	if digits > 0 && len(script) > digits {
		if code, err := strconv.ParseUint(string(script[1:1+digits]), 16, 16); err == nil {
			return utf8.AppendRune(markup, rune(code)), script[1+digits:]
		}
	}
	return append(markup, script[0]), script[1:]
}
