// Package phrase has the means by which the rules for news and noise look at text.
package phrase

import (
	"regexp"
	"strings"
	"sync"
)

// Pattern returns a regular expression that is compiled on first use, and so not at start-up.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// ContainsAny reports whether text holds one of the phrases.
func ContainsAny(text string, phrases ...string) bool {
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}

// HasDigit reports whether text holds an ASCII digit.
func HasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }
