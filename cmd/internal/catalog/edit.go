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

// Edit is the new keys, as JSON, of a site from the web, or with the ID 0 those of a site to add.
type Edit struct {
	ID    int64
	Keys  []byte
	Check bool // asks for a pass now, unless the site is paused
}

// Saved is what came of an Edit.
type Saved struct {
	Site *Site
	Err  error // a *config.Error, store.ErrNameTaken or store.ErrNotFound
}

// Save makes edits together, passing over those that are at fault. Pausing a site
// withdraws a request for a pass, so that the pass stops.
func (c *Catalog) Save(ctx context.Context, edits ...Edit) ([]Saved, error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	cfg, saved, sites := c.Config(), make([]Saved, len(edits)), make([]config.Site, len(edits))
	for i, edit := range edits {
		sites[i], saved[i].Err = cfg.SiteFromJSON(edit.Keys)
	}
	err := c.store.SaveSites(ctx, func(stored []store.Site) (rows []store.Site, _ error) {
		byID, byName := map[int64]store.Site{}, map[string]store.Site{}
		for _, row := range stored {
			byID[row.ID], byName[row.Name] = row, row
		}
		for i, edit := range edits {
			site, old := &sites[i], byID[edit.ID]
			other, taken := byName[site.Name]
			switch {
			case saved[i].Err != nil:
			case edit.ID != 0 && old.Source != store.FromWeb:
				saved[i].Err = store.ErrNotFound
			case edit.ID == 0 && other.Source == store.FromCommand && other.URL == site.URL:
				old = other // it was tried with `check`, and keeps its history
			case taken && (edit.ID == 0 || other.ID != edit.ID):
				saved[i].Err = store.ErrNameTaken
			}
			if saved[i].Err == nil {
				byName[site.Name] = store.Site{
					ID: old.ID, Name: site.Name, URL: site.URL, Source: store.FromWeb, Keys: edit.Keys, Public: site.Public,
					Requested: (old.Requested || edit.Check) && !site.Paused,
				}
				rows = append(rows, byName[site.Name])
			}
		}
		return rows, nil
	})
	if err == nil {
		err = c.load(ctx, cfg)
	}
	for i := range saved {
		if saved[i].Err == nil {
			if saved[i].Site = c.ByName(sites[i].Name); saved[i].Site == nil {
				saved[i].Err = store.ErrNotFound
			}
		}
	}
	return saved, err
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
