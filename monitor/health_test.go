package monitor

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"whatsnew/monitor/pace"
	"whatsnew/store/storetest"
)

// endHold ends the rest that the host has asked for, as time would.
func (s *stage) endHold() {
	storetest.Exec(s.t, s.database, `DELETE FROM hosts`)
	s.restart()
}

func askForARest(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Retry-After", fmt.Sprint(10*pace.LongestWait.Seconds()))
	w.WriteHeader(http.StatusServiceUnavailable)
}

func TestAPageThatAsksForALongRestStarvesNoOther(t *testing.T) {
	s := newStage(t)
	s.site.Connections = 1
	s.topics(6, nothingMore)
	s.expect()
	s.topics(6, func(n int) string { return babble(n + 100) })
	s.handle("/t1", askForARest)
	var told []string
	for range 4 {
		names, _ := s.pass()
		told = append(told, names...)
		s.endHold()
	}
	slices.Sort(told)
	want := []string{"changed /t0", "changed /t2", "changed /t3", "changed /t4", "changed /t5", "failing /"}
	if !slices.Equal(told, want) {
		t.Errorf("four passes told %q, want %q", told, want)
	}
}

func TestALongRestHoldsForLaterPassesAndIsAFailure(t *testing.T) {
	s := newStage(t)
	s.topics(2, nothingMore)
	s.expect()
	s.handle("/", askForARest)
	s.expect()
	s.restart()
	s.contains("the reason", s.expectOne("failing /").Reason, "stay away")
	if s.count("") > 0 {
		t.Errorf("the resting host was asked for %q", s.requests)
	}
	s.handle("/", nil)
	s.endHold()
	s.expect("recovered /")
}

func TestManyRefusedPagesGiveOneFailing(t *testing.T) {
	s := newStage(t)
	s.topics(100, nothingMore)
	s.expect()
	s.intercept(func(w http.ResponseWriter, r *http.Request) bool {
		refused := strings.HasPrefix(r.URL.Path, "/t")
		if refused {
			w.WriteHeader(http.StatusForbidden)
		}
		return refused
	})
	s.expect()
	s.contains("the reason", s.expectOne("failing /").Reason, "403")
	s.quiet(12)
	s.intercept(nil)
	s.expect("recovered /")
	s.quiet(2)
}

func TestASiteThatIsRefusedFromTheFirstPassIsNotHealthy(t *testing.T) {
	for _, pages := range []int{6, 50} {
		t.Run(fmt.Sprint(pages), func(t *testing.T) {
			s := newStage(t)
			s.topics(pages, nothingMore)
			for n := 1; n < pages; n++ {
				s.status(fmt.Sprint("/t", n), http.StatusForbidden)
			}
			s.expect()
			s.contains("the warning", s.lastPass().Warning, "403", "`login`")
			s.expect("failing /")
			s.quiet(3)
			for n := range pages {
				s.handle(fmt.Sprint("/t", n), nil)
			}
			s.expect("recovered /")
			if warning := s.lastPass().Warning; warning != "" {
				t.Errorf("it still warns %q", warning)
			}
		})
	}
}

func TestANofollowStartPageIsNotHealthy(t *testing.T) {
	s := newStage(t)
	const nofollow = `<meta name="robots" content="nofollow">`
	s.topics(3, nothingMore)
	s.replace("/", "<nav>", nofollow+"<nav>")
	s.contains("the notice", s.expectOne("notice /").Reason, "nofollow", "robots: ignore")
	s.expect()
	s.contains("the warning", s.lastPass().Warning, "nofollow")

	s.configure(func(site *Site) { site.IgnoreRobots = true })
	s.expect()
	if pass := s.lastPass(); pass.Pages != 4 || pass.Warning != "" {
		t.Errorf("with the advice taken, it watches %d pages and warns %q", pass.Pages, pass.Warning)
	}
}

func TestALyingServerIsCaughtAfterTheClockRanAhead(t *testing.T) {
	const year = 365 * 24 * time.Hour
	s := newStage(t)
	serve := func(fee string) {
		s.handle("/", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Etag", `"always"`)
			http.ServeContent(w, r, "a.html", time.Time{}, strings.NewReader(babble(1)+"<p>The fee is "+fee+".</p>"))
		})
	}
	serve("$5")
	s.advance(year)
	s.expect()
	s.advance(-year + s.site.VerifyEvery)
	serve("$6")
	s.expectEdits("changed /", "The fee is $5. → The fee is $6.")
}

func (s *stage) sitemap(entries ...string) string {
	list := `<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`
	for _, entry := range entries {
		if strings.HasPrefix(entry, "/") {
			entry = "<url><loc>" + s.origin + entry + "</loc></url>"
		}
		list += entry
	}
	return list + "</urlset>"
}

func TestASitemapThatBreaksIsTold(t *testing.T) {
	for name, breakIt := range map[string]func(*stage){
		"an error":   func(s *stage) { s.status("/sitemap.xml", http.StatusInternalServerError) },
		"missing":    func(s *stage) { s.status("/sitemap.xml", http.StatusNotFound) },
		"a web page": func(s *stage) { s.file("/sitemap.xml", "text/html", "<h1>Welcome</h1>") },
		"cut off":    func(s *stage) { s.file("/sitemap.xml", "application/xml", s.sitemap("/a")[:100]) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			s.hub()
			s.article("/a", "Anchors", babble("a"))
			s.file("/sitemap.xml", "application/xml", s.sitemap("/a"))
			s.expect()
			breakIt(s)
			s.expect()
			s.contains("what fails", fmt.Sprint(s.expectOne("failing /").URLs), "/sitemap.xml")
			s.replace("/a", "<main>", "<main><p>It is still watched.</p>")
			s.expect("changed /a")
			s.file("/sitemap.xml", "application/xml", s.sitemap("/a"))
			s.expect("recovered /")
		})
	}
}

func TestAFlawDoesNotDiscardASitemap(t *testing.T) {
	s := newStage(t)
	s.hub()
	s.file("/sitemap.xml", "application/xml", s.sitemap())
	s.expect()
	for _, path := range []string{"/a", "/b?x=1&y=2", "/c"} {
		s.article(path, path, babble(path))
	}
	s.file("/sitemap.xml", "application/xml", "\n"+s.sitemap("/a", "/b?x=1&y=2", "<url><loc></loc></url>", "/c"))
	s.expect("new /a", "new /b?x=1&y=2", "new /c")
}

func TestASitemapOverTheLimitOfEntriesIsNotDiscarded(t *testing.T) {
	s := newStage(t)
	s.hub()
	s.article("/a", "Anchors", babble("a"))
	s.site.Scope.Exclude = []string{"/old/*"}
	var filler strings.Builder
	for n := range 50_001 {
		fmt.Fprintf(&filler, "<url><loc>%s/old/%d</loc></url>", s.origin, n)
	}
	s.file("/sitemap.xml", "application/xml", s.sitemap("/a", filler.String()))
	if s.expect(); s.versions("/a") != 1 {
		t.Error("its first entry is not watched")
	}
}

func TestAStaleCopyOfAListingLosesNoLink(t *testing.T) {
	s := newStage(t)
	listing := func(numbers ...int) (page string) {
		for _, n := range numbers {
			s.article(fmt.Sprint("/notice?id=", n), fmt.Sprint("Notice ", n), babble(n))
			page += "<li>" + anchor(fmt.Sprint("/notice?id=", n), fmt.Sprint("Notice ", n))
		}
		return "<h1>Notices</h1>" + babble("notices") + "<ul>" + page + "</ul>"
	}
	stale, fresh := listing(2, 1), listing(3, 2)
	s.put("/", stale)
	s.expect()
	s.dynamic("/", func(request int) string { return map[bool]string{true: fresh, false: stale}[request == 1] })
	told, _ := s.pass()
	s.handle("/", nil)
	s.put("/", fresh)
	later, _ := s.pass()
	if told = append(told, later...); !slices.Contains(told, "new /notice?id=3") {
		t.Errorf("the passes told %q", told)
	}
}

func TestNoindexAfterAnEditDoesNotHideIt(t *testing.T) {
	s := newStage(t)
	const noindex = `<meta name="robots" content="noindex,nofollow">`
	s.topics(2, func(int) string { return "<p>It costs $5.</p>" })
	s.expect()
	s.replace("/t0", "<main>", noindex+"<main>")
	s.replace("/t0", "$5", "$6")
	if change := s.expectOne("changed /t0"); !change.NoIndex {
		t.Error("the change may be shown to the public")
	}
	s.replace("/t0", noindex, "")
	s.expect()

	s.replace("/t1", "<main>", `<meta name="whatsnew" content="noindex"><main>`)
	s.replace("/t1", "$5", "$6")
	s.expect("notice /")
}

func TestASiteThatIsFollowedToANewDomainKeepsItsEdits(t *testing.T) {
	s := newStage(t)
	s.site.Fetch.AllowPrivate = true
	s.topics(3, func(int) string { return "<p>It costs $5.</p>" })
	s.expect()

	server := httptest.NewServer(s)
	defer server.Close()
	moved := strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	s.intercept(func(w http.ResponseWriter, r *http.Request) bool {
		isOld := !strings.HasSuffix(moved, r.Host)
		if isOld {
			http.Redirect(w, r, moved+r.URL.Path, http.StatusMovedPermanently)
		}
		return isOld
	})
	s.contains("the notice", s.expectOne("notice /").Reason, moved, "`url`")
	s.replace("/t1", "$5", "$6")
	s.configure(func(site *Site) { site.URL = moved + "/" })
	s.origin = moved
	s.expectEdits("changed /t1", "It costs $5. → It costs $6.")
	if s.expect(); s.versions("/t1") != 2 || s.lastPass().Pages != 4 {
		t.Errorf("it watches %d pages, and the edited one has %d versions", s.lastPass().Pages, s.versions("/t1"))
	}
}

// everywhere answers all requests for pages with one body.
func everywhere(page string) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, r *http.Request) bool {
		isPage := r.URL.Path != "/robots.txt"
		if isPage {
			writeHTML(w, page)
		}
		return isPage
	}
}

func TestOneBodyAtEveryAddressIsOneFailure(t *testing.T) {
	for name, page := range map[string]string{
		"short":              "<title>Back soon</title><h1>Back soon</h1>",
		"in another tongue":  "<title>Huolto</title><h1>Palaamme pian</h1><p>Sivustoa päivitetään.</p>",
		"longer than a page": "<title>For sale</title><h1>Parked</h1>" + babble("a") + babble("b") + babble("c"),
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			s.topics(12, func(n int) string { return babble(n+100) + "<p>It costs $5.</p>" })
			s.expect()
			s.intercept(everywhere(page))
			s.expect()
			s.expect("failing /")
			s.expect()
			s.intercept(nil)
			s.replace("/t4", "$5", "$6")
			s.expect("recovered /", "changed /t4")
			if s.versions("/") != 1 || s.versions("/t0") != 1 {
				t.Error("the placeholder became a version")
			}
		})
	}
}

func TestAnUnknownAddressAnsweredWithTheHomePageIsMissing(t *testing.T) {
	s := newStage(t)
	s.topics(6, func(n int) string { return babble(n + 100) })
	home := s.pages["/"]
	s.handle("*", func(w http.ResponseWriter, _ *http.Request) { writeHTML(w, home) })
	s.expect()
	s.put("/t2", "")
	s.expect()
	s.expect("removed /t2")

	// A page that is written anew is not missing.
	s.article("/t3", "Something else", babble("x"), babble("y"))
	s.expect("changed /t3")
}

func TestAnExpiredPastedCookieGivesOneFailing(t *testing.T) {
	for name, turnAway := range map[string]http.HandlerFunc{
		"redirect": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/login", http.StatusFound) },
		"form":     func(w http.ResponseWriter, _ *http.Request) { writeHTML(w, signInForm) },
		"401":      func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			accept := func(cookie string) {
				s.intercept(func(w http.ResponseWriter, r *http.Request) bool {
					refused := r.Header.Get("Cookie") != cookie && r.URL.Path != "/login" && r.URL.Path != "/robots.txt"
					if refused {
						turnAway(w, r)
					}
					return refused
				})
			}
			paste := func(cookie string) {
				s.configure(func(site *Site) { site.Fetch.Headers = secrets("Cookie", cookie) })
			}
			s.put("/login", signInForm)
			s.topics(5, nothingMore)
			accept("sso=1")
			paste("sso=1")
			s.expect()
			accept("sso=2")
			s.expect()
			s.expect("failing /")
			s.quiet(2)
			paste("sso=2")
			s.expect("recovered /")
		})
	}
}

func TestTheWholeSiteAnsweringNotFoundRemovesNothing(t *testing.T) {
	s := newStage(t)
	s.topics(5, nothingMore)
	s.expect()
	s.intercept(func(w http.ResponseWriter, r *http.Request) bool {
		http.NotFound(w, r)
		return true
	})
	s.expect()
	s.expect("failing /")
	s.expect()
	s.intercept(nil)
	s.expect("recovered /")
}

func TestAFailingPageThatIsThenRemovedEndsTheFailure(t *testing.T) {
	s := newStage(t)
	s.site.Depth = 0
	s.article("/", "Quay", babble(1))
	s.expect()
	s.status("/", http.StatusBadGateway)
	s.expect()
	s.expect("failing /")
	s.status("/", http.StatusGone)
	s.expect("removed /")
	s.expect()
	s.handle("/", nil)
	s.expect("new /")
}
