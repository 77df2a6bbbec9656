package discover

import (
	"whatsnew/monitor/formats"
	"whatsnew/monitor/scope"
)

// Entries returns the links of a sitemap or feed. Of one that is damaged it returns what can be read, and an error.
func Entries(source Source, r *scope.Resolver) ([]Link, error) {
	entries, err := formats.List(source.ContentType, source.Body, source.Charset)
	links := make([]Link, 0, len(entries))
	for _, entry := range entries {
		base := source.URL
		for _, href := range entry.Bases {
			base = rebase(r, base, href)
		}
		if url, ok := resolve(r, source.URL, base, entry.Address); ok {
			links = append(links, Link{URL: url, Date: entry.Date, Sitemap: entry.Sitemap})
		}
	}
	return links, err
}
