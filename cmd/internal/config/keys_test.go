package config

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"whatsnew/monitor/login"
	"whatsnew/monitor/render"
	"whatsnew/monitor/secret"
	"whatsnew/notify/email"
)

func mustJSON(t *testing.T, keys any) []byte {
	t.Helper()
	data, err := json.Marshal(keys)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// A form shows each setting as text, and saving it untouched must change nothing.
func TestEachKeySurvivesAForm(t *testing.T) {
	cfg := mustLoad(t, `sites:
- {url: example.org, name: "2027", schedule: 0 8 * * MON, depth: 3, tags: ["a, b", c], paused: true, public: true,
   select: ["h1, h2", //p], ignore: .ad, ignore_text: '\d+ views', jq: .a, strict: true, charset: latin2,
   render: true, wait_for: main, steps: [{click: "a:not(.x)"}, {fill: "#q", with: ""}, {scroll: end}], screenshot: true,
   scope: host, max_pages: 2000000, include: "/a,b/*", exclude: /c/*, document_hosts: example.com, robots: ignore,
   allow_private: true, delay: 1500ms, connections: 2, budget: 50, timeout: 90s, max_size: 500KB, verify_every: 1d,
   fail_after: 3, keep: 90d, keep_minor: 1}
- {url: example.com, depth: 0, method: post}`)
	for _, want := range cfg.Sites {
		var shown map[string]any
		if err := json.Unmarshal(mustJSON(t, want.InForce()), &shown); err != nil {
			t.Fatal(err)
		}
		typed := map[string]any{}
		for name, value := range shown {
			key, _ := FindSiteKey(strings.ToUpper(name))
			var err error
			if typed[name], err = key.Parse(key.Format(value)); err != nil || key.Label == "" || key.Help == "" {
				t.Errorf("%s: %v, or it has no label or help", name, err)
			}
		}
		got, err := cfg.SiteFromJSON(mustJSON(t, typed))
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, "the site", got, want)
	}
}

func TestLoginIsReadAndNeverShown(t *testing.T) {
	t.Setenv("PASSWORD", "hunter2")
	site := mustLoad(t, `sites:
- url: https://example.org:8443/members/
  login: {url: "/app#/sign-in", username: ann, password: "${PASSWORD}", fields: {"user[pin]": hunter2, Remember: 1}}
  render: true
  steps: {fill: "#pin", with: "${PASSWORD}"}`).Sites[0]
	wantEqual(t, "login", site.Login, login.Settings{
		URL: "https://example.org:8443/app#/sign-in", Username: "ann", Password: "hunter2",
		Fields: map[string]secret.Text{"user[pin]": "hunter2", "Remember": "1"},
	})
	wantEqual(t, "the secrets", site.SecretsSet(), []string{"login"})
	if shown := fmt.Sprintf("%s %+v", mustJSON(t, site.InForce()), site); strings.Contains(shown, "hunter2") {
		t.Errorf("the password shows in %s", shown)
	}
}

func TestBodies(t *testing.T) {
	t.Setenv("KEY", `a"b`)
	for written, want := range map[string]string{
		`q=tea&key=${KEY}`:          `q=tea&key=a"b`,
		`'{"query": "{ $id }"}'`:    `{"query": "{ $id }"}`,
		"|\n    line 1\n    line 2": "line 1\nline 2",
		`{key: "${KEY}", on: 2027-01-31, ids: [1, "2"], literal: "$${x}"}`: `{"ids":[1,"2"],"key":"a\"b","literal":"${x}","on":"2027-01-31"}`,
	} {
		site := mustLoad(t, "sites:\n- url: example.org\n  depth: 0\n  method: Post\n  body: "+written).Sites[0]
		wantEqual(t, written, site.Fetch.Method+" "+site.Fetch.Body.Reveal(), "POST "+want)
	}
}

func TestStepsAsKeysAndAsLines(t *testing.T) {
	want := []render.Step{
		{Action: render.Click, Target: "#more a:first-child"}, {Action: render.Fill, Target: "#q", With: "tea with milk"},
		{Action: render.Wait, Target: ".list"}, {Action: render.Scroll, Target: "end"},
	}
	for _, steps := range []string{
		`[{Click: "#more a:first-child"}, {with: tea with milk, fill: "#q"}, {wait: .list}, {scroll: Bottom}]`,
		`["click #more a:first-child", "Fill #q with tea with milk", wait .list, scroll end]`,
		`["click: #more a:first-child", "fill: #q, with: tea with milk", "wait:.list", "scroll: end"]`,
	} {
		wantEqual(t, steps, mustLoad(t, "sites: {url: example.org, render: true, steps: "+steps+"}").Sites[0].Steps, want)
	}
}

func TestDefaultsReachOnlyTheSitesThatCanUseThem(t *testing.T) {
	sites := mustLoad(t, `
defaults: {screenshot: true, steps: {scroll: end}, body: a=1, tags: "Work, work, news", charset: Latin1}
sites: [example.org, {url: example.com, render: true, tags: [], charset: ""}, {url: example.net, depth: 0, method: POST}]`).Sites
	var got []string
	for _, s := range sites {
		got = append(got, fmt.Sprintf("%v %d %q %v %s", s.Screenshot, len(s.Steps), s.Fetch.Body.Reveal(), s.Tags, s.Extract.Charset))
	}
	wantEqual(t, "the sites", got, []string{`false 0 "" [Work news] windows-1252`, `true 1 "" [] `, `false 0 "a=1" [Work news] windows-1252`})
}

func TestSubscriptionFromJSON(t *testing.T) {
	cfg := mustLoad(t, "sites: {url: example.org, name: Docs}")
	subscription, err := cfg.SubscriptionFromJSON([]byte(`{"webhook": "https://example.org/in", "sites": ["docs", "board"],
		"when": [{"added": "In\u00a0Stock", "numbers": true}, {"below": "€39.50", "above": -1}]}`))
	if err != nil {
		t.Fatal(err)
	}
	first, second := subscription.When[0], subscription.When[1]
	wantEqual(t, "the subscription", []any{subscription.Sites, first.Added.MatchString("IN STOCK"), first.Numbers, *second.Below, *second.Above},
		[]any{[]string{"Docs", "board"}, true, true, 39.5, -1.0})
	for keys, want := range map[string]string{
		`{"webhook": "https://example.org/${HOME}"}`:                 "for the configuration file only",
		`{"webhook": "https://example.org/", "template": "my.tmpl"}`: "in the configuration file only",
		`{"email": "ann@example.org"}`:                               "there is no mail server",
	} {
		_, err := cfg.SubscriptionFromJSON([]byte(keys))
		wantError(t, err, want)
	}
}

func TestOAuthAndHELO(t *testing.T) {
	const smtp = "smtp: {host: mail.example.org, from: a@example.org, username: a, "
	got := mustLoad(t, smtp+"oauth: {token_url: 'https://example.org/t', client_id: b, refresh_token: c, scopes: [d, e]}}").Notify.SMTP
	wantEqual(t, "oauth", got.OAuth, email.OAuth{TokenURL: "https://example.org/t", ClientID: "b", RefreshToken: "c", Scopes: []string{"d", "e"}})
	for written, want := range map[string]string{
		"News.Example.org.": "news.example.org", "192.0.2.1": "[192.0.2.1]", "[192.0.2.1]": "[192.0.2.1]",
		"'2001:db8::1'": "[IPv6:2001:db8::1]", "'[IPv6:2001:db8::1]'": "[IPv6:2001:db8::1]",
	} {
		wantEqual(t, written, mustLoad(t, smtp+"helo: "+written+"}").Notify.SMTP.HELO, want)
	}
}

func TestAdvice(t *testing.T) {
	const (
		mail = "smtp: {host: mail.example.org, from: a@example.org}\nsubscriptions: {email: b@example.org}\n"
		hook = "subscriptions:\n- webhook: https://example.org/\n  name: ops\n  secret: whsec_"
	)
	for text, want := range map[string]string{
		hook + strings.Repeat("A", 32):       "",
		hook + strings.Repeat("A", 31) + "=": `that of "ops" is under 24 bytes`,
		mail:                                 "only with an https base_url, and if the mail server signs with DKIM",
		mail + "web: {base_url: https://example.org}": "only if the mail server signs with DKIM",
	} {
		advice := mustLoad(t, text).Advice()
		if (want == "") != (advice == nil) || !strings.Contains(fmt.Sprint(advice), want) {
			t.Errorf("the advice is %v, want %q, for\n%s", advice, want, text)
		}
	}
}
