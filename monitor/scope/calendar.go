package scope

import (
	"strconv"
	"strings"
	"time"
)

// isFarCalendarPage reports whether an address is a calendar's view of a month,
// week or day after next year or, unless it may be an archive, before last year.
// The limits move once a year, so that no pass finds "new" empty days.
func isFarCalendarPage(path, own, query string, now time.Time) bool {
	year, named := queryYear(query)
	if !named {
		var rest string
		var found bool
		if year, rest, found = findMonth(own); !found || !isView(rest) {
			return false
		}
	}
	isCalendar, hasEvents := calendarWords(path + "?" + query)
	if year > now.Year()+1 {
		return isCalendar || hasEvents || named
	}
	return isCalendar && year < now.Year()-1
}

// queryYear finds the year of a month, week or day that a query asks for by name.
func queryYear(query string) (year int, found bool) {
	hasMonth := false
	for name, value := range parameters(query) {
		switch {
		case name == "id" || strings.HasSuffix(name, "_id") || name == "eventid" || name == "event":
			return 0, false // one event, not a view
		case (name == "year" || name == "y" || name == "yr") && isNumber(value) && len(value) <= 4:
			year, _ = strconv.Atoi(value)
		case name == "month" || name == "m" || name == "mo" || name == "week" || name == "day" || strings.HasSuffix(name, "date"):
			hasMonth = true
			if len(value) >= 6 && isNumber(value[:6]) && (len(value) == 6 || len(value) == 8) {
				value = value[:4] + "-" + value[4:6]
			}
			if dated, _, ok := findMonth(value); ok {
				year = dated
			}
		}
	}
	return year, hasMonth && year >= 1000
}

// findMonth finds the first year and month in s, as 2031/5 or 2031-05, and returns what follows.
func findMonth(s string) (year int, rest string, found bool) {
	for i := 0; i+6 <= len(s); i++ {
		if !isNumber(s[i:i+4]) || i > 0 && isDigit(s[i-1]) || s[i+4] != '/' && s[i+4] != '-' {
			continue
		}
		rest = strings.TrimLeft(s[i+5:], "0123456789")
		if month, _ := strconv.Atoi(s[i+5 : len(s)-len(rest)]); 1 <= month && month <= 12 {
			year, _ = strconv.Atoi(s[i : i+4])
			return year, rest, true
		}
	}
	return 0, "", false
}

// isView reports whether what follows a month in a path is at most a day: no event's name.
func isView(rest string) bool {
	rest = strings.Trim(stem(rest), "/-")
	return rest == "" || rest == "index" || len(rest) <= 2 && isNumber(rest)
}

func calendarWords(s string) (isCalendar, hasEvents bool) {
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return r < 'a' || r > 'z' }) {
		switch word {
		case "cal", "calendar", "calendars", "kalender", "calendrier", "calendario", "kalendarz":
			isCalendar = true
		case "events", "agenda", "termine", "veranstaltungen", "eventos", "schedule", "booking", "archive", "archives",
			"month", "week", "day":
			hasEvents = true
		}
	}
	return isCalendar, hasEvents
}
