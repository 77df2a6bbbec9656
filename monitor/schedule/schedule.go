// Package schedule reads schedules, durations and time zones as people write
// them, and says when a schedule fires next.
package schedule

import (
	"time"

	"github.com/robfig/cron/v3"
)

// Schedule is either a fixed interval or a cron expression in a time zone.
// The zero value never fires.
type Schedule struct {
	text     string // "@every 6h", "@daily" or five fields
	interval time.Duration

	wall    *cron.SpecSchedule // works on wall-clock readings held as UTC; nil for @every
	zone    *time.Location
	repeats bool // keeps firing through an hour that the clocks repeat
}

// Every returns the schedule that fires at a fixed, positive interval.
func Every(interval time.Duration) Schedule {
	return Schedule{text: "@every " + FormatDuration(interval), interval: interval}
}

// IsZero reports whether the schedule never fires.
func (s Schedule) IsZero() bool { return s.text == "" }

// Interval returns the mean gap between firings, or 0 for the zero value.
func (s Schedule) Interval() time.Duration { return s.interval }

// String returns a form that Parse reads back, with the zone where that
// matters. Schedules with equal strings fire at the same times.
func (s Schedule) String() string {
	if s.wall == nil {
		return s.text
	}
	return "CRON_TZ=" + s.zone.String() + " " + s.text
}

// Text returns the schedule for people to read.
func (s Schedule) Text() string {
	switch {
	case s.IsZero():
		return "never"
	case s.wall == nil || s.zone == time.Local:
		return s.text
	}
	return s.text + " (" + s.zone.String() + ")"
}

// Next returns the first firing later than after, or the zero time if there is none.
//
// A time of day that the clocks skip fires at the moment of the skip, and one
// that they repeat fires the first time only. A schedule for every hour, or
// with a wildcard for the minute, keeps running through the repeated hour.
func (s Schedule) Next(after time.Time) time.Time {
	switch {
	case s.IsZero():
		return time.Time{}
	case s.wall == nil:
		return after.Add(s.interval)
	}
	// Each turn looks at one stretch of time in which the zone's offset holds.
	for from := after.Add(time.Nanosecond); ; {
		start, end := s.stretch(from)
		offset := s.offset(from)
		earliest := from.UTC().Add(offset)
		if !s.repeats && !start.IsZero() {
			if seen := start.UTC().Add(s.offset(start.Add(-time.Second))); seen.After(earliest) {
				earliest = seen
			}
		}
		reading := s.wall.Next(earliest.Add(-time.Nanosecond))
		if reading.IsZero() {
			return reading
		}
		if next := reading.Add(-offset); end.IsZero() || next.Before(end) {
			return next.In(s.zone)
		}
		if skipped := reading.Before(end.Add(s.offset(end))); skipped {
			return end.In(s.zone)
		}
		from = end
	}
}

// stretch returns bounds around t between which the zone's offset is constant.
func (s Schedule) stretch(t time.Time) (start, end time.Time) {
	start, end = t.In(s.zone).ZoneBounds()
	// Where a zone is given by a rule, ZoneBounds ends a leap year a day early.
	if !end.IsZero() && !end.After(t) {
		end = end.Add(day)
	}
	return start, end
}

func (s Schedule) offset(t time.Time) time.Duration {
	_, seconds := t.In(s.zone).Zone()
	return time.Duration(seconds) * time.Second
}
