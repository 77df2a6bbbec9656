package extract

import (
	"regexp"
	"strings"

	"whatsnew/monitor/text"
)

const (
	quotedPattern = `('[^']*'|"[^"]*"|concat\('.*?'\))`
	saysPattern   = `normalize-space\(\.\)=` + quotedPattern
	wordsPattern  = `\(normalize-space\(\.\), ` + quotedPattern + `\)\](?:\[not\([^\]]*\)\])?`
	classPattern  = `\[contains\(concat\(' ', @class, ' '\), ' (\S+) '\)\]`
)

// selectorForms has a row for each form that Selectors makes. Each %s is a group of the pattern.
var selectorForms = []struct {
	pattern func() *regexp.Regexp
	words   string
}{
	{text.Pattern(`^[\w-]*#([\w-]+)$`), "the part named “%s”"},
	{text.Pattern(`^[\w-]*\.([\w-]+)$`), "each part of the kind “%s”"},
	{text.Pattern(`^//tr\[\*\[` + saysPattern + `\]\]$`), "the table row “%s”"},
	{text.Pattern(`^//dd\[preceding-sibling::\*\[1\]\[self::dt\]\[` + saysPattern + `\]\]$`), "the text labelled “%s”"},
	{text.Pattern(`^//h\d\[` + saysPattern + `\] \| //h\d\[.*\]/following-sibling::node\(\)`), "the section “%s”"},
	{text.Pattern(`^//[\w-]+(?://text\(\))?\[starts-with` + wordsPattern + `$`), "the text that begins “%s”"},
	{text.Pattern(`^//[\w-]+(?://text\(\))?\[contains` + wordsPattern + `$`), "the text that has “%s” in it"},
	{text.Pattern(`^//[\w-]+(?://text\(\))?\[` + saysPattern + `\](?:\[not\([^\]]*\)\])?$`), "the text “%s”"},
	{text.Pattern(`^//.*\[\.//\*\[` + saysPattern + `\]\]//[\w-]+` + classPattern + `$`), "the entry “%s”, its “%s” only"},
}

// DescribeSelector says in plain words what a selector finds, or returns "" if it is of no form that Selectors makes.
func DescribeSelector(selector string) string {
	for _, form := range selectorForms {
		groups := form.pattern().FindStringSubmatch(selector)
		if groups == nil {
			continue
		}
		pieces := strings.Split(form.words, "%s")
		for i, group := range groups[1:] {
			pieces[i] += unquoted(group)
		}
		return strings.Join(pieces, "")
	}
	return ""
}

// unquoted undoes quoted, and leaves a name as it is.
func unquoted(s string) string {
	if pieces, found := strings.CutPrefix(s, "concat('"); found {
		return strings.ReplaceAll(strings.TrimSuffix(pieces, "')"), `', "'", '`, "'")
	}
	if s[0] == '\'' || s[0] == '"' {
		return s[1 : len(s)-1]
	}
	return s
}
