package frontier

import (
	"cmp"
	"slices"
)

// class is the first thing that orders a pass.
type class uint8

const (
	classIndex    class = iota // sitemaps and feeds, which say where to look
	classNew                   // pages that are news if they are there
	classHinted                // pages whose date in a sitemap or feed differs
	classKnown                 // watched pages
	classBaseline              // the rest of the baseline
	classLate                  // watched pages that give way to the baseline
	classPicture               // pictures that may have been overwritten
	classFailing               // so that a dead corner can't end the pass before the rest
)

// rank orders a pass's pages: by class, then the families that have had least of
// max_pages, then breadth-first.
type rank struct {
	class class
	tier  uint8
	depth int32
}

func (r rank) compare(o rank) int {
	return cmp.Or(cmp.Compare(r.class, o.class), cmp.Compare(r.tier, o.tier), cmp.Compare(r.depth, o.depth))
}

// queue holds page numbers by rank, first in, first out within one.
type queue struct {
	lanes []lane // sorted by rank; none is empty
	size  int
}

type lane struct {
	rank  rank
	pages []int32
}

func (q *queue) push(r rank, n int) {
	i, found := slices.BinarySearchFunc(q.lanes, r, func(l lane, r rank) int { return l.rank.compare(r) })
	if !found {
		q.lanes = slices.Insert(q.lanes, i, lane{rank: r})
	}
	q.lanes[i].pages = append(q.lanes[i].pages, int32(n))
	q.size++
}

// peek returns the class of the next page.
func (q *queue) peek() (class, bool) {
	if q.size == 0 {
		return 0, false
	}
	return q.lanes[0].rank.class, true
}

func (q *queue) pop() int {
	first := &q.lanes[0]
	n := first.pages[0]
	if first.pages = first.pages[1:]; len(first.pages) == 0 {
		q.lanes = slices.Delete(q.lanes, 0, 1)
	}
	q.size--
	return int(n)
}

// Upcoming yields the pages in the order in which pop would give them.
func (q *queue) Upcoming(yield func(n int) bool) {
	for _, l := range q.lanes {
		for _, n := range l.pages {
			if !yield(int(n)) {
				return
			}
		}
	}
}
