package discover

import (
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"golang.org/x/text/encoding"

	"whatsnew/monitor/scope"
)

const (
	// maxLinks and maxLinkBytes bound the distinct links of one page.
	maxLinks     = 250_000
	maxLinkBytes = 32 << 20
	// smallSet is the size up to which a linkSet's memory is kept for the next page.
	smallSet = 4096
)

// Link is an address that a page leads to.
type Link struct {
	URL      string
	Embedded bool   // a frame or the target of a meta refresh, which has its parent's depth
	NoFollow bool   // every link to it has rel=nofollow
	Feed     bool   // an advertised feed or sitemap
	Sitemap  bool   // an entry of a sitemap index
	Date     string // in a sitemap or feed, as written
}

// linkSet gathers a page's links as written, since a base element may come after them.
type linkSet struct {
	links []Link
	index map[string]int
	bytes int
}

func (s *linkSet) add(link Link) {
	if link.URL == "" || strings.IndexByte(link.URL, computed) >= 0 {
		return
	}
	if i, known := s.index[link.URL]; known {
		first := &s.links[i]
		first.Embedded = first.Embedded || link.Embedded
		first.Feed = first.Feed || link.Feed
		first.NoFollow = first.NoFollow && link.NoFollow
		return
	}
	if len(s.links) == maxLinks || s.bytes > maxLinkBytes {
		return
	}
	if s.index == nil {
		s.index = map[string]int{}
	}
	s.index[link.URL] = len(s.links)
	s.links = append(s.links, link)
	s.bytes += len(link.URL)
}

// reset empties the set, and keeps its memory unless that is large.
func (s *linkSet) reset() {
	if len(s.links) > smallSet {
		*s = linkSet{}
	}
	clear(s.links)
	clear(s.index)
	s.links, s.bytes = s.links[:0], 0
}

// resolve returns the distinct addresses that the links lead to.
func (s *linkSet) resolve(address func(href string) (string, bool)) []Link {
	clear(s.index)
	resolved := linkSet{links: make([]Link, 0, len(s.links)), index: s.index}
	for _, link := range s.links {
		var ok bool
		if link.URL, ok = address(link.URL); ok {
			resolved.add(link)
		}
	}
	s.reset()
	return resolved.links
}

// rebase applies a base element or an xml:base, which may be "".
func rebase(r *scope.Resolver, base, href string) string {
	if url, ok := r.Resolve(base, href); ok && len(url) <= scope.MaxURL {
		return url
	}
	return base
}

// resolve also moves a link to https where an https page names its own host
// with http, as pages and sitemaps do that are older than their certificate.
func resolve(r *scope.Resolver, page, base, href string) (string, bool) {
	url, ok := r.Resolve(base, href)
	if rest, isHTTP := strings.CutPrefix(url, "http://"); isHTTP && strings.HasPrefix(page, "https://") {
		if host := scope.Host(page); strings.HasPrefix(rest, host+"/") && scope.Origin(page) == "https://"+host {
			return "https://" + rest, true
		}
	}
	return url, ok
}

// encodeQuery writes a link's query in the page's own encoding, as browsers do.
func encodeQuery(href string, from encoding.Encoding) string {
	if from == unicode.UTF8 {
		return href
	}
	address, query, _ := strings.Cut(href, "?")
	if utf8.RuneCountInString(query) == len(query) {
		return href
	}
	encoded, err := from.NewEncoder().String(query)
	if err != nil || strings.Contains(encoded, "\x00") { // UTF-16 pages send UTF-8
		return href
	}
	var b strings.Builder
	for _, c := range []byte(encoded) {
		if c < utf8.RuneSelf {
			b.WriteByte(c)
		} else {
			const hex = "0123456789ABCDEF"
			b.Write([]byte{'%', hex[c>>4], hex[c&0xf]})
		}
	}
	return address + "?" + b.String()
}

// looksLikeURL tells the values of a pop-up menu of pages from "blue", "1.5" and "Europe/Berlin".
func looksLikeURL(value string) bool {
	lower := strings.ToLower(value)
	for _, prefix := range [...]string{"/", "./", "../", "http://", "https://"} {
		if strings.HasPrefix(lower, prefix) {
			return true
		}
	}
	name, _, _ := strings.Cut(lower, "#")
	name, query, _ := strings.Cut(name, "?")
	switch path.Ext(name) {
	case ".html", ".htm", ".shtml", ".xhtml", ".php", ".asp", ".aspx", ".jsp", ".cfm", ".cgi":
		return true
	}
	return isFileName(name) || !strings.Contains(name, " ") && (strings.HasSuffix(name, "/") || strings.Contains(query, "="))
}

// refreshTarget reads the address in a meta refresh: "5; URL='next.html'".
func refreshTarget(content string) string {
	const space = " \t\r\n\f"
	target := strings.TrimLeft(strings.TrimLeft(content, space), "0123456789.")
	target = strings.TrimLeft(target, space+";,")
	if len(target) > 3 && strings.EqualFold(target[:3], "url") {
		if rest, found := strings.CutPrefix(strings.TrimLeft(target[3:], space), "="); found {
			target = strings.TrimLeft(rest, space)
		}
	}
	if target != "" && (target[0] == '"' || target[0] == '\'') {
		target, _, _ = strings.Cut(target[1:], target[:1])
	}
	return target
}
