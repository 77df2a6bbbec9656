package monitor

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"whatsnew/monitor/budget"
	"whatsnew/monitor/fetch"
	"whatsnew/monitor/frontier"
	"whatsnew/monitor/noise"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/settle"
)

// siteState is what passes have learnt of a site as a whole. It is stored as JSON with
// each batch, so its field names are part of the data format.
type siteState struct {
	addressState
	frontier.Memory
	trustState
	healthState
	settlingState

	Places []noise.Place `json:"places,omitempty"` // that vary by themselves
	Login  loginState    `json:"login,omitzero"`
	Pass   passState     `json:"pass,omitzero"`
}

type addressState struct {
	URL     string   `json:"url"`               // the start URL that the rest is about
	Private *bool    `json:"private,omitempty"` // whether its host was private on the first visit
	Roots   []string `json:"roots,omitempty"`   // the addresses that have set the scope; the last does now
	// Former are origins that the site has left for another domain. Its pages are moved from the last if Moving is set.
	Former []string `json:"former,omitempty"`
	Moving bool     `json:"moving,omitempty"`
}

// trustState says how far the site's own word on what has changed can be taken.
type trustState struct {
	Distrust         map[string]int          `json:"distrust,omitempty"` // by media type: changes that validators must yet be right about
	SitemapErrorRate budget.SitemapErrorRate `json:"hint_doubt,omitempty"`
}

type healthState struct {
	LastWasCut    bool `json:"cut,omitempty"`      // the host ended the last pass
	Failures      int  `json:"failures,omitempty"` // passes in a row in which the site as a whole failed
	SiteReported  bool `json:"site_reported,omitempty"`
	PagesReported int  `json:"pages_reported,omitempty"`
	NoFollow      bool `json:"nofollow,omitempty"` // the start page's nofollow keeps the other pages from being found

	// What notices have been given of.
	NoticedMaxPages int    `json:"noticed_max_pages,omitempty"`
	NoticedHost     string `json:"noticed_host,omitempty"`
	NoticedShell    bool   `json:"noticed_shell,omitempty"`
	NoticedNoFollow bool   `json:"noticed_nofollow,omitempty"`
	NoticedCharset  string `json:"noticed_charset,omitempty"` // "under " and the site's charset
}

type settlingState struct {
	Unsettled time.Time   `json:"unsettled,omitzero"` // when the oldest pending difference was found
	Minor     int         `json:"minor,omitempty"`    // minor versions since the last settlement
	Mentions  []string    `json:"mentions,omitempty"` // lines that name the first of them
	Told      settle.Told `json:"told,omitempty"`
}

// passState is what the pass under way must not lose in a crash.
type passState struct {
	StartDone            bool `json:"start_done,omitempty"`
	StartFailed          bool `json:"start_failed,omitempty"` // or is missing, or has left the domain
	StartFailureReported bool `json:"start_excuse,omitempty"` // by other news than `failing`
	AnyFailed            bool `json:"any_failed,omitempty"`

	Refusal        string   `json:"refusal,omitempty"`   // the reason of the last page that was refused
	Landed         string   `json:"landed,omitempty"`    // the other domain's address that the start page led to
	Shell          string   `json:"shell,omitempty"`     // a page that scripts fill
	Garbled        string   `json:"garbled,omitempty"`   // a page that is not valid in its charset
	Forbidden      []string `json:"forbidden,omitempty"` // the first of the watched pages newly forbidden to robots
	ForbiddenCount int      `json:"forbiddens,omitempty"`
}

// loadState reads a site's stored state. What was learnt of another start URL is dropped, but a site
// that is followed to the domain which its start page led to keeps its pages.
func loadState(site *Site, stored []byte) (*siteState, error) {
	state := new(siteState)
	if err := json.Unmarshal(stored, state); err != nil {
		return nil, fmt.Errorf("the stored state of %s is damaged: %w", site.Name, err)
	}
	if state.URL == site.URL {
		return state, nil
	}
	if scope.Origin(state.URL) != scope.Origin(site.URL) {
		state.Private = nil
		if state.NoticedHost != "" && scope.SameDomain("http://"+state.NoticedHost+"/", site.URL) ||
			state.NoticedHost == scope.Host(site.URL) {
			state.Former, state.Moving = append(state.Former, scope.Origin(state.root())+"/"), true
		}
	}
	state.URL, state.Roots, state.Pass, state.NoFollow = site.URL, nil, passState{}, false
	return state, nil
}

// root returns the address that sets the scope.
func (s *addressState) root() string {
	if len(s.Roots) == 0 {
		return s.URL
	}
	return s.Roots[len(s.Roots)-1]
}

// private reports whether the start URL's host was private when it first resolved.
func (s *addressState) private(ctx context.Context) bool {
	if s.Private == nil {
		private, err := fetch.IsPrivate(ctx, s.URL)
		if err != nil {
			return false // the request itself will say what is wrong
		}
		s.Private = &private
	}
	return *s.Private
}

// changesToTrustAgain is how many changes validators must be right about after a lie.
const changesToTrustAgain = 3

// weighValidators notes whether a server's validators were wrong about a change.
func (s *trustState) weighValidators(mediaType string, lied bool) {
	switch {
	case lied:
		if s.Distrust == nil {
			s.Distrust = map[string]int{}
		}
		s.Distrust[mediaType] = changesToTrustAgain
	case s.Distrust[mediaType] > 1:
		s.Distrust[mediaType]--
	default:
		delete(s.Distrust, mediaType)
	}
}

// countMinor counts a minor difference, and keeps the first few lines that name different ones.
func (s *settlingState) countMinor(mention string) {
	const mostMentions = 5
	s.Minor++
	_, what, _ := strings.Cut(mention, ": ")
	if mention != "" && len(s.Mentions) < mostMentions &&
		!slices.ContainsFunc(s.Mentions, func(m string) bool { return strings.HasSuffix(m, what) }) {
		s.Mentions = append(s.Mentions, mention)
	}
}
