package daemon

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	systemd "github.com/coreos/go-systemd/v22/daemon"

	"whatsnew/store"
)

const (
	notifyEvery      = 2 * time.Second
	stalledAfter     = 4 * time.Minute
	heartbeatEvery   = time.Minute
	heartbeatTimeout = 20 * time.Second
)

// stalled returns an error if the scheduler or the passes hang. It decides whether systemd
// restarts the daemon, so it leaves out a database that is down: a restart would not help.
func (d *daemon) stalled() error {
	switch {
	case time.Since(*d.scheduler.polledAt.Load()) > 2*pollTimeout:
		return errors.New("the scheduler has stopped")
	case d.monitor.Stalled(stalledAfter):
		return errors.New("passes are making no progress")
	}
	return nil
}

// health returns nil if the database and the scheduler work.
func (d *daemon) health() error {
	if d.scheduler.databaseFails.Load() {
		return errors.New("the database fails")
	}
	return d.stalled()
}

// notifySystemd tells systemd, if it is listening, that we are ready, alive, and what we are doing.
func (d *daemon) notifySystemd(ctx context.Context) {
	tell := func(state string) bool {
		sent, err := systemd.SdNotify(false, state)
		if err != nil {
			d.Log.Warn("systemd could not be told", "error", err)
		}
		return sent || err != nil
	}
	if !tell(systemd.SdNotifyReady) {
		return
	}
	defer tell(systemd.SdNotifyStopping)
	period := notifyEvery
	if watchdog, err := systemd.SdWatchdogEnabled(false); err == nil && watchdog > 0 {
		period = min(period, watchdog/2)
	}
	every(ctx, 0, period, func(context.Context) {
		state := "STATUS=" + d.status()
		if d.stalled() == nil {
			state += "\n" + systemd.SdNotifyWatchdog
		}
		tell(state)
	})
}

func (d *daemon) status() string {
	if err := d.health(); err != nil {
		return "In trouble: " + err.Error()
	}
	return fmt.Sprintf("Sites watched: %d; passes under way: %d", len(d.catalog.Sites()), d.scheduler.passesDue())
}

// sendHeartbeat fetches the heartbeat address while all is well. Its receiver raises the alarm when that stops.
func (d *daemon) sendHeartbeat(ctx context.Context) {
	cfg := d.catalog.Config()
	if cfg.Heartbeat == "" {
		return
	}
	limited, cancel := context.WithTimeout(ctx, heartbeatTimeout)
	defer cancel()
	if err := d.deliveryProblem(limited); err != nil {
		if ctx.Err() == nil {
			d.Log.Warn("the heartbeat is withheld", "cause", err)
		}
		return
	}
	err := get(limited, cfg.Heartbeat.Reveal(), cfg.Notify.UserAgent)
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		err = withAddress.Err // the address is a secret
	}
	if err != nil && ctx.Err() == nil {
		d.Log.Warn("the heartbeat could not be sent", "error", err)
	}
}

// deliveryProblem returns why news may not be getting through. Addresses that subscribed on the web
// don't count: some of them are always dead.
func (d *daemon) deliveryProblem(ctx context.Context) error {
	if err := d.health(); err != nil {
		return err
	}
	if at := d.scheduler.jobs.troubleAt.Load(); at != nil && time.Since(*at) < heartbeatEvery {
		return errors.New("a job has failed, or has long been waiting for a worker")
	}
	failing, err := d.Store.FailingSubscriptions(ctx)
	if err != nil || len(failing) == 0 {
		return err
	}
	statuses, err := d.notifier.Status(ctx)
	for _, s := range statuses {
		if s.Source == store.FromFile && !s.Absent && !s.Left && slices.Contains(failing, s.ID) {
			return fmt.Errorf("digests to %s are not getting through", s.Destination)
		}
	}
	return err
}

func get(ctx context.Context, address, userAgent string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	request.Header.Set("User-Agent", userAgent)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("HTTP %d", response.StatusCode)
	}
	return nil
}
