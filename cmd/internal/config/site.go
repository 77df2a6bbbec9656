package config

import (
	"errors"
	"fmt"
	"net/textproto"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"whatsnew/monitor"
	"whatsnew/monitor/extract"
	"whatsnew/monitor/fetch"
	"whatsnew/monitor/schedule"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/secret"
)

const siteExample = "url: https://example.org/"

func defaultSite() monitor.Site {
	return monitor.Site{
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
	}
}

func readDefaults(v value, site *monitor.Site) {
	s := v.section("delay: 2s")
	s.refuse("this can't be a default; set it on each site that needs it",
		"name", "url", "auth", "headers", "client_cert", "client_key", "public", "allow_private", "robots")
	readShared(s, site)
	s.close()
}

func readSites(v value, defaults monitor.Site) []monitor.Site {
	items, _ := v.items()
	sites := make([]monitor.Site, 0, len(items))
	lines := make(map[string]int, len(items))
	for _, item := range items {
		if !item.given() {
			continue
		}
		site := readSite(item, defaults)
		if first, taken := lines[site.Name]; taken && site.Name != "" {
			v.r.failAt(item.line, "this site and the one on line %d are both named %q; give each a name of its own", first, site.Name)
		} else {
			lines[site.Name] = item.line
		}
		sites = append(sites, site)
	}
	return sites
}

// readSite reads one site, which is its keys or just its URL, over the defaults.
func readSite(v value, site monitor.Site) monitor.Site {
	r, before := v.r, len(v.r.problems)
	address, s := v, &section{r: r}
	if address.key = "url"; v.isMapping() {
		s = v.section(siteExample)
		address = s.get("url")
	}
	if !address.given() {
		r.failAt(v.line, "the site has no url; add one, such as %s", siteExample)
	}
	readSiteURL(address, &site)
	s.get("name").name(&site.Name)
	readShared(s, &site)
	set(s.get("robots"), &site.IgnoreRobots, either("obey", "ignore"))
	set(s.get("allow_private"), &site.Fetch.AllowPrivate, parseBool)
	credentials := readCredentials(s, &site.Fetch)
	public := s.get("public")
	set(public, &site.Public, parseBool)
	if site.Public && (credentials || len(site.Fetch.Variables) > 0) {
		public.fail("anyone could read what the site's credentials protect (auth, headers, client_cert, or a secret in url); remove either")
	}
	s.refuse("this is no site's key; write it at the start of a line, with no indent", "timezone", "contact", "database", "smtp", "subscriptions", "web")
	s.refuse(`this is a subscription's key; put it under "subscriptions:", with sites: to say which it is for`, "email", "webhook", "keywords")
	s.close()
	for i := before; i < len(r.problems); i++ {
		r.problems[i].site = site.Name
	}
	return site
}

// readShared reads the keys that `defaults` may hold too.
func readShared(s *section, site *monitor.Site) {
	set(s.get("schedule"), &site.Schedule, s.r.scheduleIn(s.r.zone))
	set(s.get("paused"), &site.Paused, parseBool)
	set(s.get("depth"), &site.Depth, atLeast(0))
	set(s.get("scope"), &site.Scope.WholeHost, either("path", "host"))
	s.get("include").words(&site.Scope.Include, beforeGlob, parseGlob)
	s.get("exclude").words(&site.Scope.Exclude, beforeGlob, parseGlob)
	s.get("document_hosts").words(&site.Scope.DocumentHosts, outsideNumbers, parseHost)
	set(s.get("max_pages"), &site.MaxPages, atLeast(1))
	set(s.get("max_size"), &site.Fetch.MaxSize, parseSize)
	set(s.get("timeout"), &site.Fetch.Timeout, positiveDuration)
	set(s.get("delay"), &site.Delay, schedule.ParseDuration)
	set(s.get("connections"), &site.Connections, count(1, 256))
	set(s.get("budget"), &site.Budget, parseBudget)
	set(s.get("verify_every"), &site.VerifyEvery, parseVerifyEvery)
	set(s.get("fail_after"), &site.FailAfter, atLeast(1))
	s.get("ca_file").certificates(&site.Fetch.CAFile)
	s.get("proxy").address(&site.Fetch.Proxy, parseProxy)
	readFilters(s, site)
	set(s.get("keep"), &site.Keep, parseKeep)
	set(s.get("keep_minor"), &site.KeepMinor, atLeast(0))
}

func readFilters(s *section, site *monitor.Site) {
	filters := &site.Extract
	s.get("select").several(&filters.Select, compiles(func(text string) extract.Settings { return extract.Settings{Select: []string{text}} }))
	s.get("ignore").several(&filters.Ignore, compiles(func(text string) extract.Settings { return extract.Settings{Ignore: []string{text}} }))
	s.get("ignore_text").several(&filters.IgnoreText, compiles(func(text string) extract.Settings { return extract.Settings{IgnoreText: []string{text}} }))
	s.get("jq").filter(&filters.JQ, compiles(func(text string) extract.Settings { return extract.Settings{JQ: text} }))
	set(s.get("strict"), &filters.Strict, parseBool)
	set(s.get("render"), &site.Render, parseBool)
	waitFor := s.get("wait_for")
	waitFor.filter(&site.WaitFor, func(item value, text string) (string, error) {
		if strings.IndexAny(text, "/(") == 0 {
			return "", fmt.Errorf("%q is XPath; write a CSS selector", text)
		}
		return compiles(func(text string) extract.Settings { return extract.Settings{Select: []string{text}} })(item, text)
	})
	// Under defaults, where there is no URL, it waits for the sites that do render.
	if waitFor.given() && !site.Render && site.Name != "" {
		waitFor.fail("this works only in the browser; add render: true")
	}
}

// compiles returns a check that a selector, regular expression or jq program is sound.
func compiles(settings func(text string) extract.Settings) func(value, string) (string, error) {
	return func(item value, text string) (string, error) {
		if written, _ := item.written(); !hasVariable(written) {
			item.warnOfComment(fmt.Sprintf("%q", text))
		}
		return text, item.r.once([3]string{item.key, text}, func() error {
			if _, err := extract.Compile(settings(text)); err != nil {
				// Both this error and the problem start with the key.
				_, cause, _ := strings.Cut(err.Error(), " ")
				return errors.New(cause)
			}
			return nil
		})
	}
}

// filter reads a single filter; an empty one undoes a default.
func (v value) filter(into *string, check func(value, string) (string, error)) {
	var list []string
	if *into != "" {
		list = []string{*into}
	}
	if v.list(&list, check); len(list) > 1 {
		v.fail("expected one value, not a list")
	}
	*into = strings.Join(list, "")
}

// readCredentials reports whether the site has any, set or not.
func readCredentials(s *section, settings *fetch.Settings) bool {
	auth, headers := s.get("auth"), s.get("headers")
	inURL := settings.Username != "" || settings.Password != ""
	if auth.given() && inURL {
		auth.fail("the url has a user name too; keep one of them")
	}
	if auth.node != nil {
		keys := auth.section("{username: ann, password: ...}")
		username := keys.get("username")
		set(username, &settings.Username, parseUsername)
		password := keys.get("password")
		password.secret(&settings.Password)
		if keys.close(); auth.isMapping() && password.given() && username.node == nil {
			auth.fail(`there is no username; add one, or username: "" if the site wants none`)
		}
	}
	settings.Headers = readHeaders(headers)
	readClientCertificate(s, settings)
	return inURL || auth.given() || headers.given() || s.take("client_cert").given()
}

func parseUsername(text string) (string, error) {
	if strings.Contains(text, ":") {
		return "", errors.New("basic authentication allows no colon here; put the password under password")
	}
	return text, nil
}

func readHeaders(v value) map[string]secret.Text {
	if !v.given() {
		return nil
	}
	headers := map[string]secret.Text{}
	for _, e := range v.section("{X-Api-Key: ...}").entries {
		name := strings.TrimSpace(e.key.Value)
		if !httpguts.ValidHeaderFieldName(name) {
			// Without the space, the name would hold the value.
			v.r.failAt(e.key.Line, "headers: a name may hold letters, digits and dashes, and its colon needs a space after it")
			continue
		}
		var content secret.Text
		header := value{r: v.r, key: v.key + ": " + name, node: e.value, line: e.key.Line}
		if header.secret(&content); !httpguts.ValidHeaderFieldValue(content.Reveal()) {
			header.fail("the value holds a line break or another control character; write it on one line")
		}
		headers[textproto.CanonicalMIMEHeaderKey(name)] = secret.Text(strings.TrimSpace(content.Reveal()))
	}
	return headers
}

// parseGlob refuses what is plainly a regular expression, which would match nothing.
func parseGlob(text string) (string, error) {
	if strings.HasPrefix(text, "^") || strings.HasPrefix(text, ".*") || strings.Contains(text, "/.*") || strings.Contains(text, `\.`) {
		return "", fmt.Errorf(`%q is a regular expression; write a glob, in which * matches anything: "/docs/*" or "*.pdf"`, text)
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
