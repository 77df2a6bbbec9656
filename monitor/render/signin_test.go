package render

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"whatsnew/monitor/login"
	"whatsnew/monitor/secret"
)

// club is a transport that keeps cookies, to a site whose scripts draw a form. It counts the passwords that it gets.
func club(form string, passwords *atomic.Int32) roundTripper {
	jar, _ := cookiejar.New(nil)
	return func(request *http.Request) (*http.Response, error) {
		body, _ := io.ReadAll(request.Body)
		if strings.Contains(request.URL.String()+string(body), "horse") {
			passwords.Add(1)
		}
		w := httptest.NewRecorder()
		w.Header().Set("Content-Type", "text/html")
		switch request.URL.Path {
		case "/login":
			_, _ = w.WriteString(script("const send = to => fetch(to, {method: 'POST', body: `u=${u.value}&p=${p.value}`}).then(r => {" +
				"if (!r.ok) return show('Falsches Passwort ' + p.value); localStorage.token = 'T'; document.cookie = 'mine=C'; o.innerHTML = 'Hello' });" +
				"setTimeout(() => o.innerHTML = `" + form + "`, 700)"))
		case "/session":
			if string(body) != "u=ann&p=righthorse" {
				w.WriteHeader(http.StatusUnauthorized)
				_, _ = w.WriteString("<p>No")
				break
			}
			jar.SetCookies(request.URL, []*http.Cookie{{Name: "id", Value: "S"}})
			_, _ = w.WriteString("<p>Hello")
		case "/busy":
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			_, _ = w.WriteString(script(fmt.Sprintf(`show("%v " + localStorage.token + " " + document.cookie)`, jar.Cookies(request.URL))))
		}
		return w.Result(), nil
	}
}

func TestSignIn(t *testing.T) {
	t.Parallel()
	browser := newBrowser(t)
	const fields = `<input id=u name=u><input id=p name=p type=password><input type=password hidden>`
	scripted := func(to string) string {
		return fields + `<button type=button onclick="send('` + to + `')">Log in</button>`
	}
	for name, c := range map[string]struct {
		form      string
		password  secret.Text
		sent      int32
		want, err string
		refused   bool
	}{
		"scripts send it":        {form: scripted("/session"), password: "righthorse", sent: 1, want: "[id=S] T mine=C"},
		"Enter sends it":         {form: `<form method=post action=/session><input name=u><input name=p type=password><input type=submit hidden></form>`, password: "righthorse", sent: 1, want: "[id=S]"},
		"a wrong password":       {form: scripted("/session"), password: "wronghorse", sent: 1, err: "Falsches Passwort ••••", refused: true},
		"refused without a form": {form: `<form method=post action=/session>` + fields + `<button>Go</button></form>`, password: "wronghorse", sent: 1, err: `"No"`, refused: true},
		"an outage":              {form: scripted("/busy"), password: "righthorse", sent: 1, err: "HTTP 503"},
		"another origin":         {form: scripted("https://other.test/session"), password: "righthorse", err: "to https://other.test"},
		"a GET form":             {form: `<form>` + fields + `<button>Go</button></form>`, password: "righthorse", err: "in an address"},
		"no form":                {form: "Welcome", password: "righthorse", err: login.ErrNoForm.Error()},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var sent atomic.Int32
			via := club(c.form, &sent)
			session, err := browser.SignIn(t.Context(), login.Settings{URL: home + "login", Username: "ann", Password: c.password}, via, testTimeout)
			_, refused := errors.AsType[*login.RefusedError](err)
			if (err == nil) != (c.err == "") || !strings.Contains(fmt.Sprint(err), c.err) || refused != c.refused || sent.Load() != c.sent {
				t.Fatalf("got %v, with the password sent %d times", err, sent.Load())
			}
			if err == nil {
				page, err := browser.Load(t.Context(), home, via, Options{Timeout: testTimeout, Session: session})
				if err != nil || !strings.Contains(string(page.HTML), c.want) {
					t.Errorf("got %s, %v", page.HTML, err)
				}
			}
		})
	}
}
