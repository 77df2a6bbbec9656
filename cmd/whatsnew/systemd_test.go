package main

import (
	"net/http"
	"strings"
	"syscall"
	"testing"

	"whatsnew/cmd/internal/rig"
)

func awaitLog(t *testing.T, daemon *rig.Daemon, text string) {
	t.Helper()
	rig.Until(t, "the daemon to log "+text, func() bool { return strings.Contains(daemon.Log(), text) })
}

func healthz(t *testing.T, daemon *rig.Daemon) int {
	t.Helper()
	response, err := http.Get(daemon.URL + "/healthz")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestDaemonKeepsSystemdInformed(t *testing.T) {
	t.Parallel()
	app, monitoring := rig.New(t), rig.NewSite(t)
	relay := app.Relay()
	h := newHarbour(t, app, 1, 1, nil)
	monitoring.Page("/ping/s3cret", "OK")
	app.Write("PING", "s3cret\n")
	app.Config["heartbeat"] = monitoring.URL + "/ping/${PING}"
	app.Env = []string{"WATCHDOG_USEC=200000", "CREDENTIALS_DIRECTORY=" + app.Dir}
	daemon := app.Daemon()
	rig.Until(t, "the watchdog", func() bool { return daemon.Told("WATCHDOG=1") >= 3 && daemon.Told("STATUS=Sites watched: 1") > 0 })
	rig.Until(t, "a heartbeat", func() bool { return monitoring.Count("/ping/s3cret") > 0 })

	// A restart would not bring the database back, so the watchdog is still fed.
	relay.SetDown(true)
	rig.Until(t, "the trouble to show", func() bool { return daemon.Told("STATUS=In trouble") > 0 })
	if status := healthz(t, daemon); status != http.StatusServiceUnavailable {
		t.Errorf("/healthz answers %d with no database", status)
	}
	fed := daemon.Told("WATCHDOG=1")
	rig.Until(t, "the watchdog", func() bool { return daemon.Told("WATCHDOG=1") > fed })

	// A reload waits for the database.
	hook := rig.NewHook(t)
	app.Subscribe(rig.Keys{"webhook": hook.URL})
	app.SaveConfig()
	daemon.Signal(syscall.SIGHUP)
	fed = daemon.Told("WATCHDOG=1")
	rig.Until(t, "a moment to pass", func() bool { return daemon.Told("WATCHDOG=1") > fed+2 })
	relay.SetDown(false)
	awaitLog(t, daemon, "reloaded")
	rig.Until(t, "health", func() bool { return healthz(t, daemon) == http.StatusOK })
	h.editAll()
	rig.Until(t, "news for the new subscription", func() bool { return len(hook.Changes()) == 1 })

	if result := daemon.Stop(); result.Code != 0 || strings.Contains(result.Stderr, "s3cret") {
		t.Errorf("exit status %d after:\n%s", result.Code, result.Stderr)
	}
}

func TestNoHeartbeatWhileDigestsFail(t *testing.T) {
	t.Parallel()
	h, monitoring := newHarbour(t, rig.New(t), 1, 1, nil), rig.NewSite(t)
	h.app.Config["heartbeat"] = monitoring.URL + "/ping"
	h.hook.Answer(http.StatusBadGateway)
	h.editAll()
	h.app.Fails(1, "not sent", "check")
	daemon := h.app.Daemon()
	awaitLog(t, daemon, "not getting through")
	daemon.Stop()
	if monitoring.Count("/ping") > 0 {
		t.Error("the heartbeat was sent")
	}

	h.hook.Answer(http.StatusOK)
	h.app.Check()
	h.app.Daemon()
	rig.Until(t, "a heartbeat", func() bool { return monitoring.Count("/ping") > 0 })
}

func TestReload(t *testing.T) {
	t.Parallel()
	app := rig.New(t)
	h := newHarbour(t, app, 1, 2, nil)
	daemon := app.Daemon()

	app.Config["shedule"] = "@daily"
	app.SaveConfig()
	daemon.Signal(syscall.SIGHUP)
	awaitLog(t, daemon, "shedule")
	h.edit(0, 0)
	h.awaitAll()

	added := rig.NewSite(t)
	added.Fill(1)
	delete(app.Config, "shedule")
	app.Watch(added.URL)
	app.SaveConfig()
	daemon.Signal(syscall.SIGHUP)
	rig.Until(t, "the added site's baseline", func() bool { return added.Count("/p0") > 0 })
	h.edit(0, 1)
	h.awaitAll()
}
