package main

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"whatsnew/cmd/internal/rig"
	"whatsnew/store/storetest"
)

func TestSearch(t *testing.T) {
	t.Parallel()
	app, site := rig.New(t), rig.NewSite(t)
	keys := app.Watch(site.URL + "/")
	links := ""
	for path, html := range map[string]string{
		"/title":   `<title>Herons</title><p>Wading birds.`,
		"/heading": `<title>Birds</title><h2>The heron</h2><p>It wades.`,
		"/meta":    `<title>Waders</title><meta name="keywords" content="heron"><p>Of the many birds that wade in the shallows of our lake, these are the tallest.`,
		"/alt":     `<title>Gallery</title><img src="a.png" alt="A heron"><p>Pictures.`,
		"/body":    `<title>Diary</title><p id="day">A grey heron came to the café.`,
		"/menu":    `<title>Contact</title><nav><a href="/title">Herons</a></nav><main><p>` + rig.Sentence(0, 0) + `</main>`,
	} {
		site.File(path, "text/html; charset=utf-8", html)
		links += rig.Link(path)
	}
	site.Page("/", "Home", links)
	finds := func(want string, args ...string) {
		t.Helper()
		var hits []struct{ URL string }
		app.JSON(&hits, append([]string{"search"}, args...)...)
		var got []string
		for _, hit := range hits {
			got = append(got, strings.TrimPrefix(hit.URL, site.URL))
		}
		if hits == nil || !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%q finds %q, want %s", args, got, want)
		}
	}
	app.Check()
	finds("/title /heading /meta /alt /body", "heron")
	finds("/title", "HERON", "--limit=1")
	finds("/body", `"grey herons" cafe`)
	finds("", `"heron grey"`)
	finds("/body", `"came to the cafe"`)
	finds("", `"to the came"`)
	finds("/alt", "heron -birds -grey")
	finds("/body", `grey -"heron grey"`)
	finds("", `grey -"grey heron"`)
	if out := app.OK("search", "grey"); !strings.Contains(out, "Diary\n"+site.URL+"/body\n   A grey heron came to the café.") {
		t.Errorf("search prints %q", out)
	}
	app.Fails(2, "no word", "search", "?")

	site.Handle("/title", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusGone) })
	site.Page("/alt", "Gallery", "Pictures of egrets.")
	app.Check()
	keys["ignore"] = "#day"
	finds("/heading /meta", "heron")
	finds("/alt", "egret")

	storetest.Exec(t, app.Database(), `TRUNCATE search_entries, search_marks`) // as a restore leaves them
	storetest.Exec(t, app.Database(), `UPDATE pages SET noindex = true WHERE url LIKE '%/meta'`)
	finds("/heading", "heron")
}

func TestSearchReachesTheEndOfLongPages(t *testing.T) {
	t.Parallel()
	app, site := rig.New(t), rig.NewSite(t)
	var parts, prose strings.Builder
	for n := range 16_000 {
		fmt.Fprintf(&parts, "<li>Part AB-%d is in stock", n)
		fmt.Fprintf(&prose, "<p>京の東で会議 %d", n)
	}
	site.File("/parts", "text/html; charset=utf-8", "<title>Parts</title><ul>"+parts.String())
	site.File("/prose", "text/html; charset=utf-8", "<title>記録</title>"+prose.String()+"<p>明日は東京で会議を開きます。")
	site.Page("/", "Home", rig.Link("/parts"), rig.Link("/prose"), "AB is not 15900, and 京 is not 東.")
	app.Watch(site.URL + "/")
	app.Check()
	for typed, want := range map[string]string{"ab-15900": "Part AB-15900 is", "東京": "明日は東京で"} {
		var hits []struct{ Snippet string }
		if app.JSON(&hits, "search", typed); len(hits) != 1 || !strings.Contains(hits[0].Snippet, want) {
			t.Errorf("%s finds %q", typed, hits)
		}
	}
}

func TestDaemonIndexesAndTakesThePrintedToken(t *testing.T) {
	t.Parallel()
	app, site := rig.New(t), rig.NewSite(t)
	site.Page("/", "Herons", "They wade.")
	app.Watch(site.URL + "/")
	delete(app.Web(), "token")
	daemon := app.Daemon()
	token := strings.TrimSpace(app.OK("token"))
	for path, want := range map[string]string{"/api/v1/search?q=wading": "They wade.", "/metrics": `whatsnew_passes_total{result="ok"} 1`} {
		rig.Until(t, want, func() bool {
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, daemon.URL+path, nil)
			request.Header.Set("Authorization", "Bearer "+token)
			response, err := http.DefaultClient.Do(request)
			if err != nil || response.StatusCode != http.StatusOK {
				t.Fatal(response, err)
			}
			defer response.Body.Close()
			body, _ := io.ReadAll(response.Body)
			return strings.Contains(string(body), want)
		})
	}
	if strings.Contains(daemon.Log(), token) {
		t.Error("the token is in the log")
	}
}
