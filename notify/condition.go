package notify

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"whatsnew/monitor/text"
	"whatsnew/store"
)

// Condition is one `when` of a subscription. All that is set in it must hold.
type Condition struct {
	Added   *regexp.Regexp // from ParsePattern: a block matches now and did not before
	Removed *regexp.Regexp // a block matched before and does not now
	Numbers bool           // a number changed
	Below   *float64       // the page's value changed, and is now less than this
	Above   *float64
}

const anyCase = "(?i)"

// ParsePattern reads the regular expression of `added` or `removed`, which matches in any case.
func ParsePattern(expression string) (*regexp.Regexp, error) {
	if _, err := regexp.Compile(expression); err != nil {
		return nil, fmt.Errorf(`%w; to match one of ( ) [ ] + * ? $ itself, put \ before it`, err)
	}
	return regexp.Compile(anyCase + expression)
}

// PatternText returns what ParsePattern was given, or "" for no pattern.
func PatternText(pattern *regexp.Regexp) string {
	if pattern == nil {
		return ""
	}
	return strings.TrimPrefix(pattern.String(), anyCase)
}

func (c Condition) needsValue() bool { return c.Below != nil || c.Above != nil }

func (c Condition) holds(change store.Change) bool {
	if value := change.Value; c.needsValue() && (value == nil ||
		c.Below != nil && value.To >= *c.Below || c.Above != nil && value.To <= *c.Above) {
		return false
	}
	edits := allEdits(change)
	return (c.Added == nil || slices.ContainsFunc(edits, c.adds)) &&
		(c.Removed == nil || slices.ContainsFunc(edits, c.removes)) &&
		(!c.Numbers || change.Value != nil || changesNumber(edits))
}

func (c Condition) asksFor(edit store.Edit) bool {
	return c.Added != nil && c.adds(edit) || c.Removed != nil && c.removes(edit) ||
		c.Numbers && changesNumber([]store.Edit{edit})
}

func (c Condition) adds(edit store.Edit) bool {
	return matchesOnly(c.Added, edit.New, edit.Old) ||
		slices.ContainsFunc(edit.Cells, func(cell store.Cell) bool { return matchesOnly(c.Added, cell.New, cell.Old) })
}

func (c Condition) removes(edit store.Edit) bool {
	return matchesOnly(c.Removed, edit.Old, edit.New) ||
		slices.ContainsFunc(edit.Cells, func(cell store.Cell) bool { return matchesOnly(c.Removed, cell.Old, cell.New) })
}

// matchesOnly reports whether one side of an edit matches and the other does not. An absent side never does.
func matchesOnly(pattern *regexp.Regexp, side, other string) bool {
	return side != "" && pattern.MatchString(side) && (other == "" || !pattern.MatchString(other))
}

// numberOrAddress matches addresses and the names of pictures too, so that the digits in them are passed over.
var numberOrAddress = text.Pattern(`https?://\S+|\[picture: [^\]]*|(\B[-−])?\p{Nd}+([.,:]\p{Nd}+)*`)

func numbersIn(block string) []string {
	return slices.DeleteFunc(numberOrAddress().FindAllString(block, -1),
		func(found string) bool { return text.HasLetters(found, 1) })
}

// changesNumber reports whether an edited block has other numbers than it had. A block that is
// rewritten may come as one removed and one added, so those are compared with each other.
func changesNumber(edits []store.Edit) bool {
	var went, came []string
	for _, edit := range edits {
		before, after := numbersIn(edit.Old), numbersIn(edit.New)
		if edit.Old == "" || edit.New == "" {
			went, came = append(went, before...), append(came, after...)
		} else if !slices.Equal(before, after) {
			return true
		}
	}
	slices.Sort(went)
	slices.Sort(came)
	return len(went) > 0 && len(came) > 0 && !slices.Equal(went, came)
}

// noValueNotice tells a subscription that its `below` or `above` can never hold for a site.
func noValueNotice(site store.Site, at time.Time) store.Change {
	return store.Change{
		Kind: store.KindNotice, SiteID: site.ID, Site: site.Name, URL: site.URL, DetectedAt: at, Title: "No value to compare",
		Reason: "this subscription has `below` or `above`, but no page of the site has a price in its schema.org data; " +
			"make the site's `select` or `jq` pick the number",
	}
}
