package main

import (
	"encoding/json"
	"maps"
	"slices"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/cmd/internal/config"
	"whatsnew/monitor"
	"whatsnew/monitor/scope"
	"whatsnew/notify/digest"
)

type previewCommand struct {
	URL  string `arg:"" name:"url" help:"A page's address, or a site's name."`
	Site string `placeholder:"NAME" help:"Use this site's settings. Default: the configured site that has the address in scope."`
	allFlag
	siteFlags
}

func (*previewCommand) Help() string {
	return `It stores nothing and needs no database. Flags try settings out, over those of the site.

Examples:

    whatsnew preview https://example.org/prices
    whatsnew preview https://example.org/prices --select '#plans' --ignore .ad`
}

func (c *previewCommand) Run(a *app) error {
	if err := a.load(config.WithoutDatabase); err != nil {
		return err
	}
	site, url, err := c.choose(a.config)
	if err != nil {
		return err
	}
	preview, err := a.monitor().Preview(a.ctx, site, url)
	if err != nil {
		return err
	}
	if preview.URL != url {
		a.say("Redirected to %s", preview.URL)
	}
	if leftOut := a.printText(preview.Document, c.All); leftOut > 0 {
		a.say("")
		a.say("Left out as surroundings: %s; --all shows them.", digest.Count(leftOut, "block"))
	}
	a.printLinks(preview.Links)
	if preview.Warning != "" {
		a.warn("%s: %s", preview.URL, preview.Warning)
	}
	return nil
}

// choose returns the settings to use and the address to fetch.
func (c *previewCommand) choose(cfg *config.Config) (*monitor.Site, string, error) {
	sites := make([]*catalog.Site, len(cfg.Sites))
	for i := range sites {
		sites[i] = &catalog.Site{Site: cfg.Sites[i].Site}
	}
	typed, found := c.URL, catalog.Find(sites, c.URL)
	if found != nil {
		typed = found[0].URL
	}
	if c.Site != "" {
		if found = catalog.Find(sites, c.Site); found == nil {
			return nil, "", usagef("the configuration file has no site named %q", c.Site)
		}
	}
	draft, err := catalog.Draft(cfg, nil, typed, c.keys())
	if err != nil {
		return nil, "", err
	}
	if found == nil {
		found = slices.DeleteFunc(sites, func(s *catalog.Site) bool { return s.Depth == 0 || s.URL == "" || !s.InScope(draft.URL) })
	}
	if len(found) == 0 {
		return &draft.Site, draft.URL, nil
	}
	site := slices.MaxFunc(found, func(a, b *catalog.Site) int { return len(a.URL) - len(b.URL) }).Site
	if err := cfg.RequireSites(site); err != nil {
		return nil, "", err
	}
	keys, err := json.Marshal(c.keys())
	if err != nil {
		return nil, "", err
	}
	tried, err := cfg.SiteWith(config.Site{Site: site}, keys)
	return &tried.Site, draft.URL, err
}

func (a *app) printLinks(links []monitor.PreviewLink) {
	var followed []string
	refused := map[scope.Reason]int{}
	for _, link := range links {
		if link.Reason == "" {
			followed = append(followed, link.URL)
		} else {
			refused[link.Reason]++
		}
	}
	a.say("")
	a.say("%s followed", digest.Count(len(followed), "link"))
	for _, url := range followed {
		a.say("  %s", url)
	}
	for _, reason := range slices.Sorted(maps.Keys(refused)) {
		a.say("%s", reason.Summary(refused[reason]))
	}
}
