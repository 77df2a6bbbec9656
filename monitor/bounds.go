package monitor

import (
	"time"

	"whatsnew/monitor/scope"
)

// bounds say which links a site's settings and its robots.txt let a pass follow.
type bounds struct {
	site   *Site
	root   string
	scope  *scope.Scope
	former []*scope.Scope // from before the site moved; their pages are still asked, to learn where they went
	robots *robotsRules   // of the root's origin; nil if they are ignored or unknown
	now    time.Time
}

func newBounds(site *Site, state *siteState, now time.Time) *bounds {
	b := &bounds{site: site, root: state.root(), scope: scope.New(state.root(), site.Scope), now: now}
	for _, root := range state.Roots[:max(len(state.Roots)-1, 0)] {
		b.former = append(b.former, scope.New(root, site.Scope))
	}
	return b
}

// refuses returns why a link to the given level is not followed, or "".
func (b *bounds) refuses(l link, depth int32) scope.Reason {
	switch l.kind {
	case linkRestless:
		return scope.Trap
	case linkFeed, linkSitemap:
		if reason := b.refusesIndex(l.url); reason != "" {
			return reason
		}
	default:
		if reason := b.scope.Refuses(l.url, l.kind == linkNoFollow, b.now); reason != "" {
			return reason
		}
	}
	if int(depth) > b.site.Depth {
		return scope.TooDeep
	}
	if b.robots != nil && scope.Origin(l.url) == scope.Origin(b.root) {
		if allowed, _ := b.robots.Allows(l.url); !allowed {
			return scope.Robots
		}
	}
	return ""
}

// refusesIndex is for sitemaps and feeds, which may lie anywhere on the site's domain.
func (b *bounds) refusesIndex(url string) scope.Reason {
	switch {
	case b.site.Depth == 0:
		return scope.TooDeep
	case len(url) > scope.MaxURL:
		return scope.TooLong
	case !scope.SameDomain(url, b.root):
		return scope.OtherHost
	case b.scope.Refuses(url, false, b.now) == scope.Excluded:
		return scope.Excluded
	}
	return ""
}

// excludes returns why a page that was once admitted is no longer to be asked for, or "".
func (b *bounds) excludes(url string, depth int32) scope.Reason {
	if int(depth) > b.site.Depth {
		return scope.TooDeep
	}
	reason := b.scope.Refuses(url, false, b.now)
	for _, former := range b.former {
		if reason != "" && former.Refuses(url, false, b.now) == "" {
			return ""
		}
	}
	return reason
}

// sameAddress reports whether two URLs differ in nothing but the scheme, a subdomain or the port.
func sameAddress(a, b string) bool {
	return a[len(scope.Origin(a)):] == b[len(scope.Origin(b)):] && scope.SameDomain(a, b)
}
