package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"whatsnew/cmd/internal/rig"
)

// shell is a page whose text is all fetched by its script.
func shell(script string) string {
	return `<!doctype html><title>App</title><div id="root"></div><script src="/app.js"></script><script>` + script + `</script>`
}

func newScriptedSite(t *testing.T, script string) *rig.Site {
	site := rig.NewSite(t)
	site.File("/", "text/html", shell(script))
	site.File("/app.js", "text/javascript", `fetch("/price").then(r => r.text()).then(t => root.append(t))`)
	site.File("/price", "text/plain", "Now 30 euros")
	return site
}

// newBrowserApp also returns a function that lists the App's browser processes.
func newBrowserApp(t *testing.T) (app *rig.App, browsers func() []string) {
	if _, err := exec.LookPath("chromium"); err != nil && os.Getenv("CI") == "" {
		t.Skip("this test needs chromium on PATH")
	}
	t.Parallel()
	// Only a short path is used for the browser's folder.
	temp, err := os.MkdirTemp("/tmp", "t")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(temp) })
	app = rig.New(t)
	app.Env = append(app.Env, "TMPDIR="+temp)
	return app, func() (found []string) {
		paths, _ := filepath.Glob("/proc/[0-9]*/cmdline")
		for _, path := range paths {
			if command, _ := os.ReadFile(path); strings.Contains(string(command), temp+"/") {
				found = append(found, path)
			}
		}
		return found
	}
}

func TestRenderedPageObeysTheGuardAndTheCredentialRule(t *testing.T) {
	app, browsers := newBrowserApp(t)
	other := rig.NewSite(t)
	site := newScriptedSite(t, fmt.Sprintf(`fetch("%s/direct").catch(() => {}); fetch("/away").catch(() => {})`, other.URL))
	site.Handle("/away", http.RedirectHandler(other.URL+"/redirected", http.StatusFound).ServeHTTP)
	keys := app.Watch(site.URL, rig.Keys{"render": true, "depth": 0, "headers": rig.Keys{"X-Key": "k"}, "auth": rig.Keys{"username": "u", "password": "p"}})
	app.Check()
	if requests := other.Requests(); len(requests) > 0 {
		t.Errorf("the browser reached another private host: %v", requests)
	}

	keys["allow_private"] = true
	site.File("/price", "text/plain", "Now 45 euros")
	if changes := app.Check().Changes; len(changes) != 1 || fmt.Sprint(changes[0].Added) != "[Now 45 euros]" {
		t.Errorf("under an unchanged shell, the changes are %+v", changes)
	}
	if other.Count("/direct") == 0 || other.Count("/redirected") == 0 {
		t.Errorf("with allow_private, the other host got only %v", other.Requests())
	}
	for server, want := range map[*rig.Site]string{site: "kBasic dTpw", other: ""} {
		for _, request := range server.Requests() {
			if got := request.Header.Get("X-Key") + request.Header.Get("Authorization"); got != want {
				t.Errorf("%s%s got the credentials %q, want %q", server.URL, request.Path, got, want)
			}
		}
	}
	rig.Until(t, "the browser has ended", func() bool { return len(browsers()) == 0 })
}

func TestBrowserEndsWithAKilledProcess(t *testing.T) {
	app, browsers := newBrowserApp(t)
	site := newScriptedSite(t, "")
	defer site.Hold("/price")()
	app.Watch(site.URL, rig.Keys{"render": true, "depth": 0})
	check := app.Start("check")
	rig.Until(t, "the page's script runs", func() bool { return site.Count("/price") > 0 })
	if len(browsers()) == 0 {
		t.Skip("processes can't be listed here")
	}
	check.Kill()
	rig.Until(t, "the browser has ended", func() bool { return len(browsers()) == 0 })
}

func TestWithoutABrowserTheUserIsToldWhatToDo(t *testing.T) {
	t.Parallel()
	app, site := rig.New(t), newScriptedSite(t, "")
	app.Env = append(app.Env, "PATH="+t.TempDir())
	site.File("/", "text/html", shell("")+"<footer>© Example Inc.</footer>")
	keys := app.Watch(site.URL, rig.Keys{"depth": 0})
	if changes := app.Check().Changes; len(changes) != 1 || changes[0].Kind != "notice" || !strings.Contains(changes[0].Reason, "render: true") {
		t.Errorf("for an empty shell, the changes are %+v", changes)
	}
	keys["render"] = true
	if result := app.Run("check"); result.Code != 1 || !strings.Contains(result.Stdout+result.Stderr, "apt install chromium") {
		t.Errorf("without Chromium, got %+v", result)
	}
}
