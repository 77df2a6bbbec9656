package monitor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"whatsnew/monitor/scope"
	"whatsnew/store"
)

// finish settles the pass, adds the news of its health, and ends it, all in its last commit.
func (p *pass) finish(ctx context.Context) error {
	settlement, err := p.settle(ctx)
	if err != nil {
		return err
	}
	health, err := p.health(ctx)
	if err != nil {
		return err
	}
	now := p.m.now()
	for _, change := range append(health, p.notices()...) {
		change.DetectedAt, change.URL = now, cmp.Or(change.URL, p.site.URL)
		settlement.Changes = append(settlement.Changes, change)
	}
	if len(settlement.Changes)+len(settlement.Settled)+p.state.Minor == 0 {
		settlement = nil
	}

	p.record.FinishedAt, p.record.Notes, p.record.Pages = &now, p.notes(), 0
	for n := range p.ledger.outlines {
		if o := &p.ledger.outlines[n]; o.Version > 0 && (o.State == store.Watched || o.State == store.Failing) {
			p.record.Pages++
		}
	}
	p.state.Cut, p.state.Pass = p.cut != "" && !p.spent, passState{}
	if host := scope.Host(p.state.root()); host != scope.Host(p.site.URL) {
		if err := p.m.saveHold(ctx, host); err != nil {
			return err
		}
	}
	return p.commit(ctx, settlement)
}

// notes says what the pass left out, and why.
func (p *pass) notes() []string {
	// A pass sees only the links of pages that changed, so earlier counts stand unless it saw them all.
	if !p.sawAll {
		for reason, count := range p.state.LeftOut {
			p.leftOut[reason] = max(p.leftOut[reason], count)
		}
	}
	p.state.LeftOut = p.leftOut
	notes := []string{}
	if p.cut != "" && p.cut != p.record.Failure {
		notes = append(notes, p.cut)
	}
	if p.site.Depth == 0 {
		return notes
	}
	for _, reason := range slices.SortedFunc(maps.Keys(p.leftOut), func(a, b scope.Reason) int {
		return cmp.Or(cmp.Compare(p.leftOut[b], p.leftOut[a]), cmp.Compare(a, b))
	}) {
		notes = append(notes, reason.Summary(p.leftOut[reason]))
	}
	return notes
}

// notices tells, once each, of the ways in which coverage was cut.
func (p *pass) notices() (notices []store.Change) {
	state, progress := &p.state, &p.state.Pass
	notice := func(title, reason string) *store.Change {
		notices = append(notices, store.Change{Kind: store.KindNotice, Title: title, Reason: reason})
		return &notices[len(notices)-1]
	}
	if p.full && state.NoticedMaxPages != p.site.MaxPages {
		state.NoticedMaxPages = p.site.MaxPages
		notice("Not every page is watched", fmt.Sprintf(
			"the site has more pages than `max_pages` (%d); raise it, or `exclude` what is of no interest", p.site.MaxPages))
	}
	if progress.Forbiddens > 0 {
		change := notice("Pages are now closed to robots", "robots.txt or a noindex tag now keeps us from "+pagesText(progress.Forbiddens)+" that we watched")
		change.Pages, change.URLs = progress.Forbiddens, progress.Forbidden
	}
	if progress.Landed != "" && state.NoticedHost != scope.Host(progress.Landed) {
		state.NoticedHost = scope.Host(progress.Landed)
		notice("The site has gone to another domain", "the start page redirects to "+progress.Landed+"; set `url` to that to follow it there")
	}
	if progress.Shell != "" && !state.NoticedShell {
		state.NoticedShell = true
		notice("A page is an empty shell", progress.Shell+": "+shellWarning).URL = progress.Shell
	}
	return notices
}

// health gives at most one `failing` and one `recovered` for the site.
func (p *pass) health(ctx context.Context) ([]store.Change, error) {
	state := &p.state
	if p.record.Failure != "" && !state.Pass.StartExcuse {
		if state.Failures++; state.Failures < p.site.FailAfter || state.SiteReported {
			return nil, nil
		}
		state.SiteReported = true
		return []store.Change{{
			Kind: store.KindFailing, Title: "The site is failing", Reason: p.record.Failure, Pages: 1, URLs: []string{p.site.URL},
		}}, nil
	}
	state.Failures = 0
	failing, recovered, err := p.sortTroubled(ctx)
	if err != nil {
		return nil, err
	}

	var changes []store.Change
	if state.SiteReported && p.record.Failure == "" {
		changes = append(changes, store.Change{
			Kind: store.KindRecovered, Title: "The site works again", Reason: "its start page can be read again", Pages: 1, URLs: []string{p.site.URL},
		})
	} else if len(recovered) > 0 {
		changes = append(changes, aboutPages(store.KindRecovered, recovered, "Working again: ", "what was failing can be read again"))
	}
	state.SiteReported = false
	if len(failing) > 0 {
		changes = append(changes, aboutPages(store.KindFailing, failing, "Failing: ", commonestReason(failing)))
	}
	return changes, nil
}

// sortTroubled finds the pages that have newly failed for long enough, and the reported ones that work again.
func (p *pass) sortTroubled(ctx context.Context) (failing, recovered []*store.Page, err error) {
	if p.record.Errors == 0 && p.state.PagesReported == 0 {
		return nil, nil, nil
	}
	if err := p.commit(ctx, nil); err != nil {
		return nil, nil, err
	}
	troubled, err := p.m.store.TroubledPages(ctx, p.site.ID)
	if err != nil {
		return nil, nil, err
	}
	p.state.PagesReported = 0
	for _, page := range troubled {
		if edited := p.ledger.dirty[store.PageNumber(page.ID)]; edited != nil {
			page = edited
		}
		reported := page.Reported
		switch {
		case page.State != store.Failing:
			if page.Reported = false; reported && page.State == store.Watched {
				recovered = append(recovered, page)
			}
		case !reported && int(page.Strikes) >= p.site.FailAfter && page.Doubt == store.NoDoubt && p.taken(store.PageNumber(page.ID)):
			page.Reported, failing = true, append(failing, page)
		}
		if page.Reported {
			p.state.PagesReported++
		}
		if page.Reported != reported {
			p.ledger.put(page)
		}
	}
	return failing, recovered, nil
}

func aboutPages(kind store.Kind, pages []*store.Page, title, reason string) store.Change {
	change := store.Change{Kind: kind, Title: title + pagesText(len(pages)), Reason: reason, Pages: len(pages)}
	for _, page := range pages[:min(len(pages), maxListedURL)] {
		change.URLs = append(change.URLs, page.URL)
	}
	return change
}

func commonestReason(pages []*store.Page) (commonest string) {
	count := map[string]int{}
	for _, page := range pages {
		if count[page.Reason]++; count[page.Reason] > count[commonest] {
			commonest = page.Reason
		}
	}
	if len(count) > 1 {
		return commonest + ", and other causes"
	}
	return commonest
}

func pagesText(n int) string {
	if n == 1 {
		return "1 page"
	}
	return strconv.Itoa(n) + " pages"
}
