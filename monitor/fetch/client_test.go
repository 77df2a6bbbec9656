package fetch

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"whatsnew/monitor/secret"
)

// unstarted returns a server on loopback that is closed with the test.
func unstarted(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(server.Close)
	return server
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := unstarted(t, handler)
	server.Start()
	return server.URL
}

// echo answers with the request as it arrived.
func echo(w http.ResponseWriter, r *http.Request) {
	fmt.Fprintf(w, "%s %s %s\n", r.Method, r.RequestURI, r.Proto)
	_ = r.Header.Write(w)
}

func newClient(t *testing.T, origin string, s Settings) *Client {
	t.Helper()
	pool := NewPool()
	t.Cleanup(pool.Close)
	c, err := pool.Client(origin+"/", true, s)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func do(t *testing.T, c *Client, r Request) *Response {
	t.Helper()
	response, err := c.Do(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	return response
}

func get(t *testing.T, c *Client, url string) string {
	t.Helper()
	return string(do(t, c, Request{URL: url}).Body)
}

func failure(t *testing.T, c *Client, url string) string {
	t.Helper()
	_, err := c.Do(t.Context(), Request{URL: url})
	return fmt.Sprint(err)
}

func wantAll(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("no %q in %.500q", part, got)
		}
	}
}

func wantNone(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(got, part) {
			t.Errorf("%q is in %.500q", part, got)
		}
	}
}

func TestRequestGoesOutAsWritten(t *testing.T) {
	origin := serve(t, echo)
	c := newClient(t, origin, Settings{UserAgent: "whatsnew/1.2 (+mailto:ops@example.org)"})
	const path, date = "/a%2Fb;c=d/~e$f[1]?g=%zz&h", "Mon, 7 Jan 2030 10:00:00 +0000"
	wantAll(t, string(do(t, c, Request{URL: origin + path, ETag: "W/\"\xe9\"", LastModified: date}).Body),
		"GET "+path+" ", "If-None-Match: W/\"\xe9\"", "If-Modified-Since: "+date, "User-Agent: whatsnew/1.2 (+mailto:ops@example.org)")
	wantNone(t, get(t, c, origin+"/"), "If-")
}

func TestConnectionIsKeptAcrossKindsOfAnswer(t *testing.T) {
	var connections atomic.Int32
	server := unstarted(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Asked-For", r.Header.Get("Accept-Encoding"))
		switch r.URL.Path {
		case "/same":
			w.WriteHeader(http.StatusNotModified)
		case "/moved":
			http.Redirect(w, r, "/same", http.StatusFound)
		default:
			http.NotFound(w, r)
		}
	})
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	c := newClient(t, server.URL, Settings{})
	for _, method := range []string{http.MethodGet, http.MethodHead} {
		for path, status := range map[string]int{"/same": 304, "/moved": 302, "/gone": 404} {
			r := do(t, c, Request{Method: method, URL: server.URL + path})
			if r.Status != status || r.Header.Get("Asked-For") != "gzip, br, zstd" {
				t.Errorf("%s %s: %d, %v", method, path, r.Status, r.Header)
			}
		}
	}
	if n := connections.Load(); n != 1 {
		t.Errorf("%d connections", n)
	}
}

func TestCredentialsAndTheirCookiesStayWithTheirOrigin(t *testing.T) {
	own, other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Add("Set-Cookie", "won=hunter3")
		w.Header().Add("Set-Cookie", "given=replaced")
		echo(w, r)
	}), serve(t, echo)
	settings := Settings{
		AllowPrivate: true, Username: "ann", Password: "pw",
		Headers: map[string]secret.Text{"x-key": "hunter2\n", "Cookie": "given=1"},
	}
	c := newClient(t, own, settings)
	wantAll(t, get(t, c, own+"/"), "Authorization: Basic YW5uOnB3", "X-Key: hunter2")
	wantAll(t, get(t, c, own+"/"), "Cookie: given=1; won=hunter3\r")
	wantNone(t, get(t, c, other+"/"), "Authorization", "hunter", "Cookie")
	wantNone(t, get(t, newClient(t, own, settings), own+"/"), "won")

	// The same host and port, but in the clear.
	wantNone(t, get(t, newClient(t, strings.Replace(own, "http", "https", 1), settings), own+"/"), "Authorization", "hunter")

	browser := http.Client{Transport: c}
	for origin, hasKey := range map[string]bool{own: true, other: false} {
		response, err := browser.Post(origin+"/api", "text/plain", strings.NewReader("query"))
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		wantAll(t, string(body), "POST /api", "Content-Length: 5")
		if strings.Contains(string(body), "hunter2") != hasKey {
			t.Errorf("a browser's request to %s: %s", origin, body)
		}
	}
}

func TestEverMoreCookiesKeepTheHeaderSmall(t *testing.T) {
	var n atomic.Int32
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Add("Set-Cookie", fmt.Sprintf("c%d=%0200d", n.Add(1), 0))
		fmt.Fprint(w, r.Header.Get("Cookie"))
	})
	c, sent := newClient(t, origin, Settings{}), ""
	for range 2 * maxCookies {
		sent = get(t, c, origin+"/")
	}
	if len(sent) > 8000 || !strings.HasPrefix(sent, "c1=") || len(c.own.cookies.known) > maxCookies {
		t.Errorf("%d cookies kept, %d bytes sent", len(c.own.cookies.known), len(sent))
	}
}

func TestVariablesAreOnlyOnTheWire(t *testing.T) {
	origin := serve(t, echo)
	c := newClient(t, origin, Settings{Variables: map[string]secret.Text{"KEY": "hunter2/+=", "LANG": "en"}})
	wantAll(t, get(t, c, origin+"/${LANG}/?k=${KEY}"), "GET /en/?k=hunter2/+= ")
	if got := ConcealURL(c.settings.Variables, origin+"/en/content?k=hunter2%2F%2B%3D"); got != origin+"/${LANG}/content?k=${KEY}" {
		t.Errorf("concealed as %s", got)
	}
	wantNone(t, c.reveal("http://other.example/?k=${KEY}"), "hunter2")
}

func TestBadSettingsAreNamed(t *testing.T) {
	notPEM := writeFile(t, "hunter2")
	for want, s := range map[string]Settings{
		"not a header name":       {Headers: map[string]secret.Text{"X Key": "hunter2"}},
		"holds a line break":      {Headers: map[string]secret.Text{"X-Key": "hunter2\r\nHost: a"}},
		"proxy is not an address": {Proxy: "ftp://ann:hunter2@proxy.example"},
		"ca_file: open":           {CAFile: notPEM + ".missing"},
		"is not a PEM file":       {ClientCert: notPEM},
		"without client_cert":     {ClientKey: notPEM},
		"holds no certificate":    {CAFile: writeFile(t, "-----BEGIN hunter2")},
		"its unencrypted key":     {ClientCert: writeFile(t, "-----BEGIN hunter2")},
	} {
		_, err := NewPool().Client("https://example.org/", false, s)
		wantAll(t, fmt.Sprint(err), want)
		wantNone(t, fmt.Sprint(err), "hunter2")
	}
}
