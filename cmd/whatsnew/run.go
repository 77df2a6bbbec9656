package main

import (
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/coreos/go-systemd/v22/journal"

	"whatsnew/cmd/internal/config"
	"whatsnew/cmd/internal/daemon"
)

type runCommand struct {
	Hosts     int    `default:"128" placeholder:"N" help:"Hosts that this daemon crawls at once. Default: 128."`
	LogFormat string `default:"text" enum:"text,json" placeholder:"text|json" help:"The form of the log on stderr."`
}

func (*runCommand) Help() string {
	return `SIGHUP reads the configuration again; SIGTERM stops cleanly. Several daemons may share one database.

Examples:

    whatsnew run
    whatsnew run --config sites.yaml --log-format json`
}

func (c *runCommand) Run(a *app) error {
	if c.Hosts < 1 || c.Hosts > 10_000 {
		return usageError("--hosts takes a number from 1 to 10000")
	}
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	a.log = c.log()
	if err := a.load(config.NeedAll); err != nil {
		return err
	}
	err := a.open(true)
	if err == nil {
		options := daemon.Options{
			Config: a.config, Store: a.store, Log: a.log, Version: release(), CacheDir: cacheDir(), Hosts: c.Hosts,
			Reloads: reloads(a, hangups),
		}
		if a.private != nil {
			options.Revive = a.private.Ensure
		}
		err = daemon.Run(a.ctx, options)
	}
	if a.ctx.Err() != nil {
		return nil // being told to stop is no failure, however early
	}
	return err
}

func (c *runCommand) log() *slog.Logger {
	var options slog.HandlerOptions
	if c.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, &options))
	}
	if stamped, _ := journal.StderrIsJournalStream(); stamped {
		options.ReplaceAttr = func(groups []string, attr slog.Attr) slog.Attr {
			if attr.Key == slog.TimeKey && len(groups) == 0 {
				return slog.Attr{}
			}
			return attr
		}
	}
	return slog.New(slog.NewTextHandler(os.Stderr, &options))
}

// reloads reads the configuration at each signal, and passes on the sound ones.
func reloads(a *app, signals <-chan os.Signal) <-chan *config.Config {
	configs := make(chan *config.Config)
	go func() {
		for range signals {
			cfg, err := config.Load(a.configPath, release(), config.NeedAll)
			if err != nil {
				a.log.Error("the old configuration stays in force", "error", err)
				continue
			}
			for _, warning := range cfg.Warnings {
				a.log.Warn("the configuration may not say what was meant", "problem", warning.String())
			}
			configs <- cfg
		}
	}()
	return configs
}
