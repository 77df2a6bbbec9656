package web

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"whatsnew/cmd/internal/rig"
	"whatsnew/notify/email"
	"whatsnew/notify/mailtest"
)

// browser is a person at Chromium.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) *browser {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("this test needs Chromium, and there is none on PATH")
	} else if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*rig.Patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.WindowSize(1200, 900))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return &browser{t, ctx}
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *browser) evaluate(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		b.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// load does what leads to another page, which must show each text and fit its window.
func (b *browser) load(step chromedp.Action[chromedp.Void], texts ...string) {
	b.t.Helper()
	if _, err := chromedp.RunResponse(b.ctx, step); err != nil {
		b.t.Fatal(err)
	}
	shown := b.evaluate("document.body.innerText")
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			b.t.Fatalf("%s does not show %q:\n%s", b.evaluate("location"), text, shown)
		}
	}
	const sound = `[document.documentElement.scrollWidth <= innerWidth,
		[...document.styleSheets].every(sheet => sheet.cssRules.length > 0) && document.styleSheets.length > 0]`
	if got := b.evaluate(sound); got != "true,true" {
		b.t.Errorf("%s fits its window, and has its styles: %s", b.evaluate("location"), got)
	}
}

// focus finds the first link, button, summary or label with a text.
func (b *browser) focus(text string) {
	b.t.Helper()
	b.evaluate(fmt.Sprintf(`(e => (e.control ?? e).focus())([...document.querySelectorAll("a, button, summary, label")].find(e => e.innerText.trim().startsWith(%q)))`, text))
}

// press uses a link or a button, by the keyboard.
func (b *browser) press(text string, shown ...string) {
	b.t.Helper()
	b.focus(text)
	b.load(chromedp.KeyEvent(kb.Enter), shown...)
}

func (b *browser) enter(label, keys string) {
	b.t.Helper()
	b.focus(label)
	b.do(chromedp.KeyEvent(keys))
}

// behindProxy returns the address of a reverse proxy that serves f under a prefix, which it takes off.
func behindProxy(f *fixture) string {
	target, err := url.Parse(f.url)
	f.must(err)
	mux := http.NewServeMux()
	mux.Handle("/tools/news/", http.StripPrefix("/tools/news", &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) },
		ModifyResponse: func(r *http.Response) error {
			r.Header.Del("Refresh") // it would reload the page under the test
			return nil
		},
	}))
	proxy := httptest.NewServer(mux)
	f.t.Cleanup(proxy.Close)
	return proxy.URL + "/tools/news/"
}

func TestInChromium(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	site, mail, hook := rig.NewSite(t), mailtest.New(t, email.NoTLS), rig.NewHook(t)
	publish := func(fee, offer string) {
		site.File("/", "text/html", `<title>Fees</title><main><h1>Fees</h1><p>`+rig.Sentence(0, 0)+`<p>A ticket costs `+fee+` euros.<p id="offer">Today we suggest `+offer+`.</main>`)
	}
	f := newFixture(t, rig.Keys{"smtp": smtpKeys(mail), "subscriptions": rig.Keys{"name": "chat", "webhook": hook.URL}})
	root := behindProxy(f)

	t.Log("signing in")
	b.load(chromedp.Navigate(root+"sites"), "Sign in")
	b.enter("Token", "wrong")
	b.press("Sign in", "not the token")
	b.evaluate(fmt.Sprintf("document.querySelector('#token').value = %q", token))
	b.press("Sign in", "Watch your first site")

	t.Log("adding a site")
	publish("ten", "the herons")
	b.load(chromedp.Navigate(root+"sites/new?url="+site.URL), "Add a site")
	b.enter("Name", "zoo")
	b.enter("Public", " ")
	b.press("Preview the text", "A ticket costs ten euros.")
	b.press("Ignore this", "The text “Fees” is ignored")
	b.press("Save the site like this", "The site is added", "Ignores the text “Fees”")
	b.press("Undo", "That rule is undone")
	f.pass()

	t.Log("reading a change, and ignoring a part")
	publish("ten", "the otters")
	f.pass()
	b.press("Changes", "Today", "otters")
	b.press("Fees", "Version 1 → 2")
	b.press("Side by side", "Today we suggest the herons.", "Today we suggest the otters.")
	b.press("Ignore this part", "on 1 of the", "Today we suggest the otters.", "#offer")
	b.press("Ignore it", "ignored from now on", "Ignores the part named “offer”")
	publish("ten", "the lions")
	f.pass()
	publish("twelve", "the lions")
	f.pass()
	f.same("changes", len(hook.Changes()), "2")

	t.Log("searching, and comparing two versions, on a phone")
	b.do(chromedp.EmulateViewport(360, 740))
	b.load(chromedp.Navigate(root+"search?q=tickets"), "costs twelve")
	b.press("Fees", "Version 4", "costs twelve")
	b.press("History", "Versions")
	b.evaluate(`document.querySelector("[name=from][value='1']").click()`)
	b.press("Compare", "Version 1 →", "twelve")

	t.Log("pausing, checking and sending again")
	b.press("zoo", "Activity", "2 changes")
	b.press("Pause", "Resume", "is paused")
	b.press("Check now", "under way")
	b.press("Deliveries", "chat")
	b.press("Resend", "sent again")
	f.pass()
	f.same("posts", len(hook.Posts()), "3")
	b.press("Sign out", "Token")

	t.Log("subscribing and leaving")
	b.press("Subscribe", "zoo")
	b.enter("Your email", "a@example.org")
	b.press("Subscribe", "Check your mail")
	b.load(chromedp.Navigate(f.link(mail, "a@example.org", "/confirm/")), "once a day")
	b.press("Confirm", "You are subscribed")
	b.press("Change your choices", "How often")
	b.enter("Once a week", " ")
	b.press("Save", "Saved")
	f.same("schedule", b.evaluate(`document.querySelector("[name=schedule]:checked").value`), "weekly")
	b.press("Unsubscribe", "Unsubscribe?")
	b.press("Unsubscribe", "You are unsubscribed")
}
