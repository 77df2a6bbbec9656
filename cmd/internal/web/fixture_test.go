package web

import (
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/andybalholm/cascadia"
	"github.com/antchfx/htmlquery"
	"golang.org/x/net/html"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/cmd/internal/config"
	"whatsnew/cmd/internal/rig"
	"whatsnew/cmd/internal/search"
	"whatsnew/cmd/internal/service"
	"whatsnew/monitor"
	"whatsnew/notify"
	"whatsnew/store"
	"whatsnew/store/storetest"
)

const token = "a-token-that-is-long-enough-not-to-be-guessed"

// fixture is the web server with all that a daemon has but the scheduler: a test says
// when passes, deliveries and indexing happen.
type fixture struct {
	*service.Service
	t        testing.TB
	database string
	url      string // of the server
	handler  http.Handler
	keys     rig.Keys // the configuration
}

// newFixture starts a server whose configuration has these keys besides the usual ones.
func newFixture(t testing.TB, keys rig.Keys) *fixture {
	t.Helper()
	f := &fixture{t: t, database: storetest.URL(t)}
	server := httptest.NewUnstartedServer(nil)
	f.url = "http://" + server.Listener.Addr().String()
	f.keys = rig.Keys{"timezone": "UTC", "defaults": rig.Keys{"delay": "0s"}, "web": rig.Keys{"token": token, "base_url": f.url}}
	cfg := f.config(keys)

	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
	st, err := store.Open(t.Context(), f.database)
	f.must(err)
	t.Cleanup(st.Close)
	totals := NewTotals()
	f.Service = &service.Service{Parts: service.Parts{Store: st, Log: log, Notifier: notify.New(st, cfg.Notify, log)}}
	t.Cleanup(f.Notifier.Close)
	f.Monitor = monitor.New(st, monitor.Options{Log: log, Finished: func(_ *monitor.Site, pass store.Pass) { totals.Add(pass) }})
	t.Cleanup(f.Monitor.Close)
	f.Catalog, err = catalog.Open(t.Context(), st, cfg, log)
	f.must(err)
	f.Index = &search.Index{Store: st, Monitor: f.Monitor, Catalog: f.Catalog}
	f.must(f.Notifier.Register(t.Context(), f.Catalog.IDs()))
	f.Service = service.New(f.Parts)
	f.handler, err = New(t.Context(), f.Service, totals, func() error { _, err := st.SitesStamp(t.Context()); return err })
	f.must(err)
	server.Config.Handler = f.handler
	server.Start()
	t.Cleanup(server.Close)
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) config(changed rig.Keys) *config.Config {
	f.t.Helper()
	for key, value := range changed {
		f.keys[key] = value
	}
	data, err := json.Marshal(f.keys)
	f.must(err)
	path := filepath.Join(f.t.TempDir(), "config.yaml")
	f.must(os.WriteFile(path, data, 0o600))
	cfg, err := config.Load(path, "test", config.NeedAll)
	f.must(err)
	return cfg
}

func (f *fixture) reload(changed rig.Keys) {
	f.t.Helper()
	cfg := f.config(changed)
	f.must(f.Catalog.Reload(f.t.Context(), cfg))
	f.Notifier.Reload(cfg.Notify)
	f.must(f.Notifier.Register(f.t.Context(), f.Catalog.IDs()))
}

// pass gives every site a pass, sends the digests that are due and updates the index.
func (f *fixture) pass() {
	f.t.Helper()
	sites := search.Sites(f.Catalog)
	_, err := f.Monitor.Check(f.t.Context(), sites)
	f.must(err)
	_, err = f.Notifier.DeliverAll(f.t.Context())
	f.must(err)
	f.must(f.Index.Update(f.t.Context(), sites))
}

// filled returns a site of that many pages, and its keys under a name.
func filled(t testing.TB, name string, pages int) (*rig.Site, rig.Keys) {
	site := rig.NewSite(t)
	site.Fill(pages)
	return site, rig.Keys{"name": name, "url": site.URL + "/"}
}

type answer struct {
	t      testing.TB
	asked  string
	status int
	header http.Header
	body   string
}

// ask sends a request with headers, given as names and values, and follows no redirect.
func (f *fixture) ask(method, address, body string, headers ...string) answer {
	f.t.Helper()
	if strings.HasPrefix(address, "/") {
		address = f.url + address
	}
	request, err := http.NewRequestWithContext(f.t.Context(), method, address, strings.NewReader(body))
	f.must(err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := new(http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	f.must(err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	f.must(err)
	return answer{f.t, method + " " + address, response.StatusCode, response.Header, string(data)}
}

// get and post bear the token; open and submit do not.
func (f *fixture) get(address string) answer {
	f.t.Helper()
	return f.ask(http.MethodGet, address, "", "Authorization", "Bearer "+token)
}

func (f *fixture) post(address string, form url.Values) answer {
	f.t.Helper()
	return f.ask(http.MethodPost, address, form.Encode(), "Authorization", "Bearer "+token)
}

func (f *fixture) open(address string) answer {
	f.t.Helper()
	return f.ask(http.MethodGet, address, "")
}

func (f *fixture) submit(address, form string) answer {
	f.t.Helper()
	return f.ask(http.MethodPost, address, form)
}

// is checks the status, and that the body holds each text.
func (a answer) is(status int, texts ...string) answer {
	a.t.Helper()
	if a.status != status {
		a.t.Fatalf("%s: status %d, want %d\n%.3000s", a.asked, a.status, status, a.body)
	}
	for _, text := range texts {
		if !strings.Contains(a.body, text) {
			a.t.Errorf("%s: no %q in\n%.6000s", a.asked, text, a.body)
		}
	}
	return a
}

func (a answer) lacks(texts ...string) answer {
	a.t.Helper()
	for _, text := range texts {
		if strings.Contains(a.body, text) {
			a.t.Errorf("%s: %q is in\n%.6000s", a.asked, text, a.body)
		}
	}
	return a
}

// attributes returns an attribute of each element that matches a selector.
func (a answer) attributes(selector, name string) (values []string) {
	a.t.Helper()
	doc, err := html.Parse(strings.NewReader(a.body))
	if err != nil {
		a.t.Fatal(err)
	}
	for _, node := range cascadia.MustCompile(selector).MatchAll(doc) {
		values = append(values, htmlquery.SelectAttr(node, name))
	}
	return values
}

func (a answer) attribute(selector, name string) string {
	a.t.Helper()
	values := a.attributes(selector, name)
	if len(values) == 0 {
		a.t.Fatalf("%s: nothing matches %s in\n%.6000s", a.asked, selector, a.body)
	}
	return values[0]
}
