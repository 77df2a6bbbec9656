package monitor

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/extract"
	"whatsnew/monitor/fetch"
	"whatsnew/monitor/pace"
	"whatsnew/monitor/scope"
)

// maxRetries is how often a request is made again after a 429, or a 503 with Retry-After.
const maxRetries = 2

var errBudgetSpent = errors.New("the budget is spent")

// session makes one site's requests for the length of a pass or a preview: with its
// cookies, at its host's pace, within its budget. It is safe for concurrent use.
type session struct {
	m      *Monitor
	site   *Site
	client *fetch.Client
	rules  *extract.Rules

	// salt goes into the hashes by which a page is known to be unchanged, so that each
	// page is read again when a setting that can make it unreadable is edited.
	salt uint64

	limit    atomic.Int64 // most requests; 0 is no limit
	requests atomic.Int64
	bytes    atomic.Int64
	refusals atomic.Int64 // in a row

	robotsFailures sync.Map // origin to error
}

func (m *Monitor) newSession(site *Site, private bool) (*session, error) {
	rules, err := extract.Compile(site.Extract)
	if err != nil {
		return nil, err
	}
	client, err := m.clients.Client(site.URL, private, site.Fetch)
	if err != nil {
		return nil, err
	}
	s := &session{m: m, site: site, client: client, rules: rules}
	if choice := strings.Join(site.Extract.Select, "\n") + site.Extract.JQ; choice != "" {
		s.salt = xxhash.Sum64String(choice)
	}
	if site.Render {
		s.salt++
	}
	return s, nil
}

// delay returns the least time between this site's requests to a host.
func (s *session) delay(h *host) time.Duration {
	if s.site.IgnoreRobots {
		return s.site.Delay
	}
	return max(s.site.Delay, time.Duration(h.crawlDelay.Load()))
}

// request makes one request in its turn, and again if the host asks for a short wait.
func (s *session) request(ctx context.Context, request fetch.Request) (*fetch.Response, error) {
	s.m.asking.Add(1)
	defer func() {
		s.m.lastActive.Store(s.m.now().Unix())
		s.m.asking.Add(-1)
	}()
	h := s.m.host(scope.Host(request.URL))
	for attempt := 0; ; attempt++ {
		if n, limit := s.requests.Add(1), s.limit.Load(); limit > 0 && n > limit {
			s.requests.Add(-1)
			return nil, errBudgetSpent
		}
		if err := h.pace.Acquire(ctx, s.delay(h), s.site.Connections); err != nil {
			s.requests.Add(-1)
			return nil, err
		}
		response, err := s.client.Do(ctx, request)
		if err != nil {
			h.pace.Release(0, 0, 0)
			return nil, err
		}
		s.bytes.Add(response.Wire)
		var wait time.Duration
		if response.Status == http.StatusTooManyRequests || response.Status == http.StatusServiceUnavailable {
			wait = fetch.RetryAfter(response.Header, s.m.now())
		}
		h.pace.Release(response.Status, response.Took, wait)
		again := wait > 0 || response.Status == http.StatusTooManyRequests
		if !again || attempt == maxRetries {
			return response, nil
		}
		response.Release()
		s.refusals.Add(1)
	}
}

// endsVisit reports whether an error says nothing about the page that was asked for.
func endsVisit(ctx context.Context, err error) bool {
	_, held := errors.AsType[*pace.HeldError](err)
	return held || errors.Is(err, errBudgetSpent) || ctx.Err() != nil
}
