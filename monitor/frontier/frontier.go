// Package frontier decides what a pass asks for next. It owns the site's pages for the length of the
// pass, their queue and the limits on both. Its caller must make the calls one at a time.
package frontier

import (
	"math/bits"
	"strings"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/scope"
	"whatsnew/store"
)

const maxCountedLinks = 200_000 // distinct links left out that a pass tells apart

// mostOf limits what is not a page. Blogs advertise a feed for each post's comments.
var mostOf = map[store.Role]int{store.RoleFeed: 20, store.RoleSitemap: 5000, store.RolePicture: 2000}

// Memory is what a frontier keeps from pass to pass. It is stored as JSON.
type Memory struct {
	Reach   uint64               `json:"reach,omitempty"`  // the hash of the bounds under which links were followed
	Relink  bool                 `json:"relink,omitempty"` // the stored links must be gone through again
	LeftOut map[scope.Reason]int `json:"left_out,omitempty"`
}

// Frontier is one pass's way through a site.
type Frontier struct {
	*Pages
	*schedule
	Bounds *Bounds
	memory *Memory

	families map[int64]int32 // pages by family; built when the first is added
	leftOut  map[scope.Reason]int
	refused  map[uint64]struct{}
	sawAll   bool           // every link of the site has been counted
	signed   map[int]string // the latest address of a file whose link has a fresh signature
}

// New returns the frontier of a pass. Its Bounds must be set before it is used.
func New(pages *Pages, memory *Memory, pass *store.Pass, maxPages int) *Frontier {
	return &Frontier{
		Pages: pages, schedule: newSchedule(pages, pass, maxPages), memory: memory, sawAll: len(pages.outlines) == 0,
		leftOut: map[scope.Reason]int{}, refused: map[uint64]struct{}{}, signed: map[int]string{},
	}
}

// NeedsLink reports whether a page is checked only for as long as it is linked.
func NeedsLink(o store.Outline) bool {
	return o.State == store.Removed || o.State == store.Skipped || o.State == store.Failing && o.Version == 0 || o.Role == store.RolePicture
}

// Start returns the number of the start page, which it enters if it must.
func (f *Frontier) Start() int {
	key := scope.Key(f.Bounds.URL)
	n, known := f.Find(key)
	if !known {
		return f.add(f.Bounds.URL, store.Outline{Key: int64(key)})
	}
	if o := f.outlines[n]; o.Depth > 0 || o.Dormant {
		f.bringForward(n, 0)
	}
	return n
}

// Admit takes in a link from a page at the given level, and returns its page's number.
func (f *Frontier) Admit(l Link, parentDepth int32, arrival store.Arrival) (n int, admitted bool) {
	key, depth := scope.Key(l.URL), l.Depth(parentDepth)
	n, admitted = f.Find(key)
	if admitted {
		f.readmit(n, l, depth)
	} else if n, admitted = f.admitUnknown(l, key, depth, arrival); !admitted {
		return 0, false
	}
	if check := f.checks[n]; l.Kind == Prominent && check.Flags&store.Prominent == 0 {
		check.Flags |= store.Prominent
		f.SetCheck(n, check)
	}
	return n, true
}

func (f *Frontier) readmit(n int, l Link, depth int32) {
	o := f.outlines[n]
	if l.IsPicture() && o.Role != store.RolePicture && o.Version == 0 && f.roles[store.RolePicture] < mostOf[store.RolePicture] {
		if o.Role == store.RoleAsset || o.State == store.Queued { // it was linked before it was shown
			f.becomePicture(n)
		}
	}
	if (depth < o.Depth || o.Dormant) && f.Bounds.Refuses(l, depth) == "" {
		f.bringForward(n, depth)
	}
	if l.Gained && scope.IsFile(l.URL) {
		f.signed[n] = l.URL
	}
}

func (f *Frontier) becomePicture(n int) {
	o := f.outlines[n]
	o.Role = store.RolePicture
	f.setOutline(n, o)
	f.push(rank{class: classPicture}, n)
}

func (f *Frontier) admitUnknown(l Link, key uint64, depth int32, arrival store.Arrival) (n int, admitted bool) {
	var family int64
	reason := f.Bounds.Refuses(l, depth)
	if reason == "" {
		family = int64(xxhash.Sum64String(f.Bounds.Family(l.URL)))
		reason = f.lacksRoom(l.role(), family, arrival)
	}
	if reason == "" {
		return f.add(l.URL, store.Outline{Key: int64(key), Family: family, Depth: depth, Role: l.role(), Arrival: arrival}), true
	}
	if _, counted := f.refused[key]; !counted && len(f.refused) < maxCountedLinks && l.role() == store.RolePage {
		f.refused[key] = struct{}{}
		f.leftOut[reason]++
	}
	return 0, false
}

// add enters and queues a page that is not known.
func (f *Frontier) add(url string, outline store.Outline) int {
	outline.State = store.Queued
	earlier := f.familySize(outline.Family)
	n := f.Pages.add(strings.Clone(url), outline)
	f.families[outline.Family]++
	f.pushUnvisited(n, earlier)
	return n
}

func (f *Frontier) familySize(family int64) int {
	if f.families == nil {
		f.families = map[int64]int32{}
		for _, o := range f.outlines {
			f.families[o.Family]++
		}
	}
	return int(f.families[family])
}

// tier is 0 for a family's first tenth of max_pages, and one more each time that the
// family doubles. Pages are visited tier by tier, so a trap gets only the room that the
// rest of the site has left.
func tier(earlierInFamily, maxPages int) uint8 {
	return uint8(bits.Len(uint(earlierInFamily / max(maxPages/10, 10))))
}

// lacksRoom bounds the pages that wait in the queue, most of which max_pages will turn away.
func (f *Frontier) lacksRoom(role store.Role, family int64, arrival store.Arrival) scope.Reason {
	if role != store.RolePage {
		if f.roles[role] >= mostOf[role] {
			return scope.MaxPages
		}
		return ""
	}
	room := 2*f.maxPages + 1000
	if arrival == store.FoundViaNewLink || tier(f.familySize(family), f.maxPages) == 0 {
		room *= 2
	}
	if f.roles[store.RolePage]-f.counted >= room {
		f.full = true
		return scope.MaxPages
	}
	return ""
}

// bringForward deals with a known page that is now linked from a higher level, or linked again.
func (f *Frontier) bringForward(n int, depth int32) {
	o := f.outlines[n]
	if depth < o.Depth && o.State != store.Queued && f.leftOut[scope.TooDeep]+f.memory.LeftOut[scope.TooDeep] > 0 {
		f.memory.Relink = true // what it links to may be within the depth now
	}
	if o.Depth = min(o.Depth, depth); o.Dormant && o.Role != store.RoleAsset {
		o.Dormant = false
		f.push(rank{class: classNew}, n)
	}
	f.setOutline(n, o)
}

// Update enters a page as a visit or a settlement has left it.
func (f *Frontier) Update(page store.Page) {
	before := f.outlines[store.PageNumber(page.ID)]
	if NeedsLink(page.Outline) && !NeedsLink(before) && before.State != store.Queued {
		f.memory.Relink = true // whether anything links to it has not mattered until now
	}
	f.Put(page)
}

// Drop notes that a page no longer has a link.
func (f *Frontier) Drop(url string) {
	if n, known := f.Find(scope.Key(url)); known && NeedsLink(f.outlines[n]) {
		f.memory.Relink = true
	}
}

// Address returns where to ask for a page: signatures expire, so a file's latest link is used.
func (f *Frontier) Address(page *store.Page) string {
	n := store.PageNumber(page.ID)
	if url, found := f.signed[n]; found {
		delete(f.signed, n)
		return url
	}
	return page.URL
}

// Arrival says how the page behind a link on another has come into view, should it be unknown.
// The other page is given as it was before its visit.
func (f *Frontier) Arrival(on *store.Page, l Link) store.Arrival {
	switch {
	case l.Gained:
		return store.FoundViaNewLink
	case on.LinksHash != 0 || on.Arrival == store.FoundInBaseline:
		return store.FoundInBaseline // the link is old, or its page is
	case l.Kind == Embedded || f.outlines[store.PageNumber(on.ID)].Role != store.RolePage:
		return on.Arrival
	case f.baselineLeft > 0 && !f.pass.Baseline && f.baselineWasCut || f.counted >= f.maxPages:
		return store.FoundInBaseline // it may be an old page that we have not come to
	}
	return store.FoundViaNewPage
}
