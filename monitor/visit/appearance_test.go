package visit

import (
	"net/http"
	"testing"

	"whatsnew/monitor/extract"
	"whatsnew/monitor/extract/extracttest"
	"whatsnew/monitor/fetch"
	"whatsnew/monitor/formats"
	"whatsnew/monitor/scope"
)

func readingOf(t *testing.T, settings extract.Settings) Reading {
	t.Helper()
	rules, err := extract.Compile(settings)
	if err != nil {
		t.Fatal(err)
	}
	resolver := scope.NewResolver()
	return Reading{Reader: extract.NewReader(formats.NewReader(""), resolver), Resolver: resolver, Settings: settings,
		Rules: rules}
}

func TestAppearance(t *testing.T) {
	reading, paragraphs := readingOf(t, extract.Settings{}), extracttest.Paragraphs
	suspect := func(header http.Header, markup string) appearance {
		b := reading.newBody(pageURL, extracttest.HTMLType, []byte(markup))
		reading.scan(b, nil)
		return reading.appearanceOf(t.Context(),
			&Answer{Response: &fetch.Response{Status: http.StatusOK, Header: header}}, b)
	}
	template := `<nav><a href="/">Home</a></nav><footer>` + paragraphs(8) + "</footer>"
	for body, want := range map[string]appearance{
		"<title>Just a moment...</title><p>Enable JavaScript and cookies to continue":   challenge,
		"<title>example.org</title><p>Verifying you are human. This may take a moment.": challenge,
		"<title>Just a moment in the harbour</title>" + paragraphs(10):                  ordinary,
		"<title>Just a moment with Ann</title><p>An interview.":                         ordinary,
		"<title>Access denied: the fight for the quay</title><p>A film.":                ordinary,

		"<title>Page not found | Harbour</title>" + template:                             notFound,
		"<title>Harbour – 404</title>" + template:                                        notFound,
		"<title>Seite nicht gefunden</title><p>Leider.":                                  notFound,
		"<title>Harbour</title><h1>Not Found</h1>":                                       notFound,
		"<title>Harbour</title><p>Sorry, the page you are looking for does not exist.":   notFound,
		"<title>Harbour</title><nav>Home About</nav><h1>Page not found</h1><p>Try again": notFound,
		"<title>404 Not Found - HTTP</title>" + paragraphs(12):                           notFound,
		"<title>404 Not Found - HTTP</title>" + paragraphs(40):                           ordinary,
		"<title>Hafen</title><h1>Seite nicht gefunden</h1>":                              notFound,
		"<title>Room 404</title><p>Free on Mondays.":                                     ordinary,
		"<title>Lost property</title><p>Items not found within a month are sold.":        ordinary,
		"<title>Lost property</title><p>Nothing found this week.":                        ordinary,
		"<title>Errors</title><p>File not found means that the path is wrong.":           ordinary,

		`<title>Sign in</title><form><input name="u"><input type="password"></form>`: signIn,
		`<title>Rules</title><input type="password">` + paragraphs(10):               ordinary,

		`<div id="app"></div><script src="app.js"></script>`:                                           shell,
		`<noscript>You need to enable JavaScript to run this app.</noscript><script src="a"></script>`: shell,
		`<p>Open</p><script src="a"></script>`:                                                         ordinary,
		"<html><body> </body></html>":                                                                  blank,
		`<frameset><frame src="menu.html"></frameset>`:                                                 ordinary,
	} {
		if got := suspect(nil, body); got != want {
			t.Errorf("%.90s: %d, want %d", body, got, want)
		}
	}
	if suspect(http.Header{"Cf-Mitigated": {"challenge"}}, paragraphs(10)) != challenge {
		t.Error("Cloudflare's header is not believed")
	}
}
