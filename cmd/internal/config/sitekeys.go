package config

import (
	"cmp"
	"strconv"
	"sync"

	"whatsnew/monitor"
	"whatsnew/monitor/schedule"
)

// siteKeyGroups is the one table of a site's keys. The file, the flags, the API and the
// form all follow it. Keys are read in its order, and checkSite then relates them.
var siteKeyGroups = sync.OnceValue(func() []KeyGroup {
	return []KeyGroup{
		{Keys: mainKeys()},
		{Title: "What is compared", Summary: "Menus, clocks and other noise are held back already", Keys: filterKeys()},
		{Title: "In a browser", Summary: "For pages that scripts fill in", Keys: browserKeys()},
		{Title: "Which pages", Summary: "Scope and limits", Keys: scopeKeys()},
		{Title: "Requests", Summary: "Pace and limits", Keys: requestKeys()},
		{Title: "History", Summary: "What is kept", Keys: historyKeys()},
		{Title: "Credentials", Summary: "Never shown again once entered", Keys: accessKeys()},
	}
})

var siteKeys = sync.OnceValue(func() (keys []Key) {
	for _, group := range siteKeyGroups() {
		keys = append(keys, group.Keys...)
	}
	return keys
})

func mainKeys() []Key {
	return []Key{{
		Name: "url", Label: "Address", Input: Text, PerSite: true,
		Help:  "The page to start from. Pages under it are found and watched.",
		read:  func(v value, s *Site) { readSiteURL(v, &s.Site) },
		value: func(s *Site) any { return s.URL },
	}, {
		Name: "name", Label: "Name", Input: Text, PerSite: true,
		Help:  "Shown in digests. Without one, the address is used.",
		read:  func(v value, s *Site) { v.name(&s.Name) },
		value: func(s *Site) any { return s.Name },
	}, {
		Name: "schedule", Label: "Schedule", Input: Text,
		Help:  "Such as @every 30m, @daily, or cron: 0 8 * * MON.",
		read:  func(v value, s *Site) { set(v, &s.Schedule, v.r.scheduleIn(v.r.zone)) },
		value: func(s *Site) any { return s.Schedule.Text() },
	}, {
		Name: "depth", Label: "Depth", Input: Text, Flag: "depth N",
		Help:  "How many links to follow from the start page; 0 watches that page alone.",
		read:  func(v value, s *Site) { set(v, &s.Depth, atLeast(0)) },
		value: func(s *Site) any { return s.Depth },
	}, {
		Name: "tags", Label: "Tags", Input: List,
		Help:  "Labels to group sites by.",
		read:  func(v value, s *Site) { readTags(v, &s.Tags) },
		value: func(s *Site) any { return notNil(s.Tags) },
	}, {
		Name: "paused", Label: "Paused", Input: Checkbox,
		Help:  "Keep the history, and make no passes.",
		read:  func(v value, s *Site) { set(v, &s.Paused, parseBool) },
		value: func(s *Site) any { return s.Paused },
	}, {
		Name: "public", Label: "Public", Input: Checkbox, PerSite: true,
		Help:  "Anyone may subscribe to this site and read its feed.",
		read:  func(v value, s *Site) { set(v, &s.Public, parseBool) },
		value: func(s *Site) any { return s.Public },
	}}
}

func filterKeys() []Key {
	return []Key{{
		Name: "select", Label: "Only these parts", Input: List, Flag: "select SELECTOR",
		Help:  "Compare only what this CSS selector or XPath matches.",
		read:  func(v value, s *Site) { v.several(&s.Extract.Select, checkSelect) },
		value: func(s *Site) any { return notNil(s.Extract.Select) },
	}, {
		Name: "ignore", Label: "Leave out these parts", Input: List, Flag: "ignore SELECTOR",
		Help:  "Leave out what this CSS selector or XPath matches.",
		read:  func(v value, s *Site) { v.several(&s.Extract.Ignore, checkIgnore) },
		value: func(s *Site) any { return notNil(s.Extract.Ignore) },
	}, {
		Name: "ignore_text", Label: "Leave out this text", Input: List, Flag: "ignore-text REGEXP",
		Help:  "Leave out the text that this regular expression matches.",
		read:  func(v value, s *Site) { v.several(&s.Extract.IgnoreText, checkIgnoreText) },
		value: func(s *Site) any { return notNil(s.Extract.IgnoreText) },
	}, {
		Name: "jq", Label: "Part of a JSON document", Input: Text, Flag: "jq PROGRAM",
		Help:  "Compare only what this jq filter gives, such as .releases[].version.",
		read:  func(v value, s *Site) { v.filter(&s.Extract.JQ, checkJQ) },
		value: func(s *Site) any { return s.Extract.JQ },
	}, {
		Name: "strict", Label: "Strict", Input: Checkbox, Flag: "strict",
		Help:  "Report every difference in visible text.",
		read:  func(v value, s *Site) { set(v, &s.Extract.Strict, parseBool) },
		value: func(s *Site) any { return s.Extract.Strict },
	}, {
		Name: "charset", Label: "Charset", Input: Text, Flag: "charset NAME",
		Help:  "For a site that declares no charset, or the wrong one; such as windows-1252.",
		read:  func(v value, s *Site) { v.filter(&s.Extract.Charset, checkCharset) },
		value: func(s *Site) any { return s.Extract.Charset },
	}}
}

func browserKeys() []Key {
	return []Key{{
		Name: "render", Label: "Render in a browser", Input: Checkbox, Flag: "render",
		Help:  "Load pages in headless Chromium, which must be installed.",
		read:  func(v value, s *Site) { set(v, &s.Render, parseBool) },
		value: func(s *Site) any { return s.Render },
	}, {
		Name: "wait_for", Label: "Wait for", Input: Text, Flag: "wait-for SELECTOR",
		Help:  "Read a rendered page once this CSS selector matches.",
		read:  func(v value, s *Site) { v.filter(&s.WaitFor, checkCSS) },
		value: func(s *Site) any { return s.WaitFor },
	}, {
		Name: "steps", Label: "Steps", Input: List, Flag: "step STEP",
		Help: "Do this on the rendered start page before reading it: " +
			"click SELECTOR, fill SELECTOR with TEXT, wait SELECTOR or scroll end.",
		read:  func(v value, s *Site) { readSteps(v, &s.Steps) },
		value: func(s *Site) any { return stepsAsKeys(s.Steps) },
	}, {
		Name: "screenshot", Label: "Screenshots", Input: Checkbox, Flag: "screenshot",
		Help:  "Keep a picture of each version of a rendered page.",
		read:  func(v value, s *Site) { set(v, &s.Screenshot, parseBool) },
		value: func(s *Site) any { return s.Screenshot },
	}}
}

func scopeKeys() []Key {
	return []Key{{
		Name: "scope", Label: "Scope", Input: Choice, Flag: "scope path|host",
		Help:    "Stay under the start page's path, or take the whole host.",
		Choices: []Option{{"path", "Under the start page’s path"}, {"host", "The whole host"}},
		read:    func(v value, s *Site) { set(v, &s.Scope.WholeHost, either("path", "host")) },
		value:   func(s *Site) any { return wordFor(s.Scope.WholeHost, "host", "path") },
	}, {
		Name: "max_pages", Label: "Most pages", Input: Text, Flag: "max-pages N",
		Help:  "Watch no more pages than this.",
		read:  func(v value, s *Site) { set(v, &s.MaxPages, atLeast(1)) },
		value: func(s *Site) any { return s.MaxPages },
	}, {
		Name: "include", Label: "Only these paths", Input: List, Flag: "include GLOB",
		Help:  "Follow only addresses like this, such as /docs/v2/*.",
		read:  func(v value, s *Site) { v.words(&s.Scope.Include, beforeGlob, parseGlob) },
		value: func(s *Site) any { return notNil(s.Scope.Include) },
	}, {
		Name: "exclude", Label: "Not these paths", Input: List, Flag: "exclude GLOB",
		Help:  "Leave out addresses like this, such as */print/*.",
		read:  func(v value, s *Site) { v.words(&s.Scope.Exclude, beforeGlob, parseGlob) },
		value: func(s *Site) any { return notNil(s.Scope.Exclude) },
	}, {
		Name: "document_hosts", Label: "Documents on other hosts", Input: List,
		Help:  "Hosts whose PDF and Office files, linked from here, are watched.",
		read:  func(v value, s *Site) { v.words(&s.Scope.DocumentHosts, outsideNumbers, parseHost) },
		value: func(s *Site) any { return notNil(s.Scope.DocumentHosts) },
	}, {
		Name: "robots", Label: "robots.txt", Input: Choice, PerSite: true,
		Help:    "Ignore it only on a site that you own.",
		Choices: []Option{{"obey", "Obey it"}, {"ignore", "Ignore it: this site is mine"}},
		read:    func(v value, s *Site) { set(v, &s.IgnoreRobots, either("obey", "ignore")) },
		value:   func(s *Site) any { return wordFor(s.IgnoreRobots, "ignore", "obey") },
	}, {
		Name: "allow_private", Label: "Allow private addresses", Input: Checkbox, PerSite: true,
		Help:  "Follow links to other hosts on a private network.",
		read:  func(v value, s *Site) { set(v, &s.Fetch.AllowPrivate, parseBool) },
		value: func(s *Site) any { return s.Fetch.AllowPrivate },
	}}
}

func requestKeys() []Key {
	return []Key{{
		Name: "delay", Label: "Delay", Input: Text, Flag: "delay TIME",
		Help:  "The pause between requests to the host.",
		read:  func(v value, s *Site) { set(v, &s.Delay, schedule.ParseDuration) },
		value: func(s *Site) any { return schedule.FormatDuration(s.Delay) },
	}, {
		Name: "connections", Label: "Connections", Input: Text, Flag: "connections N",
		Help:  "Requests to the host at once.",
		read:  func(v value, s *Site) { set(v, &s.Connections, count(1, 256)) },
		value: func(s *Site) any { return s.Connections },
	}, {
		Name: "budget", Label: "Budget", Input: Text, Flag: "budget N",
		Help:  "Most requests in a pass: auto, a number, or 0 for no limit.",
		read:  func(v value, s *Site) { set(v, &s.Budget, parseBudget) },
		value: func(s *Site) any { return wordFor(s.Budget == monitor.BudgetAuto, "auto", strconv.Itoa(s.Budget)) },
	}, {
		Name: "timeout", Label: "Timeout", Input: Text, Flag: "timeout TIME",
		Help:  "The limit for a whole request.",
		read:  func(v value, s *Site) { set(v, &s.Fetch.Timeout, positiveDuration) },
		value: func(s *Site) any { return schedule.FormatDuration(s.Fetch.Timeout) },
	}, {
		Name: "max_size", Label: "Largest download", Input: Text,
		Help:  "Larger files are compared by date and size.",
		read:  func(v value, s *Site) { set(v, &s.Fetch.MaxSize, parseSize) },
		value: func(s *Site) any { return formatSize(s.Fetch.MaxSize) },
	}, {
		Name: "verify_every", Label: "Download in full every", Input: Text,
		Help:  "Catches servers that wrongly say “not modified”.",
		read:  func(v value, s *Site) { set(v, &s.VerifyEvery, parseVerifyEvery) },
		value: func(s *Site) any { return schedule.FormatDuration(s.VerifyEvery) },
	}, {
		Name: "fail_after", Label: "Report a failure after", Input: Text,
		Help:  "How many passes in a row must fail.",
		read:  func(v value, s *Site) { set(v, &s.FailAfter, atLeast(1)) },
		value: func(s *Site) any { return s.FailAfter },
	}, {
		Name: "method", Label: "Method", Input: Choice, Flag: "method GET|POST",
		Help:    "POST is for one page, such as a search or a GraphQL query.",
		Choices: []Option{{"GET", "GET"}, {"POST", "POST, with depth 0"}},
		read:    func(v value, s *Site) { set(v, &s.Fetch.Method, parseMethod) },
		value:   func(s *Site) any { return cmp.Or(s.Fetch.Method, "GET") },
	}, {
		Name: "body", Label: "Body", Input: LongText, Flag: "body TEXT",
		Help:  "What a POST sends: JSON, or a form's fields as in q=tea&page=1.",
		read:  func(v value, s *Site) { readBody(v, &s.Fetch.Body) },
		value: func(s *Site) any { return s.Fetch.Body.String() },
	}}
}

func historyKeys() []Key {
	return []Key{{
		Name: "keep", Label: "Keep changes for", Input: Text,
		Help:  "Such as 90d, or forever.",
		read:  func(v value, s *Site) { set(v, &s.Keep, parseKeep) },
		value: func(s *Site) any { return wordFor(s.Keep == 0, "forever", schedule.FormatDuration(s.Keep)) },
	}, {
		Name: "keep_minor", Label: "Minor versions kept", Input: Text,
		Help:  "How many stay of each run of minor versions.",
		read:  func(v value, s *Site) { set(v, &s.KeepMinor, atLeast(0)) },
		value: func(s *Site) any { return s.KeepMinor },
	}}
}

func accessKeys() []Key {
	return []Key{{
		Name: "login", Label: "Sign-in form", Input: Mapping, Secret: true, Credential: true, PerSite: true,
		Help: "For a site that asks for a password on a page of its own.",
		Parts: []Key{{
			Name: "url", Label: "Address of the form", Input: Text, Secret: true, Flag: "login URL",
			Help: "Sign in through the form on this page.",
		}, {
			Name: "username", Label: "User name", Input: Text, Secret: true, Flag: "login-username NAME",
			Help: "The user name for the form.",
		}, {
			Name: "password", Label: "Password", Input: Password, Secret: true, Flag: "login-password TEXT",
			Help: "The password for the form.",
		}, {
			Name: "fields", Label: "Other fields", Input: Pairs, Secret: true, Flag: "login-field NAME=TEXT",
			Help: "Further fields of the form, such as domain=staff. Hidden ones are sent anyway.",
		}},
		read:  func(v value, s *Site) { readLogin(v, s.URL, &s.Login) },
		value: func(s *Site) any { return s.Login.URL != "" },
	}, {
		Name: "auth", Label: "Basic authentication", Input: Mapping, Secret: true, Credential: true, PerSite: true,
		Help: "For a site where the browser itself asks for a password.",
		Parts: []Key{
			{Name: "username", Label: "User name", Input: Text, Secret: true},
			{Name: "password", Label: "Password", Input: Password, Secret: true},
		},
		read:  func(v value, s *Site) { readAuth(v, &s.Fetch) },
		value: func(s *Site) any { return s.Fetch.Username != "" || s.Fetch.Password != "" },
	}, {
		Name: "headers", Label: "Headers", Input: Pairs, Secret: true, Credential: true, PerSite: true,
		Flag:  "header NAME:TEXT",
		Help:  "A header such as X-Api-Key: 1234, sent only to the site itself.",
		read:  func(v value, s *Site) { s.Fetch.Headers = readHeaders(v) },
		value: func(s *Site) any { return len(s.Fetch.Headers) > 0 },
	}, {
		Name: "proxy", Label: "Proxy", Input: Password, Secret: true,
		Help:  "Such as http://proxy.example.org:3128.",
		read:  func(v value, s *Site) { v.address(&s.Fetch.Proxy, parseProxy) },
		value: func(s *Site) any { return s.Fetch.Proxy != "" },
	}, {
		Name: "ca_file", FileOnly: true,
		read: func(v value, s *Site) { v.caFile(&s.Fetch.CAFile) },
	}, {
		Name: "client_cert", FileOnly: true, Credential: true, PerSite: true,
		read: func(v value, s *Site) { v.path(&s.Fetch.ClientCert) },
	}, {
		Name: "client_key", FileOnly: true, PerSite: true,
		read: func(v value, s *Site) { v.path(&s.Fetch.ClientKey) },
	}}
}

func wordFor(condition bool, ifTrue, ifFalse string) string {
	if condition {
		return ifTrue
	}
	return ifFalse
}

// notNil makes an empty list [] in JSON.
func notNil(items []string) []string { return append([]string{}, items...) }
