package compare

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"whatsnew/monitor/extract"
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

// The pieces of the patterns, which match text in lower case.
const (
	number = `\d(?:[\d.,]*\d)?(?: ?[km]\b)?\+?`
	unit   = `(?:seconds?|secs?|minutes?|mins?|hours?|hrs?|days?|weeks?|wks?|months?|mos?|years?|yrs?|[smhdwy])`
	amount = `(?:\d+ ?|an? |one |a few |several )`
	month  = `(?:jan|feb|fév|mar|mär|apr|avr|abr|ma[yi]|jun|jui|jul|aug|aoû|ago|sep|o[ck]t|nov|d[eéi][cz]|ene)\pL*\.?`
	day    = `(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?`
	date   = day + `(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}(?:st|nd|rd|th|\.)?[ -]` + month + `(?:,?[ -]\d{4})?|` + month + ` \d{1,2}(?:st|nd|rd|th)?(?:,? \d{4})?)`
	zone   = `(?: ?[ap]\.?m\b\.?)?(?: ?(?:z|utc|gmt|[a-z]{1,2}[sd]t|[cew]?et)\b)?(?: ?[-+]\d\d:?\d\d)?`
	hour   = `\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?` + zone
	moment = `(?:(?:` + date + `|today|yesterday)(?:,? | at |, at |t| - ))?` + hour + `(?:,? (?:on )?` + date + `| \d{4})?`
	lead   = `(?: (?:on|at|is|was))?:? `
)

// A stampRule finds one kind of stamp. The groups of its pattern are the stamp, and the
// rest is the context that tells it from a price, a deadline or an opening time.
type stampRule struct {
	kind    string
	cues    []string // the pattern can't match without one of them
	longest int      // the longest cell or line that can hold such a stamp
	pattern func() *regexp.Regexp
}

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

const (
	shortLine = 120
	anyLine   = 600
)

var stampRules = []stampRule{
	{Age, []string{"ago", "just now"}, anyLine, pattern(
		`\b((?:about |over |almost |less than )?(?:` + amount + unit + `,? (?:and )?){1,3}ago|(?:a )?moments? ago|just now)\b`)},
	{Age, []string{"vor ", "il y a", "hace ", "há ", " fa", "geleden", "前", "назад"}, shortLine, pattern(
		`(vor (?:\d+|eine[mr]) (?:sek|min|stunde|std|tag|woche|monat|jahr)\pL*|il y a (?:environ )?(?:\d+|une?) (?:sec|min|h|jour|semaine|mois|an)\pL*|` +
			`(?:hace|há) (?:\d+|un[a]?|uma?) (?:seg|min|hora|d[ií]a|semana|m[eê]s|a[ñn]o)\pL*|\d+ \pL+ (?:fa\b|geleden|назад)|` +
			`\d+ ?(?:秒|分钟|分鐘|分|小时|小時|時間|天|日|周|週間|个月|か月)前)`)},
	{Build, []string{"generated", "rendered", "built", "cached", "retrieved", "printed", "accessed"}, shortLine, pattern(
		`(?:\b(?:page|site|documentation|file|automatically|last) |^\W*|[.,] )(?:was )?(?:generated|rendered|built|cached|retrieved|printed|accessed)(?: (?:by|with|using) \S+(?: \S+)?)?` +
			lead + `(` + moment + `|` + date + `)`)},
	{extract.Clock, []string{"updated", "refreshed", "checked", "modified", "as of", "update", "sync", "stand"}, shortLine, pattern(
		`\b(?:updated|last update|refreshed|last refresh|checked|last check|last modified|synced|^as of|(?:data|status|current|correct) as of|^stand)` + lead + `(` + moment + `)`)},
	{extract.Clock, []string{"time", "today", "currently", "it is now"}, shortLine, pattern(
		`\b(?:(?:current|server) (?:date and )?time|^local time|time now|time is now|today is|today's date|it is (?:currently|now))` + lead + `(` + moment + `|` + date + `)`)},
	{extract.Clock, []string{" in", "left", "remaining"}, shortLine, pattern(
		`\b(?:ends|starts|closes|expires|refresh(?:es|ing)?|next update) in:? (\d+ ?d\w* )?(\d+:\d\d:\d\d|(?:\d+ ?h\w*,? )?\d+ ?m\w*,? \d+ ?s\w*)|(\d+:\d\d:\d\d) (?:left|remaining)`)},
	{Build, []string{"generat", "render", "page ", "execut", "queries", "results", "load time"}, shortLine, pattern(
		`\b(?:(?:generated|rendered|page (?:made|created|loaded|served|processed|built)) in|(?:generation|render|execution|page load) time:?|page took) (` + number + ` ?(?:ms|milliseconds|s|secs?|seconds?))\b` +
			`(?:\W+(?:with |using )?(\d+) (?:database |sql |db )?queries)?|\bresults \((` + number + `) seconds\)`)},
	{RequestID, []string{"request", "ray id", "trace", "session", "correlation", "served by"}, shortLine, pattern(
		`\b(?:request|ray|trace|session|correlation)(?:[ _-]?id)?[:#= ]+([0-9a-f][0-9a-f-]{11,})\b|\b(?:request|trace|correlation)[ _-]?id[:#= ]+([\w-]{6,})|^served by:? ([a-z-]+\d[\w.-]*)`)},
	{Build, []string{"build", "deploy"}, shortLine, pattern(`^\W*(?:site )?(?:build|deploy(?:ment)?)(?: id| hash)?[:# ]+(\d*[a-f][0-9a-f]{5,39})\W*$`)},
	{extract.Counter, []string{"view", "visit", "hits", "reads", "likes", "shares", "online", "aufrufe", "vues", "vistas", "阅读", "浏览", "looking"}, shortLine, pattern(
		`(?:^|[^\pL\d,. ] ?|[.,] |\d |ago |\x01 )(` + number + ` (?:(?:page ?)?views?|hits|reads|likes?|shares?|aufrufe|vues|vistas))(?:$| ?[^\pL ]| since)|` +
			`(?:^|[^\pL ] ?|\d )(?:(?:page |total |post )?views|hits|viewed|aufrufe|阅读|浏览)[:：]? ?(` + number + `)(?:$| times| ?[^\pL\d ])|` +
			`\b(?:viewed|visited) (` + number + `) times|\byou are (?:our |the )?visitor (?:number |no\.? |#)?(` + number + `)|^visitors?(?: number| count)?:? #?(\d+)$|` +
			`(` + number + `) (?:visitors|hits) since|(` + number + ` (?:other )?(?:users?|people|person|guests?|members?|visitors?|others)(?: are| is)?) (?:currently |now )?(?:online|viewing|looking at)`)},
	{Copyright, []string{"©", "copyright", "(c)"}, anyLine, pattern(`(?:©|copyright|^\(c\)) ?((?:\d{4} ?[-–] ?)?(?:19|20)\d\d)\b`)},
}

// comparison is what makes "30 days ago" a term and not a stamp.
var comparison = pattern(`(?:than|least|most|within|to|from|since|before|until) $`)

// Steady returns a block's text with its stamps masked, for matching it with a block of another page.
func Steady(text string) string {
	steady, _ := withoutStamps(text, "")
	return steady
}

// withoutStamps returns a block's text with a mask for each stamp, and the kind of the
// first. The block before it may be its label, as in a list of terms and values.
func withoutStamps(text, label string) (steady, kind string) {
	const longestRow, longestLabel = 2000, 30
	if len(text) > longestRow || !strings.ContainsAny(text, "0123456789") && !strings.Contains(text, " ago") && !strings.Contains(text, "ust now") {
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
		found := ""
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
	bareMoment = pattern(`^` + moment + `$`)
	oddSeconds = pattern(`\d:\d\d:(?:0[1-9]|[1-4]\d|5[0-8])`)
)

// isBareClock knows a date and time that stand alone, with seconds that nobody would choose.
func isBareClock(text string) bool {
	const shortest, longest = len("1/1/30 1:00:00"), 60
	return shortest <= len(text) && len(text) <= longest && oddSeconds().MatchString(text) && bareMoment().MatchString(lowerASCII(text))
}

func maskCell(text string) (steady, kind string) {
	lower := lowerASCII(text)
	for _, rule := range stampRules {
		if len(text) > rule.longest || !slices.ContainsFunc(rule.cues, func(cue string) bool { return strings.Contains(lower, cue) }) {
			continue
		}
		for _, match := range slices.Backward(rule.pattern().FindAllStringSubmatchIndex(lower, -1)) {
			for group := len(match) - 2; group > 0; group -= 2 {
				start, end := match[group], match[group+1]
				if start < 0 || rule.kind == Age && isInSentence(lower[:start], lower[end:]) {
					continue
				}
				text, lower, kind = text[:start]+mask+text[end:], lower[:start]+mask+lower[end:], cmp.Or(kind, rule.kind)
			}
		}
	}
	return text, kind
}

// isInSentence tells "if you paid more than 30 days ago, we refund half" from "Posted 30 days ago by Ann".
func isInSentence(before, after string) bool {
	const longestByline = 60
	if comparison().MatchString(before) {
		return true
	}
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

var settledDate = pattern(`^(?:on )?(?:` + moment + `|` + date + `|yesterday|last (?:week|month|year))$`)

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

var revisionDate = pattern(`^(\W*(?:(?:this )?(?:page|site|document(?:ation)?) )?(?:was )?(?:last )?(?:updated?|modified|published|built|generated|edited)` + lead + `?)(?:` + moment + `|` + date + `)(.{0,60})$`)

// Redates reports whether an edit only gives a "last updated" line another date.
func (e Edit) Redates() bool {
	if len(e.Old) > shortLine || len(e.New) > shortLine {
		return false
	}
	old, now := revisionDate().FindStringSubmatch(lowerASCII(e.Old)), revisionDate().FindStringSubmatch(lowerASCII(e.New))
	return old != nil && now != nil && slices.Equal(old[1:], now[1:])
}
