package service

import (
	"context"
	"net/http"
	"strings"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/cmd/internal/config"
	"whatsnew/monitor"
	"whatsnew/monitor/scope"
	"whatsnew/store"
)

// Editor adds, edits, tries out and deletes sites.
type Editor struct {
	store   *store.Store
	catalog *catalog.Catalog
	monitor *monitor.Monitor
	sites   *Sites
}

const exampleURL = "https://example.org/"

// KeyError returns an error that blames one of a site's keys.
func KeyError(key, message string) error {
	return &config.Error{Problems: []config.Problem{{Key: key, Message: message}}}
}

// Defaults returns the settings of a site for which only an address is given.
func (e *Editor) Defaults() (Keys, error) {
	_, site, err := e.draft(Site{}, Keys{"url": exampleURL})
	if err != nil {
		return nil, err
	}
	return inForce(site).with(Keys{"name": nil}), nil
}

// draft applies a patch to a site's keys, or to none for the zero Site, and checks the result.
func (e *Editor) draft(site Site, patch Keys) (Keys, *monitor.Site, error) {
	keys := site.stored().with(patch)
	drafted, err := e.catalog.Config().SiteFromJSON(keys.JSON())
	if err != nil {
		return nil, nil, err
	}
	drafted.ID = site.ID

	// Credentials that nobody may read must not be sent somewhere else to be read there.
	before, after := scope.Origin(site.URL), scope.Origin(drafted.URL)
	if patch["proxy"] != nil || after != before && after != strings.Replace(before, "http:", "https:", 1) {
		for _, key := range site.Credentials() {
			if _, given := patch[key]; !given && key != "proxy" {
				return nil, nil, KeyError(key, "what is saved would go to another server; enter it again, or remove it")
			}
		}
	}

	// A password in the address moves to where it is kept out of sight.
	keys["url"] = config.Literal(drafted.URL)
	if fetch := drafted.Fetch; fetch.Username != "" || fetch.Password != "" {
		keys["auth"] = Keys{"username": config.Literal(fetch.Username), "password": config.Literal(fetch.Password.Reveal())}
	}
	return keys, &drafted.Site, nil
}

// Add stores a site, which is then watched.
func (e *Editor) Add(ctx context.Context, patch Keys) (Site, error) {
	keys, _, err := e.draft(Site{}, patch)
	if err != nil {
		return Site{}, err
	}
	added, err := e.catalog.Add(ctx, keys.JSON())
	if err != nil {
		return Site{}, err
	}
	return e.sites.byID(ctx, added.ID)
}

// RequireEditable refuses a site whose settings do not live in the database.
func (s Site) RequireEditable() error {
	if !s.Editable() {
		return Refuse(http.StatusConflict, "the site %q was not added on the web, so it is read-only here; edit the configuration file and reload", s.Name)
	}
	return nil
}

// Edit replaces the keys that patch names, and removes those that are nil in it.
func (e *Editor) Edit(ctx context.Context, site Site, patch Keys) (Site, error) {
	if err := site.RequireEditable(); err != nil {
		return Site{}, err
	}
	keys, _, err := e.draft(site, patch)
	if err != nil {
		return Site{}, err
	}
	if _, err := e.catalog.Edit(ctx, site.ID, keys.JSON()); err != nil {
		return Site{}, err
	}
	return e.sites.byID(ctx, site.ID)
}

// Delete deletes a site with its history.
func (e *Editor) Delete(ctx context.Context, site Site) error {
	if err := site.RequireEditable(); err != nil {
		return err
	}
	if err := e.store.Forget(ctx, site.ID); err != nil {
		return err
	}
	return e.catalog.Refresh(ctx)
}

func (s Site) requireScheduled() error {
	if !s.Scheduled() {
		return Refuse(http.StatusConflict, "the site %q is not in this daemon's configuration, so it is not visited from here", s.Name)
	}
	return nil
}

// CheckNow asks for a pass over a site.
func (e *Editor) CheckNow(ctx context.Context, site Site) error {
	if err := site.requireScheduled(); err != nil {
		return err
	}
	return e.store.RequestPass(ctx, site.ID)
}
