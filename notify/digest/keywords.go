package digest

import (
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"whatsnew/store"
)

// Keywords are phrases that are looked for in any letter case.
type Keywords []string

// NewKeywords prepares phrases as people typed them.
func NewKeywords(phrases []string) Keywords {
	var keywords Keywords
	for _, phrase := range phrases {
		keywords = append(keywords, fold(phrase))
	}
	return keywords
}

// In reports whether the text holds any of the keywords.
func (k Keywords) In(text string) bool {
	if len(k) == 0 {
		return false
	}
	text = fold(text)
	return slices.ContainsFunc(k, func(keyword string) bool { return strings.Contains(text, keyword) })
}

// InEdit reports whether either side of an edit holds any of the keywords.
func (k Keywords) InEdit(edit store.Edit) bool { return k.In(edit.New) || k.In(edit.Old) }

// fold evens out letter case, ligatures, composed accents and white space.
func fold(text string) string {
	return strings.Join(strings.Fields(cases.Fold().String(norm.NFKC.String(text))), " ")
}
