package main

import (
	"net/http"
	"slices"
	"testing"

	"whatsnew/cmd/internal/rig"
)

func TestTheDaemonChecksOnScheduleAndSendsTheNews(t *testing.T) {
	t.Parallel()
	app, busy, calm, paused, hook := rig.New(t), rig.NewSite(t), rig.NewSite(t), rig.NewSite(t), rig.NewHook(t)
	busy.Fill(3)
	calm.Fill(1)
	app.Watch(busy.URL+"/", rig.Keys{"schedule": "@every 1s"})
	app.Watch(calm.URL+"/", rig.Keys{"schedule": "@every 1d"})
	app.Watch(paused.URL+"/", rig.Keys{"paused": true})
	app.Subscribe(rig.Keys{"webhook": hook.URL})
	daemon := app.Daemon()
	rig.Until(t, "a second pass", func() bool { return busy.Count("/p2") >= 2 && calm.Count("/p0") > 0 })
	busy.Edit(1, 1)
	rig.Until(t, "the digest", func() bool { return len(hook.Changes()) > 0 })
	if got := hook.Changes().News(); !slices.Equal(got, []string{"changed /p1"}) {
		t.Errorf("sent %q", got)
	}

	response, err := http.Get(daemon.URL + "/healthz")
	if err != nil {
		t.Fatal(err)
	}
	if response.Body.Close(); response.StatusCode != http.StatusOK {
		t.Errorf("/healthz: %s", response.Status)
	}
	if ended := daemon.Stop(); ended.Code != 0 {
		t.Errorf("after SIGTERM: %+v", ended)
	}

	passes := busy.Count("/p2")
	app.Daemon()
	rig.Until(t, "passes after a restart", func() bool { return busy.Count("/p2") >= passes+2 })
	if calm.Count("/p0") != 1 || len(paused.Requests()) > 0 {
		t.Errorf("the daily site had %d passes, and the paused one %d requests", calm.Count("/p0"), len(paused.Requests()))
	}
}
