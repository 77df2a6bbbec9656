package monitor

import (
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/fetch"
	"whatsnew/monitor/scope"
	"whatsnew/store"
	"whatsnew/store/storetest"
)

// A stage is a site that a test edits between real passes, to see what is reported.
type stage struct {
	t        *testing.T
	m        *Monitor
	site     *Site
	database string
	origin   string

	store  *store.Store
	report *Report      // of the last pass
	ahead  atomic.Int64 // how far the monitor's clock is ahead of the real one
	served atomic.Int64 // requests for dynamic pages

	mu       sync.Mutex
	pages    map[string]string           // by path and query; "→ /path" is a permanent redirect
	handlers map[string]http.HandlerFunc // likewise, and before pages; "*" answers what neither has
	guard    func(http.ResponseWriter, *http.Request) (answered bool)
	requests []string // of the last pass, as in "GET /a"
}

func (s *stage) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path := r.URL.RequestURI()
	s.mu.Lock()
	s.requests = append(s.requests, r.Method+" "+path)
	page, found := s.pages[path]
	handler, fallback, guard := s.handlers[path], s.handlers["*"], s.guard
	s.mu.Unlock()
	w.Header().Set("Date", s.now().UTC().Format(http.TimeFormat))
	target, moved := strings.CutPrefix(page, "→ ")
	switch {
	case guard != nil && guard(w, r):
	case handler != nil:
		handler(w, r)
	case moved:
		http.Redirect(w, r, target, http.StatusMovedPermanently)
	case found:
		writeHTML(w, page)
	case fallback != nil:
		fallback(w, r)
	default:
		http.NotFound(w, r)
	}
}

func writeHTML(w http.ResponseWriter, page string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(w, page)
}

func newStage(t *testing.T) *stage {
	t.Helper()
	t.Parallel()
	s := &stage{t: t, database: storetest.URL(t), pages: map[string]string{}, handlers: map[string]http.HandlerFunc{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	st, err := store.Open(t.Context(), s.database)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(st.Close)
	s.origin, s.store = server.URL, st
	s.restart()
	s.site = &Site{
		ID: 1, Name: "stage", URL: s.origin + "/", Depth: 20, MaxPages: 1000, Connections: 2, VerifyEvery: time.Hour, FailAfter: 2,
		Fetch: fetch.Settings{UserAgent: "whatsnew", Timeout: time.Minute, MaxSize: 32 << 20},
	}
	if err := st.SaveSites(t.Context(), func([]store.Site) ([]store.Site, error) {
		return []store.Site{{Name: s.site.Name, URL: s.site.URL, Source: store.FromFile}}, nil
	}); err != nil {
		t.Fatal(err)
	}
	return s
}

// restart has the next pass made as by another process.
func (s *stage) restart() {
	s.m = New(s.store, Options{Log: slog.New(slog.DiscardHandler)})
	s.m.now = s.now
	s.t.Cleanup(s.m.Close)
}

func (s *stage) now() time.Time { return time.Now().Add(time.Duration(s.ahead.Load())) }

// advance moves the monitor's clock.
func (s *stage) advance(by time.Duration) { s.ahead.Add(int64(by)) }

// configure edits the site's settings, as a reload does.
func (s *stage) configure(edit func(*Site)) {
	site := *s.site
	edit(&site)
	s.site = &site
}

// handle has a path answered by a function, or with nil no longer.
func (s *stage) handle(path string, handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers[path] = handler
}

// intercept shows each request to guard first, or with nil no longer does.
func (s *stage) intercept(guard func(http.ResponseWriter, *http.Request) (answered bool)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.guard = guard
}

func (s *stage) file(path, contentType, body string) {
	s.handle(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body)
	})
}

func (s *stage) status(path string, code int) {
	s.handle(path, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) })
}

// dynamic serves a page that is made anew for each request, given that request's number.
func (s *stage) dynamic(path string, page func(request int) string) {
	s.handle(path, func(w http.ResponseWriter, _ *http.Request) { writeHTML(w, page(int(s.served.Add(1)))) })
}

// count returns how many of the last pass's requests began so.
func (s *stage) count(prefix string) (count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, request := range s.requests {
		if strings.HasPrefix(request, prefix) {
			count++
		}
	}
	return count
}

func (s *stage) versions(path string) int {
	s.t.Helper()
	const sql = `SELECT coalesce(max(version), 0) FROM pages WHERE key = $1`
	return storetest.Value[int](s.t, s.database, sql, int64(scope.Key(s.origin+path)))
}

func (s *stage) lastPass() store.Pass { return s.report.Passes[s.site.ID] }

func (s *stage) contains(what, text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.t.Errorf("%s lacks %q: %.600q", what, part, text)
		}
	}
}

// put serves a page, or with "" no longer does.
func (s *stage) put(path, page string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pages[path] = page; page == "" {
		delete(s.pages, path)
	}
}

// article serves a page in a plain template.
func (s *stage) article(path, title string, body ...string) {
	s.put(path, "<title>"+title+"</title><main><h1>"+title+"</h1>"+strings.Join(body, "")+"</main>")
}

func (s *stage) replace(path, old, now string) {
	s.t.Helper()
	if !strings.Contains(s.pages[path], old) {
		s.t.Fatalf("%s has no %q", path, old)
	}
	s.put(path, strings.ReplaceAll(s.pages[path], old, now))
}

// pass makes a pass, and returns its changes' names, as in "changed /a" or "moved /a /b", and the changes by name.
func (s *stage) pass() (names []string, changes map[string]store.Change) {
	s.t.Helper()
	s.mu.Lock()
	s.requests = nil
	s.mu.Unlock()
	var err error
	if s.report, err = s.m.Check(s.t.Context(), []*Site{s.site}); err != nil {
		s.t.Fatal(err)
	}
	changes = map[string]store.Change{}
	for _, change := range s.report.Changes {
		name := strings.ReplaceAll(fmt.Sprint(change.Kind, " ", change.FromURL, " ", change.URL), s.origin, "")
		if name = strings.Join(strings.Fields(name), " "); change.Kind == store.KindSitewide {
			name = fmt.Sprint("sitewide ", change.Pages)
		}
		names, changes[name] = append(names, name), change
	}
	return names, changes
}

// expect makes a pass, whose changes must have these names, in any order.
func (s *stage) expect(want ...string) map[string]store.Change {
	s.t.Helper()
	got, changes := s.pass()
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		for name, change := range changes {
			s.t.Logf("%s: %s %.600q", name, change.Reason, editsOf(change))
		}
		s.t.Fatalf("pass %d reported %q, want %q", s.lastPass().Number, got, want)
	}
	return changes
}

// expectOne makes a pass that must report one change.
func (s *stage) expectOne(name string) store.Change {
	s.t.Helper()
	return s.expect(name)[name]
}

// quiet makes some passes that must report nothing.
func (s *stage) quiet(passes int) {
	s.t.Helper()
	for range passes {
		s.expect()
	}
}

func editsOf(change store.Change) string {
	var edits []string
	for _, edit := range change.Edits {
		edits = append(edits, strings.TrimSpace(edit.Old+" → "+edit.New))
	}
	return strings.Join(edits, "; ")
}

// expectEdits makes a pass that must report one change, with these edits.
func (s *stage) expectEdits(name, want string) {
	s.t.Helper()
	if got := editsOf(s.expect(name)[name]); got != want {
		s.t.Errorf("%s shows %q, want %q", name, got, want)
	}
}

// minor returns why the last version of a page was held back.
func (s *stage) minor(path string) string {
	s.t.Helper()
	const sql = `SELECT minor FROM versions v JOIN pages p ON p.id = v.page_id AND p.version = v.number WHERE key = $1`
	return storetest.Value[string](s.t, s.database, sql, int64(scope.Key(s.origin+path)))
}

// babble is a paragraph that depends on the seed alone, and has next to no word in common with another.
func babble(seed any) string {
	r := rand.New(rand.NewPCG(xxhash.Sum64String(fmt.Sprint(seed)), 0))
	words := make([]string, 24)
	for i := range words {
		for range 3 {
			words[i] += string("bdfgklmnprst"[r.IntN(12)]) + string("aeiou"[r.IntN(5)])
		}
	}
	return "<p>" + strings.Join(words, " ") + ".</p>"
}

func anchor(path, text string) string { return `<a href="` + path + `">` + text + "</a>" }

// hub serves a home page whose navigation links to paths.
func (s *stage) hub(paths ...string) {
	menu := ""
	for _, path := range paths {
		menu += anchor(path, "Go")
	}
	s.put("/", "<nav>"+menu+"</nav><main><h1>Home</h1>"+babble("home")+"</main>")
}

// topics serves the pages /t0, /t1 and so on, each with more below its own text, and a home page.
func (s *stage) topics(count int, more func(n int) string) {
	paths := make([]string, count)
	for n := range paths {
		paths[n] = fmt.Sprint("/t", n)
		s.article(paths[n], fmt.Sprint("Topic ", n), babble(n), more(n))
	}
	s.hub(paths...)
}

func nothingMore(int) string { return "" }
