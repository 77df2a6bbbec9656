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

	mu    sync.Mutex
	pages map[string]string // by path and query; "→ /path" is a permanent redirect
}

func newStage(t *testing.T) *stage {
	t.Helper()
	t.Parallel()
	s := &stage{t: t, database: storetest.URL(t), pages: map[string]string{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		page, found := s.pages[r.URL.RequestURI()]
		s.mu.Unlock()
		if target, moved := strings.CutPrefix(page, "→ "); moved {
			http.Redirect(w, r, target, http.StatusMovedPermanently)
		} else if found {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			_, _ = io.WriteString(w, page)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	st, err := store.Open(t.Context(), s.database)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(st.Close)
	s.origin, s.m = server.URL, New(st, Options{Log: slog.New(slog.DiscardHandler)})
	t.Cleanup(s.m.Close)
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

// expect makes a pass, whose changes must be these, as in "changed /a" or "moved /a /b", in any order.
func (s *stage) expect(want ...string) map[string]store.Change {
	s.t.Helper()
	report, err := s.m.Check(s.t.Context(), []*Site{s.site})
	if err != nil {
		s.t.Fatal(err)
	}
	var got []string
	changes := map[string]store.Change{}
	for _, change := range report.Changes {
		name := strings.Join(strings.Fields(strings.ReplaceAll(fmt.Sprint(change.Kind, " ", change.FromURL, " ", change.URL), s.origin, "")), " ")
		if change.Kind == store.KindSitewide {
			name = fmt.Sprint("sitewide ", change.Pages)
		}
		got, changes[name] = append(got, name), change
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		for name, change := range changes {
			s.t.Logf("%s: %.600q", name, editsOf(change))
		}
		s.t.Fatalf("the pass reported %q, want %q", got, want)
	}
	return changes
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
	return storetest.Value[string](s.t, s.database, `SELECT minor FROM versions v JOIN pages p ON p.id = v.page_id AND p.version = v.number WHERE key = $1`,
		int64(scope.Key(s.origin+path)))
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
