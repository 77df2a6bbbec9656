package web

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"whatsnew/cmd/internal/rig"
)

const markup = `<script>alert("x")</script><img src=x>`

func gone(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusGone) }

// Every page that links lead to must render, load nothing from elsewhere, and show what
// sites and users wrote as text.
func TestEveryLinkLeadsToASoundPage(t *testing.T) {
	t.Parallel()
	escaped := strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace(markup)
	site, keys := filled(t, markup, 14)
	broken, brokenKeys := filled(t, "broken", 1)
	hook := rig.NewHook(t)
	hook.Answer(500)
	f := newFixture(t, rig.Keys{"sites": []rig.Keys{keys, brokenKeys}, "subscriptions": rig.Keys{"name": markup, "webhook": hook.URL}})
	f.post("/sites/new", url.Values{"url": {site.URL + "/p0"}, "depth": {"0"}}).is(303)
	f.pass()
	site.Page("/p0", escaped, "</p><h2>"+escaped+"</h2><p>"+rig.Sentence(0, 1), escaped)
	site.Handle("/p1", gone)
	for page := 2; page < 14; page++ {
		site.Page(fmt.Sprintf("/p%d", page), fmt.Sprintf("Page %d", page), rig.Sentence(page, 0), "We are closed on Mondays from now on.")
	}
	site.Fill(15)
	broken.Handle("/", nil)
	f.pass()
	f.pass()

	shapes, number := map[string]int{}, regexp.MustCompile(`[0-9]+`)
	seen := map[string]bool{}
	for queue := []string{"/", "/search?q=alert", "/sites/new"}; len(queue) > 0; queue = queue[1:] {
		shape := number.ReplaceAllString(queue[0], "N")
		if seen[queue[0]] || shapes[shape] >= 3 && !strings.HasPrefix(shape, "/changes/N") {
			continue
		}
		seen[queue[0]], shapes[shape] = true, shapes[shape]+1
		page := f.get(queue[0]).is(200)
		if policy := page.header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "script") {
			t.Errorf("%s has the policy %q", queue[0], policy)
		}
		if !strings.HasPrefix(page.header.Get("Content-Type"), "text/html") {
			continue
		}
		page.lacks("<script", "<img src=x", "ZgotmplZ", "<nil>", "%!", " style=")
		links := append(page.attributes("link, a:not(.address, .skip)", "href"), page.attributes("[src]", "src")...)
		for _, link := range links {
			link, _, _ = strings.Cut(link, "#")
			queue = append(queue, "/"+strings.TrimPrefix(link, "./"))
		}
	}
	for _, shape := range []string{"/changes/N", "/sites/N/passes", "/sites/N/edit", "/sites/N/delete", "/pages/N/versions/N/raw", "/deliveries?subscription=N"} {
		if shapes[shape] == 0 {
			t.Errorf("no link leads to %s", shape)
		}
	}
}

func TestAStoredPageIsOnlyEverADownload(t *testing.T) {
	t.Parallel()
	site, keys := filled(t, "a", 0)
	site.Page("/", "Home", "Some words.", markup)
	f := newFixture(t, rig.Keys{"sites": keys})
	f.pass()
	header := f.get(f.firstPage("a")+"/versions/1/raw").is(200, markup).header
	f.same("headers", []string{header.Get("Content-Type"), header.Get("X-Content-Type-Options"), header.Get("Content-Security-Policy"), header.Get("Content-Disposition")[:10]},
		"[application/octet-stream nosniff default-src 'none'; sandbox attachment]")
}

func TestMinorVersionsAndDifferencesOnRequest(t *testing.T) {
	t.Parallel()
	site, keys := filled(t, "a", 0)
	f := newFixture(t, rig.Keys{"sites": keys})
	for _, version := range [][2]string{{"Careers", "ten"}, {"Jobs", "ten"}, {"Press", "twelve"}} {
		site.File("/", "text/html", fmt.Sprintf(`<title>Fees</title><nav><a href="/">%s</a></nav><main><p>%s<p>The fee is %s euros.</main>`, version[0], rig.Sentence(0, 0), version[1]))
		f.pass()
	}
	page := f.firstPage("a")
	usual := f.get(page).is(200, "<del>ten</del>", "<ins>twelve</ins>", "minor difference").lacks("<ins>Press")
	f.same("versions", usual.attributes("[name=to][type=radio]", "value"), "[3 1]")
	f.same("with minor", f.get(page+"?minor=true").is(200, "Press", "Minor: a menu [menu]").attributes("[name=to][type=radio]", "value"), "[3 2 1]")
	f.get(page+"?from=1&to=2").is(200, "Careers", "Jobs")
	f.get(page+"?from=3&to=1").is(200, "<del>twelve</del>")
	f.get(page+"?from=1&to=1").is(200, "the same text")
	f.get(page+"?from=9").is(404, "no version 9", "Version 3")
}

func TestTheFormKeepsWhatWasTyped(t *testing.T) {
	t.Parallel()
	site, _ := filled(t, "", 0)
	f := newFixture(t, rig.Keys{"defaults": rig.Keys{"delay": "0s", "strict": true}})
	form := url.Values{
		"url": {" " + site.URL}, "name": {"a"}, "depth": {"deep"}, "ignore": {".ad\r\n\r\n#promo, .x\r\n"},
		"auth-username": {"ann"}, "auth-password": {"${s3cret}"}, "headers": {"X-Key: s3cret"},
	}
	refused := f.post("/sites/new", form).is(400, "#promo").lacks("s3cret")
	f.same("marked", refused.attributes("[aria-invalid]", "name"), "[depth]")

	form.Set("depth", "0")
	form.Set("sealed", refused.attribute("[name=sealed]", "value"))
	for _, name := range []string{"auth-username", "auth-password", "headers"} {
		form.Del(name)
	}
	f.post("/sites/new", form).is(303)
	saved := f.Catalog.ByName("a")
	f.same("saved", fmt.Sprintf("%q %t %q", saved.Extract.Ignore, saved.Extract.Strict, saved.Fetch.Password.Reveal()), `[".ad" "#promo, .x"] false "${s3cret}"`)
	f.same("marked", f.post("/sites/new", form).is(409).attributes("[aria-invalid]", "name"), "[name]")

	form["forget"] = []string{"auth", "headers"}
	form.Del("ignore")
	f.post("/sites/a/edit", form).is(303)
	saved = f.Catalog.ByName("a")
	f.same("left", len(saved.Extract.Ignore)+len(saved.Fetch.Headers)+len(saved.Fetch.Username), "0")
}
