package config

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"whatsnew/monitor"
	"whatsnew/monitor/fetch"
	"whatsnew/monitor/schedule"
	"whatsnew/monitor/scope"
)

const siteExample = "url: https://example.org/"

// Site holds what a site's keys say.
type Site struct {
	monitor.Site
	Tags []string // labels that the web groups sites by
}

func defaultSite() Site {
	return Site{Site: monitor.Site{
		Schedule:    schedule.Every(6 * time.Hour),
		Depth:       20,
		MaxPages:    100_000,
		Budget:      monitor.BudgetAuto,
		Delay:       time.Second,
		Connections: 1,
		VerifyEvery: 7 * 24 * time.Hour,
		FailAfter:   2,
		KeepMinor:   10,
		Fetch:       fetch.Settings{Timeout: time.Minute, MaxSize: 32 << 20},
	}}
}

func readDefaults(v value, site *Site) {
	s := v.section("delay: 2s")
	for _, key := range siteKeys() {
		if key.PerSite {
			s.refuse("this can't be a default; set it on each site that needs it", key.Name)
		} else if v := s.get(key.Name); v.node != nil {
			key.read(v, site)
		}
	}
	s.close()
}

func readSites(v value, defaults Site) []Site {
	items, _ := v.items()
	sites := make([]Site, 0, len(items))
	lines := make(map[string]int, len(items))
	for _, item := range items {
		if !item.given() {
			continue
		}
		site := readSite(item, defaults)
		if first, taken := lines[site.Name]; taken && site.Name != "" {
			v.r.failAt(item.line, "this site and the one on line %d are both named %q; give each a name of its own",
				first, site.Name)
		} else {
			lines[site.Name] = item.line
		}
		sites = append(sites, site)
	}
	return sites
}

// readSite reads one site, which is its keys or just its URL, over the settings in site.
func readSite(v value, site Site) Site {
	r, before := v.r, len(v.r.problems)
	s := &section{r: r, line: v.line, entries: []entry{{folded: "url", value: v.node, key: v.node}}}
	if v.isMapping() {
		s = v.section(siteExample)
	}
	if site.URL == "" && !s.take("url").given() {
		r.failAt(v.line, "the site has no url; add one, such as %s", siteExample)
	}
	keys := siteKeys()
	for i := range keys {
		if v := s.get(keys[i].Name); v.node != nil {
			keys[i].read(v, &site)
		}
	}
	checkSite(s, &site)
	s.refuse("this is no site's key; write it at the start of a line, with no indent",
		"timezone", "contact", "database", "smtp", "subscriptions", "web")
	s.refuse(`this is a subscription's key; put it under "subscriptions:", with sites: to say which it is for`,
		"email", "webhook", "keywords", "when")
	s.close()
	for i := before; i < len(r.problems); i++ {
		r.problems[i].site = site.Name
	}
	return site
}

// checkSite reports the keys that don't go together.
func checkSite(s *section, site *Site) {
	checkClientCertificate(s, &site.Fetch)
	checkRequest(s, site)
	if !site.Render {
		inUse := map[string]bool{"wait_for": site.WaitFor != "", "steps": site.Steps != nil, "screenshot": site.Screenshot}
		for key, isSet := range inUse {
			if v := s.take(key); isSet && v.given() {
				v.fail("this works only in the browser; add render: true")
			}
		}
		site.WaitFor, site.Steps, site.Screenshot = "", nil, false // as defaults, they are for the sites that do render
	}
	if site.Public && hasCredentials(s, site) {
		s.take("public").fail("anyone could read what the site's credentials protect " +
			"(login, auth, headers, client_cert, or a secret in url, body or steps); remove either")
	}
}

func checkRequest(s *section, site *Site) {
	method, body := s.take("method"), s.take("body")
	switch isPost := site.Fetch.Method == http.MethodPost; {
	case isPost && site.Depth > 0:
		method.fail("POST is for one page; add depth: 0")
	case isPost && site.Render:
		method.fail("the browser can't start with a POST; remove render, or fill in the form with steps")
	case !isPost && body.given():
		body.fail("only a POST has a body; add method: POST")
	case !isPost:
		site.Fetch.Body = "" // as a default, it is for the sites that do post
	}
}

// hasCredentials counts those whose variables are unset too.
func hasCredentials(s *section, site *Site) bool {
	return site.Fetch.Username != "" || site.Fetch.Password != "" || len(site.Fetch.Variables) > 0 ||
		s.take("body").holdsVariable() || s.take("steps").holdsVariable() ||
		slices.ContainsFunc(siteKeys(), func(key Key) bool { return key.Credential && s.take(key.Name).given() })
}

// readTags keeps the first spelling of tags that differ only in case.
func readTags(v value, into *[]string) {
	const longest = 60
	seen := map[string]bool{}
	v.words(into, outsideNumbers, func(text string) (string, error) {
		if utf8.RuneCountInString(text) > longest || strings.ContainsFunc(text, unicode.IsControl) {
			return "", fmt.Errorf("a tag is one line of at most %d characters; shorten it", longest)
		}
		return norm.NFC.String(text), nil
	})
	*into = slices.DeleteFunc(slices.Clone(*into), func(tag string) bool {
		tag = strings.ToLower(tag)
		repeated := seen[tag]
		seen[tag] = true
		return repeated
	})
}

// parseGlob refuses what is plainly a regular expression, which would match nothing.
func parseGlob(text string) (string, error) {
	if strings.HasPrefix(text, "^") || strings.HasPrefix(text, ".*") || strings.Contains(text, "/.*") ||
		strings.Contains(text, `\.`) {
		return "", fmt.Errorf(`%q is a regular expression; `+
			`write a glob, in which * matches anything: "/docs/*" or "*.pdf"`, text)
	}
	return text, nil
}

func parseHost(text string) (string, error) {
	if _, err := scope.Parse(strings.ReplaceAll(text, "*", "any")); err != nil {
		return "", fmt.Errorf(`%q is not a host; write one such as cdn.example.org or "*.example.org"`, text)
	}
	return text, nil
}

func parseBudget(text string) (int, error) {
	switch {
	case isOneOf(text, "auto"):
		return monitor.BudgetAuto, nil
	case isOneOf(text, "none", "off", "unlimited"):
		return 0, nil
	}
	budget, err := atLeast(0)(text)
	if err != nil || budget == 1 {
		// robots.txt alone would use up a budget of one.
		return 0, fmt.Errorf("%q won't do; write auto, 0 for no limit, or a number of requests, 2 or more", text)
	}
	return budget, nil
}

// parseVerifyEvery takes 0 to mean every pass.
func parseVerifyEvery(text string) (time.Duration, error) {
	period, err := schedule.ParseDuration(text)
	return max(period, time.Millisecond), err
}

func parseKeep(text string) (time.Duration, error) {
	if isOneOf(text, "forever", "always", "all") {
		return 0, nil
	}
	keep, err := positiveDuration(text)
	if err != nil {
		return 0, fmt.Errorf("%q is not a time to keep changes; write forever, or a duration such as 90d or 2y", text)
	}
	return keep, nil
}
