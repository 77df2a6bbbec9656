package rig

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Site is a web site that a test edits while it is served. Each is a host of its own.
type Site struct {
	URL string // with no trailing slash

	filled int

	mu       sync.Mutex
	paths    map[string]http.HandlerFunc
	requests []Request
	latency  time.Duration
	down     bool
	open     int
}

// Request is one that a Site has had.
type Request struct {
	Method, Path string // the path with its query
	Header       http.Header
	At           time.Time
	Beside       int // how many others were being answered
}

// NewSite starts a site that has no pages.
func NewSite(t testing.TB) *Site { return newSite(t, listen(t)) }

// NewSiteAt is NewSite for a test whose data holds the address. It waits while another run has it.
func NewSiteAt(t testing.TB, address string) *Site {
	var listener net.Listener
	Until(t, address+" to be free", func() bool {
		var err error
		listener, err = net.Listen("tcp", address)
		return err == nil
	})
	return newSite(t, listener)
}

func newSite(t testing.TB, listener net.Listener) *Site {
	s := &Site{paths: map[string]http.HandlerFunc{}}
	s.URL = serve(t, listener, s.answer)
	return s
}

func (s *Site) answer(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, Request{r.Method, r.RequestURI, r.Header, time.Now(), s.open})
	handler, latency, down := s.paths[r.RequestURI], s.latency, s.down
	s.open++
	s.mu.Unlock()
	time.Sleep(latency)
	s.mu.Lock()
	s.open--
	s.mu.Unlock()
	if down {
		panic(http.ErrAbortHandler)
	}
	if handler == nil {
		handler = http.NotFound
	}
	handler(w, r)
}

// Handle sets what answers a path, with its query if it has one. nil makes it a 404.
func (s *Site) Handle(path string, handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.paths[path] = handler
}

// File serves a body with an honest ETag.
func (s *Site) File(path, contentType, body string) {
	hash := fnv.New64a()
	hash.Write([]byte(body))
	s.Handle(path, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, hash.Sum64()))
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(body))
	})
}

// Page serves an HTML page, whose paragraphs are HTML too.
func (s *Site) Page(path, title string, paragraphs ...string) {
	s.File(path, "text/html; charset=utf-8", fmt.Sprintf("<!doctype html><title>%s</title><main><h1>%[1]s</h1>\n<p>%s</p>\n</main>",
		title, strings.Join(paragraphs, "</p>\n<p>")))
}

// Link returns the HTML of a link.
func Link(path string) string { return fmt.Sprintf(`<a href="%s">%[1]s</a>`, path) }

// Fill serves the pages /p0, /p1 and so on at revision 0, and a home page that links to them.
// Pages that are there already stay as they are.
func (s *Site) Fill(pages int) {
	for ; s.filled < pages; s.filled++ {
		s.Edit(s.filled, 0)
	}
	home := []string{"The berths of the harbour, each with its tenant."}
	for n := range pages {
		home = append(home, Link(fmt.Sprint("/p", n)))
	}
	s.Page("/", "Harbour", home...)
}

// Edit puts one of Fill's pages at a revision.
func (s *Site) Edit(page, revision int) {
	s.Page(fmt.Sprint("/p", page), fmt.Sprint("Berth ", page),
		"Boats of up to twelve metres may lie here all year, with water and power on the quay.", Sentence(page, revision))
}

// Sentence is the paragraph that tells one revision of a page from all others, of any page.
func Sentence(page, revision int) string {
	return fmt.Sprintf("Berth %d is let under contract %[1]d/%d until further notice.", page, revision)
}

// SetLatency makes each answer wait.
func (s *Site) SetLatency(latency time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.latency = latency
}

// Hold leaves the requests for a path unanswered until release is called, or their sender gives up.
func (s *Site) Hold(path string) (release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	released, answer := make(chan struct{}), s.paths[path]
	s.paths[path] = func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-released:
			answer(w, r)
		case <-r.Context().Done():
		}
	}
	return func() { close(released) }
}

// SetDown makes the site drop connections in place of answering, or answer again.
func (s *Site) SetDown(down bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.down = down
}

// Requests returns the requests since the last Forget, in order.
func (s *Site) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clip(s.requests)
}

// Count returns how many of Requests are for a path.
func (s *Site) Count(path string) (count int) {
	for _, request := range s.Requests() {
		if request.Path == path {
			count++
		}
	}
	return count
}

// Forget clears the record of requests.
func (s *Site) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = nil
}

// listen takes a port on a random one of Linux's loopback addresses, which nobody else will be given.
func listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", fmt.Sprintf("127.%d.%d.%d:0", 1+rand.N(250), rand.N(250), 1+rand.N(250)))
	must(t, err)
	return listener
}

func serve(t testing.TB, listener net.Listener, handler http.HandlerFunc) (url string) {
	server := &http.Server{Handler: handler}
	go func() { _ = server.Serve(listener) }() // until it is closed
	t.Cleanup(func() { _ = server.Close() })
	return "http://" + listener.Addr().String()
}
