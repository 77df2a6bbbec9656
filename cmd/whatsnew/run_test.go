package main

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"whatsnew/cmd/internal/rig"
	"whatsnew/store/storetest"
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

// A private database, as others' writes to a shared server keep the scheduler from resting.
func TestRestingDaemonWakesForItsNextPass(t *testing.T) {
	t.Parallel()
	h := newHarbour(t, rig.NewPrivate(t), 1, 1, rig.Keys{"schedule": "@every 36s"}) // River stops after 30 s
	h.edit(0, 0)
	h.app.Daemon()
	h.awaitAll()
	h.edit(0, 0)
	h.awaitAll()
}

func TestNothingWaitsForAClockThatRanAhead(t *testing.T) {
	t.Parallel()
	h := newHarbour(t, rig.New(t), 1, 2, nil)
	scheduled := rig.NewHook(t)
	h.app.Subscribe(rig.Keys{"webhook": scheduled.URL, "schedule": "@every 1h"})
	h.hook.Answer(http.StatusBadGateway)
	h.edit(0, 0)
	h.app.Fails(1, "502", "check")
	storetest.Exec(t, h.app.Database(), `
		UPDATE sites SET started_at = started_at + '1 year', next_run_at = next_run_at + '1 year';
		UPDATE passes SET started_at = started_at + '1 year';
		INSERT INTO hosts SELECT split_part(split_part(url, '/', 3), ':', 1), now() + '1 year' FROM sites;
		UPDATE subscriptions SET assembled_at = assembled_at + '1 year', next_at = next_at + '1 year';
		UPDATE digests SET attempted_at = attempted_at + '1 year', next_attempt_at = next_attempt_at + '1 year'`)
	h.hook.Answer(http.StatusOK)
	h.edit(0, 1)
	daemon := h.app.Daemon()
	h.awaitAll()
	rig.Until(t, "the scheduled digest", func() bool { return len(scheduled.Changes()) > 0 })

	// River's jobs and the lease of its leader outlive a daemon that is killed.
	release := h.sites[0].Hold("/p1")
	h.sites[0].Forget()
	rig.Until(t, "a pass", func() bool { return h.sites[0].Count("/p1") > 0 })
	daemon.Kill()
	release()
	storetest.Exec(t, h.app.Database(), `
		UPDATE river_job SET scheduled_at = scheduled_at + '1 year', attempted_at = attempted_at + '1 year';
		UPDATE river_leader SET expires_at = expires_at + '1 year'`)
	h.editAll()
	h.app.Daemon()
	h.awaitAll()
}

func TestPauseStopsAPassInAnotherDaemon(t *testing.T) {
	t.Parallel()
	app, site, stopped := rig.New(t), rig.NewSite(t), make(chan struct{})
	site.Page("/", "Home", rig.Link("/slow"))
	site.Handle("/slow", func(_ http.ResponseWriter, r *http.Request) {
		<-r.Context().Done()
		close(stopped)
	})
	app.Daemon()
	// The rows are as a daemon's web pages write them.
	storetest.Exec(t, app.Database(), `INSERT INTO sites (name, url, source, keys)
		VALUES ('slow', $1, 'web', json_build_object('url', $1::text, 'delay', '0s', 'timeout', '10m'))`, site.URL+"/")
	rig.Until(t, "the pass", func() bool { return site.Count("/slow") > 0 })
	storetest.Exec(t, app.Database(), `UPDATE sites SET keys = (keys::jsonb || '{"paused": true}')::json, edited_at = now()`)
	select {
	case <-stopped:
	case <-time.After(rig.Patience):
		t.Fatal("the request goes on")
	}
}
