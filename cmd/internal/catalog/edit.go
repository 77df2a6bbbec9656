package catalog

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"whatsnew/cmd/internal/config"
	"whatsnew/store"
)

// FirstLookPages is the max_pages of a site that `check URL` remembers.
const FirstLookPages = 200

// Add stores a site from the web, given its keys as JSON. The error is a *config.Error
// or store.ErrNameTaken if the keys are at fault.
func (c *Catalog) Add(ctx context.Context, keys []byte) (*Site, error) { return c.Edit(ctx, 0, keys) }

// Edit replaces the keys of a site from the web.
func (c *Catalog) Edit(ctx context.Context, id int64, keys []byte) (*Site, error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	cfg := c.Config()
	site, err := cfg.SiteFromJSON(keys)
	if err != nil {
		return nil, err
	}
	err = c.store.SaveSites(ctx, func(stored []store.Site) ([]store.Site, error) {
		if id != 0 && !slices.ContainsFunc(stored, func(s store.Site) bool { return s.ID == id && s.Source == store.FromWeb }) {
			return nil, store.ErrNotFound
		}
		row := store.Site{ID: id, Name: site.Name, URL: site.URL, Source: store.FromWeb, Keys: keys, Public: site.Public}
		if other := named(stored, site.Name); other != nil && other.ID != id {
			if id != 0 || other.Source != store.FromCommand || other.URL != site.URL {
				return nil, store.ErrNameTaken
			}
			row.ID = other.ID // it was tried with `check`, and keeps its history
		}
		return []store.Site{row}, nil
	})
	if err == nil {
		err = c.load(ctx, cfg)
	}
	if err != nil {
		return nil, err
	}
	if saved := c.ByName(site.Name); saved != nil {
		return saved, nil
	}
	return nil, store.ErrNotFound
}

func named(stored []store.Site, name string) *store.Site {
	if i := slices.IndexFunc(stored, func(s store.Site) bool { return s.Name == name }); i >= 0 {
		return &stored[i]
	}
	return nil
}

// Draft returns the site that a URL and flags make, over the keys that were given before.
// A password in the URL is in its settings and not in its Keys.
func Draft(cfg *config.Config, before []byte, url string, flags map[string]any) (*Site, error) {
	keys := map[string]any{"max_pages": FirstLookPages}
	if before != nil {
		if err := json.Unmarshal(before, &keys); err != nil {
			return nil, err
		}
	}
	maps.Copy(keys, flags)
	keys["url"] = config.Literal(url)
	given, err := json.Marshal(keys)
	if err != nil {
		return nil, err
	}
	settings, err := cfg.SiteFromJSON(given)
	if err != nil {
		return nil, err
	}
	site := &Site{Site: settings.Site, Source: store.FromCommand}
	keys["url"] = config.Literal(site.URL)
	site.Keys, err = json.Marshal(keys)
	return site, err
}

// Remember returns the site for `check URL`, stored with these flags over its earlier ones.
func (c *Catalog) Remember(ctx context.Context, url string, flags map[string]any) (*Site, error) {
	cfg := c.Config()
	site, err := Draft(cfg, nil, url, flags)
	if err != nil {
		return nil, err
	}
	err = c.store.SaveSites(ctx, func(stored []store.Site) ([]store.Site, error) {
		i := slices.IndexFunc(stored, func(s store.Site) bool { return s.Source == store.FromCommand && s.URL == site.URL })
		if i >= 0 {
			if site, err = Draft(cfg, stored[i].Keys, url, flags); err != nil {
				return nil, err
			}
			site.ID, site.Name = stored[i].ID, stored[i].Name
		}
		for n, name := 2, site.Name; i < 0 && named(stored, site.Name) != nil; n++ {
			site.Name = fmt.Sprintf("%s~%d", name, n)
		}
		return []store.Site{{ID: site.ID, Name: site.Name, URL: site.URL, Source: store.FromCommand, Keys: site.Keys}}, nil
	})
	if err != nil {
		return nil, err
	}
	stored, err := c.store.SiteStatuses(ctx, store.SiteQuery{Name: site.Name})
	if err != nil {
		return nil, err
	}
	if len(stored) == 0 {
		return nil, store.ErrNotFound
	}
	site.ID = stored[0].ID
	return site, nil
}
