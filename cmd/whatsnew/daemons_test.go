package main

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"whatsnew/cmd/internal/rig"
	"whatsnew/store/storetest"
)

func TestDaemonsAndCheckTakeTurnsAtAHost(t *testing.T) {
	t.Parallel()
	const pages, delay = 5, 40 * time.Millisecond
	app, site := rig.New(t), rig.NewSite(t)
	site.Fill(pages)
	site.Page("/other/", "Another site on the host", "It has one page.")
	site.SetLatency(delay / 2)
	keys := rig.Keys{"delay": delay.String(), "schedule": "@every 1s"}
	app.Watch(site.URL, keys, rig.Keys{"name": "harbour"})
	app.Watch(site.URL+"/other/", keys)
	daemons := []*rig.Daemon{app.Daemon(), app.Daemon(), app.Daemon()}
	for range 3 {
		app.Check()
	}
	rig.Until(t, "more passes", func() bool { return site.Count("/p0") >= 6 })
	for _, daemon := range daemons {
		daemon.Stop()
	}

	requests := site.Requests()
	if i := slices.IndexFunc(requests, func(r rig.Request) bool { return r.Beside > 0 }); i >= 0 {
		t.Errorf("request %d, for %s, overlapped another", i, requests[i].Path)
	}
	passes := storetest.Value[int](t, app.Database(), `SELECT passes_done + running::integer FROM sites WHERE name = 'harbour'`)
	if visits := site.Count("/p0"); visits > passes+len(daemons)-1 { // a request that a stop cut short is made again
		t.Errorf("%d visits to a page in %d passes", visits, passes)
	}
}

func TestCheckJoinsTheDaemonsPass(t *testing.T) {
	t.Parallel()
	app, site := rig.New(t), rig.NewSite(t)
	site.Fill(3)
	release := site.Hold("/p2")
	app.Watch(site.URL)
	app.Daemon()
	rig.Until(t, "the daemon's pass", func() bool { return site.Count("/p2") > 0 })
	check := app.Start("check")
	rig.Until(t, "check to wait", func() bool { return check.Log() != "" })
	release()
	if result := check.Wait(); result.Code != 0 || site.Count("/p0") != 1 {
		t.Errorf("a page was visited %d times: %+v", site.Count("/p0"), result)
	}
}

func TestNewDaemonTakesOverADeadOnesWork(t *testing.T) {
	t.Parallel()
	h := newHarbour(t, rig.New(t), 1, 3, nil)
	site := h.sites[0]
	h.editAll()
	site.Forget()
	release := site.Hold("/p2")
	doomed := h.app.Daemon()
	rig.Until(t, "the first daemon's pass", func() bool { return site.Count("/p2") > 0 })
	h.app.Daemon()
	doomed.Kill()
	release()
	start := time.Now()
	h.awaitAll()
	t.Logf("the changes arrived %.1f s after the kill", time.Since(start).Seconds())
}

// The survivor was running before the job began, so it waits for River to rescue it.
func TestSurvivorTakesOverADeadDaemonsWork(t *testing.T) {
	t.Parallel()
	h := newHarbour(t, rig.New(t), 1, 3, nil)
	site, watched := h.sites[0], h.app.Config["sites"]
	h.app.Config["sites"] = nil
	survivor := h.app.Daemon()
	h.app.Config["sites"] = watched
	h.editAll()
	site.Forget()
	release := site.Hold("/p2")
	doomed := h.app.Daemon()
	rig.Until(t, "the pass", func() bool { return site.Count("/p2") > 0 })
	doomed.Kill()
	release()
	survivor.Signal(syscall.SIGHUP)
	start := time.Now()
	h.awaitAll()
	t.Logf("the changes arrived %.1f s after the kill", time.Since(start).Seconds())
}

func TestJobsFromSchema3AreFinished(t *testing.T) {
	t.Parallel()
	h := newHarbour(t, rig.New(t), 1, 1, nil)
	storetest.Exec(t, h.app.Database(), `INSERT INTO river_job (kind, queue, args, state, attempted_at, max_attempts) VALUES
		('crawl', 'crawl', '{"subject": "example.org"}', 'running', now() - interval '1 hour', 8),
		('deliver', 'webhook', '{"subject": 1}', 'available', NULL, 8)`)
	h.editAll()
	daemon := h.app.Daemon()
	h.awaitAll()
	rig.Until(t, "the old jobs to end", func() bool {
		return storetest.Value[bool](t, h.app.Database(), `SELECT bool_and(state = 'completed') FROM river_job WHERE id <= 2`)
	})
	if log := daemon.Log(); strings.Contains(log, "ERROR") {
		t.Error(log)
	}
}

func TestLargeSiteDoesNotStarveASmallOne(t *testing.T) {
	t.Parallel()
	h := newHarbour(t, rig.New(t), 1, 1, rig.Keys{"exclude": "/large/*"})
	site := h.sites[0]
	var links []string
	for n := range 20000 {
		links = append(links, rig.Link(fmt.Sprint("/large/", n)))
		site.Page(fmt.Sprint("/large/", n), fmt.Sprint("Lot ", n), rig.Sentence(n, 0))
	}
	site.Page("/large/", "Lots", links...)
	h.app.Watch(site.URL+"/large/", rig.Keys{"delay": "20ms", "budget": 0}) // a pass outlasts rig.Patience
	h.app.Daemon()
	rig.Until(t, "the long pass", func() bool { return site.Count("/large/1") > 0 })
	h.editAll()
	h.awaitAll()
}

// BenchmarkDaemons counts the requests a second to 300 hosts that are slow to answer and always due.
func BenchmarkDaemons(b *testing.B) {
	for _, daemons := range []int{1, 3} {
		b.Run(fmt.Sprint(daemons), func(b *testing.B) {
			app := rig.New(b)
			sites := make([]*rig.Site, 300)
			for i := range sites {
				sites[i] = rig.NewSite(b)
				sites[i].Fill(9)
				app.Watch(sites[i].URL, rig.Keys{"schedule": "@every 1s"})
			}
			app.Check()
			for _, site := range sites {
				site.SetLatency(time.Second)
			}
			for range daemons {
				app.Daemon()
			}
			time.Sleep(10 * time.Second)
			for _, site := range sites {
				site.Forget()
			}
			for b.Loop() {
				time.Sleep(30 * time.Second)
			}
			requests := 0
			for _, site := range sites {
				requests += len(site.Requests())
			}
			b.ReportMetric(float64(requests)/b.Elapsed().Seconds(), "requests/s")
		})
	}
}
