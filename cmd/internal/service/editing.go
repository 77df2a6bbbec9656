package service

import (
	"cmp"
	"context"
	"slices"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/cmd/internal/config"
	"whatsnew/monitor"
	"whatsnew/store"
)

// Editor adds, edits, tries out and deletes sites.
type Editor struct {
	store   *store.Store
	catalog *catalog.Catalog
	monitor *monitor.Monitor
	sites   *Sites
}

// Add stores a site, and asks for its first pass.
func (e *Editor) Add(ctx context.Context, keys Keys) (Site, error) { return e.save(ctx, Site{}, keys) }

// Edit replaces the keys that patch names, and removes those that are nil in it.
func (e *Editor) Edit(ctx context.Context, site Site, patch Keys) (Site, error) {
	if err := site.RequireEditable(); err != nil {
		return Site{}, err
	}
	return e.save(ctx, site, patch)
}

func (e *Editor) save(ctx context.Context, site Site, patch Keys) (Site, error) {
	keys, drafted, err := draft(e.catalog.Config(), site, patch)
	if err != nil {
		return Site{}, err
	}
	// Someone who has corrected a site is waiting to see whether it works now.
	corrected := site.Health.InTrouble() && len(patch) > 0 || drafted.URL != site.URL ||
		slices.ContainsFunc(config.SiteKeys(), func(key config.Key) bool { return key.Secret && patch[key.Name] != nil })
	saved, err := e.catalog.Save(ctx, catalog.Edit{ID: site.ID, Keys: keys.JSON(), Check: corrected})
	if err != nil {
		return Site{}, err
	}
	if saved[0].Err != nil {
		return Site{}, saved[0].Err
	}
	return e.sites.byID(ctx, saved[0].Site.ID)
}

// Pause pauses or resumes sites. A pass that is under way stops, and goes on when its site is resumed.
func (e *Editor) Pause(ctx context.Context, paused bool, sites ...Site) error {
	edits := make([]catalog.Edit, len(sites))
	for i, site := range sites {
		if err := site.RequireEditable(); err != nil {
			return err
		}
		edits[i] = catalog.Edit{ID: site.ID, Keys: site.stored().with(Keys{"paused": paused}).JSON()}
	}
	saved, err := e.catalog.Save(ctx, edits...)
	for _, outcome := range saved {
		err = cmp.Or(err, outcome.Err)
	}
	return err
}

// Delete deletes sites with their history, which stops their passes.
func (e *Editor) Delete(ctx context.Context, sites ...Site) (err error) {
	for _, site := range sites {
		if err = site.RequireEditable(); err == nil {
			err = e.store.Forget(ctx, site.ID)
		}
		if err != nil {
			break
		}
	}
	return cmp.Or(err, e.catalog.Refresh(ctx))
}

// CheckNow asks for a pass over each site, paused or not.
func (e *Editor) CheckNow(ctx context.Context, sites ...Site) error {
	for _, site := range sites {
		if err := site.requireScheduled(); err != nil {
			return err
		}
	}
	return e.store.RequestPass(ctx, idsOf(sites)...)
}
