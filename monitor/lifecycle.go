package monitor

import (
	"cmp"
	"context"
	"strings"
	"time"

	"whatsnew/monitor/budget"
	"whatsnew/monitor/frontier"
	"whatsnew/monitor/scope"
	"whatsnew/store"
)

const (
	staleAfter = time.Hour // or the site's interval if longer: a pass left for so long starts again
	maxRoots   = 8
)

// loadPass builds the pass that a claim is for from what is stored.
func loadPass(ctx context.Context, s *shared, work Work, claim *store.Claim) (*pass, error) {
	site, now := work.Site, s.now()
	state, err := loadState(site, claim.State)
	if err != nil {
		return nil, err
	}
	outlines, checks, err := s.store.Outlines(ctx, site.ID)
	if err != nil {
		return nil, err
	}
	p := &pass{journal: journal{epoch: claim.Epoch, state: state, committedAt: now}, images: map[string]bool{}}
	p.woken.L = &p.mu
	if begun := claim.Pass; begun != nil && (begun.Baseline || now.Sub(begun.ActiveAt) < max(site.Schedule.Interval(), staleAfter)) {
		p.record = *begun
	} else {
		p.record = store.Pass{SiteID: site.ID, Number: work.PassesDone + 1, StartedAt: now, Baseline: true}
		for _, o := range outlines {
			p.record.Baseline = p.record.Baseline && o.Version == 0
		}
		state.Pass.StartDone, state.Pass.StartFailed = false, false
	}
	if len(state.Places) > 0 {
		if p.reported, err = s.store.ReportedPlaces(ctx, site.ID); err != nil {
			return nil, err
		}
	}
	p.frontier = frontier.New(frontier.NewPages(site.ID, outlines, checks, s.store.Pages), &state.Memory, &p.record, site.MaxPages)
	p.frontier.Bounds = frontier.NewBounds(site.limits(), state.Roots, now)
	p.recorder = newRecorder(&p.journal)
	if p.account, err = openAccount(ctx, s, site, state); err != nil {
		p.fail(err.Error())
	}
	p.requests.Store(int64(p.record.Requests))
	p.bytes.Store(p.record.Bytes)
	return p, nil
}

// openAccount prepares a site's requests. An error names the setting at fault, and the account can then make none.
func openAccount(ctx context.Context, with *shared, site *Site, state *siteState) (*account, error) {
	s := &session{shared: with, site: site}
	reading, err := site.reading(with, state)
	return newAccount(s, reading, state.Login), cmp.Or(err, s.connect(state.private(ctx)))
}

// open visits the start page, which settles the scope, and then plans the rest.
func (p *pass) open(ctx, saving context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.limit.Store(int64(max(p.site.Budget, 0)))
	if host := scope.Host(p.state.root()); host != p.site.Host() {
		if err := p.hosts.loadHold(ctx, host); err != nil {
			return err
		}
	}
	if err := p.followToNewDomain(ctx); err != nil {
		return err
	}
	if err := p.setRoot(ctx, ""); err != nil || p.stopReason != "" {
		return err
	}
	if !p.state.Pass.StartDone {
		n := p.frontier.Start()
		p.frontier.Take(n)
		if err := p.runVisit(ctx, saving, n, true, nil); err != nil || p.stopReason != "" {
			return err
		}
		p.state.Pass.StartDone = true
	}
	return p.plan(ctx)
}

func (p *pass) plan(ctx context.Context) error {
	bounds := p.frontier.Bounds
	if p.site.Budget == BudgetAuto {
		p.limit.Store(int64(budget.Auto(p.delay(p.hosts.get(scope.Host(bounds.Root))), p.site.Schedule.Interval())))
	}
	seeds := bounds.Seeds(p.resolver)
	if p.frontier.NeedsRelink() {
		if err := p.commit(ctx, nil); err != nil {
			return err
		}
		defer p.wait()()
		if err := p.frontier.Relink(seeds, func(each func(int64, []byte) error) error { return p.store.EachLinks(ctx, p.site.ID, each) }); err != nil {
			return err
		}
	}
	if !p.state.Pass.StartFailed || !bounds.IsFirst {
		for _, seed := range seeds {
			p.frontier.Admit(seed, 0, store.FoundInBaseline)
		}
	}
	p.frontier.Plan(frontier.Plan{
		Limit: int(p.limit.Load()), Spent: int(p.requests.Load()), LastWasCut: p.state.LastWasCut, VerifyEvery: p.site.VerifyEvery, Now: p.now(),
	})
	p.planned = true
	return nil
}

// setRoot lets an address set the scope, unless it is "", and applies the robots.txt at the root.
func (p *pass) setRoot(ctx context.Context, root string) (err error) {
	if root != "" {
		p.state.Roots = append(p.state.Roots[max(len(p.state.Roots)-maxRoots+1, 0):], root)
	}
	if p.frontier.Bounds, err = p.bounds(ctx, p.state.Roots); err != nil && !endsVisit(ctx, err) {
		p.fail(err.Error())
		return nil
	}
	return err
}

// followToNewDomain gives the site's pages their addresses at the domain that it has gone to, so that
// they keep their history and what was edited meanwhile is reported.
func (p *pass) followToNewDomain(ctx context.Context) error {
	if !p.state.Moving {
		return nil
	}
	from, to := p.state.Former[len(p.state.Former)-1], scope.Origin(p.site.URL)+"/"
	var moved []store.Page
	for n := range p.frontier.All() {
		page, err := p.frontier.Get(ctx, n, p.frontier.From(n))
		if err != nil {
			return err
		}
		if rest, found := strings.CutPrefix(page.URL, from); found {
			page.URL, page.Key, page.ETag, page.LastModified, page.BodyHash = to+rest, int64(scope.Key(to+rest)), nil, nil, 0
			if _, taken := p.frontier.Find(scope.Key(page.URL)); !taken {
				moved = append(moved, page)
			}
		}
	}
	for _, page := range moved {
		p.frontier.Rekey(page)
	}
	p.state.Moving, p.state.NoticedHost, p.state.Relink, p.state.Reach = false, "", false, 0
	return nil
}

// finish settles the pass, adds the news of its health, and ends it, all in its last commit.
func (p *pass) finish(ctx context.Context) error {
	h := health{journal: &p.journal}
	if h.hasTroubledPages() {
		if err := p.commit(ctx, nil); err != nil {
			return err
		}
	}
	settlement, err := settlePending(ctx, &p.journal)
	if err != nil {
		return err
	}
	cutByHost := p.stopReason != "" && !p.budgetSpent
	if cutByHost && p.frontier.HasWorkingPagesLeft() {
		h.cutShort = p.stopReason
	}
	changes, err := h.changes(ctx)
	if err != nil {
		return err
	}
	now := p.now()
	for _, change := range changes {
		change.DetectedAt, change.URL = now, cmp.Or(change.URL, p.site.URL)
		settlement.Changes = append(settlement.Changes, change)
	}
	if len(settlement.Changes)+len(settlement.Settled)+p.state.Minor == 0 {
		settlement = nil
	}
	p.record.FinishedAt, p.record.Notes, p.record.Pages = &now, []string{}, 0
	if p.stopReason != "" && p.stopReason != p.record.Failure {
		p.record.Notes = append(p.record.Notes, p.stopReason)
	}
	if leftOut := p.frontier.LeftOut(); p.site.Depth > 0 {
		p.record.Notes = append(p.record.Notes, leftOut...)
	}
	for _, o := range p.frontier.All() {
		if o.Version > 0 && (o.State == store.Watched || o.State == store.Failing) {
			p.record.Pages++
		}
	}
	p.state.LastWasCut, p.state.Pass = cutByHost, passState{}
	if host := scope.Host(p.state.root()); host != p.site.Host() {
		if err := p.hosts.saveHold(ctx, host); err != nil {
			return err
		}
	}
	return p.commit(ctx, settlement)
}
