package render

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const testTimeout = 60 * time.Second

// needChromium skips a test where there is no browser, except in CI.
func needChromium(t *testing.T) {
	t.Helper()
	if _, err := find(""); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
}

func newBrowser(t *testing.T) *Browser {
	t.Helper()
	needChromium(t)
	browser := New("")
	t.Cleanup(browser.Close)
	return browser
}

// site is a RoundTripper that serves files by URL, and so needs no network.
type site struct {
	files map[string]string

	mu       sync.Mutex
	requests []string
}

func (s *site) RoundTrip(request *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(request.Body)
	s.mu.Lock()
	s.requests = append(s.requests, request.Method+" "+request.URL.String())
	s.mu.Unlock()

	w := httptest.NewRecorder()
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.Header().Set("Access-Control-Allow-Headers", "*")
	file, ok := s.files[request.URL.String()]
	switch path := request.URL.Path; {
	case path == "/echo":
		fmt.Fprintf(w, "%s %s cookie=%s agent=%s", request.Method, body, request.Header.Get("Cookie"), request.Header.Get("User-Agent"))
	case path == "/hang":
		<-request.Context().Done()
		return nil, request.Context().Err()
	case path == "/busy":
		w.WriteHeader(http.StatusServiceUnavailable)
	case path == "/empty":
		w.WriteHeader(http.StatusNoContent)
	case path == "/moved":
		w.Header().Set("Set-Cookie", "hop=1")
		http.Redirect(w, request, "/echo", http.StatusFound)
	case !ok:
		w.WriteHeader(http.StatusNotFound)
	case strings.HasSuffix(path, ".js"):
		w.Header().Set("Content-Type", "text/javascript")
	default:
		w.Header().Set("Content-Type", "text/html")
	}
	_, _ = w.WriteString(file)
	return w.Result(), nil
}

func (s *site) asked() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

const home = "https://app.test/"

func script(code string) string {
	return `<!doctype html><title>App</title><p id=o></p><script>const show = t => o.append(t);` + code + `</script>`
}

func TestLoad(t *testing.T) {
	t.Parallel()
	browser := newBrowser(t)
	const text = `.then(r => r.text()).then(show)`
	for name, c := range map[string]struct {
		page, waitFor string
		files         map[string]string
		timeout       time.Duration
		steps         []Step
		want, not     string
		err           string
	}{
		"data from a script":       {page: script(`fetch("/price")` + text), files: map[string]string{home + "price": "30 euros"}, want: "30 euros", not: "<script"},
		"a POST to another origin": {page: script(`fetch("https://api.test/echo", {method: "POST", body: "query", headers: {"X-Key": "1"}})` + text), want: "POST query cookie= agent=<"},
		"a redirect with a cookie": {page: script(`fetch("/moved")` + text), want: "cookie=hop=1"},
		"an empty answer":          {page: script(`fetch("/empty").then(r => show("status " + r.status))`), want: "status 204"},
		"a worker": {
			page:    script(`new Worker("/w.js").onmessage = e => { show(e.data); o.className = "done" }`),
			files:   map[string]string{home + "w.js": `fetch("/price").then(r => r.text()).then(t => postMessage(t))`, home + "price": "31 euros"},
			waitFor: ".done", want: "31 euros",
		},
		"late content":       {page: script(`setTimeout(() => o.innerHTML = "<b>late</b>", 1200)`), waitFor: "#o b", want: "<b>late</b>"},
		"shadow trees":       {page: script(`o.append("light"); o.attachShadow({mode: "open"}).innerHTML = "<i>dark <slot></slot></i>"`), waitFor: "i", want: "<i>dark <slot>light</slot></i>"},
		"another encoding":   {page: "<meta charset=iso-8859-1><p>caf\xe9<noscript>Enable scripts</noscript>", want: `<meta charset="utf-8"></head><body><p>café</p>`},
		"a dialog":           {page: script(`alert("hello"); show("after")`), want: "after"},
		"tampered built-ins": {page: script(`Document.prototype.importNode = JSON.stringify = null; show("still")`), want: "still"},
		"endless polling":    {page: script(`show("live"); setInterval(() => fetch("/echo?" + Math.random()), 200)`), want: "live"},
		"a script's redirect": {
			page: script(`location.replace("/en/")`), files: map[string]string{home + "en/": "<p>English"},
			want: `<base href="https://app.test/en/"></head><body><p>English`,
		},
		"a failure that wait_for allows": {page: script(`fetch("/busy").then(() => o.className = "done")`), waitFor: ".done", want: `class="done"`},
		"the state of controls": {
			page: `<input id=a><input id=b type=checkbox><select id=c><option selected>S<option>M</select><textarea id=d>old</textarea>` +
				`<script>a.value = 5; b.checked = true; c.value = "M"; d.value = "new"</script>`,
			want: `value="5"><input id="b" type="checkbox" checked=""><select id="c"><option>S</option><option selected="">M</option></select><textarea id="d">new<`,
		},
		"steps": {
			page: `<div id=wall style="position:fixed;inset:0;background:#fff"><button onclick="event.isTrusted && wall.remove()">OK</button></div>` +
				`<input id=q value=old oninput="show(q.value.length + ',')"><select onchange="show(this.value + ',')"><option>S<option value=m>Medium</select>` +
				`<div style="height:4000px"></div>` + script(`onscroll = () => { onscroll = null; setTimeout(() => o.innerHTML += "<b>more</b>", 900) }`),
			steps: []Step{{Click, "#wall button", ""}, {Fill, "//input", "s3cret"}, {Fill, "select", "Medium"}, {Scroll, "end", ""}, {Wait, "#o b", ""}},
			want:  "6,m,<b>more</b>", not: "s3cret",
		},
		"a click that submits": {
			page:  `<form method=post action=/echo><input name=q><button>Go</button></form>`,
			steps: []Step{{Fill, "input", "tea"}, {Click, "button", ""}}, want: "POST q=tea",
		},
		"a form that submits itself": {page: `<form method=post action=/echo>stays</form><script>onload = () => document.forms[0].submit()</script>`, want: "stays"},

		"a step that finds nothing": {page: "<p>", steps: []Step{{Fill, "#gone", "s3cret"}}, timeout: 8 * time.Second, err: "step 1 (`fill: #gone`) failed: nothing matches"},
		"a step's bad selector":     {page: "<p>x", steps: []Step{{Wait, "p", ""}, {Click, "p[", ""}}, err: "step 2 (`click: p[`) failed: that is not"},
		"a redirect elsewhere":      {page: script(`location = "https://login.test/?secret"`), err: "sends the browser on to https://login.test"},
		"a redirect to a 404":       {page: script(`location = "/gone"`), err: "HTTP 404 for /gone"},
		"data that fails":           {page: script(`fetch("/busy")`), err: "/busy got HTTP 503"},
		"a bad selector":            {page: script(""), waitFor: "p[", err: "not a CSS selector"},
		"an endless loop":           {page: script(`for (;;);`), timeout: time.Second, err: "did not finish loading in 1s"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			via := &site{files: map[string]string{home: c.page}}
			for url, file := range c.files {
				via.files[url] = file
			}
			if c.timeout == 0 {
				c.timeout = testTimeout
			}
			page, err := browser.Load(t.Context(), home, via, Options{WaitFor: c.waitFor, Timeout: c.timeout, Steps: c.steps})
			if c.err != "" {
				if err == nil || !strings.Contains(err.Error(), c.err) {
					t.Fatalf("got error %v, want %q", err, c.err)
				}
				return
			}
			if err != nil || !strings.Contains(string(page.HTML), c.want) || c.not != "" && strings.Contains(string(page.HTML), c.not) {
				t.Fatalf("got %s, %v; want %q without %q; requests: %q", page.HTML, err, c.want, c.not, via.asked())
			}
		})
	}

	t.Run("loads share nothing", func(t *testing.T) {
		t.Parallel()
		via := &site{files: map[string]string{home: script(`show("[" + document.cookie + localStorage.length + "]");
			document.cookie = "a=1; max-age=999"; localStorage.a = 1`)}}
		for range 2 {
			if page, err := browser.Load(t.Context(), home, via, Options{Timeout: testTimeout}); err != nil ||
				!strings.Contains(string(page.HTML), "[0]") {
				t.Fatalf("got %s, %v", page.HTML, err)
			}
		}
	})

	t.Run("a cancelled load", func(t *testing.T) {
		t.Parallel()
		ctx, cancel := context.WithCancel(t.Context())
		via := roundTripper(func(request *http.Request) (*http.Response, error) {
			cancel()
			return new(site).RoundTrip(request)
		})
		if _, err := browser.Load(ctx, home+"hang", via, Options{Timeout: testTimeout}); err != context.Canceled { //nolint:errorlint // it must not be wrapped as a broken browser
			t.Fatalf("got %v", err)
		}
	})
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func TestBrowserHasNoNetworkOfItsOwn(t *testing.T) {
	t.Parallel()
	browser := newBrowser(t)
	var reached atomic.Int32
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(net.Conn, http.ConnState) { reached.Add(1) }
	server.Start()
	defer server.Close()

	// As a page on loopback, it is free of the browser's own rules for private addresses.
	const page = "http://localhost/"
	target := `const target = "` + server.URL + `/";`
	via := &site{files: map[string]string{
		page + "sw.js": target + `fetch(target)`,
		page: script(target + `
			o.innerHTML = '<link rel=preconnect href=@><link rel=prefetch href=@><img src=@><iframe src=@></iframe>'.replaceAll("@", target);
			navigator.sendBeacon(target); new EventSource(target); window.open(target);
			const socket = new Promise(done => new WebSocket(target.replace("http", "ws")).onclose = done);
			Promise.allSettled([socket, fetch(target), navigator.serviceWorker.register("/sw.js")]).then(() => o.className = "done")`),
	}}
	if _, err := browser.Load(t.Context(), page, via, Options{WaitFor: ".done", Timeout: testTimeout}); err != nil || reached.Load() > 0 {
		t.Errorf("the error is %v, and the server saw %d signs of connections", err, reached.Load())
	}
}

func TestSettingThatNamesNoProgram(t *testing.T) {
	browser := New("/nonexistent/chromium")
	defer browser.Close()
	if _, err := browser.Load(t.Context(), home, &site{}, Options{Timeout: testTimeout}); err == nil || !strings.Contains(err.Error(), "the setting `chromium`") {
		t.Errorf("the error is %v", err)
	}
}
