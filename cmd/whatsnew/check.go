package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/cmd/internal/config"
	"whatsnew/monitor"
	"whatsnew/notify"
	"whatsnew/notify/digest"
	"whatsnew/store"
)

type checkCommand struct {
	Sites []string `arg:"" optional:"" name:"url|name" help:"Sites by name or URL. Default: all that are configured."`
	jsonFlag
	siteFlags
}

func (*checkCommand) Help() string {
	return `The first check of a site takes its baseline; later ones print what has changed since.

A URL that is not in the configuration is remembered with its flags. It has no schedule and reaches no subscription.

Examples:

    whatsnew check
    whatsnew check docs --json
    whatsnew check example.org/news/ --depth 2
    whatsnew check example.org/prices --depth 0 --select '#plans'`
}

func (c *checkCommand) Run(a *app) error {
	if len(c.Sites) == 0 && len(c.keys()) > 0 {
		return usageError("flags such as --depth need a URL; a configured site takes its settings from the file")
	}
	needs := config.NeedSites | config.NeedDelivery
	if len(c.Sites) > 0 {
		needs = 0
	}
	if err := a.load(needs); err != nil {
		return err
	}
	// With nothing to check, no database is made.
	if err := a.open(len(c.Sites)+len(a.config.Sites) > 0); err != nil {
		return err
	}
	var err error
	if a.catalog, err = catalog.Open(a.ctx, a.store, a.config, a.log); err != nil {
		return err
	}
	sites, err := c.choose(a)
	if err != nil {
		return err
	}

	var notifier *notify.Notifier
	if len(c.Sites) == 0 || slices.ContainsFunc(sites, func(s *catalog.Site) bool { return s.Source != store.FromCommand }) {
		if needs == 0 {
			if a.config, err = config.Load(a.configPath, release(), config.NeedDelivery); err != nil {
				return err
			}
		}
		notifier = a.notifier()
		if err := notifier.Register(a.ctx, a.catalog.IDs()); err != nil {
			return err
		}
	}

	report, err := a.check(sites)
	if err != nil {
		return err
	}
	if c.JSON {
		err = a.printReportJSON(sites, report)
	} else {
		err = a.printReport(sites, report)
	}
	err = errors.Join(err, a.out.Flush(), a.failures(sites, report))
	if notifier != nil {
		err = errors.Join(err, a.deliver(notifier))
	}
	return errors.Join(err, a.tidy(sites, report))
}

// choose returns the sites that the command line names.
func (c *checkCommand) choose(a *app) (chosen []*catalog.Site, err error) {
	known := slices.DeleteFunc(a.catalog.All(), func(s *catalog.Site) bool {
		return s.Source != store.FromCommand && a.catalog.ByName(s.Name) == nil
	})
	if len(c.Sites) == 0 {
		if configured := a.catalog.Sites(); len(configured) > 0 {
			known = slices.Clone(configured)
		}
		if len(known) == 0 {
			return nil, usageError("there is no site to check; give a URL, or add `sites:` to the configuration file")
		}
		return slices.DeleteFunc(known, func(s *catalog.Site) bool { return s.Paused }), nil
	}
	for _, text := range c.Sites {
		found := catalog.Find(a.catalog.Sites(), text)
		if found != nil && len(c.keys()) > 0 {
			return nil, usagef("%q is a configured site, so flags such as --depth don't apply; edit its settings instead", found[0].Name)
		}
		if found == nil {
			if remembered := catalog.Find(known, text); remembered != nil {
				text = remembered[0].URL
			} else if !strings.ContainsAny(text, ".:/") && text != "localhost" {
				return nil, usagef("no site is named %q; `whatsnew status` lists them, and a URL needs its domain or http://", text)
			}
			site, err := a.catalog.Remember(a.ctx, text, c.keys())
			if err != nil {
				return nil, err
			}
			found = []*catalog.Site{site}
		}
		for _, site := range found {
			if err := a.config.RequireSites(site.Site); err != nil {
				return nil, err
			}
			if !slices.ContainsFunc(chosen, func(s *catalog.Site) bool { return s.ID == site.ID }) {
				chosen = append(chosen, site)
			}
		}
	}
	return chosen, nil
}

// check gives each site a pass, with a progress bar on a terminal.
func (a *app) check(sites []*catalog.Site) (*monitor.Report, error) {
	settings := make([]*monitor.Site, len(sites))
	for i, site := range sites {
		settings[i] = &site.Site
	}
	m := a.monitor()
	defer showProgress(m, len(sites))()
	return m.Check(a.ctx, settings)
}

func (a *app) printReportJSON(sites []*catalog.Site, report *monitor.Report) error {
	type siteReport struct {
		Name string `json:"name"`
		URL  string `json:"url"`
		store.Pass
	}
	passes := make([]siteReport, len(sites))
	for i, site := range sites {
		passes[i] = siteReport{site.Name, site.URL, report.Passes[site.ID]}
	}
	return a.printJSON(struct {
		Sites   []siteReport   `json:"sites"`
		Changes []store.Change `json:"changes"`
	}{passes, append([]store.Change{}, report.Changes...)})
}

func (a *app) printReport(sites []*catalog.Site, report *monitor.Report) error {
	if err := a.printNews(report); err != nil {
		return err
	}
	var remembered [][]byte
	for _, site := range sites {
		pass := report.Passes[site.ID]
		a.printPass(site.Name, pass)
		if site.Source == store.FromCommand && pass.Pages > 0 {
			remembered = append(remembered, withoutSecrets(site.Keys))
		}
	}
	if remembered != nil {
		fmt.Fprintf(a.out, "\nRun the same command later to see what is new. For a schedule and digests, put this in\n"+
			"the configuration file and start `whatsnew run`:\n\n%s", config.SiteYAML(remembered...))
	}
	return nil
}

func (a *app) printNews(report *monitor.Report) error {
	if len(report.Changes) == 0 {
		return nil
	}
	options := a.textOptions()
	options.Minor = report.Minor
	defer a.say("")
	return notify.WriteText(a.out, report.Changes, options)
}

// printPass sums up a pass, with what it left out.
func (a *app) printPass(name string, pass store.Pass) {
	if pass.FinishedAt == nil { // it was forgotten meanwhile
		return
	}
	outcome := digest.Count(pass.Changes, "change") + " in "
	switch {
	case pass.Failure != "" && pass.Changes == 0:
		a.say("%s: failed", name)
		return
	case pass.Baseline:
		outcome = "baseline of "
	case pass.Changes == 0:
		outcome = "no news in "
	}
	figures := []string{digest.Count(pass.Requests, "request")}
	if pass.NotModified > 0 {
		figures = append(figures, humanize.Comma(int64(pass.NotModified))+" not modified")
	}
	if pass.Errors > 0 {
		figures = append(figures, digest.Count(pass.Errors, "error"))
	}
	figures = append(figures, humanize.Bytes(uint64(pass.Bytes)), pass.FinishedAt.Sub(pass.StartedAt).Round(time.Millisecond).String())
	a.say("%s: %s%s (%s)", name, outcome, digest.Count(pass.Pages, "page"), strings.Join(figures, ", "))
	for _, note := range pass.Notes {
		a.say("  %s", note)
	}
}

// failures returns an error for each site whose start page failed.
func (a *app) failures(sites []*catalog.Site, report *monitor.Report) error {
	var failures []error
	for _, site := range sites {
		if failure := report.Passes[site.ID].Failure; failure != "" {
			failures = append(failures, fmt.Errorf("%s: the start page failed: %s", site.Name, failure))
		}
	}
	return errors.Join(failures...)
}

// deliver sends each due digest, and tries each unsent one again.
func (a *app) deliver(notifier *notify.Notifier) error {
	deliveries, err := notifier.DeliverAll(a.ctx)
	sent := 0
	for _, delivery := range deliveries {
		if delivery.Err == nil {
			sent++
		}
		err = errors.Join(err, notSent(delivery))
	}
	if sent > 0 {
		a.warn("sent %s", digest.Count(sent, "digest"))
	}
	return err
}

// tidy does for those who run `check` from cron what the daemon does in the background.
func (a *app) tidy(sites []*catalog.Site, report *monitor.Report) error {
	const everyPasses = 16
	for _, site := range sites {
		if (int64(report.Passes[site.ID].Number)+site.ID)%everyPasses != 0 && site.Keep == 0 && report.Minor == 0 {
			continue
		}
		if err := a.store.Prune(a.ctx, site.ID, site.Keep, site.KeepMinor, time.Now()); err != nil {
			return err
		}
	}
	if a.private == nil {
		return nil
	}
	return a.store.Vacuum(a.ctx)
}
