package extract

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/andybalholm/cascadia"
	"github.com/antchfx/htmlquery"
	"github.com/antchfx/xpath"
	"golang.org/x/net/html"

	"whatsnew/monitor/formats"
	"whatsnew/monitor/text"
)

// Rules are compiled Settings. They are safe for concurrent use.
type Rules struct {
	selects, ignores []selector
	ignoreText       []*regexp.Regexp
	jq               *formats.JQ
	strict           bool
	charset          string
}

// Compile checks settings and prepares them for use.
func Compile(s Settings) (*Rules, error) {
	rules := &Rules{strict: s.Strict, charset: s.Charset}
	var err error
	if rules.selects, err = compileSelectors("select", s.Select); err != nil {
		return nil, err
	}
	if rules.ignores, err = compileSelectors("ignore", s.Ignore); err != nil {
		return nil, err
	}
	for _, pattern := range s.IgnoreText {
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return nil, fmt.Errorf("ignore_text %q is not a regular expression: %w (put \\ before a character to match it as it is)", pattern, err)
		}
		rules.ignoreText = append(rules.ignoreText, compiled)
	}
	if s.JQ != "" {
		if rules.jq, err = formats.CompileJQ(s.JQ); err != nil {
			return nil, err
		}
	}
	return rules, nil
}

// WithoutCharset returns the rules for a body whose declared charset is known to be right.
func (r Rules) WithoutCharset() *Rules {
	r.charset = ""
	return &r
}

func (r *Rules) find(root *html.Node) (selected, ignored []*html.Node, err error) {
	if ignored, err = findAll(r.ignores, root); err != nil {
		return nil, nil, err
	}
	selected, err = findAll(r.selects, root)
	return selected, ignored, err
}

// strip returns a text less what ignore_text matches.
func (r *Rules) strip(s string) string {
	for _, pattern := range r.ignoreText {
		if pattern.MatchString(s) {
			s = text.Clean(pattern.ReplaceAllLiteralString(s, ""))
		}
	}
	return s
}

// stripBlock applies strip to a block, and to its cells.
func (r *Rules) stripBlock(b *Block) {
	if len(r.ignoreText) == 0 {
		return
	}
	if b.Text = r.strip(b.Text); b.Row != nil && !b.Row.IsHeader {
		for i, cell := range b.Row.Cells {
			b.Row.Cells[i] = r.strip(cell)
		}
	}
}

// A selector is CSS, or XPath if css is nil.
type selector struct {
	text string
	css  cascadia.SelectorGroup
}

func compileSelectors(key string, texts []string) ([]selector, error) {
	var selectors []selector
	for _, written := range texts {
		s := selector{text: strings.TrimSpace(written)}
		var err error
		language := "a CSS selector (XPath starts with / or a bracket)"
		switch {
		case s.text == "":
			continue
		case s.text[0] == '/' || s.text[0] == '(':
			language = "XPath"
			_, err = xpath.Compile(s.text)
		default:
			s.css, err = cascadia.ParseGroup(s.text)
		}
		if err != nil {
			return nil, fmt.Errorf("%s %q is not %s: %w", key, s.text, language, err)
		}
		selectors = append(selectors, s)
	}
	return selectors, nil
}

func (s selector) find(root *html.Node) (nodes []*html.Node, err error) {
	if s.css != nil {
		return cascadia.QueryAll(root, s.css), nil
	}
	// XPath functions panic on arguments of the wrong type.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the XPath %q can't be applied: %v", s.text, cause)
		}
	}()
	// Compiled anew, because an expression keeps state while it is evaluated.
	return htmlquery.QuerySelectorAll(root, xpath.MustCompile(s.text)), nil
}

// A choice is what the selectors found in one page.
type choice struct {
	selected, ignored map[*html.Node]bool
	attributes        []*html.Node // selected by XPath; they are no part of the tree
}

// choose applies the selectors. A list of them fails only if none matches, since
// lists often name the alternatives of several templates.
func (r *Rules) choose(root *html.Node) (choice, error) {
	var c choice
	selected, ignored, err := r.find(root)
	if err != nil {
		return c, err
	}
	if len(r.selects) > 0 && len(selected) == 0 {
		texts := make([]string, len(r.selects))
		for i, s := range r.selects {
			texts[i] = s.text
		}
		return c, fmt.Errorf("select %q matches nothing in the page", strings.Join(texts, ", "))
	}
	for _, node := range selected {
		if node.Parent == nil && node != root {
			c.attributes = append(c.attributes, node)
		}
	}
	c.selected, c.ignored = setOf(selected), setOf(ignored)
	return c, nil
}

func findAll(selectors []selector, root *html.Node) ([]*html.Node, error) {
	var all []*html.Node
	for _, s := range selectors {
		nodes, err := s.find(root)
		if err != nil {
			return nil, err
		}
		all = append(all, nodes...)
	}
	return all, nil
}

func setOf(nodes []*html.Node) map[*html.Node]bool {
	set := make(map[*html.Node]bool, len(nodes))
	for _, node := range nodes {
		set[node] = true
	}
	return set
}
