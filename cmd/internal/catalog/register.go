package catalog

import (
	"cmp"
	"fmt"

	"whatsnew/cmd/internal/config"
	"whatsnew/store"
)

// match returns the stored site that each of the file's is, or the zero Site. A site is
// known by its name, else by its URL where one stored site that the file doesn't name has it.
func match(sites []config.Site, stored []store.Site) []store.Site {
	named := make(map[string]int, len(sites))
	for i := range sites {
		named[sites[i].Name] = i
	}
	matches := make([]store.Site, len(sites))
	unnamed := map[string][]store.Site{}
	for _, row := range stored {
		if i, found := named[row.Name]; found {
			matches[i] = row
		} else if row.Source != store.FromWeb {
			unnamed[row.URL] = append(unnamed[row.URL], row)
		}
	}
	for i := range sites {
		if url := sites[i].URL; matches[i].ID == 0 && len(unnamed[url]) == 1 {
			matches[i] = unnamed[url][0]
			delete(unnamed, url)
		}
	}
	return matches
}

// register returns what must be saved for the stored sites to agree with the file.
func register(cfg *config.Config, stored []store.Site) (edits []store.Site, err error) {
	for i, row := range match(cfg.Sites, stored) {
		site := &cfg.Sites[i]
		url := cmp.Or(site.URL, row.URL) // it is unknown to a command that does not need its variables
		switch {
		case row.Source == store.FromWeb && row.URL != url:
			return nil, &config.Error{Problems: []config.Problem{{File: cfg.Path, Message: fmt.Sprintf(
				"another site, which was added on the web, is named %q; give this one a name of its own", site.Name)}}}
		case url == "":
		case row.Name != site.Name || row.URL != url || row.Source != store.FromFile || row.Public != site.Public:
			edits = append(edits, store.Site{
				ID: row.ID, Name: site.Name, URL: url, Source: store.FromFile, Public: site.Public, Requested: row.Requested,
			})
		}
	}
	return edits, nil
}
