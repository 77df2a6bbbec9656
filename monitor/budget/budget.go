// Package budget decides which pages a pass visits when it may not visit them all.
//
// Visiting each page in proportion to the square root of its change rate gives the
// shortest mean delay from a change to its detection. Ranking pages by that root times
// their age has the same effect, and needs no state but each page's own history.
package budget

import (
	"math"
	"time"
)

const (
	leastAuto = 1000

	// A page of which nothing is known counts as having changed priorChanges times in priorPasses.
	priorChanges = 0.4
	priorPasses  = 3

	// History fades by half in this many passes, so a page that wakes up is soon noticed.
	halfLife = 400

	// No page waits for more than this many times as long as it would if pages took turns.
	longestWait = 6
)

// Auto returns how many requests fit into a quarter of the interval, and at least 1000.
// With no delay it returns 0: no limit.
func Auto(delay, interval time.Duration) int {
	if delay <= 0 {
		return 0
	}
	return max(leastAuto, int(min(interval/4/delay, math.MaxInt32)))
}

// History is what visits have shown of how often a page changes.
type History struct {
	Changes  float32
	Exposure float32 // the passes over which those changes were seen
}

// Rate returns the estimated changes a pass.
func (h History) Rate() float64 {
	return (float64(h.Changes) + priorChanges) / (float64(h.Exposure) + priorPasses)
}

// After returns the history with one more visit, made age passes after the one before.
func (h History) After(age int, changed bool) History {
	seen := 0.0
	if changed {
		// A visit shows only that there was at least one change. This is the number to expect given that.
		expected := min(h.Rate(), 1) * float64(age)
		seen = min(expected/-math.Expm1(-expected), float64(age))
	}
	fade := math.Exp2(-float64(age) / halfLife)
	return History{float32(float64(h.Changes)*fade + seen), float32(float64(h.Exposure)*fade + float64(age))}
}

// Urgency ranks a page that was last visited age passes ago; the highest go first. round
// is how many passes it would take to visit every page of the site once.
func (h History) Urgency(age int, round float64) float64 {
	if float64(age) >= longestWait*round {
		return math.MaxInt32 + float64(age)
	}
	return math.Sqrt(h.Rate() * float64(age) * float64(age+1)) // age+1, because passes are whole
}

// SitemapErrorRate is how far the dates in a site's sitemaps and feeds have proved wrong lately,
// from 0 to 1.
type SitemapErrorRate float64

// After returns the rate once a page whose date differed has been visited.
func (d SitemapErrorRate) After(changed bool) SitemapErrorRate {
	if changed {
		return d * 0.9
	}
	return d*0.9 + 0.1
}

// Trusted reports whether a new date is still reason to visit a page out of turn.
func (d SitemapErrorRate) Trusted() bool { return d < 0.8 }
