package main

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"whatsnew/cmd/internal/rig"
)

// watchedSite returns an app that has taken the baseline of a site with a home page and this many more.
func watchedSite(t *testing.T, pages int, keys ...rig.Keys) (*rig.App, *rig.Site, rig.Keys) {
	t.Parallel()
	app, site := rig.New(t), rig.NewSite(t)
	site.Fill(pages)
	watched := app.Watch(site.URL+"/", keys...)
	if report := app.Check(); !report.Sites[0].Baseline || len(report.Changes) > 0 {
		t.Fatalf("the first pass: %+v", report)
	}
	site.Forget()
	return app, site, watched
}

func checkFinds(t *testing.T, app *rig.App, want ...string) rig.Report {
	t.Helper()
	report := app.Check()
	if got := report.Changes.News(); !slices.Equal(got, want) {
		t.Fatalf("the news is %q, want %q", got, want)
	}
	return report
}

func outputHas(t *testing.T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("%q is missing from:\n%s", part, output)
		}
	}
}

func answerWith(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func TestCheckReportsEachChangeOnceAndDownloadsNothingElse(t *testing.T) {
	app, site, _ := watchedSite(t, 5)
	if report := checkFinds(t, app); report.Sites[0].NotModified != 6 {
		t.Errorf("an unchanged pass: %+v", report.Sites[0])
	}
	site.Page("/p1", "Berth 1", "Boats of up to twelve metres may lie here all year, with water and power on the quay.", rig.Sentence(1, 1), rig.Link("/fresh"))
	site.Page("/fresh", "Fresh notice", "The slipway is closed for repairs.")
	site.Handle("/p2", answerWith(http.StatusGone))
	site.Handle("/p3", nil)
	checkFinds(t, app, "changed /p1", "new /fresh", "removed /p2")
	checkFinds(t, app, "removed /p3")
	checkFinds(t, app)
	site.Edit(2, 0)
	checkFinds(t, app, "new /p2")
}

// stubborn serves a page under an ETag that the test controls, and never answers 304.
func stubborn(site *rig.Site, path string, etag, revision *atomic.Int64) {
	site.Handle(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Etag", fmt.Sprintf(`"%d"`, etag.Load()))
		fmt.Fprintf(w, "<html><title>Berth</title><p>%s", rig.Sentence(0, int(revision.Load())))
	})
}

func methodsFor(site *rig.Site, path string) (methods []string) {
	for _, request := range site.Requests() {
		if request.Path == path {
			methods = append(methods, request.Method)
		}
	}
	site.Forget()
	return methods
}

func TestAServerThatIgnoresConditionsIsAskedWithHEADUntilItLies(t *testing.T) {
	t.Parallel()
	app, site := rig.New(t), rig.NewSite(t)
	var etag, revision atomic.Int64
	stubborn(site, "/", &etag, &revision)
	watched := app.Watch(site.URL + "/")
	expect := func(methods string, news ...string) {
		t.Helper()
		checkFinds(t, app, news...)
		got := strings.Join(methodsFor(site, "/"), " ")
		if len(news) > 0 { // news may be looked at again
			got = regexp.MustCompile(`GET( GET){1,2}`).ReplaceAllString(got, "GET")
		}
		if got != methods {
			t.Fatalf("it was asked with %s, want %s", got, methods)
		}
	}
	expect("GET")
	expect("GET")
	expect("HEAD")
	etag.Add(1)
	revision.Add(1)
	expect("HEAD GET", "changed /")

	revision.Add(1)
	expect("HEAD")
	watched["verify_every"] = 0
	expect("GET", "changed /")
	delete(watched, "verify_every")
	revision.Add(1)
	expect("GET", "changed /")
}

func TestRobotsAreObeyedAndRequestsPaced(t *testing.T) {
	t.Parallel()
	app, site := rig.New(t), rig.NewSite(t)
	site.Fill(3)
	site.File("/robots.txt", "text/plain", "User-agent: *\nDisallow: /p1\n")
	app.Config["contact"] = "mailto:ops@example.org"
	app.Watch(site.URL+"/", rig.Keys{"delay": "50ms"})
	begun := time.Now()
	app.Check()
	requests := site.Requests()
	if requests[0].Path != "/robots.txt" || site.Count("/p1") > 0 || site.Count("/p2") != 1 {
		t.Errorf("requests: %v", requests)
	}
	for i, request := range requests {
		if request.At.Sub(begun) < time.Duration(i)*50*time.Millisecond {
			t.Errorf("request %d came after %v", i, request.At.Sub(begun))
		}
	}
	outputHas(t, requests[0].Header.Get("User-Agent"), "whatsnew", "ops@example.org")
	outputHas(t, app.OK("why", site.URL+"/p1"), "Disallow: /p1")
}

func TestAFailingSiteIsToldOnceAndSoIsItsRecovery(t *testing.T) {
	app, site, _ := watchedSite(t, 2)
	hook := rig.NewHook(t)
	app.Subscribe(rig.Keys{"webhook": hook.URL})
	site.Handle("/", answerWith(http.StatusInternalServerError))
	site.Handle("/p0", answerWith(http.StatusGone))
	for range 3 {
		app.Fails(1, "HTTP 500", "check")
	}
	outputHas(t, app.OK("status"), "failing", "HTTP 500")
	site.Fill(2)
	site.Edit(0, 0)
	checkFinds(t, app, "recovered /")
	if got, want := hook.Changes().News(), []string{"failing /", "recovered /"}; !slices.Equal(got, want) {
		t.Errorf("sent %q, want %q", got, want)
	}
}

func TestWiderSettingsMakeNoNews(t *testing.T) {
	app, site, watched := watchedSite(t, 6, rig.Keys{"exclude": "/p5"})
	delete(watched, "exclude")
	if report := checkFinds(t, app); report.Sites[0].Pages != 7 {
		t.Fatalf("with nothing excluded: %+v", report.Sites[0])
	}
	site.Edit(5, 1)
	checkFinds(t, app, "changed /p5")
}

func TestABudgetFollowsTheSitemapAndStarvesNoPage(t *testing.T) {
	const pages, budget = 200, 10
	app, site, watched := watchedSite(t, pages)
	sitemap := func(edited ...int) {
		entries := "<urlset>"
		for n := range pages {
			entries += fmt.Sprintf("<url><loc>%s/p%d</loc><lastmod>2026-01-0%d</lastmod></url>", site.URL, n, 2+slices.Index(edited, n))
		}
		site.File("/sitemap.xml", "application/xml", entries+"</urlset>")
	}
	sitemap()
	checkFinds(t, app)
	watched["budget"] = budget
	site.Edit(150, 1)
	site.Edit(170, 1)
	site.Edit(199, 1)
	sitemap(150, 170)
	site.Forget()
	checkFinds(t, app, "changed /p150", "changed /p170")
	if made := len(site.Requests()); made > budget {
		t.Errorf("%d requests", made)
	}
	watched["budget"] = 80
	var news []string
	for range 3 {
		news = append(news, app.Check().Changes.News()...)
	}
	if !slices.Equal(news, []string{"changed /p199"}) {
		t.Errorf("the page that the sitemap is wrong about: %q", news)
	}
}

func TestAURLIsRememberedWithItsFlagsAndReachesNoSubscription(t *testing.T) {
	t.Parallel()
	app, site, hook := rig.NewPrivate(t), rig.NewSite(t), rig.NewHook(t)
	app.Subscribe(rig.Keys{"webhook": hook.URL})
	site.Fill(3)
	app.Fails(1, "no database yet", "status")
	outputHas(t, app.OK("check", site.URL, "--delay", "0", "--exclude", "/p2"), "baseline of 3 pages", "sites:", "- /p2")
	site.Edit(1, 1)
	site.Edit(2, 1)
	output := app.OK("check", site.URL)
	outputHas(t, output, "1 change in 3 pages", site.URL+"/p1", "1/[-0-]{+1+}")
	if posts := hook.Posts(); len(posts) > 0 {
		t.Errorf("it was sent: %s", posts[0].Body)
	}
}

func TestBadUsageExitsWith2(t *testing.T) {
	app, site, _ := watchedSite(t, 1, rig.Keys{"name": "docs"})
	app.Fails(2, `no site is named "dosc"`, "check", "dosc")
	app.Fails(2, "configured site", "check", "docs", "--depth", "1")
	app.Fails(2, "delay", "check", site.URL+"/p0", "--delay", "soon")
	app.Fails(2, "chek", "chek")
	app.Watch(site.URL+"/p0", rig.Keys{"shedule": "@daily"})
	app.Fails(2, `did you mean "schedule"`, "validate")
	app.Fails(2, "config.yaml:", "run")
}
