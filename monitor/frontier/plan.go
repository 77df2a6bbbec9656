package frontier

import (
	"cmp"
	"math"
	"slices"
	"time"

	"whatsnew/monitor/budget"
	"whatsnew/store"
)

// Plan is what decides the order of a pass's known pages.
type Plan struct {
	Limit, Spent int  // requests; a Limit of 0 is none
	LastWasCut   bool // the host ended the last pass
	VerifyEvery  time.Duration
	Now          time.Time
}

// Plan queues the pages that the pass has not visited, in place of what is queued.
func (s *schedule) Plan(plan Plan) {
	s.queue, s.baselineLeft = queue{}, 0
	var known, unindexed []int32
	var earlier map[int64]int // by family
	if slices.ContainsFunc(s.pages.outlines, func(o store.Outline) bool { return o.State == store.Queued }) {
		earlier = map[int64]int{}
	}
	for n, o := range s.pages.outlines {
		switch check := &s.pages.checks[n]; {
		case o.Dormant || o.Role == store.RoleAsset || s.Taken(n):
		case o.State == store.Queued:
			s.pushUnvisited(n, earlier[o.Family])
		case o.Role == store.RolePicture:
			if check.Flags&store.Prominent != 0 || plan.Now.Sub(time.Unix(int64(check.CheckedAt), 0)).Abs() >= plan.VerifyEvery {
				s.push(rank{class: classPicture}, n)
			}
		case check.Flags&store.Hinted != 0 && o.Role == store.RolePage:
			known = append(known, int32(n))
			s.push(rank{class: classHinted}, n)
		case check.Flags&store.Unindexed != 0 && o.Arrival != store.FoundViaNewLink:
			unindexed = append(unindexed, int32(n))
		default:
			known = append(known, int32(n))
		}
		if earlier != nil {
			earlier[o.Family]++
		}
	}
	// Pages that a cut pass did not reach come first; otherwise this is breadth-first.
	longestAgo := func(a, b int32) int {
		return cmp.Or(cmp.Compare(s.pages.checks[a].Pass, s.pages.checks[b].Pass), cmp.Compare(s.pages.outlines[a].Depth, s.pages.outlines[b].Depth))
	}
	// Wikis have more pages that say noindex than articles, so those take turns.
	const fewestUnindexed = 10
	slices.SortStableFunc(unindexed, longestAgo)
	known = append(known, unindexed[:min(len(unindexed), max(fewestUnindexed, len(unindexed)/10))]...)

	if s.overBudget = plan.Limit > 0 && len(known)+s.size+plan.Spent > plan.Limit; s.overBudget {
		byUrgency(known, s.pages.checks, s.pass.Number, plan.Limit)
	} else {
		slices.SortStableFunc(known, longestAgo)
	}
	s.pushKnown(known, plan)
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

// CountVisit enters a visit into the history from which a page's rate of change is estimated.
func CountVisit(check *store.Check, pass int, changed bool) {
	if age := pass - int(check.Pass); check.Pass > 0 && age > 0 {
		seen := history(check).After(age, changed)
		check.Changes, check.Exposure = seen.Changes, seen.Exposure
	}
	check.Pass = uint32(pass)
}

func (s *schedule) pushKnown(known []int32, plan Plan) {
	// While the baseline is unfinished, known pages get half of a budget, or every other cut pass.
	ahead, indexes := len(known), len(known)
	if s.overBudget {
		indexes = plan.Limit / 2
	}
	if s.baselineLeft > 0 && s.pages.counted < s.maxPages {
		if s.overBudget {
			ahead = plan.Limit / 2
		} else if plan.LastWasCut && s.pass.Number%2 == 1 {
			ahead = 0
		}
	}
	for i, n := range known {
		class, o, flags := classKnown, &s.pages.outlines[n], s.pages.checks[n].Flags
		switch {
		case flags&store.Refused != 0 && (plan.LastWasCut || !s.overBudget):
			class = classFailing
		case o.Role != store.RolePage && indexes > 0:
			class = classIndex
			indexes--
		case o.State == store.Failing && !s.overBudget && flags&store.Urgent == 0:
			class = classFailing
		case i >= ahead:
			class = classLate
		}
		s.push(rank{class: class}, int(n))
	}
}

// pushUnvisited queues a page for its first visit.
func (s *schedule) pushUnvisited(n, earlierInFamily int) {
	o := &s.pages.outlines[n]
	r := rank{class: classNew, tier: tier(earlierInFamily, s.maxPages), depth: o.Depth}
	switch {
	case o.Role == store.RolePicture && o.Arrival != store.FoundViaNewLink:
		r = rank{class: classPicture}
	case o.Role == store.RolePicture: // its change is about to show it
	case o.Role != store.RolePage:
		r = rank{class: classIndex}
	case o.Arrival == store.FoundInBaseline:
		r.class = classBaseline
		s.baselineLeft++
	case r.tier > 0 && o.Arrival == store.FoundViaNewPage:
		r.class = classLate // it may be a trap, which must not keep us from the known pages
	}
	s.push(r, n)
}
