package visit

import (
	"net/http"
	"testing"

	"whatsnew/monitor/discover"
	"whatsnew/monitor/scope"
)

func TestSuspect(t *testing.T) {
	suspect := func(header http.Header, body string) Suspicion {
		return Suspect(http.StatusOK, header, discover.Scan("https://example.org/a", "text/html; charset=utf-8", []byte(body), scope.NewResolver()))
	}
	template := `<nav><a href="/">Home</a></nav><footer>` + paragraphs(8) + "</footer>"
	for body, want := range map[string]Suspicion{
		"<title>Just a moment...</title><p>Enable JavaScript and cookies to continue":   Challenge,
		"<title>example.org</title><p>Verifying you are human. This may take a moment.": Challenge,
		"<title>Just a moment in the harbour</title>" + paragraphs(10):                  None,
		"<title>Just a moment with Ann</title><p>An interview.":                         None,
		"<title>Access denied: the fight for the quay</title><p>A film.":                None,

		"<title>Page not found | Harbour</title>" + template:                             Soft404,
		"<title>Harbour – 404</title>" + template:                                        Soft404,
		"<title>Seite nicht gefunden</title><p>Leider.":                                  Soft404,
		"<title>Harbour</title><h1>Not Found</h1>":                                       Soft404,
		"<title>Harbour</title><p>Sorry, the page you are looking for does not exist.":   Soft404,
		"<title>Harbour</title><nav>Home About</nav><h1>Page not found</h1><p>Try again": Soft404,
		"<title>404 Not Found - HTTP</title>" + paragraphs(12):                           Soft404,
		"<title>404 Not Found - HTTP</title>" + paragraphs(40):                           None,
		"<title>Hafen</title><h1>Seite nicht gefunden</h1>":                              Soft404,
		"<title>Room 404</title><p>Free on Mondays.":                                     None,
		"<title>Lost property</title><p>Items not found within a month are sold.":        None,
		"<title>Lost property</title><p>Nothing found this week.":                        None,
		"<title>Errors</title><p>File not found means that the path is wrong.":           None,

		`<title>Sign in</title><form><input name="u"><input type="password"></form>`: Login,
		`<title>Rules</title><input type="password">` + paragraphs(10):               None,

		`<div id="app"></div><script src="app.js"></script>`:                                           Shell,
		`<noscript>You need to enable JavaScript to run this app.</noscript><script src="a"></script>`: Shell,
		`<p>Open</p><script src="a"></script>`:                                                         None,
		"<html><body> </body></html>":                                                                  Blank,
		`<frameset><frame src="menu.html"></frameset>`:                                                 None,
	} {
		if got := suspect(nil, body); got != want {
			t.Errorf("%.90s: %d, want %d", body, got, want)
		}
	}
	if suspect(http.Header{"Cf-Mitigated": {"challenge"}}, paragraphs(10)) != Challenge {
		t.Error("Cloudflare's header is not believed")
	}
}
