// Package noise tells the news in a difference from the noise. Rules propose that an edit is
// minor, and Decide alone says whether it is.
package noise

import (
	"slices"
	"strings"
	"time"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/extract"
)

// Facts are what the rules know besides the two versions.
type Facts struct {
	Before, After time.Time // when the versions were fetched; After by the server's own clock
	Places        []Place   // that the site has been seen to vary by itself
	Refilled      []uint64  // the page's lists that its last versions refilled, once for each time
}

// Compare compares two versions of a page and decides on each edit.
func Compare(before, after *extract.Document, facts Facts) compare.Difference {
	d := compare.Versions(before, after)
	Decide(d.Edits, after, facts)
	return d
}

// Decide gives each edit that is no news the id of its rule. The newer version is after.
func Decide(edits []compare.Edit, after *extract.Document, facts Facts) {
	for i := range edits {
		c := candidate{Edit: &edits[i], Facts: &facts, doc: after}
		c.Minor = ""
		for _, rule := range rules {
			if rule.proposes != nil && c.mayBeHeldBy(&rule) && rule.proposes(&c) && (rule.evidence != byPosition || !c.makesStatement()) {
				c.Minor = rule.ID
				break
			}
		}
	}
}

// A candidate is an edit as the rules see it.
type candidate struct {
	*compare.Edit
	*Facts
	doc *extract.Document

	stamp *string // what stampRule has found
}

// mayBeHeldBy reports whether the site's settings and the kind of document allow a rule.
func (c *candidate) mayBeHeldBy(r *Rule) bool {
	const fewBlocks = 2
	switch {
	case c.doc.Strict: // the title shows in the browser's tab
		return r.ID == metadata && c.Block() == nil && (c.Heading != compare.Title || c.doc.Selected)
	case r.evidence == byBehaviour:
		return !c.doc.Selected
	case r.evidence == byStamp: // whoever selects a line or two wants to hear of them, be they a counter or a clock
		return !c.doc.Data && (!c.doc.Selected || len(c.doc.Blocks) > fewBlocks)
	}
	return true
}

// area returns the kind of surroundings that the edit is in, or "".
func (c *candidate) area() string {
	if c.Block() == nil && c.Around {
		return extract.Metadata
	} else if c.Block() == nil {
		return ""
	}
	return c.Block().Surroundings
}

// Reason says for people why edits were held back, naming each rule once.
func Reason(edits []compare.Edit) string {
	var reasons []string
	for _, e := range edits {
		if reason := Explain(e.Minor); e.Minor != "" && !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	return strings.Join(reasons, ", ")
}

// Explain returns a rule's reason, followed by its id.
func Explain(id string) string {
	for _, rule := range rules {
		if rule.ID == id {
			return rule.Reason + " [" + id + "]"
		}
	}
	return id
}

// IsWorthMentioning reports whether a digest should name a minor edit: one that a person made, and not a stamp.
func IsWorthMentioning(e compare.Edit) bool {
	return slices.ContainsFunc(rules, func(r Rule) bool { return r.ID == e.Minor && r.evidence != byStamp && r.evidence != byBehaviour })
}
