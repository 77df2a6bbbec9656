package monitor

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/fetch"
	"whatsnew/monitor/pace"
	"whatsnew/monitor/robots"
	"whatsnew/monitor/scope"
)

const (
	robotsLife      = time.Hour // RFC 9309 allows a day
	robotsRedirects = 5         // the least that RFC 9309 asks for
)

// host is what all the sites on one host share.
type host struct {
	pace       *pace.Host
	crawlDelay atomic.Int64 // the longest that its robots.txt files ask for

	// Guarded by the Monitor's lock.
	usedAt time.Time
	robots map[robotsKey]*robotsFile
}

// robotsKey sets apart the sites that have credentials: they may be shown another file.
type robotsKey struct {
	origin string
	siteID int64
}

type robotsFile struct {
	reading sync.Mutex
	current atomic.Pointer[robotsRules]
}

type robotsRules struct {
	*robots.Rules
	hash   uint64
	readAt time.Time
}

// host returns the shared state of a host, by name.
func (m *Monitor) host(name string) *host {
	m.mu.Lock()
	defer m.mu.Unlock()
	h := m.hosts[name]
	if h == nil {
		h = &host{pace: pace.NewHost(time.Time{}), robots: map[robotsKey]*robotsFile{}}
		m.hosts[name] = h
	}
	h.usedAt = m.now()
	return h
}

// loadHold makes this process keep to the pause that another has promised a host.
func (m *Monitor) loadHold(ctx context.Context, name string) error {
	notBefore, err := m.store.HostNotBefore(ctx, name)
	if err == nil {
		m.host(name).pace.Hold(notBefore)
	}
	return err
}

// saveHold passes a host's next permitted time on to other processes.
func (m *Monitor) saveHold(ctx context.Context, name string) error {
	notBefore := m.host(name).pace.NotBefore()
	if !notBefore.After(m.now()) {
		return nil
	}
	return m.store.HoldHost(ctx, name, notBefore)
}

// robots returns the rules for an address's origin. If they can't be read, nothing
// there may be fetched for the rest of the session.
func (s *session) robots(ctx context.Context, url string) (*robotsRules, error) {
	key := robotsKey{origin: scope.Origin(url)}
	if f := s.site.Fetch; f.Username != "" || len(f.Headers) > 0 || f.ClientCert != "" {
		key.siteID = s.site.ID
	}
	h := s.m.host(scope.Host(url))
	s.m.mu.Lock()
	file := h.robots[key]
	if file == nil {
		file = new(robotsFile)
		h.robots[key] = file
	}
	s.m.mu.Unlock()

	file.reading.Lock()
	defer file.reading.Unlock()
	if rules := file.current.Load(); rules != nil && s.m.now().Sub(rules.readAt) < robotsLife {
		return rules, nil
	}
	if failure, failed := s.robotsFailures.Load(key.origin); failed {
		return nil, failure.(error)
	}
	rules, err := s.readRobots(ctx, key.origin)
	if err != nil {
		if !endsVisit(ctx, err) {
			err = fmt.Errorf("robots.txt could not be read, so nothing may be fetched: %w", err)
			s.robotsFailures.Store(key.origin, err)
		}
		return nil, err
	}
	file.current.Store(rules)

	s.m.mu.Lock()
	defer s.m.mu.Unlock()
	var longest time.Duration
	for _, other := range h.robots {
		if known := other.current.Load(); known != nil {
			longest = max(longest, known.CrawlDelay)
		}
	}
	h.crawlDelay.Store(int64(longest))
	return rules, nil
}

func (s *session) readRobots(ctx context.Context, origin string) (*robotsRules, error) {
	url := origin + "/robots.txt"
	for hop := 0; ; hop++ {
		response, err := s.request(ctx, fetch.Request{Method: http.MethodGet, URL: url, MaxSize: robots.MaxSize})
		if err != nil {
			return nil, err
		}
		if next, _, ok := redirection(url, response); ok && hop < robotsRedirects {
			response.Release()
			url = next
			continue
		}
		rules, err := robots.FromResponse(response.Status, response.Body)
		read := &robotsRules{Rules: rules, readAt: s.m.now()}
		if response.Status == http.StatusOK {
			read.hash = xxhash.Sum64(response.Body)
		}
		response.Release()
		return read, err
	}
}

// forbids returns the line of robots.txt that keeps us from an address, or "".
func (s *session) forbids(ctx context.Context, url string) (line string, err error) {
	if s.site.IgnoreRobots {
		return "", nil
	}
	rules, err := s.robots(ctx, url)
	if err != nil {
		return "", err
	}
	if allowed, line := rules.Allows(url); !allowed {
		return line, nil
	}
	return "", nil
}
