package service

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"whatsnew/monitor/text"
)

// period is what someone means by a date: a day, a minute, or a moment, which starts where it ends.
type period struct{ start, end time.Time }

func (p period) isDay() bool { return p.end.Sub(p.start) > time.Minute }

var (
	// The "T" is that of 2030-01-31T08:00.
	timeOfDay       = text.Pattern(`(?:^|t|,? (?:at )?)(\d{1,2})(?::(\d\d)(?::(\d\d))? ?([ap]m)?| ?([ap]m))( ?(?:utc|gmt|z))?$`)
	timeAgo         = text.Pattern(`^(\d{1,4}|an?|one) (day|week|month|year)s? ago$`)
	dayOrMonthFirst = text.Pattern(`^(\d{1,2})([./ -]) ?(\d{1,2})[./ -] ?(\d{4})$`)
	// What is said along with a date and adds nothing: a weekday, "of", the "rd" of "3rd".
	dateFiller = text.Pattern(`^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|\b(?:the|of)\b|(\d)(?:st|nd|rd|th)\b|[.,/-]`)
)

var errNoDate = errors.New("give a day such as 2030-01-31, 31 Jan 2030 or yesterday, with a time such as 14:30 if you like")

// parseDate reads a date as people type it, in the zone of now.
func parseDate(typed string, now time.Time) (period, error) {
	typed = strings.Join(strings.Fields(typed), " ")
	// In a query, the plus sign of an offset arrives as a space unless it was escaped.
	if moment, err := time.Parse(time.RFC3339, strings.ReplaceAll(typed, " ", "+")); err == nil {
		return period{moment, moment}, nil
	}
	if typed = strings.ToLower(typed); typed == "now" {
		return period{now, now}, nil
	}
	clock := timeOfDay().FindStringSubmatch(typed)
	if clock != nil {
		typed = cmp.Or(strings.TrimSuffix(typed, clock[0]), "today")
	}
	day, err := parseDay(typed, now)
	if err != nil {
		return period{}, err
	}
	year, month, date := day.Date()
	zone := now.Location()
	if clock == nil {
		return period{time.Date(year, month, date, 0, 0, 0, 0, zone), time.Date(year, month, date+1, 0, 0, 0, 0, zone)}, nil
	}
	layout, half := "15:04:05", clock[4]+clock[5]
	if half != "" {
		layout = "3:04:05pm"
	}
	at, err := time.Parse(layout, clock[1]+":"+cmp.Or(clock[2], "00")+":"+cmp.Or(clock[3], "00")+half)
	if err != nil {
		return period{}, errors.New("there is no such time of day")
	}
	if clock[6] != "" {
		zone = time.UTC
	}
	moment := time.Date(year, month, date, at.Hour(), at.Minute(), at.Second(), 0, zone)
	if clock[3] == "" { // so the time that a list gives for a version finds that version
		return period{moment, moment.Add(time.Minute)}, nil
	}
	return period{moment, moment}, nil
}

// parseDay returns a time whose Date is the day that is meant.
func parseDay(typed string, now time.Time) (time.Time, error) {
	switch typed {
	case "today":
		return now, nil
	case "yesterday":
		return now.AddDate(0, 0, -1), nil
	}
	if ago := timeAgo().FindStringSubmatch(typed); ago != nil {
		n, err := strconv.Atoi(ago[1])
		if err != nil {
			n = 1
		}
		unit := map[string][3]int{"day": {0, 0, 1}, "week": {0, 0, 7}, "month": {0, 1, 0}, "year": {1, 0, 0}}[ago[2]]
		return now.AddDate(-n*unit[0], -n*unit[1], -n*unit[2]), nil
	}
	if numbers := dayOrMonthFirst().FindStringSubmatch(typed); numbers != nil {
		return parseNumericDay(numbers[1]+" "+numbers[3]+" "+numbers[4], numbers[2] == ".")
	}
	words := strings.Fields(dateFiller().ReplaceAllString(typed, "$1 "))
	if i := slices.Index(words, "sept"); i >= 0 {
		words[i] = "sep"
	}
	typed = strings.Join(words, " ")
	for _, layout := range []string{
		"2006 1 2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2006 Jan 2",
	} {
		if day, err := time.Parse(layout, typed); err == nil {
			return day, nil
		}
		// Without a year, it is the last day of that name.
		for _, year := range []int{now.Year(), now.Year() - 1} {
			day, err := time.ParseInLocation(layout, fmt.Sprint(typed, " ", year), now.Location())
			if err == nil && !day.After(now) {
				return day, nil
			}
		}
	}
	return time.Time{}, errNoDate
}

// parseNumericDay reads two numbers and a year. Those who write dots put the day first;
// with anything else, the numbers must leave no doubt.
func parseNumericDay(numbers string, dotted bool) (time.Time, error) {
	dayFirst, dayErr := time.Parse("2 1 2006", numbers)
	monthFirst, monthErr := time.Parse("1 2 2006", numbers)
	switch {
	case dayErr == nil && (dotted || monthErr != nil || dayFirst.Equal(monthFirst)):
		return dayFirst, nil
	case dayErr == nil:
		return time.Time{}, fmt.Errorf("that could be %s or %s; write %s or %s",
			dayFirst.Format("2 January"), monthFirst.Format("2 January"),
			dayFirst.Format(time.DateOnly), monthFirst.Format(time.DateOnly))
	case monthErr == nil:
		return monthFirst, nil
	}
	return time.Time{}, errNoDate
}
