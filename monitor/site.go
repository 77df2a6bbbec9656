// Package monitor runs passes: it decides what to ask a site for next and what
// each answer means, records the result and settles it into changes.
package monitor

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/extract"
	"whatsnew/monitor/fetch"
	"whatsnew/monitor/frontier"
	"whatsnew/monitor/login"
	"whatsnew/monitor/render"
	"whatsnew/monitor/schedule"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/visit"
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

func (s *Site) limits() frontier.Limits {
	return frontier.Limits{URL: s.URL, Scope: s.Scope, Depth: s.Depth, MaxPages: s.MaxPages}
}

// salt returns visit.Site's Salt. It is part of stored hashes, and so stays 0 for a site with none of these settings.
func (s *Site) salt() (salt uint64) {
	if choice := strings.Join(s.Extract.Select, "\n") + s.Extract.JQ + s.Extract.Charset; choice != "" {
		salt = xxhash.Sum64String(choice)
	}
	if s.Render {
		salt++
	}
	return salt ^ s.setup(true)
}

// setup returns visit.Site's Setup for the start page or for another. Secrets have no part in it.
func (s *Site) setup(isStart bool) uint64 {
	settings := s.Login.Username
	if isStart {
		for _, step := range s.Steps {
			settings += "\n" + string(step.Action) + step.Target
		}
		if body := s.Fetch.Body.Reveal(); s.Fetch.Method == http.MethodPost {
			settings += fmt.Sprint("\n", uint16(xxhash.Sum64String(body)))
		}
	}
	if settings == "" {
		return 0
	}
	return xxhash.Sum64String(settings)
}

// reading returns how the site's bodies are read.
func (s *Site) reading(with *shared, state *siteState) (*visit.Reading, error) {
	rules, err := extract.Compile(s.Extract)
	return &visit.Reading{
		Reader: with.reader, Resolver: with.resolver, Settings: s.Extract, Rules: rules, Variables: s.Fetch.Variables, FormerURLs: state.Former,
	}, err
}
