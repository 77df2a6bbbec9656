package monitor

import (
	"context"
	"fmt"
	"net/http"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/fetch"
	"whatsnew/monitor/frontier"
	"whatsnew/monitor/robots"
	"whatsnew/monitor/scope"
)

const robotsRedirects = 5 // the least that RFC 9309 asks for

// robots returns the rules for an address's origin. If they can't be read, nothing
// there may be fetched for the rest of the session.
func (s *session) robots(ctx context.Context, url string) (*robotsRules, error) {
	key := robotsKey{origin: scope.Origin(url)}
	if f := s.site.Fetch; f.Username != "" || len(f.Headers) > 0 || f.ClientCert != "" {
		key.siteID = s.site.ID
	}
	h := s.hosts.get(scope.Host(url))
	file := s.hosts.robotsFile(h, key)
	file.reading.Lock()
	defer file.reading.Unlock()
	if rules := file.current.Load(); rules != nil && s.now().Sub(rules.readAt) < robotsLife {
		return rules, nil
	}
	if failure, failed := s.robotsFailures.Load(key.origin); failed {
		return nil, failure.(error)
	}
	rules, err := s.readRobots(ctx, key.origin)
	if err == nil {
		s.hosts.setRobots(h, file, rules)
	} else if !endsVisit(ctx, err) {
		s.robotsFailures.Store(key.origin, err)
	}
	return rules, err
}

func (s *session) readRobots(ctx context.Context, origin string) (*robotsRules, error) {
	url := origin + "/robots.txt"
	for hop := 0; ; hop++ {
		response, err := s.request(ctx, fetch.Request{Method: http.MethodGet, URL: url, MaxSize: robots.MaxSize})
		if err != nil {
			return nil, fmt.Errorf("%w (when asking for robots.txt)", err)
		}
		if next, _, ok := redirection(url, response); ok && hop < robotsRedirects {
			url = next
			continue
		}
		rules, err := robots.FromResponse(response.Status, response.Body)
		read := &robotsRules{Rules: rules, readAt: s.now()}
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

// bounds returns the site's bounds with the robots.txt at its root or, with an error, without it.
func (s *session) bounds(ctx context.Context, roots []string) (*frontier.Bounds, error) {
	bounds := frontier.NewBounds(s.site.limits(), roots, s.now())
	if s.site.IgnoreRobots {
		return bounds, nil
	}
	rules, err := s.robots(ctx, bounds.Root)
	if err != nil {
		return bounds, err
	}
	return bounds.WithRobots(rules.Rules, rules.hash), nil
}
