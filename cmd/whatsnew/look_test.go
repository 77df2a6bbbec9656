package main

import (
	"bufio"
	"errors"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"whatsnew/cmd/internal/rig"
	"whatsnew/monitor"
)

func TestHistoryShowAndDiff(t *testing.T) {
	app, site, _ := watchedSite(t, 1)
	url := site.URL + "/p0"
	app.Fails(1, "one version", "diff", url)
	body := func(fee, footer string) string {
		return "<title>Fees</title><main><h1>Fees</h1><p>Boats of up to twelve metres may lie here all year, with water and power on the quay." +
			"<p>The fee is " + fee + " euros.\x1b[2J</main><footer>" + footer + "</footer>"
	}
	for _, version := range []string{body("30", "Imprint"), body("45", "Imprint"), body("45", "Legal notice")} {
		site.File("/p0", "text/html", version)
		app.Check()
	}
	var history []struct{ Minor bool }
	if app.JSON(&history, "history", url); len(history) != 4 || history[2].Minor || !history[3].Minor {
		t.Errorf("history: %v", history)
	}
	if got := app.OK("show", url, "--version", "2", "--raw"); got != body("30", "Imprint") {
		t.Errorf("version 2 is %q", got)
	}
	shown, compared := app.OK("show", strings.TrimPrefix(url, "http://")), app.OK("diff", url)
	outputHas(t, shown, "The fee is 45 euros.")
	outputHas(t, compared, "version 2", "version 4", "[-30 euros-]{+45 euros+}", "Minor (", "[surroundings]")
	if strings.Contains(shown+compared, "\x1b") {
		t.Error("a page's escape sequence reached the terminal")
	}
	outputHas(t, app.OK("why", url), "It is watched", "was minor", "[surroundings]", "last reported as changed")
	outputHas(t, app.OK("show", url, "--at", "today"), "Version 4, first seen", "The fee is 45 euros.")
	if got := app.OK("show", url, "--at", "now", "--raw"); got != body("45", "Legal notice") {
		t.Errorf("the version of now is %q", got)
	}
	app.Fails(2, "3 April or 4 March", "show", url, "--at", "3/4/2020")
	app.Fails(1, "from 1 to 4", "show", url, "--version", "9")
	app.Fails(1, "no version of", "history", site.URL+"/nowhere")

	app.Watch(url, rig.Keys{"name": "fees", "depth": 0})
	app.Check()
	app.Fails(2, "--site", "history", url)
	if app.JSON(&history, "history", url, "--site", "fees"); len(history) != 1 {
		t.Errorf("the second site's history: %v", history)
	}
}

func TestHistoryRunsOnThroughAMove(t *testing.T) {
	app, site, _ := watchedSite(t, 1)
	site.Handle("/p0", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/berth", http.StatusMovedPermanently)
	})
	site.Page("/berth", "Berth 0", rig.Sentence(0, 1))
	app.Check()
	for _, path := range []string{"/p0", "/berth"} {
		outputHas(t, app.OK("history", site.URL+path), "first seen at "+site.URL+"/p0", "moved to "+site.URL+"/berth")
	}
	outputHas(t, app.OK("diff", site.URL+"/berth"), "/p0, moved to", "{+1+}")
}

func TestPagesWhyAndPreviewExplainWhatIsLeftOut(t *testing.T) {
	t.Parallel()
	app, site := rig.New(t), rig.NewSite(t)
	site.Page("/docs/", "Docs", "Start here.", rig.Link("/docs/a"), rig.Link("/docs/broken"), rig.Link("/shop"))
	site.Page("/docs/a", "A", "First steps.", `<span id="price">12 euros</span>`, rig.Link("/docs/deep"))
	app.Watch(site.URL+"/docs/", rig.Keys{"depth": 1})
	outputHas(t, app.OK("preview", site.URL+"/docs/"), "Start here.", "2 links followed", "1 link outside the scope")
	if output := app.OK("preview", site.URL+"/docs/a", "--select", "#price"); strings.Contains(output, "First steps") || !strings.Contains(output, "12 euros") {
		t.Errorf("with --select: %s", output)
	}
	if listed := app.OK("pages", "--json"); listed != "[]\n" {
		t.Errorf("preview stored %s", listed)
	}
	outputHas(t, app.OK("check"), "1 link outside the scope", "1 link beyond the depth")

	var pages []struct{ URL, State string }
	if app.JSON(&pages, "pages"); len(pages) != 3 || pages[2].URL != site.URL+"/docs/broken" || pages[2].State != "failing" {
		t.Errorf("pages: %v", pages)
	}
	for path, reason := range map[string]string{
		"/shop": "scope: host", "/docs/deep": "depth", "/docs/broken": "404", "/docs/orphan": "no watched page", "/docs/a": "baseline",
	} {
		outputHas(t, app.OK("why", site.URL+path), reason)
	}
}

func TestDemoShowsTheNewsAndLeavesNothing(t *testing.T) {
	t.Parallel()
	app := rig.New(t)
	temporary, err := os.MkdirTemp("", "whatsnew-test-")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(temporary)
	if err := os.Chmod(temporary, 0o755); err != nil { // for PostgreSQL's user, if we are root
		t.Fatal(err)
	}
	app.Env = append(app.Env, "TMPDIR="+temporary)
	outputHas(t, app.OK("demo"), "7 not modified", "[-20-]{+35+}", "A repair café opens", "MOVED", "REMOVED", "5 changes in")
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestCheckNamesMinorDifferencesWithoutNews(t *testing.T) {
	var out strings.Builder
	p := &printer{bufio.NewWriter(&out), time.UTC}
	err := printNews(p, &monitor.Report{Minor: 1, Mentions: []string{"navigation: Careers → Jobs"}})
	if err := errors.Join(err, p.out.Flush()); err != nil {
		t.Fatal(err)
	}
	outputHas(t, out.String(), "Careers → Jobs")
}
