package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"time"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/cmd/internal/search"
	"whatsnew/cmd/internal/service"
	"whatsnew/cmd/internal/web"
	"whatsnew/monitor"
)

// listen takes the web server's address, and returns what serves it until ctx ends.
func (d *daemon) listen(ctx context.Context) (serve func() error, err error) {
	if d.Config.Web.Listen == "" {
		return func() error { return nil }, nil
	}
	parts := service.New(service.Parts{Store: d.Store, Catalog: d.catalog, Monitor: d.monitor, Notifier: d.notifier, Index: d.index, Log: d.Log})
	handler, err := web.New(ctx, parts, d.totals, d.health)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", d.Config.Web.Listen)
	if err != nil {
		return nil, fmt.Errorf("the web server can't start: %w; set web.listen to another address, or to off", err)
	}
	d.Log.Info("the web pages are up; `whatsnew token` prints the token to sign in with", "url", "http://"+listener.Addr().String()+"/")
	server := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(d.Log.Handler(), slog.LevelWarn), MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 2 * time.Minute, WriteTimeout: 5 * time.Minute, IdleTimeout: 2 * time.Minute,
	}
	context.AfterFunc(ctx, func() { server.Close() })
	return func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	}, nil
}

// keepIndex keeps the search index current until ctx ends.
func (d *daemon) keepIndex(ctx context.Context) {
	var (
		known []*catalog.Site
		sites []*monitor.Site
		began time.Time
	)
	// While passes are under way, indexing rests three times as long as it works.
	d.index.Progress = func(int, int) {
		if len(*d.scheduler.due.Load()) > 0 {
			pause(ctx, min(3*time.Since(began), time.Minute))
		}
		began = time.Now()
	}
	// Finding that nothing is to be done costs a little for each site.
	for wait := 2 * time.Second; pause(ctx, wait+time.Duration(len(sites))*3*time.Millisecond); {
		if current := d.catalog.Sites(); known == nil || !slices.Equal(current, known) {
			known, sites = append([]*catalog.Site{}, current...), search.Sites(d.catalog)
		}
		wait, began = 2*time.Second, time.Now()
		if err := d.index.Update(ctx, sites); err != nil && ctx.Err() == nil {
			d.Log.Warn("the search index could not be brought up to date", "error", err)
			wait = time.Minute
		}
	}
}

// pause waits, and reports whether ctx has outlasted that.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}
