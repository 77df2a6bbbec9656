package monitor

import (
	"bytes"
	"iter"
	"strings"

	"whatsnew/monitor/discover"
	"whatsnew/store"
)

// linkKind is the first byte of a link's stored line.
type linkKind byte

const (
	linkPlain    linkKind = ' '
	linkNoFollow linkKind = 'n'
	linkEmbedded linkKind = 'e' // a frame or a redirect: it has its parent's depth
	linkFeed     linkKind = 'f'
	linkSitemap  linkKind = 's'
	linkRestless linkKind = 'r' // made up anew for each request
)

type link struct {
	url    string
	kind   linkKind
	date   string // in a sitemap or feed
	gained bool   // the page did not have it when it was last read
}

func (l link) role() store.Role {
	switch l.kind {
	case linkFeed:
		return store.RoleFeed
	case linkSitemap:
		return store.RoleSitemap
	}
	return store.RolePage
}

// depth returns the level of a link's target. Sitemaps and feeds are at level 0, so
// that their entries are at level 1.
func (l link) depth(parent int32) int32 {
	switch l.kind {
	case linkEmbedded:
		return parent
	case linkFeed, linkSitemap:
		return 0
	}
	return parent + 1
}

func (s *session) pageLinks(scan *discover.Page) []link {
	links := make([]link, len(scan.Links))
	for i, found := range scan.Links {
		links[i] = link{url: s.client.Conceal(found.URL), kind: linkPlain}
		switch {
		case found.Feed:
			links[i].kind = linkFeed
		case found.Embedded:
			links[i].kind = linkEmbedded
		case found.NoFollow:
			links[i].kind = linkNoFollow
		}
	}
	return links
}

func (s *session) entryLinks(entries []discover.Entry) []link {
	links := make([]link, len(entries))
	for i, entry := range entries {
		links[i] = link{url: s.client.Conceal(entry.URL), kind: linkPlain, date: entry.Date}
		if entry.Sitemap {
			links[i].kind = linkSitemap
		}
	}
	return links
}

func encodeLinks(links []link) []byte {
	size := 0
	for _, l := range links {
		size += len(l.url) + 2
	}
	lines := bytes.NewBuffer(make([]byte, 0, size))
	for _, l := range links {
		lines.WriteByte(byte(l.kind))
		lines.WriteString(l.url)
		lines.WriteByte('\n')
	}
	return lines.Bytes()
}

func decodeLinks(lines []byte) iter.Seq[link] {
	return func(yield func(link) bool) {
		for line := range strings.Lines(string(lines)) {
			if !yield(link{kind: linkKind(line[0]), url: line[1 : len(line)-1]}) {
				return
			}
		}
	}
}

// markGained marks the links that are not among the stored ones, and returns the stored ones that are gone.
func markGained(links []link, stored []byte) (dropped []string) {
	had := map[string]linkKind{}
	for l := range decodeLinks(stored) {
		had[l.url] = l.kind
	}
	for i, l := range links {
		kind, kept := had[l.url]
		links[i].gained = !kept || kind == linkRestless
	}
	for _, l := range links {
		delete(had, l.url)
	}
	for url := range had {
		dropped = append(dropped, url)
	}
	return dropped
}
