package monitor

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"whatsnew/monitor/budget"
	"whatsnew/monitor/fetch"
	"whatsnew/monitor/scope"
)

// siteState is what passes have learnt of a site as a whole. It is stored as JSON with
// each batch, so its field names are part of the data format.
type siteState struct {
	URL     string   `json:"url"`               // the start URL that Private and Roots are about
	Private *bool    `json:"private,omitempty"` // whether its host was private on the first visit
	Roots   []string `json:"roots,omitempty"`   // the addresses that have set the scope; the last does now

	Reach   uint64               `json:"reach,omitempty"`  // hash of all that decided which links were followed
	Relink  bool                 `json:"relink,omitempty"` // the stored links must be gone through again
	LeftOut map[scope.Reason]int `json:"left_out,omitempty"`
	Cut     bool                 `json:"cut,omitempty"` // the host ended the last pass

	Distrust  map[string]int `json:"distrust,omitempty"` // by media type: changes that validators must yet be right about
	HintDoubt budget.Doubt   `json:"hint_doubt,omitempty"`

	Failures      int  `json:"failures,omitempty"` // passes in a row whose start page failed
	SiteReported  bool `json:"site_reported,omitempty"`
	PagesReported int  `json:"pages_reported,omitempty"`

	// What notices have been given of.
	NoticedMaxPages int    `json:"noticed_max_pages,omitempty"`
	NoticedHost     string `json:"noticed_host,omitempty"`
	NoticedShell    bool   `json:"noticed_shell,omitempty"`

	Unsettled time.Time `json:"unsettled,omitzero"` // when the oldest pending difference was found
	Minor     int       `json:"minor,omitempty"`    // minor versions since the last settlement

	Pass passState `json:"pass,omitzero"`
}

// passState is what the pass under way must not lose in a crash.
type passState struct {
	StartDone   bool     `json:"start_done,omitempty"`
	StartFailed bool     `json:"start_failed,omitempty"` // or is missing, or has left the domain
	StartExcuse bool     `json:"start_excuse,omitempty"` // its failure is told by other news than `failing`
	Landed      string   `json:"landed,omitempty"`       // the other domain's address that it led to
	Shell       string   `json:"shell,omitempty"`        // a page that scripts fill
	Forbidden   []string `json:"forbidden,omitempty"`    // the first of the watched pages newly forbidden to robots
	Forbiddens  int      `json:"forbiddens,omitempty"`
}

// loadState reads a site's stored state. What was learnt of another start URL is dropped.
func loadState(site *Site, stored []byte) (state siteState, err error) {
	if err := json.Unmarshal(stored, &state); err != nil {
		return state, fmt.Errorf("the stored state of %s is damaged: %w", site.Name, err)
	}
	if state.URL != site.URL {
		if scope.Origin(state.URL) != scope.Origin(site.URL) {
			state.Private = nil
		}
		state.URL, state.Roots, state.Pass = site.URL, nil, passState{}
	}
	return state, nil
}

// root returns the address that sets the scope.
func (s *siteState) root() string {
	if len(s.Roots) == 0 {
		return s.URL
	}
	return s.Roots[len(s.Roots)-1]
}

// private reports whether the start URL's host was private when it first resolved.
func (s *siteState) private(ctx context.Context) bool {
	if s.Private == nil {
		private, err := fetch.IsPrivate(ctx, s.URL)
		if err != nil {
			return false // the request itself will say what is wrong
		}
		s.Private = &private
	}
	return *s.Private
}
