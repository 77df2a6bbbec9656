package monitor

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"whatsnew/monitor/fetch"
	"whatsnew/monitor/pace"
	"whatsnew/monitor/render"
	"whatsnew/monitor/scope"
)

// maxRetries is how often a request is made again after a 429, or a 503 with Retry-After.
const maxRetries = 2

var errBudgetSpent = errors.New("the budget is spent")

// session makes one site's requests for the length of a pass or a preview: with its
// cookies, at its host's pace, within its budget. It is safe for concurrent use.
type session struct {
	*shared
	site   *Site
	client *fetch.Client

	limit    atomic.Int64 // most requests; 0 is no limit
	requests atomic.Int64
	bytes    atomic.Int64
	refusals atomic.Int64 // in a row

	robotsFailures sync.Map // origin to error
	browserSession atomic.Pointer[render.Session]
}

// connect gives the session its client. Private says that the site's own host may be at a private address.
func (s *session) connect(private bool) (err error) {
	settings := s.site.Fetch
	settings.LoginURL = s.site.Login.URL
	s.client, err = s.clients.Client(s.site.URL, private, settings)
	return err
}

// delay returns the least time between this site's requests to a host.
func (s *session) delay(h *host) time.Duration {
	if s.site.IgnoreRobots {
		return s.site.Delay
	}
	return max(s.site.Delay, time.Duration(h.crawlDelay.Load()))
}

// hasRoomFor reports whether the budget has so many requests left.
func (s *session) hasRoomFor(requests int64) bool {
	limit := s.limit.Load()
	return limit == 0 || s.requests.Load()+requests <= limit
}

// wait counts the time until its result is called as progress, since such waits are bounded.
func (s *session) wait() (done func()) {
	s.waiting.Add(1)
	return func() {
		s.noteActivity()
		s.waiting.Add(-1)
	}
}

// request makes one request in its turn, and again if the host asks for a short wait.
func (s *session) request(ctx context.Context, request fetch.Request) (*fetch.Response, error) {
	defer s.wait()()
	h := s.hosts.get(scope.Host(request.URL))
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
			wait = fetch.RetryAfter(response.Header, s.now())
		}
		h.pace.Release(response.Status, response.Took, wait)
		// After a long wait the answer stands, so that its page is known to fail and is not asked first again.
		again := (wait > 0 || response.Status == http.StatusTooManyRequests) && wait <= pace.LongestWait
		if !again || attempt == maxRetries {
			return response, nil
		}
		s.refusals.Add(1)
	}
}

// endsVisit reports whether an error says nothing about the page that was asked for.
func endsVisit(ctx context.Context, err error) bool {
	_, held := errors.AsType[*pace.HeldError](err)
	return held || errors.Is(err, errBudgetSpent) || ctx.Err() != nil
}
