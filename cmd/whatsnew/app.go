package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/cmd/internal/config"
	"whatsnew/cmd/internal/service"
	"whatsnew/monitor"
	"whatsnew/notify"
	"whatsnew/store"
	"whatsnew/store/localpg"
)

// app is what a command runs in. A command calls what it needs of load, connect and
// open, in that order, and everything is closed after it.
type app struct {
	*printer
	ctx        context.Context
	configPath string
	log        *slog.Logger

	config  *config.Config
	private *localpg.Server // nil if the configuration names a database
	store   *store.Store
	catalog *catalog.Catalog
	service *service.Service

	closers []func() error
}

// commandLog is the log of every command but `run`, which a person is watching.
func commandLog() *slog.Logger {
	log.SetFlags(0)
	log.SetPrefix("whatsnew: ")
	return slog.Default()
}

// load reads the configuration.
func (a *app) load(needs config.Needs) (err error) {
	if a.config, err = config.Load(a.configPath, release(), needs); err != nil {
		return err
	}
	a.zone = a.config.Zone
	for _, warning := range a.config.Warnings {
		a.warn("%s", warning)
	}
	return nil
}

// connect returns the database's address, having started the private server if that is the one.
func (a *app) connect(create bool) (url string, err error) {
	if a.config.Database != "" {
		return a.config.Database.Reveal(), nil
	}
	a.private, err = localpg.Open(a.ctx, a.config.StateDir, create, a.log)
	if errors.Is(err, localpg.ErrNoDatabase) {
		return "", fmt.Errorf("%w; `whatsnew check URL` or `whatsnew run` starts one", err)
	}
	if err != nil {
		return "", err
	}
	a.closers = append(a.closers, a.private.Close)
	return a.private.URL(), nil
}

// open connects, and opens the store.
func (a *app) open(create bool) error {
	url, err := a.connect(create)
	if err != nil {
		return err
	}
	if a.store, err = store.Open(a.ctx, url); err == nil {
		a.after(a.store.Close)
	}
	return err
}

// look gives a command that alters no site its configuration, store, catalog and service.
func (a *app) look() (err error) {
	if err = a.load(0); err != nil {
		return err
	}
	if err = a.open(false); err != nil {
		return err
	}
	a.catalog, err = catalog.Read(a.ctx, a.store, a.config, a.log)
	a.service = service.New(service.Parts{
		Store: a.store, Catalog: a.catalog, Monitor: a.monitor(), Notifier: a.notifier(), Log: a.log,
	})
	return err
}

// monitor returns a Monitor on the store, if one is open.
func (a *app) monitor() *monitor.Monitor {
	m := monitor.New(a.store, monitor.Options{Log: a.log, CacheDir: cacheDir(), Chromium: a.config.Chromium})
	a.after(m.Close)
	return m
}

// notifier returns a Notifier on the store, if one is open.
func (a *app) notifier() *notify.Notifier {
	n := notify.New(a.store, a.config.Notify, a.log)
	a.after(n.Close)
	return n
}

// after has something done when the command has ended, before what was opened earlier is closed.
func (a *app) after(do func()) {
	a.closers = append(a.closers, func() error { do(); return nil })
}

func (a *app) close() error {
	err := a.out.Flush()
	for _, closer := range slices.Backward(a.closers) {
		err = errors.Join(err, closer())
	}
	return err
}

// cacheDir returns the folder for the compiled PDF engine, or "" if there is none. It is
// never under state_dir, where root would run code that the service's user can write.
func cacheDir() string {
	if dir := os.Getenv("CACHE_DIRECTORY"); filepath.Base(dir) == "whatsnew" {
		return dir
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "whatsnew")
	}
	return ""
}
