package compare

import (
	"regexp"

	"whatsnew/monitor/extract"
	"whatsnew/monitor/phrase"
)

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
	kind       string
	cues       []string // the pattern can't match without one of them
	longest    int      // the longest cell or line that can hold such a stamp
	needsDigit bool     // the pattern can't match without one
	pattern    func() *regexp.Regexp
}

const (
	shortLine = 120
	anyLine   = 600

	inDigits, inAnyForm = true, false
)

var stampRules = []stampRule{
	{Age, []string{"ago", "just now"}, anyLine, inAnyForm, phrase.Pattern(
		`\b((?:about |over |almost |less than )?(?:` + amount + unit + `,? (?:and )?){1,3}ago|(?:a )?moments? ago|just now)\b`)},
	{Age, []string{"vor ", "il y a", "hace ", "há ", " fa", "geleden", "前", "назад"}, shortLine, inAnyForm, phrase.Pattern(
		`(vor (?:\d+|eine[mr]) (?:sek|min|stunde|std|tag|woche|monat|jahr)\pL*|il y a (?:environ )?(?:\d+|une?) (?:sec|min|h|jour|semaine|mois|an)\pL*|` +
			`(?:hace|há) (?:\d+|un[a]?|uma?) (?:seg|min|hora|d[ií]a|semana|m[eê]s|a[ñn]o)\pL*|\d+ \pL+ (?:fa\b|geleden|назад)|` +
			`\d+ ?(?:秒|分钟|分鐘|分|小时|小時|時間|天|日|周|週間|个月|か月)前)`)},
	{Age, []string{"today", "yesterday"}, shortLine, inAnyForm, phrase.Pattern(`\b(?:posted|published|updated|edited):? (today|yesterday)(?:$| by | in | ?[·•,])`)},
	{Build, []string{"generated", "rendered", "built", "cached", "retrieved", "printed", "accessed"}, shortLine, inDigits, phrase.Pattern(
		`(?:\b(?:page|site|documentation|file|automatically|last) |^\W*|[.,] )(?:was )?(?:generated|rendered|built|cached|retrieved|printed|accessed)(?: (?:by|with|using) \S+(?: \S+)?)?` +
			lead + `(` + moment + `|` + date + `)`)},
	{extract.Clock, []string{"updated", "refreshed", "checked", "modified", "as of", "update", "sync", "stand"}, shortLine, inDigits, phrase.Pattern(
		`\b(?:updated|last update|refreshed|last refresh|checked|last check|last modified|synced|^as of|(?:data|status|current|correct) as of|^stand)` + lead + `(` + moment + `)`)},
	{extract.Clock, []string{"time", "today", "currently", "it is now"}, shortLine, inDigits, phrase.Pattern(
		`\b(?:(?:current|server) (?:date and )?time|^local time|time now|time is now|today is|today's date|it is (?:currently|now))` + lead + `(` + moment + `|` + date + `)`)},
	{extract.Clock, []string{" in", "left", "remaining"}, shortLine, inDigits, phrase.Pattern(
		`\b(?:ends|starts|closes|expires|refresh(?:es|ing)?|next update) in:? (\d+ ?d\w* )?(\d+:\d\d:\d\d|(?:\d+ ?h\w*,? )?\d+ ?m\w*,? \d+ ?s\w*)|(\d+:\d\d:\d\d) (?:left|remaining)`)},
	{Build, []string{"generat", "render", "page ", "execut", "queries", "results", "load time"}, shortLine, inDigits, phrase.Pattern(
		`(?:(?:^\W*|page |was |[.,] )(?:generated|rendered) in|\b(?:page (?:made|created|loaded|served|processed|built)) in|(?:generation|render|execution|page load) time:?|page took) (` + number + ` ?(?:ms|milliseconds|s|secs?|seconds?))\b` +
			`(?:\W+(?:with |using )?(\d+) (?:database |sql |db )?queries)?|\bresults \((` + number + `) seconds\)`)},
	{RequestID, []string{"request", "ray id", "trace", "session", "correlation", "served by"}, shortLine, inAnyForm, phrase.Pattern(
		`\b(?:request|ray|trace|session|correlation)(?:[ _-]?id)?[:#= ]+([0-9a-f][0-9a-f-]{11,})\b|\b(?:request|trace|correlation)[ _-]?id[:#= ]+([\w-]{6,})|^served by:? ([a-z-]+\d[\w.-]*)`)},
	{Build, []string{"build", "deploy"}, shortLine, inAnyForm, phrase.Pattern(`^\W*(?:site )?(?:build|deploy(?:ment)?)(?: id| hash)?[:# ]+(\d*[a-f][0-9a-f]{5,39})\W*$`)},
	{extract.Counter, []string{"view", "visit", "hits", "reads", "likes", "posts", "reputation", "karma", "followers", "online", "aufrufe", "vues", "vistas", "阅读", "浏览", "looking"}, shortLine, inDigits, phrase.Pattern(
		`(?:^|[^\pL\d,.: ] ?|[.,] |\d |\x01 )(` + number + ` (?:(?:page ?)?views?|hits|reads|likes?|aufrufe|vues|vistas))(?:$| ?[^\pL ]| since)|` +
			`(?:^|[^\pL ] ?|\d )(?:(?:page |total |post )?views|hits|viewed|aufrufe|阅读|浏览)[:：]? ?(` + number + `)(?:$| times| ?[^\pL\d ])|` +
			`^(?:posts|reputation|karma|followers): (` + number + `)$|\b(?:viewed|visited) (` + number + `) times|\byou are (?:our |the )?visitor (?:number |no\.? |#)?(` + number + `)|^visitors?(?: number| count)?:? #?(\d+)$|` +
			`(` + number + `) (?:visitors|hits) since|(` + number + ` (?:other )?(?:users?|people|person|guests?|members?|visitors?|others)(?: are| is)?) (?:currently |now )?(?:online|viewing|looking at)`)},
	{Copyright, []string{"©", "copyright", "(c)"}, anyLine, inDigits, phrase.Pattern(`(?:©|copyright|^\(c\)) ?((?:\d{4} ?[-–] ?)?(?:19|20)\d\d)\b`)},
}
