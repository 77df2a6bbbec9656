package noise

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"whatsnew/monitor/compare"
	"whatsnew/monitor/diff"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/formats"
	"whatsnew/monitor/noise/lang"
	"whatsnew/monitor/text"
)

// A figureChange is one figure of a block that differs between two versions.
type figureChange struct {
	old, now         lang.Figure
	oldText, newText string
	// The words of its field before and after it. A field ends at a separator or another figure.
	before, after string
	field         string // those words around a number that stands for the figure
}

var separator = text.Pattern(`[|·•()\[\]]| [-–—/] |[.,;!] |^[.,;]|[.!]$`)

// figureChanges returns the figures that differ between two texts, and false if anything else does.
func figureChanges(old, now string) (changes []figureChange, onlyFigures bool) {
	const longest = 2000
	if len(old) > longest || len(now) > longest {
		return nil, false
	}
	olds, news := lang.Figures(old), lang.Figures(now)
	if len(olds) != len(news) {
		return nil, false
	}
	for i := len(news) - 1; i >= 0; i-- { // "most" is "now" in Hungarian; if it has stayed, it is taken for a word
		if was, is := olds[i], news[i]; is.Kind == lang.AgeWord && old[was.Start:was.End] == now[is.Start:is.End] {
			olds, news = slices.Delete(olds, i, i+1), slices.Delete(news, i, i+1)
		}
	}
	oldGaps, newGaps := between(old, olds), between(now, news)
	for i := range newGaps {
		if !sameWords(oldGaps[i], newGaps[i]) {
			return nil, false
		}
	}
	for i, f := range news {
		c := figureChange{old: olds[i], now: f, oldText: old[olds[i].Start:olds[i].End], newText: now[f.Start:f.End]}
		if c.oldText != c.newText {
			before, after := separator().Split(newGaps[i], -1), separator().Split(newGaps[i+1], 2)
			c.before, c.after = strings.TrimSpace(before[len(before)-1]), strings.TrimSpace(after[0])
			if last := len(before) - 1; last > 0 && strings.HasSuffix(newGaps[i], "(") && strings.HasPrefix(newGaps[i+1], ")") {
				c.before = strings.TrimSpace(before[last-1]) // as in "Comments (3)"
			}
			c.field = before[len(before)-1] + "1" + after[0]
			changes = append(changes, c)
		}
	}
	return changes, len(changes) > 0
}

// between returns the stretches of a text before, between and after its figures.
func between(s string, figures []lang.Figure) (gaps []string) {
	end := 0
	for _, f := range figures {
		gaps, end = append(gaps, s[end:f.Start]), f.End
	}
	return append(gaps, s[end:])
}

// sameWords overlooks what follows from a figure: "1 comment" and "2 comments", "Posted 6 days ago" and "Posted on 3 March".
func sameWords(a, b string) bool {
	if a == b {
		return true
	}
	bare := func(s string) lang.Label { return lang.LabelOf(s).Without(lang.Counter).WithoutLast(lang.Preposition) }
	return max(len(a), len(b)) < 100 && bare(a) == bare(b)
}

// stampRule is the rule for one kind of stamp. It proposes an edit in which only figures differ,
// all of them are stamps, and the first is of its kind.
func stampRule(id, reason, noise, news string) Rule {
	return Rule{id, reason, byStamp, func(c *candidate) bool {
		if c.stamp == nil {
			c.stamp = new(c.findStamp())
		}
		return *c.stamp == id
	}, noise, news}
}

func (c *candidate) findStamp() (id string) {
	if c.From == nil || c.To == nil || c.Old != c.From.Text || c.New != c.To.Text {
		return ""
	}
	old, id := c.withAgesBroughtUpToDate()
	if old == c.New {
		return id
	}
	if lang.LabelOf(old).Is(lang.NoComments) && lang.LabelOf(c.New).Ends(lang.Counter) {
		return "counter"
	}
	if line := kindOfLine(c); line != "" {
		return line
	}
	now := withoutNameDay(c.New)
	if old = withoutNameDay(old); old == now {
		return "clock"
	}
	changes, onlyFigures := figureChanges(old, now)
	if !onlyFigures {
		return ""
	}
	for _, change := range changes {
		kind := c.kindOfStamp(c.labelled(change), id)
		if kind == "" {
			return ""
		}
		id = cmp.Or(id, kind)
	}
	return id
}

// withAgesBroughtUpToDate returns the older text with the newer wording of each time element whose
// datetime has stayed.
func (c *candidate) withAgesBroughtUpToDate() (old, id string) {
	old = c.Old
	for _, was := range c.From.Marks {
		for _, is := range c.To.Marks {
			from, to := cmp.Or(was.Text, c.Old), cmp.Or(is.Text, c.New)
			if was.Kind == extract.Dated && is.Kind == extract.Dated && was.Value == is.Value && from != to &&
				c.tellsTime(from, to, is.Value) {
				old, id = strings.Replace(old, from, to, 1), "age"
			}
		}
	}
	return old, id
}

// tellsTime reports whether two wordings of a time element are about time, and not "Cancelled": both
// have a figure or, if its datetime has come, one has or they share a word.
func (c *candidate) tellsTime(from, to, datetime string) bool {
	olds, news := lang.Figures(from), lang.Figures(to)
	isDate := func(f lang.Figure) bool { return f.Kind == lang.Time }
	if slices.ContainsFunc(olds, isDate) && slices.ContainsFunc(news, isDate) { // it is no age, and its end may have moved
		return false
	}
	was, is := len(olds) > 0, len(news) > 0
	isAhead := datetime > c.After.Add(24*time.Hour).UTC().Format(time.DateOnly) // ISO dates sort as text
	return was && is || !isAhead && (was || is || diff.Similarity(from, to) > 0)
}

// labelled gives a figure that stands alone the label of its column, or of the cell or block before it.
func (c *candidate) labelled(f figureChange) figureChange {
	if f.before != "" || f.after != "" {
		return f
	}
	at := slices.IndexFunc(c.Cells, func(cell compare.Cell) bool { return cell.New == f.newText && cell.Old == f.oldText })
	switch {
	case at >= 0 && c.NewEntry != "": // in a table of figures, "Views" are the point
		f.before = c.Cells[at].Column
	case at >= 0 || c.To.Row != nil && len(c.To.Row.Cells) == 2:
		f.before = c.Row + ":"
	case c.To.Row == nil && c.To.Record == nil && c.Row != "" && !strings.Contains(c.New, formats.CellBreak):
		f.before = c.Row + ":"
	}
	return f
}

// kindOfStamp returns the id of the rule that a changed figure falls under, or "". Earlier is that of the figure before it.
func (c *candidate) kindOfStamp(f figureChange, earlier string) string {
	before, after := lang.LabelOf(f.before), lang.LabelOf(f.after)
	switch isAge := f.old.Kind >= lang.Age; {
	case before.Ends(lang.Bound):
	case isAge && c.isAgeing(f):
		return "age"
	case c.isSameMoment(f):
		return "age"
	case f.old.Kind != f.now.Kind && (f.now.Kind != lang.Code && f.old.Kind != lang.Code):
	case f.now.Kind == lang.Time && (before.Ends(lang.Countdown) || after.Is(lang.Countdown)):
		if f.now.HasSeconds && !f.now.HasDate() && len(f.newText) <= len(f.oldText) && f.newText < f.oldText {
			return "countdown"
		}
	case f.now.Kind == lang.Time && c.isClock(f):
		return "clock"
	case f.now.Kind == lang.Code || f.old.Kind == lang.Code:
		if (before.Is(lang.RequestID) || before.Ends(lang.RequestID) && strings.HasSuffix(string(before), "id")) &&
			after == "" || before+after == "" && c.To.AtEdge {
			return "request-id"
		}
	case f.now.Kind != lang.Number:
	case before.Is(lang.Took), before.Ends(lang.Took) && before.Starts(lang.Generated), earlier == "duration" && countWords(f.after) <= 2:
		return "duration"
	case lang.LabelOf(f.field).Is(lang.Audience):
		return "audience"
	case c.isCounter(f):
		return "counter"
	case f.now.Value >= 1990 && f.now.Value < 2200 && math.Abs(f.now.Value-f.old.Value) <= 10 && isAfterCopyright(c.New[:f.now.Start]):
		return "copyright"
	}
	return ""
}

var copyrightSign = text.Pattern(`(?i)(?:©|copyright|\(c\)) ?(?:[^\d.!:]{0,40}\.?,? )?(?:\d{4} ?[-–] ?)?$`)

func isAfterCopyright(s string) bool { return copyrightSign().MatchString(s[max(len(s)-70, 0):]) }

// isAgeing reports whether an age has only gone on with the clock, or given way to its date.
func (c *candidate) isAgeing(f figureChange) bool {
	const day, month, longestByline = 24 * 60 * 60, 28 * 24 * 60 * 60, 6
	before := lang.LabelOf(f.before).WithoutLast(lang.Preposition)
	isByline := before == "" || before.Ends(lang.Posted) || before.Ends(lang.Updated)
	switch {
	case countWords(f.before)+countWords(f.after) > longestByline:
		return false // it is part of a sentence
	case f.now.Kind == lang.Time:
		return (isByline || f.old.Kind == lang.Age) && !c.isFuture(f.now)
	case f.now.Kind < lang.Age:
		return false
	case isByline:
		return true
	case f.old.Kind == lang.AgeWord && f.now.Kind == lang.AgeWord:
		return false
	case f.now.Value < f.old.Value: // something has happened again
		return f.old.Value < day && !strings.HasSuffix(f.before, ":")
	}
	return f.now.Value < month || !strings.HasSuffix(f.before, ":") || c.After.Sub(c.Before) > 12*time.Hour
}

// isSameMoment knows a post's "today at 09:15" that has become "yesterday at 09:15", or got its date.
func (c *candidate) isSameMoment(f figureChange) bool {
	before := lang.LabelOf(f.before).WithoutLast(lang.Preposition)
	return f.old.HasClock && f.now.HasClock && !f.old.HasDate() && text.HasLetters(f.oldText, 4) && !c.isFuture(f.now) &&
		f.old.Nearest(c.After).Sub(f.now.Nearest(c.After))%(24*time.Hour) == 0 &&
		(before == "" && f.after == "" || before.Ends(lang.Posted))
}

// widestZone is how far a page's clock may be ahead of UTC or behind it.
const widestZone = 14 * time.Hour

func (c *candidate) isFuture(f lang.Figure) bool { return f.Nearest(c.After).Sub(c.After) > widestZone }

// isClock reports whether a time is that of the fetch, or of the page's making.
func (c *candidate) isClock(f figureChange) bool {
	label := lang.LabelOf(f.before).WithoutLast(lang.Preposition)
	since := c.After.Sub(f.now.Nearest(c.After))
	switch named := slices.ContainsFunc(c.To.Marks, func(m extract.Mark) bool { return m.Kind == extract.NamedClock }); {
	case c.isFuture(f.now) || countWords(f.after) > 4:
		return false
	case label.Is(lang.Generated), (label.Starts(lang.Generated) || label.Is(lang.Built)) && f.now.HasClock && f.now.HasDate():
		return true
	case label.Is(lang.Updated) && f.now.HasClock && f.now.HasDate():
		return since <= max(c.After.Sub(c.Before), 24*time.Hour)+widestZone
	case label.Is(lang.Updated) && f.now.HasClock, named && f.now.HasSeconds:
		return true
	case f.now.HasDay() && (label == "" && c.Around || label.Is(lang.Today)) && f.after == "": // today's date, by itself in a header
		return since <= 24*time.Hour+widestZone
	case !f.now.HasClock:
		return false
	case !showsTheTime(f.now, c.After) || countWords(f.before) > 4:
		return false
	}
	// With nothing to say that it is a clock, the older one must have shown the time too, or this one its seconds.
	return showsTheTime(f.old, c.Before) && f.old.Nearest(c.Before).Sub(c.Before).Round(15*time.Minute) == -since.Round(15*time.Minute) &&
		(f.now.HasDate() || f.now.HasSeconds || c.Around || label == "") || label == "" && f.now.HasDate() && (f.now.HasSeconds || c.Around)
}

// showsTheTime reports whether a time of day is that of an instant, in some time zone.
func showsTheTime(f lang.Figure, instant time.Time) bool {
	const slack = 150 * time.Second
	offset := f.Nearest(instant).Sub(instant)
	return f.HasClock && offset.Abs() <= widestZone && (offset-offset.Round(30*time.Minute)).Abs() <= slack
}

// isCounter reports whether a number counts views or comments, makes up its field and has not fallen.
// Round numbers are a quota, and so is a number beside a price.
func (c *candidate) isCounter(f figureChange) bool {
	before, after := lang.LabelOf(f.before), lang.LabelOf(f.after)
	named := slices.ContainsFunc(c.To.Marks, func(m extract.Mark) bool {
		return m.Kind == extract.NamedCounter && strings.Contains(cmp.Or(m.Text, c.New), f.newText) &&
			countWords(cmp.Or(m.Text, c.New)) <= 3
	})
	standsApart := before == "" || c.To.StartsElement(strings.LastIndex(c.New, f.newText+" "+f.after))
	labelled := after.Is(lang.Counter) && standsApart ||
		before.Is(lang.Counter) && countWords(f.after) <= 1 && !strings.HasSuffix(c.Row+":", f.before) ||
		before.Is(lang.Counter) && after == "" && c.NewEntry != "" ||
		after == "" && endsInCounterLabel(f.before) || lang.LabelOf(f.field).Is(lang.CounterLine) && f.old.Value >= 10
	isRound := func(n float64, written string) bool {
		return math.Mod(n, 100) == 0 && n > 0 && !text.HasLetters(written, 1)
	}
	isQuota := isRound(f.old.Value, f.oldText) && isRound(f.now.Value, f.newText) || c.To.IsListItem() && lang.HasPrice(c.Anchor)
	return (named || labelled && !isQuota) && f.now.Value >= f.old.Value
}

// endsInCounterLabel knows the last of several fields that only spaces part, as in "Source: Registry Views:".
func endsInCounterLabel(before string) bool {
	words := strings.Fields(before)
	return len(words) > 1 && strings.ContainsAny(strings.Join(words[:len(words)-1], ""), ":：") &&
		lang.LabelOf(words[len(words)-1]).Is(lang.Counter)
}

// Redates reports whether an edit only gives a "last updated" line another date.
func Redates(e compare.Edit) bool {
	changes, _ := figureChanges(e.Old, e.New)
	return len(changes) == 1 && changes[0].now.HasDate() && changes[0].old.HasDate() && countWords(changes[0].after) <= 8 &&
		lang.LabelOf(changes[0].before).WithoutLast(lang.Preposition).Ends(lang.Updated)
}

// DiffersInFigures reports whether two texts differ only in figures, and accept takes each of the newer ones.
func DiffersInFigures(old, now string, accept func(f lang.Figure, before string) bool) bool {
	changes, only := figureChanges(old, now)
	return only && !slices.ContainsFunc(changes, func(c figureChange) bool { return !accept(c.now, now[:c.now.Start]) })
}
