package monitor

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/budget"
	"whatsnew/monitor/scope"
	"whatsnew/store"
)

// task is one visit that is to be made.
type task struct {
	n        int
	page     *store.Page // not altered by the visit
	url      string      // the page's, as it was last linked: signatures expire
	class    class
	start    bool
	question question
	bounds   *bounds
	standing standing
	root     string  // "" before the first visit
	answer   *answer // if a redirect has already fetched the page
}

// plan queues the known pages that the pass has not visited.
func (p *pass) plan() {
	var (
		known  []int32
		elders map[int64]int
		sizes  = slices.ContainsFunc(p.ledger.outlines, func(o store.Outline) bool { return o.State == store.Queued })
	)
	if sizes {
		elders = map[int64]int{}
	}
	for n := range p.ledger.outlines {
		o := &p.ledger.outlines[n]
		switch {
		case o.Dormant || o.Role == store.RoleAsset || p.taken(n):
		case o.State == store.Queued:
			p.enqueueUnvisited(n, elders[o.Family])
		case o.Role != store.RolePage:
			known = append(known, int32(n))
		default:
			known = append(known, int32(n))
			if p.ledger.checks[n].Flags&store.Hinted != 0 {
				p.queue.push(rank{class: classHinted}, n)
			}
		}
		if sizes {
			elders[o.Family]++
		}
	}
	limit := int(p.limit.Load())
	p.rationed = limit > 0 && len(known)+p.queue.size+int(p.requests.Load()) > limit
	if p.rationed {
		byUrgency(known, p.ledger.checks, p.record.Number, limit)
	} else {
		// Pages that a cut pass did not reach come first; otherwise this is breadth-first.
		slices.SortStableFunc(known, func(a, b int32) int {
			return cmp.Or(cmp.Compare(p.ledger.checks[a].Pass, p.ledger.checks[b].Pass),
				cmp.Compare(p.ledger.outlines[a].Depth, p.ledger.outlines[b].Depth))
		})
	}
	p.enqueueKnown(known, limit)
}

// byUrgency puts first the pages that a budget of limit requests is best spent on.
func byUrgency(pages []int32, checks []store.Check, pass, limit int) {
	round := max(float64(len(pages))/float64(limit), 1)
	urgency := make([]float64, len(checks))
	for _, n := range pages {
		check := &checks[n]
		urgency[n] = history(check).Urgency(pass-int(check.Pass), round)
		if check.Flags&store.Urgent != 0 {
			urgency[n] = math.Inf(1)
		}
	}
	slices.SortFunc(pages, func(a, b int32) int { return cmp.Or(cmp.Compare(urgency[b], urgency[a]), cmp.Compare(a, b)) })
}

func history(check *store.Check) budget.History {
	return budget.History{Changes: check.Changes, Exposure: check.Exposure}
}

// learn enters a visit into a page's history.
func learn(check *store.Check, pass int, changed bool) {
	if age := pass - int(check.Pass); check.Pass > 0 && age > 0 {
		seen := history(check).After(age, changed)
		check.Changes, check.Exposure = seen.Changes, seen.Exposure
	}
	check.Pass = uint32(pass)
}

func (p *pass) enqueueKnown(known []int32, limit int) {
	// While the baseline is unfinished, known pages get half of a budget, or every other cut pass.
	ahead, indexes := len(known), len(known)
	if p.rationed {
		indexes = limit / 2
	}
	if p.quiet > 0 && p.visited < p.site.MaxPages {
		if p.rationed {
			ahead = limit / 2
		} else if p.state.Cut && p.record.Number%2 == 1 {
			ahead = 0
		}
	}
	for i, n := range known {
		class, o := classKnown, &p.ledger.outlines[n]
		switch {
		case o.Role != store.RolePage && indexes > 0:
			class = classIndex
			indexes--
		case o.State == store.Failing && !p.rationed && p.ledger.checks[n].Flags&store.Urgent == 0:
			class = classTroubled
		case i >= ahead:
			class = classLate
		}
		p.queue.push(rank{class: class}, int(n))
	}
}

// enqueueUnvisited queues a page for its first visit; elders is how many of its family came before it.
func (p *pass) enqueueUnvisited(n, elders int) {
	o := &p.ledger.outlines[n]
	r := rank{class: classNew, tier: p.tier(elders), depth: o.Depth}
	switch {
	case o.Role != store.RolePage:
		r = rank{class: classIndex}
	case o.Arrival == store.ArrivedQuietly:
		r.class = classQuiet
		p.quiet++
	case r.tier > 0 && o.Arrival == store.ArrivedBeneath:
		r.class = classLate // it may be a trap, which must not keep us from the known pages
	}
	p.queue.push(r, n)
}

// hint notes the date that a sitemap or feed gives a page, and moves the page forward if it differs.
func (p *pass) hint(n int, date string, from store.Role) {
	shift := 0
	if from == store.RoleFeed {
		shift = 16
	}
	old, listed := uint16(p.ledger.checks[n].Listed>>shift), uint16(xxhash.Sum64String(date)%math.MaxUint16+1)
	if old == listed {
		return
	}
	check := p.ledger.check(n)
	check.Listed = check.Listed&^(math.MaxUint16<<shift) | uint32(listed)<<shift
	if o := &p.ledger.outlines[n]; old != 0 && o.State != store.Queued && !p.taken(n) {
		check.Flags |= store.Hinted
		if o.Role == store.RolePage {
			p.queue.push(rank{class: classHinted}, n)
		} else {
			p.queue.push(rank{class: classIndex}, n)
		}
	}
}

// next returns the next visit, or nil if none can be begun now.
func (p *pass) next(ctx context.Context) (*task, error) {
	for {
		class, found := p.queue.peek()
		if !found || class > classIndex && p.indexing > 0 {
			return nil, nil
		}
		n := p.queue.pop()
		o := &p.ledger.outlines[n]
		if class == classQuiet {
			p.quiet--
		}
		switch {
		case p.taken(n) || o.Dormant || class == classHinted && !p.state.HintDoubt.Trusted():
		case o.State == store.Queued && !p.fits(o):
			p.full = true
			p.leftOut[scope.MaxPages]++
		default:
			return p.task(ctx, n, class, false)
		}
	}
}

func (p *pass) task(ctx context.Context, n int, class class, start bool) (*task, error) {
	page, err := p.ledger.take(ctx, n, p.queue.upcoming)
	if err != nil {
		return nil, err
	}
	p.markTaken(n)
	if page.State == store.Queued && page.Role == store.RolePage {
		p.visited++
	}
	if class == classIndex {
		p.indexing++
	}
	t := &task{n: n, page: page, class: class, start: start, bounds: p.bounds}
	t.standing = standing{start: start, alone: p.site.Depth == 0, startFailed: p.state.Pass.StartFailed}
	if len(p.state.Roots) > 0 {
		t.root = p.bounds.root
	}
	verify := verifyDue(page, p.ledger.checks[n], p.site.VerifyEvery, p.m.now()) ||
		len(p.state.Distrust) > 0 && p.state.Distrust[mediaType(page.ContentType)] > 0
	t.question = ask(page, start, verify)
	t.url = page.URL
	if url, found := p.respelt[n]; found {
		t.url = url
		delete(p.respelt, n)
	}
	return t, nil
}
