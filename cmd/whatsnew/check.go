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
	"whatsnew/cmd/internal/service"
	"whatsnew/monitor"
	"whatsnew/monitor/text"
	"whatsnew/notify"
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
	sites, err := service.ToCheck(a.ctx, a.catalog, c.Sites, c.keys())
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

	if _, err := a.store.RewindFutureDates(a.ctx, time.Now()); err != nil {
		return err
	}
	report, err := check(a, sites)
	if err != nil {
		return err
	}
	if c.JSON {
		err = printReportJSON(a.printer, sites, report)
	} else {
		err = printReport(a.printer, sites, report)
	}
	err = errors.Join(err, a.out.Flush(), failures(sites, report))
	if notifier != nil {
		err = errors.Join(err, deliver(a, notifier))
	}
	err = errors.Join(err, service.PruneChecked(a.ctx, a.store, sites, report))
	if a.private != nil {
		err = errors.Join(err, a.store.Vacuum(a.ctx))
	}
	return err
}

// check gives each site a pass, with a progress bar on a terminal.
func check(a *app, sites []*catalog.Site) (*monitor.Report, error) {
	settings := make([]*monitor.Site, len(sites))
	for i, site := range sites {
		settings[i] = &site.Site
	}
	m := a.monitor()
	defer showProgress(m, len(sites))()
	return m.Check(a.ctx, settings)
}

func printReportJSON(p *printer, sites []*catalog.Site, report *monitor.Report) error {
	type siteReport struct {
		Name string `json:"name"`
		URL  string `json:"url"`
		store.Pass
	}
	passes := make([]siteReport, len(sites))
	for i, site := range sites {
		passes[i] = siteReport{site.Name, site.URL, report.Passes[site.ID]}
	}
	return p.printJSON(struct {
		Sites   []siteReport   `json:"sites"`
		Changes []store.Change `json:"changes"`
	}{passes, append([]store.Change{}, report.Changes...)})
}

func printReport(p *printer, sites []*catalog.Site, report *monitor.Report) error {
	if err := printNews(p, report); err != nil {
		return err
	}
	var remembered [][]byte
	for _, site := range sites {
		pass := report.Passes[site.ID]
		printPass(p, site.Name, pass)
		if site.Source == store.FromCommand && pass.Pages > 0 {
			remembered = append(remembered, withoutSecrets(site.Keys))
		}
	}
	if remembered != nil {
		fmt.Fprintf(p.out, "\nRun the same command later to see what is new. For a schedule and digests, put this in\n"+
			"the configuration file and start `whatsnew run`:\n\n%s", config.SiteYAML(remembered...))
	}
	return nil
}

func printNews(p *printer, report *monitor.Report) error {
	if len(report.Changes)+len(report.Mentions) == 0 {
		return nil
	}
	options := p.textOptions()
	options.Minor, options.Mentions = report.Minor, report.Mentions
	defer p.say("")
	return notify.WriteText(p.out, report.Changes, options)
}

// printPass sums up a pass, with what it left out.
func printPass(p *printer, name string, pass store.Pass) {
	if pass.FinishedAt == nil { // it was forgotten meanwhile
		return
	}
	outcome := text.Count(pass.Changes, "change") + " in "
	switch {
	case pass.Failure != "" && pass.Changes == 0:
		p.say("%s: failed", name)
		return
	case pass.Baseline:
		outcome = "baseline of "
	case pass.Changes == 0:
		outcome = "no news in "
	}
	figures := []string{text.Count(pass.Requests, "request")}
	if pass.NotModified > 0 {
		figures = append(figures, humanize.Comma(int64(pass.NotModified))+" not modified")
	}
	if pass.Errors > 0 {
		figures = append(figures, text.Count(pass.Errors, "error"))
	}
	figures = append(figures, humanize.Bytes(uint64(pass.Bytes)), pass.FinishedAt.Sub(pass.StartedAt).Round(time.Millisecond).String())
	p.say("%s: %s%s (%s)", name, outcome, text.Count(pass.Pages, "page"), strings.Join(figures, ", "))
	for _, note := range pass.Notes {
		p.say("  %s", note)
	}
}

// failures returns an error for each site whose start page failed.
func failures(sites []*catalog.Site, report *monitor.Report) error {
	var failures []error
	for _, site := range sites {
		if failure := report.Passes[site.ID].Failure; failure != "" {
			failures = append(failures, fmt.Errorf("%s: the start page failed: %s", site.Name, failure))
		}
	}
	return errors.Join(failures...)
}

// deliver sends each due digest, and tries each unsent one again.
func deliver(a *app, notifier *notify.Notifier) error {
	deliveries, err := notifier.DeliverAll(a.ctx)
	sent := 0
	for _, delivery := range deliveries {
		if delivery.Err == nil {
			sent++
		}
		err = errors.Join(err, notSent(delivery))
	}
	if sent > 0 {
		a.warn("sent %s", text.Count(sent, "digest"))
	}
	return err
}
