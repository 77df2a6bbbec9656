package web

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"whatsnew/cmd/internal/rig"
	"whatsnew/cmd/internal/web/api"
	"whatsnew/notify/email"
	"whatsnew/notify/mailtest"
	"whatsnew/store/storetest"
)

func TestEveryOperationKeepsToTheDocument(t *testing.T) {
	t.Parallel()
	site, keys := filled(t, "example.org/docs", 3)
	keys["public"] = true
	hook, mail := rig.NewHook(t), mailtest.New(t, email.NoTLS)
	f := newFixture(t, rig.Keys{"sites": keys, "smtp": smtpKeys(mail), "subscriptions": rig.Keys{"name": "hook", "webhook": hook.URL + "/s3cret"}})
	c := f.client()
	f.pass()
	hook.Answer(500)
	site.Edit(1, 1)
	f.pass()

	c.read("/openapi.json")
	id := c.list("changes", "id", "/changes")[0]
	change := c.read("/changes/%s", id)
	page := change["page_id"]
	f.same("added", change["change"].(object)["added"], "["+rig.Sentence(1, 1)+"]")
	f.same("page", c.read("/pages/%s", page)["url"], site.URL+"/p1")
	f.same("versions", c.list("versions", "version", "/pages/%s/versions?minor=true", page), "[2 1]")
	if text := fmt.Sprint(c.read("/pages/%s/versions/1", page)["blocks"]); !strings.Contains(text, rig.Sentence(1, 0)) {
		t.Errorf("version 1 reads %s", text)
	}
	f.same("body", c.read("/pages/%s/versions/2/raw", page)["body"], f.open(site.URL+"/p1").body)
	f.same("news", c.read("/pages/%s/diff?from=1&to=2&whole=true", page)["news"], "1")
	f.same("today", c.read("/pages/%s/at?date=today", page)["version"].(object)["version"], "2")
	f.same("first version", c.read("/pages/%s/diff?to=1", page)["from"], "<nil>")
	f.same("hits", c.list("results", "url", "/search?q=%s", url.QueryEscape(`"`+rig.Sentence(1, 1)+`"`)), "["+site.URL+"/p1]")

	byName := "/sites/" + url.PathEscape("example.org/docs")
	report := c.read("%s", byName)
	f.same("pages", report["pages"].(object)["watched"], "4")
	f.same("not modified", report["traffic"].(object)["not_modified"], "3")
	f.same("activity", strings.Count(fmt.Sprint(report["activity"]), "changes:1"), "1")
	f.same("passes", c.list("passes", "pass", "%s/passes", byName), "[2 1]")
	f.same("listed", len(c.list("pages", "url", "%s/pages?state=watched", byName)), "4")
	f.same("found", c.list("pages", "url", "%s/pages?q=p2", byName), "["+site.URL+"/p2]")
	c.call(202, "POST", byName+"/check", "")
	f.same("checking", c.read("%s", byName)["checking"], "true")
	f.same("links", len(c.call(200, "POST", byName+"/preview", "")["links"].([]any)), "3")
	c.call(409, "PATCH", byName, `{"paused": true}`)
	c.call(409, "DELETE", byName, "")
	f.same("saved", c.call(200, "POST", byName+"/ignore", `{"selector": "#ad"}`)["saved"], "false")

	other := fmt.Sprintf(`{"name": "other", "url": %q, "depth": 0}`, site.URL+"/p2")
	c.call(200, "POST", "/preview", other)
	f.same("health", c.call(201, "POST", "/sites", other)["health"], "waiting")
	c.call(409, "POST", "/sites", other)
	f.same("saved", c.call(200, "POST", "/sites/other/ignore", `{"selector": "#ad"}`)["saved"], "true")
	f.same("settings", c.call(200, "PATCH", "/sites/other", `{"paused": true, "depth": null}`)["settings"],
		"map[ignore:[#ad] name:other paused:true url:"+site.URL+"/p2]")
	f.same("sites", c.list("sites", "health", "/sites"), "[healthy paused]")
	c.call(204, "DELETE", "/sites/other", "")
	c.call(404, "GET", "/sites/other", "")

	f.submit(f.signUp(mail, "ann@example.org", "example.org/docs"), "").is(200)
	f.same("states", c.list("subscriptions", "state", "/subscriptions"), "[failing active]")
	for _, path := range []string{"/subscriptions", "/deliveries", api.Prefix + "/subscriptions", api.Prefix + "/digests"} {
		f.get(path).is(200, "hook", "500").lacks("s3cret")
	}
	subscriptions := c.list("subscriptions", "id", "/subscriptions")
	c.call(409, "DELETE", "/subscriptions/"+subscriptions[0], "")
	c.call(204, "DELETE", "/subscriptions/"+subscriptions[1], "")
	f.same("left", c.list("subscriptions", "name", "/subscriptions"), "[hook]")
	c.call(202, "POST", "/digests/resend?subscription="+subscriptions[0], "")
	second := fmt.Sprint("/subscriptions/", c.call(201, "POST", "/subscriptions", fmt.Sprintf(`{"webhook": %q}`, hook.URL))["id"])
	c.call(200, "PATCH", second, `{"name": "second"}`)
	f.same("name", c.read("%s", second)["name"], "second")
	storetest.Exec(t, f.database, `INSERT INTO digests (subscription_id, message_id, created_at, change_ids, changes, minor, part, parts,
		next_attempt_at, give_up_at) SELECT max(id), 'msg_1', now(), '{}', 0, 0, 1, 1, now(), now() FROM subscriptions`)
	c.call(204, "POST", "/digests/"+c.list("digests", "id", "/digests")[0]+"/discard", "")
	hook.Answer(200)
	c.call(204, "POST", second+"/test", "")
	f.pass()
	f.same("unsent", c.list("digests", "id", "/digests?unsent=true"), "[]")
	posts := len(hook.Posts())
	c.call(202, "POST", "/digests/"+c.list("digests", "id", "/digests?subscription=%s", subscriptions[0])[0]+"/resend", "")
	f.pass()
	f.same("sent again", len(hook.Posts())-posts, "1")

	c.call(201, "POST", "/sites", fmt.Sprintf(`{"name": "noisy", "url": %q}`, varyingSite(t).URL))
	f.pass()
	f.pass()
	f.same("pages that lose text", c.call(200, "POST", "/sites/noisy/ignore", `{"selector": "h1", "dry_run": true}`)["effect"].(object)["pages"], "1")
	c.call(404, "DELETE", "/sites/noisy/ignore?selector=h1", "")
	c.call(200, "POST", "/sites/noisy/ignore", `{"selector": "h1"}`)
	c.call(204, "DELETE", "/sites/noisy/ignore?selector=h1", "")
	place := fmt.Sprint("/sites/noisy/noise/", c.read("/sites/noisy/noise")["places"].([]any)[0].(object)["id"])
	f.same("reported", c.call(200, "PATCH", place, `{"reported": true}`)["reported"], "true")

	var served []string
	for _, route := range api.New(f.Service, nil).Routes() {
		served = append(served, route.Method+" "+route.Path)
		if !c.succeeded[route.Method+" "+route.Path] {
			t.Errorf("%s %s was not tried", route.Method, route.Path)
		}
	}
	slices.Sort(served)
	f.same("operations", served, fmt.Sprint(c.operations()))
}

func TestChangesAreFilteredAndPaged(t *testing.T) {
	t.Parallel()
	a, aKeys := filled(t, "a", 3)
	b, bKeys := filled(t, "b", 1)
	f := newFixture(t, rig.Keys{"sites": []rig.Keys{aKeys, bKeys}})
	c := f.client()
	f.pass()
	for page := range 3 {
		a.Edit(page, 1)
	}
	f.pass()
	between := time.Now().Format(time.RFC3339Nano)
	b.Handle("/p0", gone)
	f.pass()

	for query, want := range map[string]string{
		"":                             "[removed changed changed changed]",
		"site=b":                       "[removed]",
		"site=a&site=b&kind=Removed":   "[removed]",
		"kind=new,changed":             "[changed changed changed]",
		"since=" + between:             "[removed]",
		"until=" + between:             "[changed changed changed]",
		"until=2001-01-01":             "[]",
		"site=&kind=&since=2001-01-01": "[removed changed changed changed]",
	} {
		f.same(query, c.list("changes", "kind", "/changes?%s", query), want)
	}

	// News that arrives between two pages neither repeats nor hides a change.
	all := c.list("changes", "id", "/changes")
	next := c.read("/changes?limit=1")["next"]
	a.Edit(0, 2)
	f.pass()
	f.same("after the cursor", c.read("/changes?limit=1&cursor=%s", next)["changes"].([]any)[0].(object)["id"], all[1])
}

func TestBadInputIsNamed(t *testing.T) {
	t.Parallel()
	_, keys := filled(t, "a", 1)
	f := newFixture(t, rig.Keys{"sites": keys})
	c := f.client()
	f.pass()
	page := "/pages/" + c.list("pages", "id", "/sites/a/pages")[0]
	for _, bad := range []struct {
		status              int
		request, body, want string
	}{
		{400, "GET /changes?limit=501", "", "from 1 to 500"},
		{400, "GET /changes?kind=edited", "", "sitewide"},
		{400, "GET /changes?since=lately", "", "2030-01-31"},
		{400, "GET /changes?cursor=x", "", "cursor"},
		{400, "GET /changes?cursor=9223372036854775807-1", "", "cursor"},
		{400, "GET /changes?site=%00", "", "UTF-8"},
		{404, "GET /changes?site=b", "", `no site "b"`},
		{404, "GET /changes/x", "", "no such change"},
		{400, "GET /search?q=-a", "", "no word"},
		{400, "GET /sites?cursor=AA", "", "cursor"},
		{404, "GET /sites/99999999999", "", "no site"},
		{400, "GET /sites/a/pages?state=gone", "", "removed"},
		{404, "GET " + page + "/versions/9223372036854775807", "", "no version"},
		{404, "GET " + page + "/diff?from=7", "", "no version 7"},
		{404, "POST /digests/1/resend", "", "no such digest"},
		{400, "POST /sites", "", "no url"},
		{400, "POST /sites", "[]", "one JSON object"},
		{400, "POST /sites", `{"url": "example.org", "shedule": "@daily"}`, `"schedule"`},
		{400, "POST /sites", `{"url": "example.org", "name": "a\u0000b"}`, "name"},
		{400, "POST /sites", `{"url": "ftp://example.org/"}`, "http"},
		{400, "POST /sites", `{"url": "example.org", "ca_file": "ca.pem"}`, "ca_file"},
		{400, "POST /sites", `{"url": "example.org", "headers": {"A": "${HOME}"}}`, "HOME"},
		{400, "POST /sites/a/ignore", `{"selector": "div["}`, "div["},
		{413, "POST /sites", `{"url": "` + strings.Repeat("x", maxBody) + `"}`, "256 KB"},
	} {
		method, path, _ := strings.Cut(bad.request, " ")
		if message := c.call(bad.status, method, path, bad.body)["error"].(string); !strings.Contains(message, bad.want) {
			t.Errorf("%s: %q does not say %q", bad.request, message, bad.want)
		}
	}
	f.get(api.Prefix+"/nothing").is(404, "openapi.json")
	f.same("Allow", f.post(api.Prefix+"/changes", nil).is(405).header.Get("Allow"), "GET")
}

func TestCredentialsAreUsedAndNeverShown(t *testing.T) {
	t.Parallel()
	site, _ := filled(t, "", 0)
	elsewhere, _ := filled(t, "", 0)
	f := newFixture(t, nil)
	c := f.client()
	c.call(201, "POST", "/sites", fmt.Sprintf(`{"name": "a", "url": %q, "Headers": {"X-Key": "s3cret"}}`, strings.Replace(site.URL, "//", "//ann:s3cret@", 1)))
	f.post("/sites/a/edit", url.Values{"name": {"a"}, "url": {site.URL}, "depth": {"1"}}).is(303)
	f.pass()
	sent := site.Requests()[len(site.Requests())-1].Header
	f.same("sent", sent.Get("X-Key")+" "+sent.Get("Authorization"), "s3cret Basic YW5uOnMzY3JldA==")
	for _, path := range []string{"/sites", "/sites/a", "/sites/a/edit", api.Prefix + "/sites", api.Prefix + "/sites/a"} {
		f.get(path).is(200).lacks("s3cret")
	}

	moved := fmt.Sprintf(`{"url": %q}`, elsewhere.URL)
	c.call(400, "PATCH", "/sites/a", moved)
	c.call(400, "POST", "/sites/a/preview", moved)
	f.same("requests elsewhere", len(elsewhere.Requests()), "0")
}
