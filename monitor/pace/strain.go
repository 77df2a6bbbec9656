package pace

import (
	"net/http"
	"time"
)

const (
	// refusalGap is the least that a 429 or 503 adds to the delay.
	refusalGap = 250 * time.Millisecond
	// troubleGap is the least that a run of errors or slow answers adds.
	troubleGap = 25 * time.Millisecond
	// troubleRun is how many errors or slow answers in a row are the host's, not one page's.
	troubleRun = 3
	// An answer is slow if it takes slowFactor times as long as usual, and at least slowFloor.
	slowFactor = 3
	slowFloor  = 250 * time.Millisecond
)

// strain turns a host's recent answers into a gap to add to the delay.
type strain struct {
	extra    time.Duration
	usual    time.Duration // a slow-moving mean of the time that a request takes
	troubles int           // in a row
}

func (s *strain) observe(status int, took, delay time.Duration) {
	erred := status == 0 || status >= http.StatusInternalServerError
	switch {
	case status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable:
		s.widen(max(delay, refusalGap), delay)
	case erred || s.usual > 0 && took > max(slowFactor*s.usual, slowFloor):
		if s.troubles++; s.troubles >= troubleRun {
			s.widen(max(delay/2, troubleGap), delay)
		}
	default:
		s.troubles = 0
		if s.extra -= s.extra / 4; s.extra < troubleGap/2 {
			s.extra = 0
		}
	}

	switch {
	case erred:
	case s.usual == 0:
		s.usual = took
	default:
		s.usual += (took - s.usual) / 32
	}
}

// widen doubles the gap. Its limit follows the delay, since a delay of 0 says that the host can take it.
func (s *strain) widen(least, delay time.Duration) {
	s.extra = min(max(2*s.extra, least), max(8*delay, refusalGap), LongestWait)
}
