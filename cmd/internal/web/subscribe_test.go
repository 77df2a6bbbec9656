package web

import (
	"fmt"
	"net/url"
	"regexp"
	"testing"

	"whatsnew/cmd/internal/rig"
	"whatsnew/notify/email"
	"whatsnew/notify/mailtest"
)

func smtpKeys(mail *mailtest.Server) rig.Keys {
	return rig.Keys{"host": mail.Settings.Host, "port": mail.Settings.Port, "tls": "none", "from": "news@example.org", "min_gap": "0s"}
}

// withPublicSite returns a server with the public site "open" and the private one "hidden".
func withPublicSite(t *testing.T) (f *fixture, mail *mailtest.Server, open, hidden *rig.Site) {
	open, openKeys := filled(t, "open", 2)
	hidden, hiddenKeys := filled(t, "hidden", 2)
	openKeys["public"] = true
	mail = mailtest.New(t, email.NoTLS)
	f = newFixture(t, rig.Keys{"sites": []rig.Keys{openKeys, hiddenKeys}, "smtp": smtpKeys(mail)})
	f.pass()
	return f, mail, open, hidden
}

// link returns the first link to one of our paths in the latest mail to an address.
func (f *fixture) link(mail *mailtest.Server, address, path string) string {
	f.t.Helper()
	rig.Until(f.t, "a mail to "+address, func() bool { return len(mail.To(address)) > 0 })
	texts := mail.To(address)
	link := regexp.MustCompile(regexp.QuoteMeta(f.url+path) + `[\w.~-]+`).FindString(texts[len(texts)-1].Text)
	if link == "" {
		f.t.Fatalf("no link to %s in\n%s", path, texts[len(texts)-1].Text)
	}
	return link
}

// signUp returns the link that confirms.
func (f *fixture) signUp(mail *mailtest.Server, address, site string) string {
	f.t.Helper()
	f.submit("/subscribe", url.Values{"email": {address}, "sites": {site}, "schedule": {"immediate"}}.Encode()).is(200, "Check your mail")
	return f.link(mail, address, "/confirm/")
}

func TestOnlyPostActs(t *testing.T) {
	t.Parallel()
	f, mail, open, hidden := withPublicSite(t)
	const ann = "ann@example.org"
	digests := func(revision int) int {
		before := len(mail.To(ann))
		open.Edit(0, revision)
		hidden.Edit(1, revision)
		f.pass()
		return len(mail.To(ann)) - before
	}
	confirm := f.signUp(mail, ann, "open")
	f.open(confirm).is(200, "Confirm your subscription").lacks("hidden")
	f.same("before confirming", digests(1), "0")
	f.submit(confirm, "").is(200, "You are subscribed")
	f.same("after confirming", digests(2), "1")

	// The link in a digest opens its change, and leads to nothing else.
	f.open(f.link(mail, ann, "/change/")+"?whole=true&minor=true").is(200, "<ins>").lacks("hidden", "sites/", "pages/", "<form")
	f.open("/change/1").is(404)

	leave := f.link(mail, ann, "/unsubscribe/")
	f.open(leave).is(200, "Unsubscribe?")
	f.same("after looking", digests(3), "1")
	for range 2 {
		f.ask("POST", leave, "List-Unsubscribe=One-Click", "Origin", "https://mail.example.org", "Sec-Fetch-Site", "cross-site").is(200, "You are unsubscribed")
	}
	f.same("after leaving", digests(4), "0")
}

func TestAddressFromTheFileLeavesAndComesBack(t *testing.T) {
	t.Parallel()
	f, mail, _, hidden := withPublicSite(t)
	f.reload(rig.Keys{"subscriptions": rig.Keys{"email": "bob@example.org"}})
	hidden.Edit(0, 1)
	f.pass()
	leave := f.link(mail, "bob@example.org", "/unsubscribe/")
	f.submit(leave, "").is(200, "That was a mistake")
	f.get("/subscriptions").is(200, "unsubscribed")
	f.submit(leave, "undo=true").is(303)
	f.get("/subscriptions").is(200, "active")
}

func TestTheFormGivesNothingAway(t *testing.T) {
	t.Parallel()
	f, mail, _, _ := withPublicSite(t)
	f.open("/subscribe").is(200, "open").lacks("hidden")
	ask := func(address, site string) answer { return f.submit("/subscribe", "email="+address+"&sites="+site) }
	if private, unknown := ask("a@example.org", "hidden").is(400), ask("a@example.org", "unknown"); private.body != unknown.body {
		t.Error("a private site is told from one that does not exist")
	}
	ask("a@example.org", "open&sites=hidden").is(400)
	ask("not+an+address", "open").is(400, "not an address")
	f.submit("/subscribe", "email=a@example.org").is(400)

	confirmed := f.submit(f.signUp(mail, "ann@example.org", "open"), "").is(200)
	if known, unknown := ask("ann@example.org", "open").is(200), ask("bob@example.org", "open"); known.body != unknown.body {
		t.Error("a subscriber is told from a stranger")
	}
	manage := confirmed.attribute(`a[href*="/manage/"]`, "href")
	f.submit(manage, "sites=hidden&schedule=daily").is(400).lacks("hidden")
}

func TestTheFormFloodsNobody(t *testing.T) {
	t.Parallel()
	f, mail, _, _ := withPublicSite(t)
	for range 30 {
		f.signUp(mail, "ann@example.org", "open")
	}
	for i := range 19 {
		f.signUp(mail, fmt.Sprintf("reader%d@example.org", i), "open")
	}
	f.submit("/subscribe", "email=last@example.org&sites=open").is(429)
	f.same("mails to one address", len(mail.To("ann@example.org")), "1")
}

func TestNoFormWithoutAPublicSite(t *testing.T) {
	t.Parallel()
	_, keys := filled(t, "hidden", 0)
	f := newFixture(t, rig.Keys{"sites": keys})
	f.open("/subscribe").is(404)
	f.submit("/subscribe", "email=a@example.org&sites=hidden").is(404)
	f.open("/sign-in").is(200).lacks("Subscribe")
}
