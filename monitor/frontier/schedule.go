package frontier

import (
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"whatsnew/store"
)

// postponedFor is how many other pages are handed out before one that was postponed.
const postponedFor = 8

// schedule hands out a pass's pages in their order.
type schedule struct {
	queue
	pages    *Pages
	pass     *store.Pass
	maxPages int

	taken     []uint64 // a bit for each page
	handedOut int
	postponed []postponement
	underWay  map[int]class
	indexing  int // of those under way, sitemaps and feeds
	arriving  int // and first visits, which max_pages must have room for

	baselineLeft   int  // pages of the baseline that are still in the queue
	baselineWasCut bool // the baseline was not complete when this pass began
	overBudget     bool
	full           bool
	turnedAway     int
}

type postponement struct{ page, until int }

func newSchedule(pages *Pages, pass *store.Pass, maxPages int) *schedule {
	return &schedule{
		pages: pages, pass: pass, maxPages: maxPages, underWay: map[int]class{},
		baselineWasCut: slices.ContainsFunc(pages.outlines, func(o store.Outline) bool {
			return o.State == store.Queued && o.Arrival == store.FoundInBaseline && o.Role == store.RolePage
		}),
	}
}

// IsFull reports whether max_pages has turned a page away.
func (s *schedule) IsFull() bool { return s.full }

// IsEmpty reports whether no page is left to hand out.
func (s *schedule) IsEmpty() bool { return s.size == 0 && len(s.postponed) == 0 }

// UnderWay returns how many pages have been taken and are not done.
func (s *schedule) UnderWay() int { return len(s.underWay) }

// Left estimates the visits still to be made.
func (s *schedule) Left() int {
	return s.size + len(s.postponed) - s.baselineLeft + min(s.baselineLeft, max(s.maxPages-s.pages.counted, 0))
}

// HasWorkingPagesLeft reports whether any page that is not known to fail waits for its visit.
func (s *schedule) HasWorkingPagesLeft() bool {
	for n := range s.Upcoming {
		if o := s.pages.outlines[n]; !s.Taken(n) && o.Role == store.RolePage && (o.State == store.Watched || o.State == store.Queued) {
			return true
		}
	}
	return false
}

// Next takes the next page, unless none can be begun now. Pages whose date in a sitemap
// differs come early only while hints are trusted.
func (s *schedule) Next(hintsTrusted bool) (n int, found bool) {
	for {
		if len(s.postponed) > 0 && (s.size == 0 && len(s.underWay) == 0 || s.handedOut >= s.postponed[0].until) {
			n, s.postponed = s.postponed[0].page, s.postponed[1:]
			s.Take(n)
			return n, true
		}
		class, found := s.peek()
		if !found || class > classIndex && s.indexing > 0 {
			return 0, false
		}
		n := s.pop()
		if class == classBaseline {
			s.baselineLeft--
		}
		switch o := s.pages.outlines[n]; {
		case s.Taken(n) || o.Dormant || class == classHinted && !hintsTrusted:
		case !s.Fits(n):
			s.full = true
			s.turnedAway++
		default:
			s.take(n, class)
			return n, true
		}
	}
}

// Fits reports whether max_pages lets a page be visited. Links that a known page has just
// gained go past it, since they are the news, but not without end.
func (s *schedule) Fits(n int) bool {
	o, limit := s.pages.outlines[n], s.maxPages
	if o.Arrival == store.FoundViaNewLink {
		limit += limit + 1000
	}
	return o.State != store.Queued || o.Role != store.RolePage || s.pages.counted+s.arriving < limit
}

// Take takes a page out of its turn.
func (s *schedule) Take(n int) { s.take(n, classKnown) }

func (s *schedule) take(n int, c class) {
	for n/64 >= len(s.taken) {
		s.taken = append(s.taken, 0)
	}
	s.taken[n/64] |= 1 << (n % 64)
	s.handedOut++
	if o := s.pages.outlines[n]; c == classIndex {
		s.indexing++
	} else if c = classKnown; o.State == store.Queued && o.Role == store.RolePage {
		c = classNew
		s.arriving++
	}
	s.underWay[n] = c
}

// Done ends the visit to a page that was taken.
func (s *schedule) Done(n int) {
	switch s.underWay[n] {
	case classIndex:
		s.indexing--
	case classNew:
		s.arriving--
	}
	delete(s.underWay, n)
}

// Postpone has a page handed out once more, after a few others.
func (s *schedule) Postpone(n int) {
	s.postponed = append(s.postponed, postponement{n, s.handedOut + postponedFor})
}

// Taken reports whether this pass has visited a page, or is doing so.
func (s *schedule) Taken(n int) bool {
	if n/64 < len(s.taken) && s.taken[n/64]&(1<<(n%64)) != 0 {
		return true
	}
	check := &s.pages.checks[n]
	return int(check.Pass) == s.pass.Number && int64(check.CheckedAt) >= s.pass.StartedAt.Unix()
}

// HastenTwins makes sure that a budget reaches the pages with a text in this pass, to tell a move
// from a copy and to report an edit at two addresses once.
func (s *schedule) HastenTwins(textHash int64) {
	if !s.overBudget {
		return
	}
	for n, o := range s.pages.outlines {
		if o.TextHash == textHash && o.State == store.Watched && !s.Taken(n) {
			s.push(rank{class: classNew}, n)
		}
	}
}

// Hint notes the date that a sitemap or feed gives a page, and moves the page forward if it differs.
func (s *schedule) Hint(n int, date string, from store.Role) {
	shift := 0
	if from == store.RoleFeed {
		shift = 16
	}
	check := s.pages.checks[n]
	old, listed := uint16(check.Listed>>shift), uint16(xxhash.Sum64String(date)%math.MaxUint16+1)
	if old == listed {
		return
	}
	check.Listed = check.Listed&^(math.MaxUint16<<shift) | uint32(listed)<<shift
	if o := s.pages.outlines[n]; old != 0 && o.State != store.Queued && !s.Taken(n) {
		check.Flags |= store.Hinted
		if o.Role == store.RolePage {
			s.push(rank{class: classHinted}, n)
		} else {
			s.push(rank{class: classIndex}, n)
		}
	}
	s.pages.SetCheck(n, check)
}
