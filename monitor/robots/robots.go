// Package robots reads robots.txt as RFC 9309 defines it, and the robots
// directives of a page.
//
// github.com/temoto/robotstxt matches the patterns. Choosing the group,
// normalising and ranking are done here, since it departs from the RFC in those.
package robots

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"whatsnew/monitor/text"
)

const (
	// MaxSize is how much of a robots.txt is read.
	MaxSize = 500 << 10
	// Agent is the product token that rules address.
	Agent = "whatsnew"

	maxCrawlDelay = 10 * time.Minute
	maxSitemaps   = 1000
)

// Rules are what one robots.txt asks of whatsnew. The zero value allows everything.
// They are safe for concurrent use.
type Rules struct {
	CrawlDelay time.Duration
	Sitemaps   []string // as written

	rules []*rule // the one that wins comes first
}

// FromResponse returns the rules that the final answer for /robots.txt stands
// for. An error means that no page may be fetched.
func FromResponse(status int, body []byte) (*Rules, error) {
	switch {
	case status >= 200 && status < 300:
		return Parse(body), nil
	case status >= 300 && status < 500 && status != http.StatusTooManyRequests:
		return &Rules{}, nil // redirects that lead nowhere count as no file (RFC 9309, 2.3.1.2)
	}
	return nil, fmt.Errorf("robots.txt answered HTTP %d, which means that no page may be fetched", status)
}

// group gathers the lines of all the groups for one agent.
type group struct {
	named bool
	rules []*rule
	delay time.Duration
}

// Parse reads a robots.txt. Lines that it can't read are passed over.
func Parse(body []byte) *Rules {
	if len(body) >= MaxSize { // half a line could allow more than the whole
		body = body[:bytes.LastIndexAny(body[:MaxSize], "\r\n")+1]
	}
	lines := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(string(body), "\ufeff"))

	var (
		result       Rules
		own, general group
		current      []*group
		inRules      bool
	)
	for i, line := range strings.Split(lines, "\n") {
		switch key, value := record(line); key {
		case "user-agent", "useragent", "user agent":
			if inRules {
				current, inRules = nil, false
			}
			if g := groupFor(value, &own, &general); g != nil && !slices.Contains(current, g) {
				g.named, current = true, append(current, g)
			}
		case "allow", "disallow", "dissallow", "disalow":
			inRules = true
			if value != "" && len(current) > 0 {
				r := newRule(key == "allow", value, i+1)
				for _, g := range current {
					g.rules = append(g.rules, r)
				}
			}
		case "crawl-delay", "crawldelay":
			for _, g := range current {
				g.delay = max(g.delay, parseDelay(value))
			}
		case "sitemap", "site-map":
			if value != "" && len(result.Sitemaps) < maxSitemaps {
				result.Sitemaps = append(result.Sitemaps, text.Clean(value))
			}
		}
	}

	if !own.named {
		own = general
	}
	result.CrawlDelay, result.rules = own.delay, own.rules
	slices.SortStableFunc(result.rules, func(a, b *rule) int { return cmp.Compare(b.rank(), a.rank()) })
	return &result
}

// record cuts a line into its key, in lower case, and its value.
func record(line string) (key, value string) {
	line, _, _ = strings.Cut(line, "#")
	key, value, _ = strings.Cut(line, ":")
	// "Disallow /private" has lost its colon, and its meaning is plain.
	if words := strings.Fields(line); len(words) == 2 && len(strings.Fields(key)) == 2 && !strings.EqualFold(words[0], "user") {
		key, value = words[0], words[1]
	}
	return strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
}

// groupFor reads the product token at the start of a User-agent value, so "whatsnew/1.0" is ours.
func groupFor(value string, own, general *group) *group {
	if end := strings.IndexAny(value, "/ \t,;("); end >= 0 {
		value = value[:end]
	}
	switch {
	case strings.EqualFold(value, Agent):
		return own
	case value == "*":
		return general
	}
	return nil
}

// parseDelay reads seconds, also as "10s" and "0,5".
func parseDelay(value string) time.Duration {
	if end := strings.IndexFunc(value, func(r rune) bool { return !strings.ContainsRune("0123456789.,", r) }); end >= 0 {
		value = value[:end]
	}
	seconds, err := strconv.ParseFloat(strings.Replace(value, ",", ".", 1), 64)
	if err != nil {
		return 0
	}
	return time.Duration(min(seconds, maxCrawlDelay.Seconds()) * float64(time.Second))
}
