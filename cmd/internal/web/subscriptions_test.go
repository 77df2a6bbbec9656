package web

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/mmcdole/gofeed/atom"

	"whatsnew/cmd/internal/rig"
	"whatsnew/cmd/internal/web/api"
	"whatsnew/store/storetest"
)

const signingSecret = "whsec_c2V2ZW4gaGVyb25zIG9uIHRoZSBoYXJib3VyIHdhbGw="

func TestSubscriptionsByTheAPI(t *testing.T) {
	t.Parallel()
	f, mail, open, hidden := withPublicSite(t)
	c, hook := f.client(), rig.NewHook(t)
	added := c.call(201, "POST", "/subscriptions", fmt.Sprintf(
		`{"Webhook": "%s/s3cret", "secret": %q, "headers": {"X-Key": "s3cret"}, "sites": ["Hidden"], "when": {"added": "."}}`, hook.URL, signingSecret))
	path := fmt.Sprint("/subscriptions/", added["id"])
	f.same("sites and secrets", []any{added["sites"], added["secrets"]}, "[[hidden] [headers secret webhook]]")
	c.call(201, "POST", "/subscriptions", `{"email": "ann@example.org"}`)
	c.call(409, "POST", "/subscriptions", `{"email": "Ann@example.org"}`)
	for _, bad := range []string{
		`{}`, `{"email": "a@example.org", "sites": "nowhere"}`, `{"webhook": "${HOME}"}`, `{"webhook": "http://127.0.0.1:1/", "template": "a.tmpl"}`,
	} {
		c.call(400, "POST", "/subscriptions", bad)
	}
	c.call(400, "PATCH", path, `{"web_hook": "http://127.0.0.1:1/"}`) // the saved headers would go there

	c.call(200, "PATCH", path, `{"name": "chat", "when": null}`)
	open.Edit(0, 1)
	hidden.Edit(0, 1)
	f.pass()
	f.same("changes posted, and mails", []int{len(hook.Changes()), len(mail.To("ann@example.org"))}, "[1 1]")
	_, counts, _ := strings.Cut(mail.To("ann@example.org")[0].Subject, ": ")
	f.same("subject", counts, "2 pages changed")
	for _, page := range []string{"/subscriptions", path + "/edit", "/deliveries", api.Prefix + "/subscriptions", api.Prefix + path} {
		f.get(page).is(200, "chat").lacks("s3cret", signingSecret)
	}

	f.submit(f.link(mail, "ann@example.org", "/unsubscribe/"), "").is(200, "That was a mistake")
	c.call(409, "POST", "/subscriptions/"+c.list("subscriptions", "id", "/subscriptions?q=ann")[0]+"/test", "")
	hook.Answer(500)
	c.call(422, "POST", path+"/test", "")
}

func TestSubscriptionFormKeepsWhatWasTyped(t *testing.T) {
	t.Parallel()
	f, _, _, hidden := withPublicSite(t)
	hook := rig.NewHook(t)
	form := url.Values{
		"webhook": {hook.URL + "/s3cret"}, "format": {"json"}, "schedule": {"sometimes"}, "sites": {"hidden"}, "health": {"on"},
		"added-0": {"."}, "below-0": {""}, "added-1": {""}, "below-1": {"39.5"},
	}
	refused := f.post("/subscriptions/new", form).is(400, "sometimes", `value="39.5"`).lacks("s3cret")
	form["webhook"], form["schedule"], form["sealed"] = nil, nil, []string{refused.attribute("[name=sealed]", "value")}
	f.post("/subscriptions/new", form).is(303)
	edit := "/" + f.get("/subscriptions").is(200, "hidden").attribute(`a[href$="/edit"]`, "href")
	opened := f.get(edit).is(200, `value="39.5"`, `value="hidden" checked`).lacks("s3cret")

	form = url.Values{"revision": {opened.attribute("[name=revision]", "value")}, "name": {"chat"}}
	f.post(edit, form).is(303)
	f.post(edit, form).is(409, "edited after the form was opened")
	hidden.Edit(0, 1)
	f.pass()
	f.same("changes at the address that was entered first", len(hook.Changes()), "1")
}

func TestDeliveriesAreRetriedAndDiscarded(t *testing.T) {
	t.Parallel()
	f, _, open, _ := withPublicSite(t)
	c, hook := f.client(), rig.NewHook(t)
	f.reload(rig.Keys{"subscriptions": rig.Keys{"webhook": hook.URL}})
	hook.Answer(500)
	open.Edit(0, 1)
	f.pass()
	tryNow := "/" + f.get("/deliveries").is(200, "Resend all").attribute(`[formaction*="/retry"]`, "formaction")
	hook.Answer(200)
	f.post("/deliveries/resend", nil).is(303)
	f.pass()
	posts := len(hook.Posts())
	f.post(tryNow, nil).is(409, "sent meanwhile")
	f.post("/deliveries/resend", nil).is(409, "No digest is waiting")
	f.pass()
	f.same("further posts", len(hook.Posts())-posts, "0")

	hook.Answer(410)
	open.Edit(0, 2)
	f.pass()
	f.post("/"+f.get("/deliveries").attribute(`[formaction*="/discard"]`, "formaction"), nil).is(303)
	f.same("digests", c.list("digests", "state", "/digests"), "[sent]")
}

func (f *fixture) readFeed(a answer) *atom.Feed {
	f.t.Helper()
	feed, err := new(atom.Parser).Parse(strings.NewReader(a.is(200).body))
	f.must(err)
	return feed
}

func TestFeedIsPagedAndLinksToEachChange(t *testing.T) {
	t.Parallel()
	f, _, open, _ := withPublicSite(t)
	for revision := 1; revision <= 5; revision++ {
		open.Edit(0, revision)
		f.pass()
	}
	seen, pages := map[string]bool{}, 0
	for next := "/feed.atom?limit=2"; next != ""; pages++ {
		feed := f.readFeed(f.open(next))
		next = ""
		for _, link := range feed.Links {
			if link.Rel == "next" {
				next = link.Href
			}
		}
		for _, entry := range feed.Entries {
			seen[entry.ID] = true
			f.open(entry.Links[0].Href).is(200, "<ins>")
		}
	}
	f.same("entries and pages", []int{len(seen), pages}, "[5 3]")
}

func TestWhatThePublicSeesIsDecidedWhenItAsks(t *testing.T) {
	t.Parallel()
	f, mail, open, hidden := withPublicSite(t)
	sites := func(openIsPublic, hiddenIsPublic bool) rig.Keys {
		return rig.Keys{"sites": []rig.Keys{
			{"name": "open", "url": open.URL + "/", "public": openIsPublic, "fail_after": 1},
			{"name": "hidden", "url": hidden.URL + "/", "public": hiddenIsPublic},
		}}
	}
	entries := func() int { return len(f.readFeed(f.open("/feed.atom")).Entries) }
	f.reload(rig.Keys{"subscriptions": rig.Keys{"email": "team@example.org", "sites": "open"}})
	f.submit(f.signUp(mail, "ann@example.org", "open"), "").is(200)
	open.Edit(0, 1)
	hidden.Edit(0, 1)
	f.pass()
	links := []string{f.link(mail, "ann@example.org", "/change/"), f.readFeed(f.open("/feed.atom")).Entries[0].Links[0].Href}
	trusted := f.link(mail, "team@example.org", "/change/")
	expect := func(state string, visible int) {
		t.Helper()
		f.same(state+": entries", entries(), fmt.Sprint(visible))
		for _, link := range links {
			f.open(link).is(map[int]int{0: 404, 1: 200}[visible])
		}
		f.open(trusted).is(200)
	}

	f.reload(sites(true, true))
	expect("another site with a private past is made public", 1)
	open.Handle("/", gone)
	f.pass()
	f.get("/feed.atom").is(200, "Failing")
	expect("the site fails", 1)
	for _, table := range []string{"changes", "pages"} {
		storetest.Exec(t, f.database, `UPDATE `+table+` SET noindex = true`)
		expect("noindex in "+table, 0)
		storetest.Exec(t, f.database, `UPDATE `+table+` SET noindex = false`)
	}
	f.reload(sites(false, false))
	expect("made private", 0)
	f.reload(sites(true, false))
	expect("public again", 1)
	f.reload(rig.Keys{"sites": rig.Keys{"name": "hidden", "url": hidden.URL + "/"}})
	expect("taken out of the file", 0)
	f.open("/subscribe").is(404)
}

func TestSubscriptionPagesInChromium(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	f, mail, open, _ := withPublicSite(t)
	root, hook := behindProxy(f), rig.NewHook(t)
	b.load(chromedp.Navigate(root+"subscriptions"), "Sign in")
	b.evaluate(fmt.Sprintf("document.querySelector('#token').value = %q", token))
	b.press("Sign in", "Nobody gets digests yet")

	b.press("Add a subscription", "Email address")
	b.enter("Email address", "ann@example.org")
	b.enter("Schedule", "0 8 * * MON")
	b.press("Add the subscription", "is added", "All sites")
	b.press("Test", "The sample was sent")
	f.same("samples", len(mail.To("ann@example.org")), "1")
	b.press("Edit", "Edit the subscription")
	f.same("schedule", b.evaluate(`document.querySelector("#schedule").value`), "0 8 * * MON")
	b.press("Remove this", "will get no more")
	b.press("Remove it", "is removed")

	b.do(chromedp.EmulateViewport(360, 740))
	b.press("Add a subscription")
	b.press("Webhook or chat", "Webhook address")
	b.enter("Webhook address", hook.URL)
	b.enter("open", " ")
	b.press("Add the subscription", "is added", "open")
	hook.Answer(500)
	b.press("Test", "HTTP 500")
	open.Edit(0, 1)
	f.pass()
	b.press("Log", "HTTP 500")
	b.press("Resend all", "tried again")
	b.press("Discard", "is discarded")
}
