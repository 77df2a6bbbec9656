package config

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"whatsnew/notify/email"
	"whatsnew/store"
)

func write(t testing.TB, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t testing.TB, text string, needs Needs) (*Config, error) {
	t.Helper()
	return Load(write(t, filepath.Join(t.TempDir(), "config.yaml"), text), "1.0", needs)
}

func mustLoad(t testing.TB, text string) *Config {
	t.Helper()
	cfg, err := load(t, text, NeedAll)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func wantEqual(t *testing.T, what string, got, want any) {
	t.Helper()
	for _, value := range []any{got, want} {
		if cfg, ok := value.(*Config); ok {
			cfg.Notify.FromJSON = nil // no two functions are deeply equal
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %+v, want %+v", what, got, want)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v, want one with %q", err, want)
	}
}

// newCertificate returns a certificate and its key in PEM form.
func newCertificate(t *testing.T) (certificate, key string) {
	t.Helper()
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	certDER, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, private.Public(), private)
	if err != nil {
		t.Fatal(err)
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(private)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})),
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
}

// loadExample loads text beside the files, and with the variables, that the examples name.
func loadExample(t *testing.T, text string) *Config {
	t.Helper()
	for _, name := range regexp.MustCompile(`\$\{([A-Z_]+)\}`).FindAllStringSubmatch(text, -1) {
		t.Setenv(name[1], "c2VjcmV0")
	}
	t.Setenv("SLACK_WEBHOOK", "https://hooks.example.org/T1/B2")
	dir := t.TempDir()
	certificate, key := newCertificate(t)
	for name, content := range map[string]string{"corp-ca.pem": certificate, "watcher.pem": certificate, "watcher.key": key, "ticket.tmpl": "{{.ID}}"} {
		write(t, filepath.Join(dir, name), content)
	}
	cfg, err := Load(write(t, filepath.Join(dir, "config.yaml"), text), "1.0", NeedAll)
	if err != nil || len(cfg.Warnings) > 0 {
		t.Fatalf("%v %v in\n%s", err, cfg, text)
	}
	return cfg
}

func readText(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestExampleFileShowsTheDefaults(t *testing.T) {
	got, want := mustLoad(t, readText(t, "../../../config.example.yaml")), mustLoad(t, "")
	got.Path = want.Path
	wantEqual(t, "the example", got, want)
}

func TestExampleFileWithEveryKeyInUse(t *testing.T) {
	text := regexp.MustCompile(`(?m)^( *)#([a-z]|- |  )`).ReplaceAllString(readText(t, "../../../config.example.yaml"), "$1$2")
	cfg := loadExample(t, text)
	wantEqual(t, "database", cfg.Database.Reveal(), "postgres://whatsnew:c2VjcmV0@db.example.org/whatsnew")
	wantEqual(t, "heartbeat", cfg.Heartbeat.Reveal(), "https://hc.example.org/ping/c2VjcmV0")
	wantEqual(t, "web", cfg.Web, Web{Listen: "127.0.0.1:8080", BaseURL: "https://news.example.org", Token: "c2VjcmV0"})

	docs, kettle, status, wiki := cfg.Sites[0], cfg.Sites[1], cfg.Sites[3], cfg.Sites[4]
	wantEqual(t, "exclude", docs.Scope.Exclude, []string{"/docs/v2/drafts/*", "*?print=*"})
	wantEqual(t, "kettle", []any{kettle.Depth, kettle.Schedule.Interval(), kettle.Extract.Select}, []any{0, 30 * time.Minute, []string{"#product"}})
	wantEqual(t, "status", []any{status.Name, status.Render, status.WaitFor, status.Paused}, []any{"app.example.org/status", true, ".incident-list", true})
	wantEqual(t, "wiki", []any{wiki.Fetch.Password.Reveal(), wiki.Fetch.ClientKey, wiki.IgnoreRobots, wiki.Fetch.AllowPrivate},
		[]any{"c2VjcmV0", filepath.Join(filepath.Dir(cfg.Path), "watcher.key"), true, true})

	team := cfg.Notify.Subscriptions[0]
	wantEqual(t, "team", []any{team.Schedule.String(), team.Sites, team.Kinds, team.NoHealth},
		[]any{"CRON_TZ=America/New_York 0 8 * * MON", []string{"docs", "kettle"}, []store.Kind{store.KindNew, store.KindChanged}, true})
	wantEqual(t, "a template", cfg.Notify.Subscriptions[3].Webhook.Template != nil, true)
	if dump := fmt.Sprintf("%+v", cfg); strings.Contains(dump, "c2VjcmV0") {
		t.Errorf("a secret shows in %s", dump)
	}
}

func TestFileSearchOrderAndStateDir(t *testing.T) {
	dir := t.TempDir()
	for name, value := range map[string]string{"HOME": dir, "XDG_CONFIG_HOME": "", "XDG_STATE_HOME": "", "STATE_DIRECTORY": "/var/lib/other", "WHATSNEW_CONFIG": ""} {
		t.Setenv(name, value)
	}
	user := machine{systemFile: dir + "/etc/config.yaml"}
	expect := func(m machine, flag, wantPath, wantState string) {
		t.Helper()
		cfg, err := m.load(flag, "1.0", NeedAll)
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, "file and state", []string{cfg.Path, cfg.StateDir}, []string{wantPath, wantState})
	}
	expect(user, "", "", dir+"/.local/state/whatsnew")
	expect(machine{systemFile: user.systemFile, root: true}, "", "", systemStateDir)
	t.Setenv("XDG_STATE_HOME", "/xdg")
	expect(user, "", write(t, user.systemFile, ""), systemStateDir)
	userDir, _ := os.UserConfigDir()
	expect(user, "", write(t, userDir+"/whatsnew/config.yaml", ""), "/xdg/whatsnew")
	t.Setenv("WHATSNEW_CONFIG", write(t, dir+"/env.yaml", "state_dir: data"))
	expect(user, "", dir+"/env.yaml", dir+"/data")
	expect(user, write(t, dir+"/flag.yaml", "state_dir: ~/mine"), dir+"/flag.yaml", dir+"/mine")
	expect(user, user.systemFile, user.systemFile, systemStateDir)

	_, err := user.load(dir+"/missing.yaml", "1.0", 0)
	wantError(t, err, "missing.yaml: can't read the file that --config names: no such file")
}

func TestValuesAsPeopleWriteThem(t *testing.T) {
	const clean = `
sites:
  - url: https://example.org/docs/
    name: café
    schedule: "@daily"
    max_pages: 100000
    max_size: 1MB
    delay: 0s
    verify_every: 24h
    scope: host
    strict: true
    exclude: ["/a/*", "/b/*"]
    ignore: [.ad]
smtp: {host: mail.example.org, port: 465, tls: tls, from: a@example.org}
subscriptions:
  - {email: b@example.org, sites: [café], kinds: [new, moved], keywords: [tea, '1,000 euros']}
web: {listen: "127.0.0.1:9000"}
`
	const typed = `---
Defaults:
Sites:
  URL: " Example.org/docs/ "
  Name: café
  Schedule: Daily
  maxPages: 100,000
  max-size: 1 mb
  DELAY: 0
  verify every: 1 Day
  scope: Host
  strict: Yes
  exclude: /a/*,/b/*
  ignore: .ad
  headers:
  depth:
SMTP: {host: "mail.example.org:465", from: "mailto:a@example.org"}
subscriptions:
  -
  - email: [b@example.org]
    sites: CAFE` + "\u0301" + `
    kinds: New,Moved
    keywords: tea,1,000 euros
    schedule: immediate
web:
  listen: 9000
---
`
	utf16 := []byte{0xff, 0xfe}
	for _, r := range typed {
		utf16 = append(utf16, byte(r), byte(r>>8))
	}
	want := mustLoad(t, clean)
	for form, text := range map[string]string{
		"typed": typed, "CRLF with a BOM": "\ufeff" + strings.ReplaceAll(typed, "\n", "\r\n"),
		"CR": strings.ReplaceAll(typed, "\n", "\r"), "UTF-16": string(utf16),
	} {
		got := mustLoad(t, text)
		got.Path = want.Path
		wantEqual(t, form, got, want)
	}
	wantEqual(t, "tls", want.Notify.SMTP.TLS, email.ImplicitTLS)
}

func TestSitesInheritAndUndoDefaults(t *testing.T) {
	sites := mustLoad(t, `
defaults: {delay: 5s, ignore: [.ad], jq: .a, proxy: "proxy:3128", budget: 50}
sites:
  - example.org
  - &other {url: example.com, delay: 0, ignore: [], jq: "", proxy: "", budget: Auto}
  - {<<: *other, url: example.net, delay: 2s}
`).Sites
	summary := func(s Site) string {
		return fmt.Sprintln(s.Name, s.Delay, s.Extract.Ignore, s.Extract.JQ, s.Fetch.Proxy.Reveal(), s.Budget)
	}
	wantEqual(t, "the sites", summary(sites[0])+summary(sites[1])+summary(sites[2]),
		"example.org 5s [.ad] .a http://proxy:3128 50\nexample.com 0s []   -1\nexample.net 2s []   -1\n")
}

func TestDefaultNamesAreDistinctAndStable(t *testing.T) {
	urls := []string{"example.org/item?key=hunter2", "example.org/item?key=hunter3", "example.org/item", "127.0.0.1:81", "127.0.0.1:82", "example.org/café/"}
	together := mustLoad(t, "sites:\n- "+strings.Join(urls, "\n- ")).Sites
	for i, url := range urls {
		if alone := mustLoad(t, "sites: "+url).Sites[0].Name; alone != together[i].Name || strings.Contains(alone, "hunter") {
			t.Errorf("%s is named %q alone and %q among others", url, alone, together[i].Name)
		}
	}
	wantEqual(t, "the name", together[5].Name, "example.org/café")
}

func TestWarnsOfSelectorCutByComment(t *testing.T) {
	cfg := mustLoad(t, "sites:\n- url: example.org\n  select: div #main\n  ignore: nav # the menu\n")
	if len(cfg.Warnings) != 1 || !strings.Contains(cfg.Warnings[0].String(), `config.yaml:3: select: read as "div"`) {
		t.Errorf("the warnings are %v", cfg.Warnings)
	}
}

func TestClientKeyMustMatchCertificate(t *testing.T) {
	certificate, key := newCertificate(t)
	_, otherKey := newCertificate(t)
	both := write(t, t.TempDir()+"/both.pem", certificate+key)
	site := "sites:\n- url: example.org\n  client_cert: " + both + "\n"
	wantEqual(t, "the certificate", mustLoad(t, site).Sites[0].Fetch.ClientCert, both)
	_, err := load(t, site+"  client_key: "+write(t, t.TempDir()+"/other.key", otherKey), NeedAll)
	wantError(t, err, "must be a certificate and its unencrypted key")
}

func TestAliasBombIsRefused(t *testing.T) {
	text := "sites:\n- &a0 {url: example.org}\n"
	for i := 1; i < 15; i++ {
		text += fmt.Sprintf("- &a%d {<<: [%s]}\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	_, err := load(t, text, NeedAll)
	wantError(t, err, "with its aliases written out")
}

func BenchmarkLoadTenThousandSites(b *testing.B) {
	var text strings.Builder
	text.WriteString("sites:\n")
	for i := range 10_000 {
		fmt.Fprintf(&text, "  - url: https://host%d.example.org/page/%d\n    name: site%d\n    depth: 0\n    schedule: \"%d 6 * * *\"\n    select: \"#item%d\"\n", i%1000, i, i, i%60, i)
	}
	path := write(b, b.TempDir()+"/config.yaml", text.String())
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Load(path, "1.0", NeedAll); err != nil {
			b.Fatal(err)
		}
	}
}
