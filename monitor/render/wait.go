package render

import (
	"fmt"
	"time"
)

const (
	// quietTime is how long text and traffic must stand still.
	quietTime = 500 * time.Millisecond
	// patience is how long a page that never stands still (a ticker, polling) is waited for.
	patience = 3 * time.Second
)

// pageState is what probe.js reports.
type pageState struct {
	Parsed      bool  `json:"parsed"`
	Loaded      bool  `json:"loaded"`
	Matched     bool  `json:"matched"`
	BadSelector bool  `json:"badSelector"`
	Hash        int32 `json:"hash"` // of its text
}

// trafficState is what has become of a page's requests.
type trafficState struct {
	started, open int
	openFirsts    int    // open requests that are not a repeat of an earlier one
	awaited       string // the path of one of those that the page needs from its own site
	failure       string // what went wrong with such a request
	submission    submission
}

// waiter decides when a page is ready to be read.
type waiter struct {
	waitFor  string
	timeout  time.Duration
	deadline time.Time

	hash      int32
	started   int
	lastStir  time.Time // when text or traffic last moved
	lastAwait time.Time // when something that is worth waiting for was last missing
}

func (w *waiter) done(now time.Time, page pageState, traffic trafficState) (bool, error) {
	if page.BadSelector {
		return false, fmt.Errorf("`wait_for: %s` is not a CSS selector", w.waitFor)
	}
	// With a selector, the user has said what a complete page is.
	ready := page.Parsed && page.Matched
	if w.waitFor == "" {
		ready = page.Loaded && traffic.openFirsts == 0
	}
	if !ready || w.lastAwait.IsZero() {
		w.lastAwait = now
	}
	if w.lastAwait.Equal(now) || page.Hash != w.hash || traffic.started != w.started || traffic.open > 0 {
		w.hash, w.started, w.lastStir = page.Hash, traffic.started, now
	}
	if now.Sub(w.lastStir) < quietTime && now.Sub(w.lastAwait) < patience && now.Before(w.deadline) {
		return false, nil
	}

	const wayOut = "if the page is complete without it, set `wait_for`"
	switch {
	case w.waitFor != "" && !page.Matched:
		return false, fmt.Errorf("nothing matched `wait_for: %s` in %s", w.waitFor, w.timeout)
	case w.waitFor == "" && traffic.failure != "":
		return false, fmt.Errorf("the page's request for %s; %s", traffic.failure, wayOut)
	case w.waitFor == "" && traffic.awaited != "":
		return false, fmt.Errorf("the page's request for %s had no answer in %s; %s", traffic.awaited, w.timeout, wayOut)
	case !page.Parsed:
		return false, fmt.Errorf("the page did not finish loading in %s (`timeout`)", w.timeout)
	}
	return true, nil
}
