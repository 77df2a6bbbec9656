package login

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"whatsnew/monitor/secret"
)

const (
	fields = `<input name=u><input type=password name=p>`
	plain  = `<form method=post>` + fields + `</form>`
)

var ann = Settings{URL: "https://club.test/in/login", Username: "ann", Password: "cörrect horse"}

// scripted answers with responses in turn, then with an empty page, and lists the requests.
func scripted(requests *[]string, responses ...Response) Do {
	return func(_ context.Context, r Request) (Response, error) {
		*requests = append(*requests, strings.TrimSpace(r.Method+" "+r.URL+" "+string(r.Body)))
		if len(*requests) > len(responses) {
			return ok(""), nil
		}
		return responses[len(*requests)-1], nil
	}
}

func ok(body string) Response { return Response{Status: http.StatusOK, Body: []byte(body)} }

func redirect(status int, to string) Response {
	return Response{Status: status, Header: http.Header{"Location": {to}}}
}

func TestWhatIsSubmitted(t *testing.T) {
	const filled = "u=ann&p=c%C3%B6rrect+horse"
	for name, c := range map[string]struct {
		page, want string
		fields     map[string]secret.Text
	}{
		"among other forms": {
			page: `<form action=/search><input name=q></form><form method=post action=/a><input name=n>` + fields + `</form>` +
				`<form method=post action=/b>` + fields + `<input type=password name=again></form><form method=POST action=c>` + fields + `</form>`,
			want: "/in/c " + filled,
		},
		"as a browser would": {
			page: `<base href=/x/><form method=post action=go id=f><input type=hidden name=t value="a+b"><input name=trap hidden>` + fields +
				`<input type=checkbox name=no><input type=checkbox name=yes checked><input name=off disabled><select name=s><option>1<option selected>2</select>` +
				`<button type=button name=eye></button><button name=do value=in></button><button name=other></button></form><input form=f name=late value=1>`,
			want: "/x/go t=a%2Bb&trap=&" + filled + "&yes=on&s=2&do=in&late=1",
		},
		"further fields": {
			page:   `<form method=post><input name=u><input name=realm><input type=password name=p><input type=password name=pin></form>`,
			fields: map[string]secret.Text{"realm": "staff", "pin": "1234", "extra": "1"},
			want:   "/in/login u=ann&realm=staff&p=c%C3%B6rrect+horse&pin=1234&extra=1",
		},
		"a form in a table": {page: `<table><form method=post><tr><td>` + fields + `<input type=image></td></tr></form></table>`, want: "/in/login " + filled + "&x=0&y=0"},
		"a password alone":  {page: `<form method=post accept-charset=latin1><input type=password name=p></form>`, want: "/in/login p=c%F6rrect+horse"},
	} {
		var requests []string
		settings := ann
		settings.Fields = c.fields
		if err := SignIn(t.Context(), settings, scripted(&requests, ok(c.page))); err != nil ||
			requests[1] != "POST https://club.test"+c.want {
			t.Errorf("%s: sent %q, %v", name, requests, err)
		}
	}
}

func TestOtherFormsAreNotSignInForms(t *testing.T) {
	for _, page := range []string{
		`<form><input name=q></form>`,
		`<form action=/register>` + fields + `</form>`,
		`<form><input name=u><input type=password autocomplete=new-password></form>`,
		`<form><input type=password name=old><input type=password name=new></form>`,
		`<form action=/account/delete><input type=password autocomplete=current-password></form>`,
		`<template>` + plain + `</template>`,
	} {
		if document, _ := html.Parse(strings.NewReader(page)); HasForm(document) {
			t.Errorf("%s is taken for one", page)
		}
	}
}

func TestOutcomes(t *testing.T) {
	for name, c := range map[string]struct {
		responses []Response
		posts     int
		err       string
		refused   bool
	}{
		"a redirect":          {responses: []Response{ok(plain), redirect(303, "/")}, posts: 1},
		"to a missing page":   {responses: []Response{ok(plain), redirect(302, "/start"), {Status: 404}}, posts: 1},
		"307 on the origin":   {responses: []Response{ok(plain), redirect(307, "/again")}, posts: 2},
		"the form again":      {[]Response{ok(plain), ok(`<p>12:00<p role=alert><b>cörrect horse</b> ist falsch.</p>` + plain)}, 1, `"•••• ist falsch."`, true},
		"back to the form":    {[]Response{ok(plain), redirect(302, "?failed"), ok(plain)}, 1, "refused", true},
		"401":                 {[]Response{ok(plain), {Status: 401, Body: []byte("No.")}}, 1, `"No."`, true},
		"an outage":           {[]Response{ok(plain), {Status: 503, Body: []byte(plain)}}, 1, "HTTP 503", false},
		"a GET form":          {[]Response{ok("<form>" + fields)}, 0, "POST", false},
		"no form":             {[]Response{ok("<div id=app>")}, 0, "`render: true`", false},
		"a foreign action":    {[]Response{ok(`<form method=post action="//other.test/">` + fields)}, 0, "https://other.test", false},
		"a foreign page":      {[]Response{redirect(302, "https://club.test:8443/"), ok(plain)}, 0, "its own origin", false},
		"an http action":      {[]Response{ok(`<form method=post action="http://club.test/">` + fields)}, 0, "http://club.test", false},
		"308 to http":         {[]Response{ok(plain), redirect(308, "http://club.test/")}, 1, "http://club.test", false},
		"307 to another host": {[]Response{ok(plain), redirect(307, "https://other.test/")}, 1, "https://other.test", false},
		"a password echoed":   {[]Response{ok(plain), redirect(302, "/?p=c%C3%B6rrect+horse")}, 1, "holds the password", false},
	} {
		var requests []string
		err := SignIn(t.Context(), ann, scripted(&requests, c.responses...))
		_, refused := errors.AsType[*RefusedError](err)
		if (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) || refused != c.refused {
			t.Errorf("%s: got %v", name, err)
		}
		if strings.Count(strings.Join(requests, " "), "horse") != c.posts {
			t.Errorf("%s: sent %q", name, requests)
		}
	}
}

// newDo makes real requests.
func newDo() Do {
	jar, _ := cookiejar.New(nil)
	client := http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return func(ctx context.Context, r Request) (Response, error) {
		request, _ := http.NewRequestWithContext(ctx, r.Method, r.URL, strings.NewReader(string(r.Body)))
		if r.Header != nil {
			request.Header = r.Header
		}
		response, err := client.Do(request)
		if err != nil {
			return Response{}, err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		return Response{response.StatusCode, response.Header, body}, err
	}
}

func TestMultipartFormOnAServer(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		isOwn := r.Header.Get("Origin") == "http://"+r.Host && r.Referer() != ""
		if !isOwn || r.ParseMultipartForm(1<<20) != nil || r.FormValue("p") != ann.Password.Reveal() {
			_, _ = io.WriteString(w, `<form method=post enctype=multipart/form-data>`+fields)
		}
	}))
	defer server.Close()
	settings := ann
	settings.URL = server.URL
	if err := SignIn(t.Context(), settings, newDo()); err != nil {
		t.Error(err)
	}
}

func FuzzPasswordStaysOnItsOrigin(f *testing.F) {
	f.Add(`<base href=//other.test><form method=post action=x>`+fields+`<button formaction=/y>`, "/z")
	f.Fuzz(func(t *testing.T, page, location string) {
		var requests []string
		_ = SignIn(t.Context(), ann, scripted(&requests, ok(page), redirect(307, location)))
		for _, request := range requests {
			if parts := strings.Fields(request); parts[0] == http.MethodPost && !strings.Contains(parts[1], "club.test/") {
				t.Errorf("sent %s", request)
			}
		}
	})
}
