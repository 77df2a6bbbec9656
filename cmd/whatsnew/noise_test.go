package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"whatsnew/cmd/internal/rig"
	"whatsnew/cmd/internal/service"
)

func expectAll(t *testing.T, output string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(output, text) {
			t.Errorf("no %q in\n%s", text, output)
		}
	}
}

func TestNoiseIsListedAndMadeNewsFromTheCommandLine(t *testing.T) {
	t.Parallel()
	app, site := rig.New(t), rig.NewSite(t)
	var answers atomic.Int64
	site.Handle("/", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><main><p>%s</p><p>Your lucky number is %d</p></main>`, rig.Sentence(0, 0), answers.Add(7))
	})
	app.Watch(site.URL, rig.Keys{"name": "zoo"})
	app.Check()
	app.Check()
	var places []service.Place
	if app.JSON(&places, "noise", "zoo"); len(places) != 1 {
		t.Fatalf("learnt %v", places)
	}
	expectAll(t, app.OK("why", site.URL), places[0].ID, "Your lucky number is", "[varies]")
	expectAll(t, app.OK("history", site.URL), "[varies]")
	for _, step := range []struct {
		flag    string
		changes int
	}{{"--report", 1}, {"--undo", 0}} {
		app.OK("noise", "zoo", step.flag, places[0].ID)
		if changes := app.Check().Changes; len(changes) != step.changes {
			t.Errorf("after %s, the changes are %v", step.flag, changes)
		}
	}
	app.Fails(1, "there is no place", "noise", "zoo", "--report", "nothing")
}
