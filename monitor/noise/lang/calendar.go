package lang

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"
)

//go:generate sh -c "go run ./cldr \"$CLDR_MAIN\" > cldr.tsv"
//go:embed cldr.tsv
var cldr string

// calendar holds the words for times in all languages.
type calendar struct {
	months   map[string]month
	weekdays map[string]bool
	ages     map[rune][]agePattern // by the first character after the number, less a space
	ageWords map[[2]byte][]agePattern
}

type month struct {
	numbers uint16 // a bit for each month that it names in some language
	short   bool   // it is only an abbreviation, and may as well be another word
}

// An agePattern is the words around the number in "5 minutes ago", or all of "yesterday" in after.
type agePattern struct {
	before, after string
	unit          time.Duration
}

var timeWords = sync.OnceValue(func() *calendar {
	c := &calendar{map[string]month{}, map[string]bool{}, map[rune][]agePattern{}, map[[2]byte][]agePattern{}}
	for line := range strings.Lines(cldr) {
		kind, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		number, phrase, _ := strings.Cut(rest, "\t")
		value, _ := strconv.Atoi(number)
		switch kind {
		case "age":
			c.addAge(phrase, time.Duration(value)*time.Second)
		case "month", "mon":
			known, seen := c.months[phrase]
			c.months[phrase] = month{known.numbers | 1<<value, kind == "mon" && (known.short || !seen)}
		case "weekday":
			c.weekdays[phrase] = true
		}
	}
	for name := range strings.FieldsSeq("jan feb mar apr jun jul aug sep sept oct nov dec") {
		c.months[name] = month{numbers: c.months[name].numbers}
	}
	for concept, unit := range map[Concept]time.Duration{ageSeconds: time.Second, ageMinutes: time.Minute, ageHours: time.Hour, ageDays: 24 * time.Hour} {
		for _, phrase := range concepts()[concept].all {
			c.addAge(phrase, unit)
		}
	}
	return c
})

func (c *calendar) addAge(phrase string, unit time.Duration) {
	if before, after, counted := strings.Cut(phrase, "#"); counted {
		after = strings.TrimSpace(after)
		first, _ := utf8.DecodeRuneInString(after)
		c.ages[first] = append(c.ages[first], agePattern{strings.TrimSpace(before), after, unit})
	} else {
		c.ageWords[startOf(phrase)] = append(c.ageWords[startOf(phrase)], agePattern{after: phrase, unit: unit})
	}
}

// ageAround finds the longest age whose number is s[start:end], in a text in lower case.
func (c *calendar) ageAround(s string, start, end int, number float64) (age Figure, found bool) {
	head, tail := strings.TrimSuffix(s[:start], " "), strings.TrimPrefix(s[end:], " ")
	if cut := strings.LastIndexByte(head, ' '); LabelOf(head[cut+1:]).Is(roughly) { // "il y a environ 2 heures"
		head, start = head[:max(cut, 0)], cut+1
	}
	first, _ := utf8.DecodeRuneInString(tail)
	for _, p := range c.ages[first] {
		if !strings.HasPrefix(tail, p.after) || !strings.HasSuffix(head, p.before) {
			continue
		}
		from, to := start, len(s)-len(tail)+len(p.after)
		if p.before != "" {
			from = len(head) - len(p.before)
		}
		if isBoundary(s, from) && isBoundary(s, to) && to-from > age.End-age.Start {
			age, found = Figure{Kind: Age, Start: from, End: to, Value: number * p.unit.Seconds()}, true
		}
	}
	return age, found
}

// ageAt finds an age with no digits that starts at a word: "yesterday", "an hour ago".
func (c *calendar) ageAt(s string, at int) (age Figure, found bool) {
	if length := concepts()[one].match(s[at:]); length > 0 {
		if age, found = c.ageAround(s, at, at+length, 1); found {
			return age, true
		}
	}
	for _, p := range c.ageWords[startOf(s[at:])] {
		if end := at + len(p.after); strings.HasPrefix(s[at:], p.after) && isBoundary(s, end) && end > age.End {
			age, found = Figure{Kind: AgeWord, Start: at, End: end, Value: p.unit.Seconds()}, true
		}
	}
	return age, found
}
