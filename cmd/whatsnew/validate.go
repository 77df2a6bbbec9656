package main

import (
	"errors"

	"whatsnew/cmd/internal/config"
	"whatsnew/monitor/text"
	"whatsnew/store"
	"whatsnew/store/localpg"
)

type validateCommand struct{}

func (*validateCommand) Help() string {
	return `It lists every problem with its line, and fetches nothing. It reads the database only if
a subscription names a site that the file lacks, which may have been added on the web.

Example:

    whatsnew validate --config sites.yaml`
}

func (*validateCommand) Run(a *app) error {
	if err := a.load(config.NeedAll); err != nil {
		return err
	}
	if a.config.Path == "" {
		return usageError("there is no configuration file; " +
			"write ~/.config/whatsnew/config.yaml or /etc/whatsnew/config.yaml, or name one with --config")
	}
	if err := checkSiteNames(a); err != nil {
		return err
	}
	for _, advice := range a.config.Advice() {
		a.warn("%s", advice)
	}
	a.say("%s is valid: %s, %s.", a.config.Path,
		text.Count(len(a.config.Sites), "site"), text.Count(len(a.config.Notify.Subscriptions), "subscription"))
	return nil
}

// checkSiteNames reports the names in subscriptions that mean no site, in the file or on the web.
func checkSiteNames(a *app) error {
	unknown := a.config.UnknownSites(nil)
	if unknown == nil {
		return nil
	}
	webSites, err := readWebSites(a)
	if err != nil && !errors.Is(err, localpg.ErrNoDatabase) {
		for _, problem := range unknown {
			a.warn("%s", problem)
		}
		a.warn("the sites that were added on the web could not be looked up: %v", err)
		return nil
	}
	if unknown = a.config.UnknownSites(webSites); unknown != nil {
		return &config.Error{Problems: unknown}
	}
	return nil
}

func readWebSites(a *app) (sites []config.Site, err error) {
	if err := a.open(false); err != nil {
		return nil, err
	}
	stored, err := a.store.Sites(a.ctx)
	for _, row := range stored {
		if row.Source == store.FromWeb {
			var site config.Site
			site.Name, site.URL = row.Name, row.URL
			sites = append(sites, site)
		}
	}
	return sites, err
}
