package noise

import (
	"cmp"
	"strings"
	"unicode"

	"whatsnew/monitor/diff"
	"whatsnew/monitor/noise/lang"
	"whatsnew/monitor/text"
)

const years = `(?:19|20)\d\d(?: ?[-–] ?(?:20)?\d\d)?\b`

var (
	temperature    = text.Pattern(`\d ?(?:°|℃|℉)`)
	copyrightYears = text.Pattern(`© ?` + years + `|` + years + ` ?©`)
)

// kindOfLine returns the id of the rule for a block that is a stamp as a whole, words and all, or "".
func kindOfLine(c *candidate) string {
	box := lang.Label("")
	if section := c.To.Section; section == nil || !section.IsTitle {
		box = lang.LabelOf(cmp.Or(c.Heading, c.Row))
	}
	isNumber := func(f lang.Figure, _ string) bool { return f.Kind == lang.Number }
	switch {
	case lang.LabelOf(c.New).Starts(lang.Audience) && !lang.Bound.In(c.New) && DiffersInFigures(c.Old, c.New, isNumber):
		return "audience"
	case box.Is(lang.Traffic) && countWords(c.New) <= 2 && c.To.Row == nil && DiffersInFigures(c.Old, c.New, isNumber):
		return "audience"
	case isForecast(c, box.Starts(lang.Weather) || c.To.IsNamed("weather")):
		return "weather"
	case lang.Copyright.In(c.New) && copyrightYears().ReplaceAllString(c.Old, "©") == copyrightYears().ReplaceAllString(c.New, "©"):
		return "copyright"
	case wentBack(c):
		return "clock"
	}
	return ""
}

// isForecast knows a short line with a temperature in which only figures and words for the sky differ. It must
// have such a word, or stand in a box for the weather, on a page that is about something else.
func isForecast(c *candidate, inBox bool) bool {
	const longest = 80
	if len(c.Old)+len(c.New) > 2*longest || !temperature().MatchString(c.Old) || !temperature().MatchString(c.New) ||
		lang.Weather.In(c.doc.Title) {
		return false
	}
	for _, span := range diff.Words(c.Old, c.New) {
		rest := lang.Label(strings.ToLower(strings.TrimLeftFunc(span.Text, func(r rune) bool { return !unicode.IsLetter(r) })))
		for span.Op != diff.Equal && text.HasLetters(string(rest), 2) {
			if !rest.Starts(lang.Sky) {
				return false
			}
			rest = rest.Without(lang.Sky)
		}
	}
	return inBox || lang.Sky.In(c.Old) && lang.Sky.In(c.New) && c.To.Row == nil && (c.Around || c.To.Section == nil)
}

// wentBack knows a "last modified" that is earlier than it was, as after a restore: it dates the file, and no edit.
func wentBack(c *candidate) bool {
	const longestByline = 4 // words
	old, now := c.Old, c.New
	olds, news := lang.Figures(old), lang.Figures(now)
	if len(olds) != 1 || len(news) != 1 {
		return false
	}
	was, is := olds[0], news[0]
	fields := separator().Split(now[:is.Start], -1)
	return old[:was.Start] == now[:is.Start] && lang.LabelOf(fields[len(fields)-1]).WithoutLast(lang.Preposition).Is(lang.Updated) &&
		is.HasClock && is.HasDate() && is.Nearest(c.After).Before(was.Nearest(c.After)) && countWords(now[is.End:]) <= longestByline
}

// withoutNameDay cuts the names from a line such as "Today is 4 March, the name day of Adrian".
func withoutNameDay(s string) string {
	const longestLine, mostNames = 120, 4
	if len(s) > longestLine {
		return s
	}
	if at := lang.NameDay.Index(s); at >= 0 && countWords(s[at:]) <= mostNames+2 {
		return s[:at]
	}
	return s
}
