package budget

import (
	"math"
	"testing"
	"time"
)

func TestAuto(t *testing.T) {
	for _, c := range []struct {
		delay, interval time.Duration
		want            int
	}{
		{time.Second, 6 * time.Hour, 5400},
		{time.Second, 5 * time.Minute, 1000},
		{time.Second, 0, 1000},
		{0, 6 * time.Hour, 0},
		{time.Nanosecond, 24 * time.Hour, math.MaxInt32},
	} {
		if got := Auto(c.delay, c.interval); got != c.want {
			t.Errorf("a delay of %v and passes every %v: %d, want %d", c.delay, c.interval, got, c.want)
		}
	}
}

func TestTheRateComesCloseToTheTrueOne(t *testing.T) {
	for _, c := range []struct {
		age, changesEvery int // passes between visits, and visits between those that find a change
		least, most       float64
	}{
		{1, 1, 0.95, 1},
		{1, 10, 0.09, 0.12},
		{5, 10, 0.018, 0.025},
		{1, math.MaxInt, 0, 0.002},
	} {
		var h History
		for visit := 1; visit <= 1000; visit++ {
			h = h.After(c.age, visit%c.changesEvery == 0)
		}
		if rate := h.Rate(); !(c.least < rate && rate <= c.most) {
			t.Errorf("%+v: the rate is %v", c, rate)
		}
	}
}

func TestUrgency(t *testing.T) {
	const round = 10
	busy, quiet := History{Changes: 90, Exposure: 100}, History{Exposure: 500}
	for name, c := range map[string]struct{ first, second float64 }{
		"a busy page before a quiet one":       {busy.Urgency(3, round), quiet.Urgency(3, round)},
		"an unknown page before a quiet one":   {History{}.Urgency(3, round), quiet.Urgency(3, round)},
		"the longer wait":                      {quiet.Urgency(4, round), quiet.Urgency(3, round)},
		"a page that has waited for too long":  {quiet.Urgency(longestWait*round, round), busy.Urgency(longestWait*round-1, round)},
		"of two such, the one that came first": {quiet.Urgency(longestWait*round+1, round), busy.Urgency(longestWait*round, round)},
	} {
		if !(c.first > c.second) {
			t.Errorf("%s: %v is not above %v", name, c.first, c.second)
		}
	}
}

func TestSitemapDatesLoseTrustAndRegainIt(t *testing.T) {
	var rate SitemapErrorRate
	for _, step := range []struct {
		visits           int
		changed, trusted bool
	}{{0, false, true}, {5, false, true}, {30, false, false}, {3, true, true}} {
		for range step.visits {
			rate = rate.After(step.changed)
		}
		if rate.Trusted() != step.trusted {
			t.Errorf("after %+v the rate is %v", step, rate)
		}
	}
}
