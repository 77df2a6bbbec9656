package service

import (
	"strings"
	"testing"
	"time"
)

func TestDatesAsPeopleTypeThem(t *testing.T) {
	now := time.Date(2030, 5, 20, 10, 0, 0, 0, time.FixedZone("", 2*60*60))
	for want, spellings := range map[string][]string{
		"2030-03-04": {
			"2030-03-04", " 2030/3/4 ", "2030.03.04", "20300304", "4.3.2030", "04. 03. 2030", "4 March 2030", "4. MARCH 2030", "4-Mar-2030",
			"March 4, 2030", "Mar. 4th 2030", "Monday, the 4th of March 2030", "4 mar", "March 4", "11 weeks ago",
		},
		"2030-03-25": {"25/03/2030", "3/25/2030", "25-3-2030"},
		"2030-03-03": {"3/3/2030"},
		"2029-09-01": {"1 Sept", "1 September"},
		"2029-08-21": {"21st August"},
		"2030-05-19": {"Yesterday", "a day ago"},
		"2030-03-04 14:30": {
			"2030-03-04 14:30", "2030-03-04T14:30", "4 March 2030, 2:30 PM", "4.3.2030 at 14:30:00", "2030-03-04 12:30 UTC",
			"2030-03-04T12:30:00Z", "2030-03-04T13:30:00 01:00",
		},
		"2030-05-19 00:00":            {"yesterday 12am"},
		"2030-05-20 09:05":            {"9:05"},
		"could be 4 March or 3 April": {"04/03/2030", "4-3-2030"},
		"give a day such as":          {"", "soon", "30 February 2030", "4/3/30", "March 2030", "13/13/2030", "4.3", "2030"},
		"no such time":                {"2030-03-04 25:00", "today 13pm"},
	} {
		for _, typed := range spellings {
			date, err := parseDate(typed, now)
			got := When(date.start, now.Location())
			if date.isDay() {
				got = date.start.Format(time.DateOnly)
			}
			if err != nil && !strings.Contains(err.Error(), want) || err == nil && got != want {
				t.Errorf("%q is %s, %v; want %s", typed, got, err, want)
			}
		}
	}
}

func FuzzParseDate(f *testing.F) {
	for _, seed := range []string{"2030-03-04T14:30", "March 4th, 2 pm", "3 days ago", "4/3/2030"} {
		f.Add(seed)
	}
	now := time.Date(2030, 5, 20, 10, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, typed string) {
		date, err := parseDate(typed, now)
		if length := date.end.Sub(date.start); err == nil && length != 0 && length != time.Minute && length != 24*time.Hour {
			t.Errorf("%q lasts %v", typed, length)
		}
	})
}
