package lang

import (
	"strconv"
	"strings"
	"time"
	"unicode"

	"whatsnew/monitor/text"
)

// Moment is a date, a time of day or both, as far as it is written.
type Moment struct {
	HasClock, HasSeconds bool

	year, day int    // 0 if not written
	months    uint16 // a bit for each month that may be meant
	swappable bool   // 03/04 may be either day and month
	clock     time.Duration
}

// HasDate reports whether at least a month is written.
func (m Moment) HasDate() bool { return m.months != 0 }

// HasDay reports whether the day of the month is written.
func (m Moment) HasDay() bool { return m.day != 0 }

// Nearest returns the reading of the moment that lies nearest to a time, taking it to be in UTC.
// What is not written is taken from that time.
func (m Moment) Nearest(to time.Time) (best time.Time) {
	to = to.UTC()
	try := func(year int, month time.Month, day int) {
		if t := time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Add(m.clock); best.IsZero() || t.Sub(to).Abs() < best.Sub(to).Abs() {
			best = t
		}
	}
	for shift := -1; shift <= 1; shift++ {
		if !m.HasDate() {
			try(to.Year(), to.Month(), to.Day()+shift)
		}
		year := m.year
		if year == 0 {
			year = to.Year() + shift
		}
		for month := time.January; month <= time.December; month++ {
			if m.months&(1<<month) == 0 {
				continue
			}
			if try(year, month, max(m.day, 1)); m.swappable {
				try(year, time.Month(m.day), int(month))
			}
		}
	}
	return best
}

func (m Moment) join(other Moment) Moment {
	if m.HasClock {
		m, other = other, m
	}
	m.HasClock, m.HasSeconds, m.clock = true, other.HasSeconds, other.clock
	return m
}

const (
	ordinal = `(?:st|nd|rd|th|er|\.|º)?`
	clock   = `(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,]\d+)?)?|h(\d\d)\b|時(?:(\d\d?)分)?|(?:\.(\d\d))?( ?uhr\b| ?[ap]\.?m\b))` +
		`( ?[ap]\.?m\b| ?uhr\b)?(?: ?(?:z|utc|gmt|[a-z]{1,2}[sd]t|[cew]?et|mes?z)\b)?(?: ?[-+]\d\d:?\d\d\b)?`
)

var (
	yearFirst   = text.Pattern(`^(\d{4})(?:[-/.]| ?[年년] ?)(\d\d?)(?:[-/.]| ?[月월] ?)(\d\d?)(?:[日일]|\b|t)`)
	yearLast    = text.Pattern(`^(\d\d?)(?:\. ?(\d\d?)\. ?(\d{4})|[/-](\d\d?)[/-](\d{4})|/(\d\d?)/(\d\d)|\.(\d\d)\.(\d\d))\b`)
	monthAndDay = text.Pattern(`^(\d\d?)[月월] ?(\d\d?)[日일]`)
	dayFirst    = text.Pattern(`^(\d\d?)` + ordinal + `[ -](?:de |of )?([\pL\pM]+)(?:\.?,?[ -](?:de )?(\d{4})\b)?`)
	afterMonth  = text.Pattern(`^(?:(\d\d?)(?:st|nd|rd|th)?(?:,? (\d{4}))?|(\d{4}))\b`)
	clockOfDay  = text.Pattern(`^` + clock)
)

func isYear(n int) bool { return 1500 <= n && n < 2200 }

// timeAt finds a date or a time of day whose first number is at the start of ahead, which is s[at:] or less.
func timeAt(s string, at int, ahead string) (Figure, bool) {
	figure := Figure{Kind: Time, Start: at}
	if m := clockOfDay().FindStringSubmatch(ahead); m != nil && !strings.HasPrefix(ahead[len(m[0]):], "間") { // 2時間 is two hours
		figure.End = at + len(m[0])
		return figure, figure.setClock(m)
	}
	length := figure.setNumericDate(ahead)
	if m := dayFirst().FindStringSubmatch(ahead); length == 0 && m != nil && figure.setNamedDate(m[1], m[2], m[3]) {
		length = len(m[0])
	}
	if name, start := wordBefore(s, at); length == 0 && timeWords().months[name].numbers != 0 {
		if m := afterMonth().FindStringSubmatch(ahead); m != nil && figure.setNamedDate(m[1], name, m[2]+m[3]) {
			figure.Start, length = start, len(m[0])
		}
	}
	if length == 0 {
		return Figure{}, false
	}
	if name, start := wordBefore(s, figure.Start); timeWords().weekdays[name] {
		figure.Start = start
	}
	figure.End = at + length
	if m := clockOfDay().FindStringSubmatch(ahead[length:]); m != nil && ahead[length-1] == 't' && figure.setClock(m) {
		figure.End += len(m[0]) // as in 2031-03-14T09:12
	}
	return figure, true
}

// wordBefore returns the word that ends just before an offset, and where it starts.
func wordBefore(s string, at int) (word string, start int) {
	const longest = 40
	from := max(at-longest, 0)
	head := strings.TrimRight(s[from:at], " .,")
	start = len(strings.TrimRightFunc(head, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsMark(r) }))
	return head[start:], from + start
}

func integer(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func (m *Moment) setClock(match []string) bool {
	hour, minute := integer(match[1]), integer(match[2]+match[4]+match[5]+match[6])
	if half := match[7] + match[8]; strings.Contains(half, "m") {
		if hour %= 12; strings.Contains(half, "p") {
			hour += 12
		}
	}
	m.HasClock, m.HasSeconds = true, match[3] != ""
	m.clock = time.Duration(hour*3600+minute*60+integer(match[3])) * time.Second
	return minute < 60
}

// setNumericDate returns the length of the date in digits that a text starts with, or 0.
func (m *Moment) setNumericDate(s string) (length int) {
	var year, month, day int
	if f := yearFirst().FindStringSubmatch(s); f != nil {
		year, month, day, length = integer(f[1]), integer(f[2]), integer(f[3]), len(f[0])
	} else if f := monthAndDay().FindStringSubmatch(s); f != nil {
		month, day, length = integer(f[1]), integer(f[2]), len(f[0])
	} else if f := yearLast().FindStringSubmatch(s); f != nil {
		day, month, year, length = integer(f[1]), integer(f[2]+f[4]+f[6]+f[8]), integer(f[3]+f[5]+f[7]+f[9]), len(f[0])
		if year < 100 {
			year += 2000
		}
		if month > 12 {
			day, month = month, day
		}
		m.swappable = day <= 12 && strings.Contains(f[0], "/")
	}
	if month < 1 || month > 12 || day < 1 || day > 31 || year != 0 && !isYear(year) {
		return 0
	}
	m.year, m.months, m.day = year, 1<<month, day
	return length
}

func (m *Moment) setNamedDate(day, name, year string) bool {
	month := timeWords().months[name]
	if month.numbers == 0 || month.short && (year == "" || day == "") || integer(day) > 31 || year != "" && !isYear(integer(year)) {
		return false
	}
	m.year, m.months, m.day = integer(year), month.numbers, integer(day)
	return true
}
