package frontier

import (
	"cmp"
	"maps"
	"slices"

	"whatsnew/monitor/scope"
	"whatsnew/store"
)

// NeedsRelink reports whether the bounds or the site's links have altered since Relink.
func (f *Frontier) NeedsRelink() bool {
	if f.memory.Reach == 0 {
		f.memory.Reach = f.Bounds.Hash()
	}
	return f.memory.Relink || f.memory.Reach != f.Bounds.Hash()
}

// Relink goes through the stored links again, which each yields, without a request. It finds the pages
// that wider settings bring into view, and the gone pages that nothing links to any more.
func (f *Frontier) Relink(seeds []Link, each func(func(pageID int64, lines []byte) error) error) error {
	f.memory.Relink, f.memory.Reach, f.sawAll = false, f.Bounds.Hash(), true
	clear(f.leftOut)
	clear(f.refused)
	linked := make([]bool, len(f.outlines))
	mark := func(l Link, depth int32) {
		if n, admitted := f.Admit(l, depth, store.FoundInBaseline); admitted && n < len(linked) {
			linked[n] = true
		}
	}
	for _, seed := range seeds {
		mark(seed, 0)
	}
	err := each(func(pageID int64, lines []byte) error {
		// A redirect's one link holds for as long as the redirect is checked; a removed page's don't.
		if parent := f.outlines[store.PageNumber(pageID)]; !parent.Dormant && parent.State != store.Removed {
			for l := range DecodeLinks(lines) {
				mark(l, parent.Depth)
			}
		}
		return nil
	})
	for n, isLinked := range linked {
		if o := f.outlines[n]; err == nil && !isLinked && !o.Dormant && NeedsLink(o) && !f.Taken(n) {
			o.Dormant = true
			f.setOutline(n, o)
		}
	}
	return err
}

// LeftOut says how many links were not followed, for each reason, and remembers it for the next pass.
func (f *Frontier) LeftOut() (notes []string) {
	if f.leftOut[scope.MaxPages] += f.turnedAway; f.leftOut[scope.MaxPages] == 0 {
		delete(f.leftOut, scope.MaxPages)
	}
	// A pass sees only the links of pages that changed, so earlier counts stand unless it saw them all.
	if !f.sawAll {
		for reason, count := range f.memory.LeftOut {
			f.leftOut[reason] = max(f.leftOut[reason], count)
		}
	}
	f.memory.LeftOut = f.leftOut
	for _, reason := range slices.SortedFunc(maps.Keys(f.leftOut), func(a, b scope.Reason) int {
		return cmp.Or(cmp.Compare(f.leftOut[b], f.leftOut[a]), cmp.Compare(a, b))
	}) {
		notes = append(notes, reason.Summary(f.leftOut[reason]))
	}
	return notes
}
