package schedule

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

const (
	examples = `write "@every 6h", "@daily" or five cron fields, such as "0 8 * * MON"`
	allHours = 1<<24 - 1
	// wildcard is the bit that the cron package sets in a field written as *.
	wildcard = 1 << 63
)

// Parse reads "@every 6h", a word such as "@daily", or five cron fields, in any
// letter case; the @ and "every" may be left out. Times of day are in zone (nil
// is the machine's), unless the text starts with CRON_TZ=NAME or TZ=NAME.
func Parse(text string, zone *time.Location) (Schedule, error) {
	words, zone, err := cutZone(strings.Fields(text), zone)
	if err != nil {
		return Schedule{}, err
	}
	if len(words) == 0 {
		return Schedule{}, errors.New("no times are given; " + examples)
	}
	text = strings.ToLower(strings.Join(words, " "))
	bare := strings.TrimPrefix(text, "@")
	if interval, ok := strings.CutPrefix(bare, "every"); ok {
		return parseEvery(strings.TrimSpace(interval))
	}
	if slices.Contains([]string{"hourly", "daily", "midnight", "weekly", "monthly", "yearly", "annually"}, bare) {
		return parseCron("@"+bare, zone)
	}
	if _, err := ParseDuration(text); err == nil {
		return parseEvery(text)
	}
	if len(words) != 5 {
		return Schedule{}, fmt.Errorf("%q is not a schedule; %s", text, examples)
	}
	fields := strings.Fields(text)
	if err := checkSteps(fields); err != nil {
		return Schedule{}, err
	}
	fields[3] = shortenNames(fields[3], 1, 12, func(n int) string { return time.Month(n).String() })
	fields[4] = sundayAsZero(shortenNames(fields[4], 0, 6, func(n int) string { return time.Weekday(n).String() }))
	return parseCron(strings.ToUpper(strings.Join(fields, " ")), zone)
}

func cutZone(words []string, zone *time.Location) ([]string, *time.Location, error) {
	if zone == nil {
		zone = time.Local
	}
	if len(words) == 0 {
		return nil, zone, nil
	}
	key, name, ok := strings.Cut(words[0], "=")
	if !ok || !strings.EqualFold(key, "CRON_TZ") && !strings.EqualFold(key, "TZ") {
		return words, zone, nil
	}
	zone, err := ParseZone(name)
	return words[1:], zone, err
}

func parseEvery(text string) (Schedule, error) {
	if _, ok := unit(text); ok {
		text = "1 " + text // "every day"
	}
	interval, err := ParseDuration(text)
	if err != nil {
		return Schedule{}, err
	}
	if interval < time.Second {
		return Schedule{}, fmt.Errorf("the interval %s is too short; the least is 1s", FormatDuration(interval))
	}
	return Every(interval), nil
}

func parseCron(text string, zone *time.Location) (Schedule, error) {
	parsed, err := cron.ParseStandard("CRON_TZ=UTC " + text)
	wall, ok := parsed.(*cron.SpecSchedule)
	if err != nil || !ok {
		return Schedule{}, cronError(text)
	}
	s := Schedule{text: text, wall: wall, zone: zone, interval: meanGap(wall)}
	if s.interval == 0 {
		return Schedule{}, fmt.Errorf("%q never fires, as there is no such date; check the day and the month", text)
	}
	s.repeats = wall.Hour&allHours == allHours || strings.HasPrefix(text, "*")
	return s, nil
}

type field struct {
	name, values string
	count        int
}

func cronFields() [5]field {
	return [5]field{
		{"minute", "0-59", 60}, {"hour", "0-23", 24}, {"day of the month", "1-31", 31},
		{"month", "1-12 or JAN-DEC", 12}, {"day of the week", "0-7 or SUN-SAT", 7},
	}
}

// cronError names the field at fault, which the cron package's errors don't.
func cronError(text string) error {
	for i, value := range strings.Fields(text) {
		alone := []string{"*", "*", "*", "*", "*"}
		alone[i] = value
		if _, err := cron.ParseStandard("CRON_TZ=UTC " + strings.Join(alone, " ")); err != nil {
			f := cronFields()[i]
			return fmt.Errorf("%q is not a valid %s; that field takes %s, *, lists (a,b), ranges (a-b) and steps (*/n)", value, f.name, f.values)
		}
	}
	return fmt.Errorf("%q is not a schedule; %s", text, examples)
}

// checkSteps refuses a step such as */90 for minutes, which would quietly mean hourly.
func checkSteps(fields []string) error {
	for i, f := range cronFields() {
		for part := range strings.SplitSeq(fields[i], ",") {
			_, after, _ := strings.Cut(part, "/")
			if step, err := strconv.Atoi(after); err == nil && step > f.count {
				return fmt.Errorf(`the step in %q is longer than the %s field (%s); for a fixed interval write one such as "@every 90m"`, part, f.name, f.values)
			}
		}
	}
	return nil
}

// shortenNames turns "monday" into "mon", the only form that the cron package knows.
func shortenNames(field string, first, last int, name func(int) string) string {
	for n := first; n <= last; n++ {
		long := strings.ToLower(name(n))
		field = strings.ReplaceAll(field, long, long[:3])
	}
	return field
}

// sundayAsZero rewrites weekdays that count Sunday as 7, or end a range with it.
func sundayAsZero(field string) string {
	parts := strings.Split(field, ",")
	for i, part := range parts {
		span, stepText, hasStep := strings.Cut(part, "/")
		low, high, _ := strings.Cut(span, "-")
		first, step := weekday(low), 1
		if hasStep {
			step, _ = strconv.Atoi(stepText) // 0 if malformed, and then left for the parser to refuse
		}
		switch {
		case span == "7" || span == "7-7":
			parts[i] = "0"
		case (high == "7" || high == "sun" && first > 0) && first >= 0 && step > 0:
			var days []string
			for n := first; n <= 7; n += step {
				days = append(days, strconv.Itoa(n%7))
			}
			parts[i] = strings.Join(days, ",")
		}
	}
	return strings.Join(parts, ",")
}

// weekday returns 0 to 6 for a day's number or short name, else -1.
func weekday(text string) int {
	return max(slices.Index([]string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}, text),
		slices.Index([]string{"0", "1", "2", "3", "4", "5", "6"}, text))
}

// meanGap returns the mean time between firings, or 0 if there are none.
func meanGap(wall *cron.SpecSchedule) time.Duration {
	perDay := bits.OnesCount64(wall.Minute&^wildcard) * bits.OnesCount64(wall.Hour&^wildcard)
	daily := *wall
	daily.Minute, daily.Hour = 1, 1
	first := daily.Next(time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC))
	if perDay == 0 || first.IsZero() {
		return 0
	}
	// 60 firing days are whole weeks, for one to six days a week.
	days, last := 0, first
	for ; days < 60 && last.Year() < 2060; days++ {
		last = daily.Next(last)
	}
	return last.Sub(first) / time.Duration(days*perDay)
}
