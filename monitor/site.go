// Package monitor runs passes: it decides what to ask a site for next and what
// each answer means, records the result and settles it into changes.
package monitor

import (
	"time"

	"whatsnew/monitor/extract"
	"whatsnew/monitor/fetch"
	"whatsnew/monitor/login"
	"whatsnew/monitor/render"
	"whatsnew/monitor/schedule"
	"whatsnew/monitor/scope"
)

// BudgetAuto is the Budget that follows from a site's delay and schedule.
const BudgetAuto = -1

// Site is a start URL with its settings.
type Site struct {
	ID       int64 // set by Register
	Name     string
	URL      string            // as scope.Parse returns it
	Schedule schedule.Schedule // the zero value never fires
	Paused   bool
	Public   bool

	Depth        int
	MaxPages     int
	Budget       int // most requests in a pass; 0 is no limit
	Delay        time.Duration
	Connections  int
	VerifyEvery  time.Duration
	FailAfter    int
	IgnoreRobots bool

	Render     bool
	WaitFor    string        // a CSS selector that a rendered page must come to match
	Steps      []render.Step // run on the start page before it is read
	Screenshot bool

	Login login.Settings // with an empty URL, the site has none

	Keep      time.Duration // 0 is forever
	KeepMinor int

	Scope   scope.Settings
	Fetch   fetch.Settings
	Extract extract.Settings
}
