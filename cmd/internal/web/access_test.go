package web

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"whatsnew/cmd/internal/rig"
	"whatsnew/cmd/internal/web/api"
)

func TestOnlyTheTokenGetsIn(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil)
	fill := strings.NewReplacer("{id}", "1", "{site}", "1", "{version}", "1")
	for _, route := range append(api.New(f.Service, nil).Routes(), api.Route{Method: "GET", Path: "/unknown"}) {
		path := api.Prefix + fill.Replace(route.Path)
		f.ask(route.Method, path, "").is(401, "whatsnew token")
		f.ask(route.Method, path, "", "Authorization", "Bearer wrong").is(401)
	}
	f.open("/metrics").is(401)
	f.open("/healthz").is(200)
	for _, request := range []string{"GET /", "GET /changes/1", "GET /search?q=a", "GET /sites/1/edit", "POST /sites/new", "POST /sites/1/delete",
		"GET /pages/1/versions/1/raw", "GET /subscriptions", "GET /deliveries", "POST /deliveries/1/resend"} {
		method, path, _ := strings.Cut(request, " ")
		if to := f.ask(method, path, "").is(303).header.Get("Location"); !strings.Contains(to, "sign-in") {
			t.Errorf("%s leads to %s", request, to)
		}
	}
}

func (f *fixture) signIn() (cookie string) {
	f.t.Helper()
	cookie, _, _ = strings.Cut(f.submit("/sign-in", "token=+"+token+"%0A").is(303).header.Get("Set-Cookie"), ";")
	return cookie
}

func TestSessionsEnd(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil)
	first, second := f.signIn(), f.signIn()
	f.ask("POST", "/sign-out", "", "Cookie", first).is(303)
	f.ask("GET", "/", "", "Cookie", first).is(303)
	f.ask("GET", "/", "", "Cookie", second).is(200)

	f.reload(rig.Keys{"web": nil})
	f.ask("GET", "/", "", "Cookie", second).is(303)
	f.get("/metrics").is(401)
	f.ask("GET", "/metrics", "", "Authorization", "Bearer ").is(401)
	kept, err := f.Store.WebSecrets(t.Context())
	f.must(err)
	f.ask("GET", "/metrics", "", "Authorization", "bearer "+kept.Token).is(200)
}

func TestSignInStaysOnThisServer(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil)
	for next, want := range map[string]string{"sites%3Fq%3Da": "./sites?q=a", "//example.org": "./example.org", "https://example.org": "./https://example.org"} {
		got := f.ask("POST", "/sign-in?next="+next, "token="+token, "X-Forwarded-Proto", "https").is(303).header
		f.same(next, got.Get("Location"), want)
		if cookie := got.Get("Set-Cookie"); !strings.HasSuffix(cookie, "HttpOnly; Secure; SameSite=Lax") {
			t.Errorf("the cookie is %s", cookie)
		}
	}
}

func TestGuessingIsLimited(t *testing.T) {
	t.Parallel()
	f := newFixture(t, nil)
	guess := func(client, guess string) answer {
		return f.ask("POST", "/sign-in", "token="+guess, "X-Forwarded-For", client)
	}
	for i := range 10 {
		guess("192.0.2.1", fmt.Sprint(i)).is(401, "not the token")
	}
	f.same("Retry-After", guess("192.0.2.1", token).is(429).header.Get("Retry-After"), "60")
	f.ask("GET", "/metrics", "", "Authorization", "Bearer another", "X-Forwarded-For", "192.0.2.1").is(429)
	f.ask("GET", "/metrics", "", "Authorization", "Bearer "+token, "X-Forwarded-For", "192.0.2.1").is(200)
	guess("192.0.2.2", token).is(303)
}

func TestWritesFromOtherOriginsAreRefused(t *testing.T) {
	t.Parallel()
	_, keys := filled(t, "a", 0)
	f := newFixture(t, rig.Keys{"sites": keys, "web": rig.Keys{"token": token, "base_url": "http://news.example.org"}})
	cookie := f.signIn()
	for _, path := range []string{"/sites/a/check", api.Prefix + "/sites/a/check", "/sign-in", "/sign-out", "/subscribe"} {
		f.ask("POST", path, "", "Cookie", cookie, "Origin", "http://other.example.org").is(403, "another site")
		f.ask("POST", path, "", "Cookie", cookie, "Sec-Fetch-Site", "same-site").is(403)
	}
	f.get(api.Prefix+"/sites/a").is(200, `"checking":false`)
	f.ask("POST", "/sites/a/check", "", "Cookie", cookie, "Origin", "http://news.example.org").is(303)
}

func TestPrefixMayOrMayNotBeTakenOff(t *testing.T) {
	t.Parallel()
	_, keys := filled(t, "a/b", 0)
	f := newFixture(t, rig.Keys{"sites": keys})
	// Two of these are also the beginnings of our own paths.
	for _, prefix := range []string{"/x/news", "/sites", "/changes"} {
		f.reload(rig.Keys{"web": rig.Keys{"token": token, "base_url": "https://example.org" + prefix}})
		for path, root := range map[string]string{"/": "./", "/sites": "./", "/sites/a%2Fb": "./../", "/sites/1/pages": "./../../"} {
			f.same(prefix+path, f.get(prefix+path).is(http.StatusOK).attribute("base", "href"), root)
			f.same(path+" under "+prefix, f.get(path).is(http.StatusOK).attribute("base", "href"), root)
		}
	}
	f.same("the bare prefix", f.get("/changes").is(301).header.Get("Location"), "/changes/")
}
