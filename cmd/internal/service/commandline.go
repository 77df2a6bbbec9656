package service

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/cmd/internal/config"
	"whatsnew/monitor"
	"whatsnew/store"
)

// ToCheck returns the sites that texts name, or all that are not paused. An address that is
// no configured site's is remembered with flags.
func ToCheck(ctx context.Context, c *catalog.Catalog, texts []string, flags Keys) (chosen []*catalog.Site, err error) {
	known := slices.DeleteFunc(c.All(), func(s *catalog.Site) bool {
		return s.Source != store.FromCommand && c.ByName(s.Name) == nil
	})
	if len(texts) == 0 {
		if configured := c.Sites(); len(configured) > 0 {
			known = slices.Clone(configured)
		}
		if len(known) == 0 {
			return nil, invalid("there is no site to check; give a URL, or add `sites:` to the configuration file")
		}
		return slices.DeleteFunc(known, func(s *catalog.Site) bool { return s.Paused }), nil
	}
	for _, text := range texts {
		found := catalog.Find(c.Sites(), text)
		if found != nil && len(flags) > 0 {
			return nil, invalid("%q is a configured site, so flags such as --depth don't apply; edit its settings instead",
				found[0].Name)
		}
		if found == nil {
			if remembered := catalog.Find(known, text); remembered != nil {
				text = remembered[0].URL
			} else if !strings.ContainsAny(text, ".:/") && text != "localhost" {
				return nil, invalid("no site is named %q; `whatsnew status` lists them, and a URL needs its domain or http://", text)
			}
			site, err := c.Remember(ctx, text, flags)
			if err != nil {
				return nil, err
			}
			found = []*catalog.Site{site}
		}
		for _, site := range found {
			if err := c.Config().RequireSites(site.Site); err != nil {
				return nil, err
			}
			if !slices.ContainsFunc(chosen, func(s *catalog.Site) bool { return s.ID == site.ID }) {
				chosen = append(chosen, site)
			}
		}
	}
	return chosen, nil
}

// ToPreview returns the settings under which to preview an address or a site's start page,
// and the address. They are flags over those of the site that is named or has it in scope.
func ToPreview(cfg *config.Config, typed, name string, flags Keys) (*monitor.Site, string, error) {
	sites := make([]*catalog.Site, len(cfg.Sites))
	for i := range sites {
		sites[i] = &catalog.Site{Site: cfg.Sites[i].Site}
	}
	found := catalog.Find(sites, typed)
	if found != nil {
		typed = found[0].URL
	}
	if name != "" {
		if found = catalog.Find(sites, name); found == nil {
			return nil, "", invalid("the configuration file has no site named %q", name)
		}
	}
	draft, err := catalog.Draft(cfg, nil, typed, flags)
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
	// A request's body and a browser's steps are for the start page, and these flags mean the page that is named.
	if (flags["method"] != nil || flags["steps"] != nil) && !isOtherServer(site.URL, draft.URL) {
		flags = flags.with(Keys{"url": config.Literal(draft.URL)})
	}
	keys, err := json.Marshal(flags)
	if err != nil {
		return nil, "", err
	}
	tried, err := cfg.SiteWith(config.Site{Site: site}, keys)
	return &tried.Site, draft.URL, err
}

// PruneChecked does for those who run `check` from cron what the daemon does in the background.
func PruneChecked(ctx context.Context, st *store.Store, sites []*catalog.Site, report *monitor.Report) error {
	const everyPasses = 16
	for _, site := range sites {
		if (int64(report.Passes[site.ID].Number)+site.ID)%everyPasses != 0 && site.Keep == 0 && report.Minor == 0 {
			continue
		}
		if err := st.Prune(ctx, site.ID, site.Keep, site.KeepMinor, time.Now()); err != nil {
			return err
		}
	}
	return nil
}
