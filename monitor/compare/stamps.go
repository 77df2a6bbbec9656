package compare

import (
	"cmp"
	"slices"
	"strings"

	"whatsnew/monitor/extract"
	"whatsnew/monitor/phrase"
)

// The kinds of stamp that are known by their words.
const (
	Age       = "relative time"
	Build     = "build stamp"
	RequestID = "request id"
	Copyright = "copyright year"
)

// mask stands for a stamp in a key. No page's text holds a control character.
const mask = "\x01"

// comparison is what makes "30 days ago" or "20 users online" a term and not a stamp.
var comparison = phrase.Pattern(`\b(?:than|least|most|within|to|from|since|before|until) $`)

// Steady returns a block's text with its stamps masked, for matching it with a block of another page.
func Steady(text string) string {
	steady, _ := withoutStamps(text, "")
	return steady
}

// withoutStamps returns a block's text with a mask for each stamp, and the kind of the
// first. The block before it may be its label, as in a list of terms and values.
func withoutStamps(text, label string) (steady, kind string) {
	const longestRow, longestLabel = 2000, 30
	if len(text) > longestRow || len(text) > shortLine && !phrase.HasDigit(text) {
		return text, ""
	}
	if len(label) > longestLabel {
		label = ""
	}
	if label == "" && isBareClock(text) {
		return mask, extract.Clock
	}
	cells := strings.Split(text, extract.CellBreak)
	for i, cell := range cells {
		var found string
		if cells[i], found = maskCell(cell); found == "" && label != "" && len(cell) < shortLine {
			prefix := strings.TrimSuffix(label, ":") + ": "
			// Only a time can be known by a label: "Views" also heads tables of figures.
			if masked, labelled := maskCell(prefix + cell); labelled != extract.Counter && masked == prefix+mask {
				cells[i], found = mask, labelled
			}
		}
		if kind, label = cmp.Or(kind, found), cell; len(label) > longestLabel || len(cells) > 2 {
			label = ""
		}
	}
	if kind == "" {
		return text, ""
	}
	return strings.Join(cells, extract.CellBreak), kind
}

var (
	bareMoment = phrase.Pattern(`^` + moment + `$`)
	oddSeconds = phrase.Pattern(`\d:\d\d:(?:0[1-9]|[1-4]\d|5[0-8])`)
)

// isBareClock knows a date and time that stand alone, with seconds that nobody would choose.
func isBareClock(text string) bool {
	const shortest, longest = len("1/1/30 1:00:00"), 60
	return shortest <= len(text) && len(text) <= longest && oddSeconds().MatchString(text) && bareMoment().MatchString(lowerASCII(text))
}

func maskCell(text string) (steady, kind string) {
	lower, digits := lowerASCII(text), phrase.HasDigit(text)
	for _, rule := range stampRules {
		if len(text) > rule.longest || rule.needsDigit && !digits || !phrase.ContainsAny(lower, rule.cues...) {
			continue
		}
		for _, match := range slices.Backward(rule.pattern().FindAllStringSubmatchIndex(lower, -1)) {
			for group := len(match) - 2; group > 0; group -= 2 {
				start, end := match[group], match[group+1]
				if start < 0 || comparison().MatchString(lower[max(start-10, 0):start]) || rule.kind == Age && isInSentence(lower[:start], lower[end:]) {
					continue
				}
				text, lower, kind = text[:start]+mask+text[end:], lower[:start]+mask+lower[end:], cmp.Or(kind, rule.kind)
			}
		}
	}
	return text, kind
}

// isInSentence tells "Permits issued 2 years ago must be renewed." from "Posted 30 days ago by Ann".
func isInSentence(before, after string) bool {
	const longestByline = 60
	atEdge := before == "" || after == "" || strings.HasSuffix(before, "(") || strings.HasSuffix(before, "· ")
	return !atEdge && len(before)+len(after) > longestByline && strings.HasSuffix(after, ".")
}

// lowerASCII keeps every offset, which strings.ToLower does not.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c | 0x20
		}
	}
	return string(lower)
}

var settledDate = phrase.Pattern(`^(?:on )?(?:` + moment + `|` + date + `|yesterday|last (?:week|month|year))$`)

// hasAged reports whether a relative time has given way to a date, as "6 days ago" does after a week.
func hasAged(from, to *line) bool {
	if from.stamp != Age {
		return false
	}
	before, after, _ := strings.Cut(from.words(), mask)
	rest, opens := strings.CutPrefix(to.words(), before)
	rest, closes := strings.CutSuffix(rest, after)
	return opens && closes && settledDate().MatchString(lowerASCII(rest))
}

var revisionDate = phrase.Pattern(`^(\W*(?:(?:this )?(?:page|site|document(?:ation)?) )?(?:was )?(?:last )?(?:updated?|modified|published|built|generated|edited)` + lead + `?)(?:` + moment + `|` + date + `)(.{0,60})$`)

// Redates reports whether an edit only gives a "last updated" line another date.
func (e Edit) Redates() bool {
	if len(e.Old) > shortLine || len(e.New) > shortLine {
		return false
	}
	old, now := revisionDate().FindStringSubmatch(lowerASCII(e.Old)), revisionDate().FindStringSubmatch(lowerASCII(e.New))
	return old != nil && now != nil && slices.Equal(old[1:], now[1:])
}
