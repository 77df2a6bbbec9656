package frontier

import (
	"fmt"
	"time"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/robots"
	"whatsnew/monitor/scope"
	"whatsnew/store"
)

// Limits are the settings that say how far a site reaches.
type Limits struct {
	URL             string // the start page
	Scope           scope.Settings
	Depth, MaxPages int
}

// Bounds say which links a site's settings and its robots.txt let a pass follow. They never alter.
type Bounds struct {
	Limits
	Root    string // the address that sets the scope
	IsFirst bool   // the start page has yet to be read, and may set another root

	scope      *scope.Scope
	former     []*scope.Scope // from before the site moved; their pages are still asked, to learn where they went
	robots     *robots.Rules  // of the root's origin; nil if they are ignored or unknown
	robotsHash uint64
	now        time.Time
}

// NewBounds returns a site's bounds. Roots are the addresses that have set its scope; the last does now.
func NewBounds(limits Limits, roots []string, now time.Time) *Bounds {
	b := &Bounds{Limits: limits, Root: limits.URL, IsFirst: len(roots) == 0, now: now}
	for _, root := range roots {
		b.Root, b.former = root, append(b.former, scope.New(root, limits.Scope))
	}
	b.former = b.former[:max(len(b.former)-1, 0)]
	b.scope = scope.New(b.Root, limits.Scope).Widened(limits.URL)
	return b
}

// WithRobots returns the bounds with the rules of the root's robots.txt, whose hash is given.
func (b Bounds) WithRobots(rules *robots.Rules, hash uint64) *Bounds {
	b.robots, b.robotsHash = rules, hash
	return &b
}

// Hash is of all that decides which links are followed.
func (b *Bounds) Hash() uint64 {
	s := b.Scope
	return xxhash.Sum64(fmt.Append(nil, b.URL, b.Root, s.WholeHost, s.Include, s.Exclude, s.DocumentHosts, b.Depth, b.MaxPages, b.robotsHash))
}

// OutOfScope returns why an address is no part of the site at any depth, or "".
func (b *Bounds) OutOfScope(url string) scope.Reason { return b.scope.Refuses(url, false, b.now) }

// Family names the corner of the site that an address is in.
func (b *Bounds) Family(url string) string { return b.scope.Family(url) }

// Refuses returns why a link to the given level is not followed, or "".
func (b *Bounds) Refuses(l Link, depth int32) (reason scope.Reason) {
	switch {
	case l.Kind == PerRequest:
		reason = scope.Trap
	case l.Kind == Blocked:
		reason = scope.NoFollow
	case l.role() != store.RolePage:
		reason = b.refusesResource(l.URL, l.role())
	default:
		reason = b.scope.Refuses(l.URL, l.Kind == NoFollow, b.now)
	}
	if reason == "" && int(depth) > b.Depth {
		return scope.TooDeep
	}
	if reason == "" && b.robots != nil && scope.Origin(l.URL) == scope.Origin(b.Root) {
		if allowed, _ := b.robots.Allows(l.URL); !allowed {
			return scope.Robots
		}
	}
	return reason
}

// refusesResource is for sitemaps, feeds and pictures, which may lie anywhere on the site's domain.
func (b *Bounds) refusesResource(url string, role store.Role) scope.Reason {
	switch {
	case b.Depth == 0 && role != store.RolePicture:
		return scope.TooDeep
	case len(url) > scope.MaxURL:
		return scope.TooLong
	case !scope.SameDomain(url, b.Root) && (role != store.RolePicture || !b.scope.IsDocumentHost(url)):
		return scope.OtherHost
	case b.scope.Excludes(url):
		return scope.Excluded
	}
	return ""
}

// Excludes returns why a page that was once admitted is no longer to be asked for, or "".
func (b *Bounds) Excludes(url string, page store.Outline) scope.Reason {
	switch {
	case page.Role != store.RolePage:
		return b.refusesResource(url, page.Role)
	case int(page.Depth) > b.Depth:
		return scope.TooDeep
	}
	reason := b.OutOfScope(url)
	for _, former := range b.former {
		if reason != "" && former.Refuses(url, false, b.now) == "" {
			return ""
		}
	}
	return reason
}

// Seeds returns the sitemaps that no page links to.
func (b *Bounds) Seeds(resolver *scope.Resolver) (seeds []Link) {
	if b.robots != nil {
		for _, address := range b.robots.Sitemaps {
			if url, ok := resolver.Resolve(b.Root, address); ok {
				seeds = append(seeds, Link{URL: url, Kind: Sitemap})
			}
		}
	}
	return append(seeds, Link{URL: scope.Origin(b.Root) + "/sitemap.xml", Kind: Sitemap})
}
