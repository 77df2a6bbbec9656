package schedule

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func mustParse(t rapid.TB, text string) Schedule {
	t.Helper()
	s, err := Parse(text, time.UTC)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return s
}

func TestParseReadsWhatPeopleType(t *testing.T) {
	for _, c := range []struct {
		text, want string
		interval   time.Duration
	}{
		{"@every 6h", "@every 6h", 6 * time.Hour},
		{" @Every  1 Day ", "@every 1d", day},
		{"every hour", "@every 1h", time.Hour},
		{"90 min", "@every 1h30m", 90 * time.Minute},
		{"@Daily", "CRON_TZ=UTC @daily", day},
		{"weekly", "CRON_TZ=UTC @weekly", 7 * day},
		{"*/5\t* * * *", "CRON_TZ=UTC */5 * * * *", 5 * time.Minute},
		{"0 8 * * 7", "CRON_TZ=UTC 0 8 * * 0", 7 * day},
		{"0 8 * * sat-sun", "CRON_TZ=UTC 0 8 * * 6,0", 84 * time.Hour},
		{"0 8 * * 1-7/2", "CRON_TZ=UTC 0 8 * * 1,3,5,0", 42 * time.Hour},
		{"0 8,20 * * Monday", "CRON_TZ=UTC 0 8,20 * * MON", 84 * time.Hour},
		{"0 0 29 february *", "CRON_TZ=UTC 0 0 29 FEB *", 1461 * day},
		{"tz=america/new_york @daily", "CRON_TZ=America/New_York @daily", day},
		{"CRON_TZ=america/port-au-prince @daily", "CRON_TZ=America/Port-au-Prince @daily", day},
	} {
		s := mustParse(t, c.text)
		if s.String() != c.want || s.Interval() != c.interval {
			t.Errorf("Parse(%q) = %q every %v, want %q every %v", c.text, s, s.Interval(), c.want, c.interval)
		}
	}
}

func TestParseNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                      "no times are given",
		"TZ=":                   "unknown time zone",
		"CRON_TZ=UTC":           "no times are given",
		"TZ=Mars/Base @daily":   `unknown time zone "Mars/Base"`,
		"0 0 30 2 *":            "never fires",
		"@every 0s":             "too short",
		"@every -1h":            "negative",
		"@every 5":              "no unit",
		"*/90 * * * *":          "@every 90m",
		"0 24 * * *":            `"24" is not a valid hour`,
		"0 8 * * 8":             "day of the week",
		"0 0 8 * * *":           "five cron fields",
		"@reboot":               "not a schedule",
		"TZ=UTC TZ=UTC * * * *": "not a valid minute",
	} {
		if _, err := Parse(text, time.UTC); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q) = %v, want %q", text, err, want)
		}
	}
}

func TestNext(t *testing.T) {
	const berlin = "CRON_TZ=Europe/Berlin "
	for _, c := range []struct{ text, after, want string }{
		{"@every 2s", "2027-03-28T00:59:59.5Z", "2027-03-28T01:00:01.5Z"},
		{berlin + "30 2 * * *", "2027-03-27T02:30:00+01:00", "2027-03-28T03:00:00+02:00 2027-03-29T02:30:00+02:00"},
		{berlin + "30 2 * * *", "2027-10-30T02:30:00+02:00", "2027-10-31T02:30:00+02:00 2027-11-01T02:30:00+01:00"},
		{berlin + "30 2 * * *", "2027-10-31T02:10:00+01:00", "2027-11-01T02:30:00+01:00"},
		{berlin + "@hourly", "2027-10-31T01:00:00+02:00", "2027-10-31T02:00:00+02:00 2027-10-31T02:00:00+01:00 2027-10-31T03:00:00+01:00"},
		{berlin + "*/30 2 * * *", "2027-10-31T02:10:00+02:00", "2027-10-31T02:30:00+02:00 2027-10-31T02:00:00+01:00"},
		{berlin + "0 8 2 1 *", "2040-12-30T00:00:00Z", "2041-01-02T08:00:00+01:00"},
	} {
		s := mustParse(t, c.text)
		at, err := time.Parse(time.RFC3339, c.after)
		if err != nil {
			t.Fatal(err)
		}
		for want := range strings.FieldsSeq(c.want) {
			if at = s.Next(at); at.Format(time.RFC3339Nano) != want {
				t.Errorf("%q after %s fires at %v, want %s", c.text, c.after, at, want)
			}
		}
	}
	if next := (Schedule{}).Next(time.Now()); !next.IsZero() {
		t.Errorf("the zero schedule fires at %v", next)
	}
}

// clockChange draws a zone and a moment at which its clocks changed or will.
// The zones change at 2:00 and at midnight, by an hour, half an hour and two hours.
func clockChange(t *rapid.T) (zone string, at time.Time) {
	zone = rapid.SampledFrom([]string{
		"Europe/Berlin", "America/New_York", "America/Santiago", "America/Havana", "Australia/Lord_Howe", "Antarctica/Troll",
	}).Draw(t, "zone")
	location, err := ParseZone(zone)
	if err != nil {
		t.Fatal(err)
	}
	month := rapid.SampledFrom([]time.Month{time.February, time.July}).Draw(t, "month")
	_, at = time.Date(rapid.IntRange(2020, 2060).Draw(t, "year"), month, 1, 0, 0, 0, 0, location).ZoneBounds()
	return zone, at
}

func TestDailySchedulesFireOnceADayAcrossClockChanges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zone, change := clockChange(t)
		minute, hour := rapid.IntRange(0, 59).Draw(t, "minute"), rapid.SampledFrom([]int{0, 1, 2, 3, 12, 23}).Draw(t, "hour")
		s := mustParse(t, fmt.Sprintf("CRON_TZ=%s %d %d * * *", zone, minute, hour))
		for at := s.Next(change.Add(-3 * day)); at.Before(change.Add(2 * day)); {
			next := s.Next(at)
			if gap := next.Sub(at); gap < 22*time.Hour || gap > 26*time.Hour {
				t.Fatalf("%v follows %v", next, at)
			}
			if (next.Hour() != hour || next.Minute() != minute) && !next.Equal(change) {
				t.Fatalf("fires at %v", next)
			}
			// A restart at any moment in between must find the same firing.
			restart := next.Add(-time.Duration(rapid.Int64Range(1, int64(next.Sub(at)/time.Minute)).Draw(t, "minutes")) * time.Minute)
			if again := s.Next(restart); !again.Equal(next) {
				t.Fatalf("after %v it fires at %v, not %v", restart, again, next)
			}
			at = next
		}
	})
}

func TestFrequentSchedulesKeepTheirPaceAcrossClockChanges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zone, change := clockChange(t)
		step := rapid.SampledFrom([]int{1, 5, 15, 30}).Draw(t, "step")
		s := mustParse(t, fmt.Sprintf("CRON_TZ=%s */%d * * * *", zone, step))
		for at := s.Next(change.Add(-3 * time.Hour)); at.Before(change.Add(3 * time.Hour)); at = s.Next(at) {
			if gap := s.Next(at).Sub(at); gap != s.Interval() {
				t.Fatalf("a gap of %v follows %v", gap, at)
			}
		}
	})
}

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0": 0, "0s": 0, "1d": day, " 1.5 Hours ": 90 * time.Minute, "1h30m": 90 * time.Minute, "5ms": 5 * time.Millisecond,
		"2 weeks": 14 * day, "1 day, 2 hours and 3 minutes": 26*time.Hour + 3*time.Minute, "6\u00a0months": 180 * day,
	} {
		if got, err := ParseDuration(text); err != nil || got != want {
			t.Errorf("ParseDuration(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "soon", "5", "-1s", "1h30", "h", "1,5h", "1e9d", "999y", "NaN"} {
		if got, err := ParseDuration(text); err == nil {
			t.Errorf("ParseDuration(%q) = %v, want an error", text, got)
		}
	}
}

func TestDurationsReadBackAsWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := time.Duration(rapid.Int64Range(0, int64(100*day)).Draw(t, "duration"))
		if got, err := ParseDuration(FormatDuration(d)); err != nil || got != d {
			t.Fatalf("%q reads back as %v, %v", FormatDuration(d), got, err)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"@every 1h30m", "TZ=Asia/Tokyo 0 8 * * fri-7/2", "daily", "*/5 1-3 1,15 jan *"} {
		f.Add(seed)
	}
	now := time.Date(2027, time.March, 28, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse(text, time.UTC)
		if err != nil {
			return
		}
		next := s.Next(now)
		if again := mustParse(t, s.String()).Next(now); !next.After(now) || next.Sub(again).Abs() > time.Microsecond {
			t.Fatalf("%q fires at %v, and as %q at %v", text, next, s, again)
		}
	})
}
