package main

import (
	"fmt"
	"os"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/cmd/internal/config"
	"whatsnew/cmd/internal/sample"
	"whatsnew/monitor/secret"
	"whatsnew/store/localpg"
)

type demoCommand struct{}

func (*demoCommand) Help() string {
	return `It serves a small site on this machine, checks it, edits it and checks it again. It reads no configuration, and leaves nothing behind.

Example:

    whatsnew demo`
}

func (*demoCommand) Run(a *app) error {
	served, err := sample.Serve(a.ctx)
	if err != nil {
		return err
	}
	a.after(served.Close)
	site, err := prepareDemo(a, served.URL)
	if err != nil {
		return err
	}
	for i, step := range []string{
		"1. The first check of the sample site takes its baseline, which is not news.",
		"2. A second check finds nothing, and downloads nothing.",
		"3. " + sample.Edits,
	} {
		if i == 2 {
			served.Edit()
		}
		fmt.Fprintf(a.out, "%s\n\n", step)
		a.out.Flush()
		report, err := check(a, []*catalog.Site{site})
		if err != nil {
			return err
		}
		if err := printNews(a.printer, report); err != nil {
			return err
		}
		printPass(a.printer, site.Name, report.Passes[site.ID])
		a.say("")
	}
	a.say("Now try a site of your own, and run the same command again another day:")
	a.say("    whatsnew check https://example.org/")
	return nil
}

// prepareDemo makes a database that ends with the command, and a site in it.
func prepareDemo(a *app, url string) (*catalog.Site, error) {
	dir, err := os.MkdirTemp("", "whatsnew-demo-")
	if err != nil {
		return nil, err
	}
	a.closers = append(a.closers, func() error { return os.RemoveAll(dir) })
	server, err := localpg.OpenDisposable(a.ctx, dir, a.log)
	if err != nil {
		return nil, err
	}
	a.closers = append(a.closers, server.Close)
	a.config = config.Defaults(release())
	a.config.Database = secret.Text(server.URL())
	if err := a.open(true); err != nil {
		return nil, err
	}
	if a.catalog, err = catalog.Open(a.ctx, a.store, a.config, a.log); err != nil {
		return nil, err
	}
	return a.catalog.Remember(a.ctx, url, map[string]any{"name": sample.Name, "delay": 0})
}
