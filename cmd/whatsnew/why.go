package main

import "slices"

type whyCommand struct{ pageArguments }

func (*whyCommand) Help() string {
	return `It may fetch the site's robots.txt, and nothing else.

Example:

    whatsnew why https://example.org/docs/old/`
}

func (c *whyCommand) Run(a *app) error {
	if err := a.look(); err != nil {
		return err
	}
	sites, err := a.findSites(c.Site)
	if err != nil {
		return err
	}
	url, found, err := a.holdings(sites, c.URL)
	if err != nil {
		return err
	}
	if found == nil {
		for _, site := range sites {
			if c.Site != "" || site.Covers(url) {
				found = append(found, holding{site: site})
			}
		}
		// Of many sites on one domain, those whose scope has the address say the most.
		if within := slices.DeleteFunc(slices.Clone(found), func(h holding) bool { return !h.site.InScope(url) }); len(within) > 0 {
			found = within
		}
	}
	a.say("%s", url)
	if found == nil {
		a.say("It is not watched: it is outside the scope of every site, none being on its domain. `whatsnew check URL` makes a site of it.")
	}
	m := a.monitor()
	for _, h := range found[:min(len(found), 10)] {
		sentences, err := m.Why(a.ctx, &h.site.Site, url, h.page, a.when)
		if err != nil {
			return err
		}
		a.say("")
		a.say("In the site %s:", h.site.Name)
		if site := a.catalog.ByName(h.site.Name); site == nil {
			sentences = append(sentences, "The site is not in the configuration, so it has no schedule and reaches no subscription.")
		} else if site.Paused {
			sentences = append(sentences, "The site is paused.")
		}
		for _, sentence := range sentences {
			a.say("  %s", sentence)
		}
	}
	return nil
}
