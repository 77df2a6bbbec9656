// Package extract reduces a body to blocks of text, each knowing whether it is
// content or surroundings.
package extract

// Settings say which part of a page is compared.
type Settings struct {
	Select     []string // CSS, or XPath if it starts with / or (
	Ignore     []string // selectors to leave out
	IgnoreText []string // regular expressions; what they match is left out
	Charset    string   // overrides what the server and the document declare
	JQ         string
	Strict     bool // every difference in visible text is news
}
