package main

import (
	"image/png"
	"io"
	"net/http"
	"os"
	"testing"

	"whatsnew/cmd/internal/rig"
)

func TestPreviewPrintsWhatIsReadBesidesText(t *testing.T) {
	t.Parallel()
	app, site := rig.New(t), rig.NewSite(t)
	site.File("/", "text/html", `<main><h1>Rope</h1><img src="/rope.jpg"><p id="price"><s>€12</s> €9.50</p>
		<p>You can <a href="/pay">pay online</a> too.</p><button disabled>Buy</button></main>`)
	expectAll(t, app.OK("preview", site.URL, "--links"),
		"[picture: rope.jpg]", "[struck out: €12]", "pay online → "+site.URL+"/pay", "Buy [button] [no longer available]")
	expectAll(t, app.OK("preview", site.URL, "--select", "#price"), "Value: 9.5 EUR")
}

func TestPreviewSavesAScreenshot(t *testing.T) {
	app, _ := newBrowserApp(t)
	expectAll(t, app.OK("preview", newScriptedSite(t, "").URL, "--save-screenshot", app.Path("page.png")), "Now 30 euros")
	file, err := os.Open(app.Path("page.png"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := png.Decode(file); err != nil {
		t.Error(err)
	}
}

func TestPreviewPostsToAPageInsideAConfiguredSite(t *testing.T) {
	t.Parallel()
	app, site := rig.New(t), rig.NewSite(t)
	site.Handle("/api", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = io.WriteString(w, r.Method+" of "+string(body))
	})
	app.Watch(site.URL)
	expectAll(t, app.OK("preview", site.URL+"/api", "--body", "q=rope"), "POST of q=rope")
}
