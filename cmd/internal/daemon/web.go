package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"whatsnew/cmd/internal/service"
	"whatsnew/cmd/internal/web"
)

// listen takes the web server's address, and returns what serves it until ctx ends.
func (d *daemon) listen(ctx context.Context) (serve func() error, err error) {
	if d.Config.Web.Listen == "" {
		return func() error { return nil }, nil
	}
	parts := service.New(service.Parts{
		Store: d.Store, Catalog: d.catalog, Monitor: d.monitor, Notifier: d.notifier, Index: d.index, Log: d.Log,
	})
	handler, err := web.New(ctx, parts, d.totals, d.health)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", d.Config.Web.Listen)
	if err != nil {
		return nil, fmt.Errorf("the web server can't start: %w; set web.listen to another address, or to off", err)
	}
	d.Log.Info("the web pages are up; `whatsnew token` prints the token to sign in with",
		"url", "http://"+listener.Addr().String()+"/")
	server := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(d.Log.Handler(), slog.LevelWarn), MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 2 * time.Minute,
		WriteTimeout: 5 * time.Minute, IdleTimeout: 2 * time.Minute,
	}
	context.AfterFunc(ctx, func() { server.Close() })
	return func() error {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	}, nil
}
