package schedule

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const (
	day         = 24 * time.Hour
	year        = 365 * day
	maxDuration = 200 * year
)

// ParseDuration reads a length of time such as "90s", "1h30m", "1.5 days",
// "2 weeks" or "0". A month is 30 days and a year 365. Any number but zero
// needs its unit.
func ParseDuration(text string) (time.Duration, error) {
	rest := strings.ToLower(strings.TrimSpace(text))
	if strings.HasPrefix(rest, "-") {
		return 0, fmt.Errorf("%q is negative; write a duration such as 30s, 15m, 6h or 7d", text)
	}
	if n, err := strconv.ParseFloat(rest, 64); err == nil && strings.Trim(rest, "0123456789.") == "" {
		if n == 0 {
			return 0, nil
		}
		return 0, fmt.Errorf("%[1]s has no unit; write %[1]ss, %[1]sm, %[1]sh or %[1]sd", rest)
	}
	var total float64
	for {
		var number, name string
		number, rest = cutWhile(rest, func(r rune) bool { return r == '.' || '0' <= r && r <= '9' })
		name, rest = cutWhile(rest, unicode.IsLetter)
		n, err := strconv.ParseFloat(number, 64)
		size, ok := unit(name)
		if err != nil || !ok {
			return 0, fmt.Errorf("%q is not a duration; write one such as 500ms, 30s, 15m, 6h or 7d", text)
		}
		if total += n * float64(size); total > float64(maxDuration) {
			return 0, fmt.Errorf("%q is too long; the most is %d years", text, maxDuration/year)
		}
		if rest == "" {
			return time.Duration(math.Round(total)), nil
		}
		rest = strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(rest, ", "), "and "))
	}
}

// cutWhile splits text after the runes that match, dropping the space there.
func cutWhile(text string, matches func(rune) bool) (head, rest string) {
	rest = strings.TrimLeftFunc(text, matches)
	return text[:len(text)-len(rest)], strings.TrimSpace(rest)
}

func unit(name string) (time.Duration, bool) {
	switch name {
	case "us", "µs":
		return time.Microsecond, true
	case "ms", "msec", "msecs", "millisecond", "milliseconds":
		return time.Millisecond, true
	case "s", "sec", "secs", "second", "seconds":
		return time.Second, true
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute, true
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour, true
	case "d", "day", "days":
		return day, true
	case "w", "wk", "wks", "week", "weeks":
		return 7 * day, true
	case "mo", "month", "months":
		return 30 * day, true
	case "y", "yr", "yrs", "year", "years":
		return year, true
	}
	return 0, false
}

// FormatDuration writes a duration as ParseDuration reads it: "1d", "1h30m".
func FormatDuration(d time.Duration) string {
	var text strings.Builder
	for _, name := range []string{"d", "h", "m"} {
		if size, _ := unit(name); d >= size {
			text.WriteString(strconv.FormatInt(int64(d/size), 10) + name)
			d %= size
		}
	}
	if d > 0 || text.Len() == 0 {
		text.WriteString(strconv.FormatFloat(float64(d)/float64(time.Second), 'f', -1, 64) + "s")
	}
	return text.String()
}
