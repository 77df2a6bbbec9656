package digest

import (
	"slices"
	"strings"

	"whatsnew/monitor/text"
	"whatsnew/store"
)

// Keywords are phrases that are looked for in any letter case.
type Keywords []string

// NewKeywords prepares phrases as people typed them.
func NewKeywords(phrases []string) Keywords {
	var keywords Keywords
	for _, phrase := range phrases {
		keywords = append(keywords, text.Fold(phrase))
	}
	return keywords
}

// In reports whether the text holds any of the keywords.
func (k Keywords) In(s string) bool {
	if len(k) == 0 {
		return false
	}
	s = text.Fold(s)
	return slices.ContainsFunc(k, func(keyword string) bool { return strings.Contains(s, keyword) })
}

// InEdit reports whether either side of an edit holds any of the keywords.
func (k Keywords) InEdit(edit store.Edit) bool { return k.In(edit.New) || k.In(edit.Old) }
