package monitor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"whatsnew/monitor/budget"
	"whatsnew/monitor/pace"
	"whatsnew/monitor/scope"
	"whatsnew/store"
)

// A batch is written when it is large, or when enough would be lost in a crash.
const (
	batchPages = 1000
	batchBytes = 4 << 20
	batchAge   = 5 * time.Second

	busyBatchVisits = 32
	busyBatchAge    = 300 * time.Millisecond
)

const (
	settleEvery = time.Hour // within a long pass
	staleAfter  = time.Hour // or the site's interval if longer: a pass left for so long starts again
)

// pass is one visit to a site. Its workers visit pages at once, and take turns under mu for all else.
type pass struct {
	*session
	epoch    int64
	pausedAt time.Time // guarded by the Monitor's lock; zero while it runs

	done, left atomic.Int64 // for Progress

	mu sync.Mutex
	frontier
	record   store.Pass
	state    siteState
	bounds   *bounds
	ledger   *ledger
	queue    queue
	respelt  map[int]string
	planned  bool
	rationed bool // the budget does not cover every page

	unfinished bool // the baseline was not complete when this pass began

	woken    sync.Cond
	busy     int    // visits under way
	indexing int    // of them, sitemaps and feeds
	cut      string // why the pass ends with pages unvisited
	spent    bool   // and whether that is the budget
	err      error

	committedAt time.Time
	uncommitted int // visits
}

// resume returns the pass that a claim is for: the one in memory if nobody has touched
// the site since, or else one built from what is stored.
func (m *Monitor) resume(ctx context.Context, work Work, claim *store.Claim) (*pass, error) {
	site, now := work.Site, m.now()
	m.mu.Lock()
	p := m.passes[site.ID]
	if p != nil {
		p.pausedAt = time.Time{}
	}
	m.mu.Unlock()
	if p != nil && p.site == site && p.epoch == claim.Epoch-1 {
		p.epoch = claim.Epoch
		return p, nil
	}

	state, err := loadState(site, claim.State)
	if err != nil {
		return nil, err
	}
	p = &pass{session: &session{m: m, site: site}, epoch: claim.Epoch, state: state, respelt: map[int]string{}, committedAt: now}
	p.woken.L = &p.mu
	p.leftOut, p.refused = map[scope.Reason]int{}, map[int64]struct{}{}
	if p.ledger, err = loadLedger(ctx, m.store, site.ID); err != nil {
		return nil, err
	}
	baseline := true
	for n := range p.ledger.outlines {
		o := &p.ledger.outlines[n]
		baseline = baseline && o.Version == 0
		p.unfinished = p.unfinished || o.State == store.Queued && o.Arrival == store.ArrivedQuietly
		if p.roles[o.Role]++; counts(o) {
			p.visited++
		}
	}
	if begun := claim.Pass; begun != nil && (begun.Baseline || now.Sub(begun.ActiveAt) < max(site.Schedule.Interval(), staleAfter)) {
		p.record = *begun
	} else {
		p.record = store.Pass{SiteID: site.ID, Number: work.PassesDone + 1, StartedAt: now, Baseline: baseline}
		p.state.Pass.StartDone, p.state.Pass.StartFailed = false, false
	}
	p.sawAll = len(p.ledger.outlines) == 0

	if session, err := m.newSession(site, p.state.private(ctx)); err != nil {
		p.fail(err.Error())
	} else {
		p.session = session
	}
	p.requests.Store(int64(p.record.Requests))
	p.bytes.Store(p.record.Bytes)
	m.mu.Lock()
	m.passes[site.ID] = p
	m.mu.Unlock()
	return p, nil
}

// fail ends a pass that can fetch nothing.
func (p *pass) fail(reason string) {
	p.record.Failure, p.state.Pass.StartFailed, p.cut = plain(reason), true, plain(reason)
}

// run carries the pass on until it is finished, which it reports, or until the deadline.
func (p *pass) run(ctx context.Context, deadline time.Time) (finished bool, err error) {
	saving, cancel := detached(ctx)
	defer cancel()
	if !p.planned && p.cut == "" {
		p.stop(ctx, p.open(ctx, saving))
	}
	if p.cut == "" && p.err == nil {
		var workers sync.WaitGroup
		for range p.site.Connections - 1 {
			workers.Go(func() { p.work(ctx, saving, deadline) })
		}
		p.work(ctx, saving, deadline)
		workers.Wait()
	}
	switch {
	case p.err != nil && ctx.Err() == nil:
		return false, p.err
	case ctx.Err() != nil:
		if p.err == nil || errors.Is(p.err, ctx.Err()) {
			_ = p.commit(saving, nil) // saves the visits from being made again, and nothing else depends on it
		}
		return false, ctx.Err()
	case p.cut != "" || p.queue.size == 0:
		return true, p.finish(ctx)
	case !p.state.Unsettled.IsZero() && p.m.now().Sub(p.state.Unsettled) >= settleEvery:
		settlement, err := p.settle(ctx)
		if err != nil {
			return false, err
		}
		return false, p.commit(ctx, settlement)
	}
	return false, p.commit(ctx, nil)
}

// open visits the start page, which settles the scope, and then plans the rest.
func (p *pass) open(ctx, saving context.Context) error {
	if p.site.Budget > 0 {
		p.limit.Store(int64(p.site.Budget))
	}
	if host := scope.Host(p.state.root()); host != scope.Host(p.site.URL) {
		if err := p.m.loadHold(ctx, host); err != nil {
			return err
		}
	}
	p.bounds = newBounds(p.site, &p.state, p.m.now())
	if err := p.setBounds(ctx); err != nil || p.cut != "" {
		return err
	}
	if !p.state.Pass.StartDone {
		if err := p.visitStart(ctx, saving); err != nil || p.cut != "" {
			return err
		}
		p.state.Pass.StartDone = true
	}
	if p.site.Budget == BudgetAuto {
		p.limit.Store(int64(budget.Auto(p.delay(p.m.host(scope.Host(p.bounds.root))), p.site.Schedule.Interval())))
	}

	if reach := p.reach(); p.state.Relink || p.state.Reach != reach && p.state.Reach != 0 {
		if err := p.relink(ctx); err != nil {
			return err
		}
	}
	p.state.Reach = p.reach()
	if !p.state.Pass.StartFailed || len(p.state.Roots) > 0 {
		for _, seed := range p.seeds() {
			p.admit(seed, 0, store.ArrivedQuietly)
		}
	}
	p.queue, p.quiet = queue{}, 0 // plan queues them again, in their places
	p.plan()
	p.planned = true
	return nil
}

// setBounds applies the site's root and the robots.txt there.
func (p *pass) setBounds(ctx context.Context) error {
	bounds := newBounds(p.site, &p.state, p.m.now())
	if !p.site.IgnoreRobots {
		var err error
		if bounds.robots, err = p.robots(ctx, bounds.root); err != nil {
			if endsVisit(ctx, err) {
				return err
			}
			p.fail(err.Error())
		}
	}
	p.bounds = bounds
	return nil
}

func (p *pass) visitStart(ctx, saving context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := int64(scope.Key(p.site.URL))
	n, known := p.ledger.find(key)
	if !known {
		n = p.add(p.site.URL, store.Outline{Key: key})
	} else if o := &p.ledger.outlines[n]; o.Depth > 0 || o.Dormant {
		p.bringForward(n, 0)
	}
	t, err := p.task(ctx, n, classKnown, true)
	if err != nil {
		return err
	}
	if t.page.Role != store.RolePage { // someone has chosen what was a feed or an image to the site before
		page := store.Page{ID: t.page.ID, Outline: store.Outline{Key: key, State: store.Queued}, URL: p.site.URL, Length: -1}
		t.page, t.question = &page, ask(&page, true, false)
	}
	return p.carryOut(ctx, saving, t)
}

// work makes visits until none is left, the slice is over or the pass has ended.
func (p *pass) work(ctx, saving context.Context, deadline time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.woken.Broadcast()
	for p.cut == "" && p.err == nil && p.m.now().Before(deadline) {
		t, err := p.next(saving)
		switch {
		case t != nil:
			err = p.carryOut(ctx, saving, t)
		case err == nil && p.busy == 0:
			return
		case err == nil:
			p.woken.Wait()
			continue
		}
		if err == nil && p.batchIsDue() {
			err = p.commit(saving, nil)
		}
		p.stop(ctx, err)
		p.woken.Broadcast()
	}
}

// carryOut makes a visit, and those that it leads straight to. It lets go of the lock meanwhile.
func (p *pass) carryOut(ctx, saving context.Context, t *task) error {
	for t != nil {
		p.busy++
		p.mu.Unlock()
		o, err := p.visit(ctx, t)
		p.mu.Lock()
		p.busy--
		if t.class == classIndex {
			p.indexing--
		}
		if _, held := errors.AsType[*pace.HeldError](err); held && !t.start && scope.Host(t.url) != scope.Host(p.bounds.root) {
			return nil // a host of documents has asked for a rest, and the site has not
		}
		if err != nil {
			return err
		}
		if t, err = p.enter(saving, o); err != nil {
			return err
		}
		p.uncommitted++
		p.done.Add(1)
		p.m.visits.Add(1)
		p.left.Store(int64(p.remaining()))
	}
	return nil
}

// remaining estimates the visits still to be made.
func (p *pass) remaining() int {
	left := p.queue.size - p.quiet + min(p.quiet, max(p.site.MaxPages-p.visited, 0))
	if limit := p.limit.Load(); limit > 0 {
		left = min(left, int(limit-p.requests.Load()))
	}
	return left
}

// stop ends the pass if err is the budget's or the host's, and abandons it if err is any other.
func (p *pass) stop(ctx context.Context, err error) {
	held, isHeld := errors.AsType[*pace.HeldError](err)
	switch {
	case err == nil || p.err != nil:
	case ctx.Err() != nil || !endsVisit(ctx, err):
		p.err = err
	case p.cut != "":
	case isHeld && !p.state.Pass.StartDone:
		p.fail("the host asked us to stay away until " + held.Until.UTC().Format(time.DateTime) + " UTC")
	case isHeld:
		p.cut = "ended early: the host asked us to stay away until " + held.Until.UTC().Format(time.DateTime) + " UTC"
	case !p.state.Pass.StartDone:
		p.fail(fmt.Sprintf("a `budget` of %d requests does not reach the start page", p.limit.Load()))
	default:
		p.cut, p.spent = fmt.Sprintf("the `budget` of %d requests is spent; later passes visit the other pages", p.limit.Load()), true
	}
}

func (p *pass) batchIsDue() bool {
	age := p.m.now().Sub(p.committedAt)
	return len(p.ledger.dirty) >= batchPages || p.ledger.bodyBytes >= batchBytes ||
		age >= batchAge || age >= busyBatchAge && p.uncommitted >= busyBatchVisits
}

// commit writes all that the pass has found, with a settlement if one is given.
func (p *pass) commit(ctx context.Context, settlement *store.Settlement) error {
	p.record.ActiveAt, p.record.Requests, p.record.Bytes = p.m.now(), int(p.requests.Load()), p.bytes.Load()
	if settlement != nil {
		settlement.At, settlement.Minor, p.state.Minor = p.record.ActiveAt, p.state.Minor, 0
		p.record.Changes += len(settlement.Changes)
	}
	batch := p.ledger.drain()
	batch.Epoch, batch.Pass, batch.Settlement = p.epoch, &p.record, settlement
	batch.Failing = p.state.SiteReported || p.state.PagesReported > 0
	var err error
	if batch.State, err = json.Marshal(&p.state); err != nil {
		return err
	}
	err = p.m.store.Commit(ctx, batch)
	p.committedAt, p.uncommitted = p.m.now(), 0
	p.m.lastActive.Store(p.committedAt.Unix())
	return err
}
