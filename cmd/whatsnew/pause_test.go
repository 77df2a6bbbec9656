package main

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"whatsnew/cmd/internal/rig"
)

func TestPauseAndDeleteStopAPassUnderWay(t *testing.T) {
	t.Parallel()
	app, site, other := rig.New(t), rig.NewSite(t), rig.NewSite(t)
	site.Fill(400)
	other.Fill(0)
	app.Web()["token"] = "a-token-that-is-long-enough"
	app.Watch(other.URL+"/", rig.Keys{"schedule": "@every 1s"})
	daemon := app.Daemon()
	call := func(method, path, body string) string {
		request, err := http.NewRequestWithContext(t.Context(), method, daemon.URL+"/api/v1"+path, strings.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		request.Header.Set("Authorization", "Bearer a-token-that-is-long-enough")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		answer, _ := io.ReadAll(response.Body)
		if response.StatusCode >= 300 {
			t.Fatalf("%s %s: %s", method, path, answer)
		}
		return string(answer)
	}
	// The other site's passes are the clock: each takes the daemon at least one turn.
	await := func(passes int) {
		wanted := other.Count("/") + passes
		rig.Until(t, "the other site's passes", func() bool { return other.Count("/") >= wanted })
	}
	stops := func(method, body string) string {
		begun := len(site.Requests())
		rig.Until(t, "the pass", func() bool { return len(site.Requests()) > begun+3 })
		answer := call(method, "/sites/big", body)
		await(2)
		stopped := len(site.Requests())
		if await(1); len(site.Requests()) != stopped {
			t.Errorf("%s %s left the pass running", method, body)
		}
		return answer
	}
	call(http.MethodPost, "/sites", fmt.Sprintf(`{"name": "big", "url": %q, "delay": "100ms"}`, site.URL))
	outputHas(t, stops(http.MethodPatch, `{"paused": true}`), `"health":"paused"`, `"checking":false`)
	call(http.MethodPatch, "/sites/big", `{"paused": false}`)
	stops(http.MethodDelete, "")
}
