// Package catalog joins the configuration file to the database: it knows which stored
// site each configured one is, and the settings of the sites that live in the database.
package catalog

import (
	"bytes"
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"whatsnew/cmd/internal/config"
	"whatsnew/monitor"
	"whatsnew/monitor/scope"
	"whatsnew/store"
)

// Site is a site with the place where its settings live. It is never altered; an edit makes another.
type Site struct {
	monitor.Site
	Tags   []string
	Source store.Source
	Keys   []byte // as JSON, unless it is from the file
}

// Settings returns the site as the configuration reads it.
func (s *Site) Settings() *config.Site { return &config.Site{Site: s.Site, Tags: s.Tags} }

// NextRun returns when a daemon is to begin the site's next pass, or nil for never. A
// time that is not after now means that one is due.
func (s *Site) NextRun(stored store.Site, now time.Time) *time.Time {
	switch {
	case stored.Requested:
		return &now
	case s.Paused || s.Source == store.FromCommand:
		return nil
	case stored.Running || stored.StartedAt == nil:
		return &now
	}
	if next := s.Schedule.Next(*stored.StartedAt); !next.IsZero() {
		return &next
	}
	return nil
}

// Catalog holds the sites that this process works on: its file's and the web's. It is
// safe for concurrent use.
type Catalog struct {
	store *store.Store
	log   *slog.Logger

	writing sync.Mutex
	current atomic.Pointer[contents]
}

type contents struct {
	config *config.Config
	stamp  string  // of the stored sites
	sites  []*Site // the file's, in its order, and then the web's
	others []store.Site
	byID   map[int64]*Site
	byName map[string]*Site
}

// Open stores the file's sites, and returns them with the web's.
func Open(ctx context.Context, st *store.Store, cfg *config.Config, log *slog.Logger) (*Catalog, error) {
	c := &Catalog{store: st, log: log}
	return c, c.Reload(ctx, cfg)
}

// Read is Open for commands that only look: it writes nothing, and gives the file's
// sites that are not stored yet the ID 0.
func Read(ctx context.Context, st *store.Store, cfg *config.Config, log *slog.Logger) (*Catalog, error) {
	c := &Catalog{store: st, log: log}
	return c, c.load(ctx, cfg)
}

// Reload puts another configuration in force, or returns an error and leaves the old one.
func (c *Catalog) Reload(ctx context.Context, cfg *config.Config) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	err := c.store.SaveSites(ctx, func(stored []store.Site) ([]store.Site, error) { return register(cfg, stored) })
	if err != nil {
		return err
	}
	return c.load(ctx, cfg)
}

// Refresh takes in what was added, edited or deleted on the web, by any process.
func (c *Catalog) Refresh(ctx context.Context) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	stamp, err := c.store.SitesStamp(ctx)
	if now := c.current.Load(); err == nil && stamp != now.stamp {
		return c.load(ctx, now.config)
	}
	return err
}

func (c *Catalog) load(ctx context.Context, cfg *config.Config) error {
	stamp, err := c.store.SitesStamp(ctx)
	if err != nil {
		return err
	}
	stored, err := c.store.Sites(ctx)
	if err != nil {
		return err
	}
	before := c.current.Load()
	next := &contents{config: cfg, stamp: stamp, byID: map[int64]*Site{}, byName: map[string]*Site{}}
	add := func(site *Site) {
		// A pass stays in memory between slices for as long as its site is the same pointer.
		if before != nil && before.config == cfg {
			if old := before.byID[site.ID]; old != nil && old.Name == site.Name && bytes.Equal(old.Keys, site.Keys) {
				site = old
			}
		}
		next.sites, next.byID[site.ID], next.byName[site.Name] = append(next.sites, site), site, site
	}
	for i, match := range match(cfg.Sites, stored) {
		site := &Site{Site: cfg.Sites[i].Site, Tags: cfg.Sites[i].Tags, Source: store.FromFile}
		site.ID = match.ID
		add(site)
	}
	for _, row := range stored {
		switch {
		case next.byID[row.ID] != nil:
		case row.Source != store.FromWeb:
			next.others = append(next.others, row)
		default:
			site, err := fromKeys(cfg, row)
			if err != nil {
				c.log.Error("a site that was added on the web is not watched; edit it there", "site", row.Name, "error", err)
				next.others = append(next.others, row)
				continue
			}
			add(site)
		}
	}
	c.current.Store(next)
	return nil
}

func fromKeys(cfg *config.Config, row store.Site) (*Site, error) {
	settings, err := cfg.SiteFromJSON(row.Keys)
	settings.ID, settings.Name = row.ID, row.Name
	return &Site{Site: settings.Site, Tags: settings.Tags, Source: row.Source, Keys: row.Keys}, err
}

// Config returns the configuration in force.
func (c *Catalog) Config() *config.Config { return c.current.Load().config }

// Sites returns the sites that this process works on. The slice is the same until they change.
func (c *Catalog) Sites() []*Site { return c.current.Load().sites }

// ByID returns one of Sites, or nil.
func (c *Catalog) ByID(id int64) *Site { return c.current.Load().byID[id] }

// ByName returns one of Sites, or nil.
func (c *Catalog) ByName(name string) *Site { return c.current.Load().byName[name] }

// IDs returns the id of each of the file's sites, by name.
func (c *Catalog) IDs() map[string]int64 {
	ids := map[string]int64{}
	for _, site := range c.Sites() {
		if site.Source == store.FromFile {
			ids[site.Name] = site.ID
		}
	}
	return ids
}

// All returns Sites and then the other stored ones: those that `check URL` remembers,
// with their flags, and those that the file does not name, with its defaults.
func (c *Catalog) All() []*Site {
	now := c.current.Load()
	all := slices.Clone(now.sites)
	for _, row := range now.others {
		site, err := fromKeys(now.config, row)
		if err != nil {
			site.Site = now.config.SiteDefaults().Site
			site.ID, site.Name, site.URL = row.ID, row.Name, row.URL
		}
		all = append(all, site)
	}
	return all
}

// Find returns the sites that someone means by text: the one of that name, else those of
// that name in another letter case, else those with that start URL.
func Find(sites []*Site, text string) []*Site {
	text = strings.TrimSpace(text)
	url, err := scope.Parse(text)
	for _, means := range []func(*Site) bool{
		func(s *Site) bool { return s.Name == text },
		func(s *Site) bool { return strings.EqualFold(s.Name, text) },
		func(s *Site) bool { return err == nil && s.URL == url },
	} {
		var found []*Site
		for _, site := range sites {
			if means(site) {
				found = append(found, site)
			}
		}
		if found != nil {
			return found
		}
	}
	return nil
}
