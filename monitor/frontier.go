package monitor

import (
	"context"
	"fmt"
	"math/bits"
	"strings"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/scope"
	"whatsnew/store"
)

const (
	maxCountedLinks = 200_000 // distinct links left out that a pass tells apart
	maxFeeds        = 20      // blogs advertise one for each post's comments
	maxSitemaps     = 5000
)

// frontier is what a pass counts to keep a site within its limits.
type frontier struct {
	families map[int64]int32 // pages by family; built when the first is added
	roles    [store.RoleAsset + 1]int
	visited  int // pages that count towards max_pages
	quiet    int // pages of the baseline that are still to be visited
	full     bool

	leftOut  map[scope.Reason]int
	refused  map[int64]struct{}
	sawAll   bool // every link of the site has been counted
	takenSet []uint64
}

// counts reports whether a page takes up one of max_pages.
func counts(o *store.Outline) bool {
	return o.Role == store.RolePage && o.State != store.Queued && o.State != store.Removed && !o.Dormant
}

// needsLink reports whether a page is checked only for as long as it is linked.
func needsLink(o *store.Outline) bool {
	return o.State == store.Removed || o.State == store.Skipped || o.State == store.Failing && o.Version == 0
}

// admit takes in a link from a page at the given level, and returns its page's number.
func (p *pass) admit(l link, parentDepth int32, arrival store.Arrival) (n int, admitted bool) {
	key, depth := int64(scope.Key(l.url)), l.depth(parentDepth)
	if n, known := p.ledger.find(key); known {
		if o := &p.ledger.outlines[n]; (depth < o.Depth || o.Dormant) && p.bounds.refuses(l, depth) == "" {
			p.bringForward(n, depth)
		}
		if l.gained && scope.IsFile(l.url) {
			p.respelt[n] = l.url
		}
		return n, true
	}
	reason := p.bounds.refuses(l, depth)
	var family int64
	if reason == "" {
		family = int64(xxhash.Sum64String(p.bounds.scope.Family(l.url)))
		reason = p.lacksRoom(l.role(), family, arrival)
	}
	if reason != "" {
		if _, counted := p.refused[key]; !counted && len(p.refused) < maxCountedLinks && l.role() == store.RolePage {
			p.refused[key] = struct{}{}
			p.leftOut[reason]++
		}
		return 0, false
	}
	return p.add(l.url, store.Outline{Key: key, Family: family, Depth: depth, Role: l.role(), Arrival: arrival}), true
}

// add enters and queues a page that is not known.
func (p *pass) add(url string, outline store.Outline) int {
	outline.State = store.Queued
	count := p.familySize(outline.Family)
	n := p.ledger.add(strings.Clone(url), outline)
	p.families[outline.Family]++
	p.roles[outline.Role]++
	p.enqueueUnvisited(n, count)
	return n
}

func (p *pass) familySize(family int64) int {
	if p.families == nil {
		p.families = map[int64]int32{}
		for i := range p.ledger.outlines {
			p.families[p.ledger.outlines[i].Family]++
		}
	}
	return int(p.families[family])
}

// tier is 0 for a family's first tenth of max_pages, and one more each time that the
// family doubles. Pages are visited tier by tier, so a trap gets only the room that the
// rest of the site has left.
func (p *pass) tier(elders int) uint8 {
	return uint8(bits.Len(uint(elders / max(p.site.MaxPages/10, 10))))
}

// lacksRoom bounds the pages that wait in the queue, most of which max_pages will turn away.
func (p *pass) lacksRoom(role store.Role, family int64, arrival store.Arrival) scope.Reason {
	switch role {
	case store.RoleFeed:
		if p.roles[role] >= maxFeeds {
			return scope.MaxPages
		}
	case store.RoleSitemap:
		if p.roles[role] >= maxSitemaps {
			return scope.MaxPages
		}
	default:
		waiting, size := p.roles[store.RolePage]-p.visited, p.familySize(family)
		room := 2*p.site.MaxPages + 1000
		if arrival == store.ArrivedFresh || p.tier(size) == 0 {
			room *= 2
		}
		if waiting >= room {
			p.full = true
			return scope.MaxPages
		}
	}
	return ""
}

// fits reports whether max_pages lets a queued page be visited. Links that a known page
// has just gained go past it, since they are the news, but not without end.
func (p *pass) fits(o *store.Outline) bool {
	limit := p.site.MaxPages
	if o.Arrival == store.ArrivedFresh {
		limit += limit + 1000
	}
	return o.Role != store.RolePage || p.visited < limit
}

// bringForward deals with a known page that is now linked from a higher level, or linked again.
func (p *pass) bringForward(n int, depth int32) {
	o := p.ledger.place(n)
	if depth < o.Depth && o.State != store.Queued && p.leftOut[scope.TooDeep]+p.state.LeftOut[scope.TooDeep] > 0 {
		p.state.Relink = true // what it links to may be within the depth now
	}
	o.Depth = min(o.Depth, depth)
	if o.Dormant && o.Role != store.RoleAsset {
		o.Dormant = false
		if counts(o) {
			p.visited++
		}
		p.queue.push(rank{class: classNew}, n)
	}
}

// reach returns a hash of all that decides which links are followed.
func (p *pass) reach() uint64 {
	var robots uint64
	if p.bounds.robots != nil {
		robots = p.bounds.robots.hash
	}
	s := p.site.Scope
	return xxhash.Sum64(fmt.Append(nil, p.bounds.root, s.WholeHost, s.Include, s.Exclude, s.DocumentHosts, p.site.Depth, p.site.MaxPages, robots))
}

// relink goes through the stored links again, without a request. It finds the pages that
// wider settings bring into view, and the gone pages that nothing links to any more.
func (p *pass) relink(ctx context.Context) error {
	if err := p.commit(ctx, nil); err != nil {
		return err
	}
	p.state.Relink = false
	clear(p.leftOut)
	clear(p.refused)
	linked := make([]bool, len(p.ledger.outlines))
	mark := func(l link, depth int32) {
		if n, admitted := p.admit(l, depth, store.ArrivedQuietly); admitted && n < len(linked) {
			linked[n] = true
		}
	}
	for _, seed := range p.seeds() {
		mark(seed, 0)
	}
	err := p.m.store.EachLinks(ctx, p.site.ID, func(pageID int64, lines []byte) error {
		// A redirect's one link holds for as long as the redirect is checked; a removed page's don't.
		if parent := p.ledger.outlines[store.PageNumber(pageID)]; !parent.Dormant && parent.State != store.Removed {
			for l := range decodeLinks(lines) {
				mark(l, parent.Depth)
			}
		}
		p.m.lastActive.Store(p.m.now().Unix())
		return nil
	})
	if err != nil {
		return err
	}
	for n, isLinked := range linked {
		if o := &p.ledger.outlines[n]; !isLinked && !o.Dormant && needsLink(o) && !p.taken(n) {
			if counts(o) {
				p.visited--
			}
			p.ledger.place(n).Dormant = true
		}
	}
	p.sawAll = true
	return nil
}

// seeds returns the sitemaps that no page links to.
func (p *pass) seeds() []link {
	var seeds []link
	if p.bounds.robots != nil {
		for _, address := range p.bounds.robots.Sitemaps {
			if url, ok := p.m.resolver.Resolve(p.bounds.root, address); ok {
				seeds = append(seeds, link{url: url, kind: linkSitemap})
			}
		}
	}
	return append(seeds, link{url: scope.Origin(p.bounds.root) + "/sitemap.xml", kind: linkSitemap})
}

// taken reports whether this pass has visited a page, or is doing so.
func (p *pass) taken(n int) bool {
	if n/64 < len(p.takenSet) && p.takenSet[n/64]&(1<<(n%64)) != 0 {
		return true
	}
	check := &p.ledger.checks[n]
	return int(check.Pass) == p.record.Number && int64(check.CheckedAt) >= p.record.StartedAt.Unix()
}

func (p *pass) markTaken(n int) {
	for n/64 >= len(p.takenSet) {
		p.takenSet = append(p.takenSet, 0)
	}
	p.takenSet[n/64] |= 1 << (n % 64)
}
