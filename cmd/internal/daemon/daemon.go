// Package daemon is `whatsnew run`: it finds the passes and deliveries that are due, has
// River share them out among the daemons on the database, and keeps systemd informed.
package daemon

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/cmd/internal/config"
	"whatsnew/cmd/internal/search"
	"whatsnew/cmd/internal/web"
	"whatsnew/monitor"
	"whatsnew/notify"
	"whatsnew/store"
)

// Options is what a daemon is made of.
type Options struct {
	Config   *config.Config
	Store    *store.Store
	Log      *slog.Logger
	Version  string
	CacheDir string
	Hosts    int // crawled at once

	// Revive restarts the database if it is ours and has crashed. It may be nil.
	Revive func(context.Context) error
	// Reloads delivers each configuration that is to replace the one in force.
	Reloads <-chan *config.Config
}

type daemon struct {
	Options
	catalog  *catalog.Catalog
	monitor  *monitor.Monitor
	notifier *notify.Notifier
	index    *search.Index
	totals   *web.Totals

	scheduler *scheduler
}

// Run works until ctx ends, and then stops cleanly.
func Run(ctx context.Context, options Options) (err error) {
	d := &daemon{Options: options, totals: web.NewTotals()}
	cfg := options.Config
	if d.catalog, err = catalog.Open(ctx, d.Store, cfg, d.Log); err != nil {
		return err
	}
	d.monitor = monitor.New(d.Store, monitor.Options{
		Log: d.Log, CacheDir: d.CacheDir, Chromium: cfg.Chromium, Finished: d.logPass,
	})
	defer d.monitor.Close()
	d.index = &search.Index{Store: d.Store, Monitor: d.monitor, Catalog: d.catalog}
	d.notifier = notify.New(d.Store, cfg.Notify, d.Log)
	defer d.notifier.Close()
	if err := d.notifier.Register(ctx, d.catalog.IDs()); err != nil {
		return err
	}

	ctx, stop := context.WithCancelCause(ctx)
	var tasks sync.WaitGroup
	defer tasks.Wait()
	defer stop(nil)
	d.scheduler = newScheduler(options, d.catalog, d.notifier)
	if d.scheduler.jobs, err = newJobQueue(ctx, d); err != nil {
		return err
	}
	serve, err := d.listen(ctx)
	if err != nil {
		return err
	}
	tasks.Go(func() {
		if err := serve(); err != nil {
			stop(err)
		}
	})
	tasks.Go(func() { d.notifySystemd(ctx) })
	tasks.Go(func() { every(ctx, time.Second, heartbeatEvery, d.sendHeartbeat) })
	tasks.Go(func() { keepIndexed(ctx, d.index, d.scheduler, d.Log) })
	tasks.Go(func() { releaseMemoryAtRest(ctx, d.scheduler, d.monitor) })
	tasks.Go(func() { every(ctx, time.Minute, time.Hour, d.prune) })
	d.Log.Info("started", "version", d.Version,
		"sites", len(d.catalog.Sites()), "subscriptions", len(cfg.Notify.Subscriptions))

	d.scheduler.run(ctx)
	if err = context.Cause(ctx); errors.Is(err, context.Canceled) {
		d.Log.Info("stopping")
		err = nil
	}
	return errors.Join(err, d.scheduler.jobs.Stop(context.WithoutCancel(ctx)))
}

func (d *daemon) prune(ctx context.Context) {
	for _, site := range d.catalog.Sites() {
		if err := d.Store.Prune(ctx, site.ID, site.Keep, site.KeepMinor, time.Now()); err != nil {
			if ctx.Err() == nil {
				d.Log.Error("pruning failed", "site", site.Name, "error", err)
			}
			return
		}
	}
}

func (d *daemon) logPass(site *monitor.Site, pass store.Pass) {
	d.totals.Add(pass)
	level, about := slog.LevelInfo, []any{
		"site", site.Name, "pass", pass.Number, "pages", pass.Pages, "requests", pass.Requests,
		"not_modified", pass.NotModified, "errors", pass.Errors, "changes", pass.Changes,
		"took", pass.FinishedAt.Sub(pass.StartedAt).Round(time.Millisecond),
	}
	if pass.Failure != "" {
		level, about = slog.LevelWarn, append(about, "failure", pass.Failure)
	}
	if pass.Baseline && len(pass.Notes) > 0 {
		about = append(about, "left_out", pass.Notes)
	}
	d.Log.Log(context.Background(), level, "pass finished", about...)
}
