// Package rig drives whatsnew from outside, for black-box tests: it runs commands and daemons
// as processes, and gives them sites to watch and a webhook to post to, all on loopback.
//
// The test binary stands in for whatsnew, which saves linking a second one. With $WHATSNEW_BIN
// set, the tests run that program instead, such as the one from a package.
package rig

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gopkg.in/yaml.v3"

	"whatsnew/store/storetest"
)

const programName = "whatsnew"

// Patience bounds a wait that takes moments on an idle machine.
const Patience = 2 * time.Minute

// Main is the body of TestMain. It runs the tests, or main if the rig started this process.
func Main(m *testing.M, main func()) {
	if os.Args[0] == programName {
		main()
		return
	}
	_ = flag.Set("test.parallel", "6") // these tests mostly wait; the command line overrides it
	os.Exit(m.Run())
}

// Keys is a section of the configuration.
type Keys = map[string]any

// App is one installation of whatsnew.
type App struct {
	Dir    string   // the working and home folder, which holds config.yaml and state/
	Config Keys     // written out before each command; nil leaves config.yaml as the test has made it
	Env    []string // added to each command's environment

	t testing.TB
}

// New returns an App with an empty database on the tests' shared server.
func New(t testing.TB) *App {
	t.Helper()
	app := NewPrivate(t)
	app.Config["database"] = storetest.URL(t)
	return app
}

// NewPrivate returns an App that makes a private PostgreSQL, which takes a second or two.
func NewPrivate(t testing.TB) *App {
	dir := t.TempDir()
	// Daemons share the file, so each has its address from its environment.
	return &App{t: t, Dir: dir, Config: Keys{"state_dir": filepath.Join(dir, "state"), "web": Keys{"listen": "${LISTEN}"}}}
}

// Web returns the keys of the web section for editing.
func (a *App) Web() Keys { return a.Config["web"].(Keys) }

// Database returns the address of the App's database, unless that is private.
func (a *App) Database() string { return a.Config["database"].(string) }

// Watch adds a site with no delay between requests, and returns its keys for editing.
func (a *App) Watch(url string, keys ...Keys) Keys {
	site := Keys{"url": url, "delay": "0s"}
	for _, more := range keys {
		maps.Copy(site, more)
	}
	return a.add("sites", site)
}

// Subscribe adds a subscription, and returns its keys for editing.
func (a *App) Subscribe(keys Keys) Keys { return a.add("subscriptions", keys) }

func (a *App) add(section string, keys Keys) Keys {
	list, _ := a.Config[section].([]Keys)
	a.Config[section] = append(list, keys)
	return keys
}

// Path returns the full name of a file in the App's folder.
func (a *App) Path(name string) string { return filepath.Join(a.Dir, name) }

// Write puts a file in the App's folder, all at once, since a daemon may be reading it.
func (a *App) Write(name, content string) {
	a.t.Helper()
	draft, err := os.CreateTemp(a.Dir, "draft")
	must(a.t, err)
	_, err = draft.WriteString(content)
	must(a.t, err)
	must(a.t, draft.Close())
	must(a.t, os.Rename(draft.Name(), a.Path(name)))
}

// SaveConfig writes Config to config.yaml, as starting a command does.
func (a *App) SaveConfig() {
	a.t.Helper()
	if a.Config != nil {
		text, err := yaml.Marshal(a.Config)
		must(a.t, err)
		a.Write("config.yaml", string(text))
	}
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int // -1 if a signal ended it
}

// Run runs a command to its end.
func (a *App) Run(args ...string) Result {
	a.t.Helper()
	return a.Start(args...).Wait()
}

// OK runs a command that must succeed, and returns its output.
func (a *App) OK(args ...string) string {
	a.t.Helper()
	result := a.Run(args...)
	if result.Code != 0 {
		a.t.Fatalf("%v: exit status %d", args, result.Code)
	}
	return result.Stdout
}

// Fails runs a command that must exit with code, having written message to stderr.
func (a *App) Fails(code int, message string, args ...string) {
	a.t.Helper()
	if result := a.Run(args...); result.Code != code || !strings.Contains(result.Stderr, message) {
		a.t.Fatalf("%v: exit status %d, want %d and %q in:\n%s", args, result.Code, code, message, result.Stderr)
	}
}

// JSON runs a command that must succeed with --json, and decodes its output.
func (a *App) JSON(into any, args ...string) {
	a.t.Helper()
	must(a.t, json.Unmarshal([]byte(a.OK(append(args, "--json")...)), into))
}

// Report is what `check --json` prints.
type Report struct {
	Sites []struct {
		Name                           string
		Baseline                       bool
		Pages, Requests, Bytes, Errors int
		NotModified                    int `json:"not_modified"`
	}
	Changes Changes
}

// Check runs a `check` that must succeed.
func (a *App) Check(args ...string) (report Report) {
	a.t.Helper()
	a.JSON(&report, append([]string{"check"}, args...)...)
	return report
}

// Until waits for something to become true, and fails the test if it does not within Patience.
func Until(t testing.TB, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(min(time.Millisecond+time.Since(start)/10, 100*time.Millisecond)) {
		if time.Since(start) > Patience {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
