package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"whatsnew/monitor/formats"
	"whatsnew/monitor/pace"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/text"
	"whatsnew/monitor/visit"
	"whatsnew/store"
)

const (
	settleEvery = time.Hour // within a long pass
	maxRefusals = 20        // in a row, before a pass ends
	// roomToPostpone is the budget that must be left for a page to be asked for again later in its pass.
	roomToPostpone = 20
)

// pass is one visit to a site. Its workers visit pages at once, and take turns under mu for all else.
type pass struct {
	done, left atomic.Int64 // for Progress

	mu    sync.Mutex
	woken sync.Cond
	journal
	recorder *recorder
	reported []int64 // see visit.Site
	images   map[string]bool

	planned     bool
	stopReason  string // why the pass ends with pages unvisited
	budgetSpent bool   // and whether that is the budget
	err         error
}

// run carries the pass on until it is finished, which it reports, or until the deadline.
func (p *pass) run(ctx context.Context, deadline time.Time) (finished bool, err error) {
	saving, cancel := detached(ctx)
	defer cancel()
	if !p.planned && p.stopReason == "" {
		p.stop(ctx, p.open(ctx, saving))
	}
	if p.stopReason == "" && p.err == nil {
		var workers sync.WaitGroup
		for range p.site.Connections - 1 {
			workers.Go(func() { p.work(ctx, saving, deadline) })
		}
		p.work(ctx, saving, deadline)
		workers.Wait()
	}
	p.state.Login = p.stored()
	switch {
	case p.err != nil && ctx.Err() == nil:
		return false, p.err
	case ctx.Err() != nil:
		if p.err == nil || errors.Is(p.err, ctx.Err()) {
			_ = p.commit(saving, nil) // saves the visits from being made again, and nothing else depends on it
		}
		return false, ctx.Err()
	case p.stopReason != "" || p.frontier.IsEmpty():
		return true, p.finish(ctx)
	case !p.state.Unsettled.IsZero() && p.now().Sub(p.state.Unsettled).Abs() >= settleEvery:
		settlement, err := settlePending(ctx, &p.journal)
		if err != nil {
			return false, err
		}
		return false, p.commit(ctx, settlement)
	}
	return false, p.commit(ctx, nil)
}

// work makes visits until none is left, the slice is over or the pass has ended.
func (p *pass) work(ctx, saving context.Context, deadline time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.woken.Broadcast()
	for p.stopReason == "" && p.err == nil && p.now().Before(deadline) {
		n, found := p.frontier.Next(p.state.SitemapErrorRate.Trusted())
		if !found && p.frontier.UnderWay() == 0 {
			return
		} else if !found {
			p.woken.Wait()
			continue
		}
		err := p.runVisit(ctx, saving, n, p.recorder.isStart(n), nil)
		if err == nil && p.batchIsDue() {
			err = p.commit(saving, nil)
		}
		p.stop(ctx, err)
		p.woken.Broadcast()
	}
}

// runVisit visits a page that has been taken, and the one that it has moved to. It lets go of the lock meanwhile.
func (p *pass) runVisit(ctx, saving context.Context, n int, isStart bool, answer *visit.Answer) error {
	v, err := p.newVisitor(saving, n, isStart)
	var result visit.Result
	if err == nil {
		v.Answer = answer
		p.mu.Unlock()
		result, err = v.run(ctx)
		p.mu.Lock()
	}
	p.frontier.Done(n)
	if _, held := errors.AsType[*pace.HeldError](err); held && !isStart && scope.Host(v.address) != scope.Host(v.Site.Bounds.Root) {
		return nil // a host of documents has asked for a rest, and the site has not
	}
	if err != nil {
		return err
	}
	if root := p.recorder.apply(&v.Input, &result); root != "" {
		if err := p.setRoot(ctx, root); err != nil {
			return err
		}
	}
	p.recorder.takeLinks(&v.Input, &result)
	p.countVisit(&result)
	if result.Kind != visit.Moved {
		return nil
	}
	// The page that it moved to is visited now, with the answer that is already here.
	target, known := p.frontier.Find(scope.Key(result.Landed))
	isNew := known && v.handedOn != nil && p.frontier.Outline(target).State == store.Queued && p.frontier.Fits(target)
	if !known || p.frontier.Taken(target) || !isStart && !isNew {
		return nil
	}
	p.frontier.Take(target)
	return p.runVisit(ctx, saving, target, isStart, v.handedOn)
}

func (p *pass) newVisitor(ctx context.Context, n int, isStart bool) (*visitor, error) {
	page, err := p.frontier.Get(ctx, n, p.frontier.Upcoming)
	if err != nil {
		return nil, err
	}
	if isStart && page.Role != store.RolePage { // someone has chosen what was a feed or an image to the site before
		page = store.Page{ID: page.ID, Outline: store.Outline{Key: page.Key, State: store.Queued}, URL: p.site.URL, Length: -1}
	}
	check, now := p.frontier.Check(n), p.now()
	verify := visit.VerifyDue(&page, check, p.site.VerifyEvery, now) && page.Role != store.RolePicture ||
		len(p.state.Distrust) > 0 && p.state.Distrust[formats.MediaType(page.ContentType)] > 0
	v := &visitor{account: p.account, index: p, address: p.frontier.Address(&page), Input: visit.Input{
		Page: page, Check: check, Now: now, Replacement: p.recorder.replacementOf(n),
		Site: visit.Site{
			Reading: *p.reading, Bounds: p.frontier.Bounds, IsStart: isStart, StartFailed: p.state.Pass.StartFailed,
			MaxSize: p.site.Fetch.MaxSize, ObeysRobots: !p.site.IgnoreRobots, Salt: p.site.salt(), Setup: p.site.setup(isStart),
			MayAskAgain: p.site.Fetch.Method != http.MethodPost, MayPostpone: p.frontier.Counted() > 1 && p.hasRoomFor(roomToPostpone),
			Places: p.state.Places, Reported: p.reported,
		},
	}}
	v.Plan = visit.PlanFor(&page, &v.Site, verify)
	return v, nil
}

func (p *pass) stateOf(url string) store.State {
	p.mu.Lock()
	defer p.mu.Unlock()
	if n, known := p.frontier.Find(scope.Key(url)); known {
		return p.frontier.Outline(n).State
	}
	return ""
}

func (p *pass) meetImages(sources []string) (allMet bool) {
	const mostRemembered = 10_000
	p.mu.Lock()
	defer p.mu.Unlock()
	allMet = true
	for _, source := range sources {
		if allMet = allMet && p.images[source]; len(p.images) < mostRemembered {
			p.images[source] = true
		}
	}
	return allMet
}

// countVisit keeps the figures of progress, and ends a pass that the host keeps refusing.
func (p *pass) countVisit(result *visit.Result) {
	p.uncommitted++
	p.done.Add(1)
	p.visits.Add(1)
	left := int64(p.frontier.Left())
	if limit := p.limit.Load(); limit > 0 {
		left = min(left, limit-p.requests.Load())
	}
	p.left.Store(left)
	switch {
	case result.Page.Role == store.RolePicture:
	case result.Refusal:
		if p.refusals.Add(1) >= maxRefusals {
			p.stopReason = cmp.Or(p.stopReason, "ended early after 20 refusals or errors in a row, the last: "+result.Page.Reason)
		}
	case result.Kind != visit.Skipped && result.Kind != visit.Forbidden && result.Kind != visit.Replaced:
		p.refusals.Store(0)
	}
}

// stop ends the pass if err is the budget's, the host's or the account's, and abandons it if err is any other.
func (p *pass) stop(ctx context.Context, err error) {
	held, isHeld := errors.AsType[*pace.HeldError](err)
	signIn, isSignIn := errors.AsType[*signInError](err)
	switch {
	case err == nil || p.err != nil:
	case isSignIn && ctx.Err() == nil:
		p.fail(signIn.cause)
	case ctx.Err() != nil || !endsVisit(ctx, err):
		p.err = err
	case p.stopReason != "":
	case isHeld && !p.state.Pass.StartDone:
		p.fail("the host asked us to stay away until " + held.Until.UTC().Format(time.DateTime) + " UTC")
	case isHeld:
		p.stopReason = "ended early: the host asked us to stay away until " + held.Until.UTC().Format(time.DateTime) + " UTC"
	case !p.state.Pass.StartDone:
		p.fail(fmt.Sprintf("a `budget` of %d requests does not reach the start page", p.limit.Load()))
	default:
		p.stopReason, p.budgetSpent = fmt.Sprintf("the `budget` of %d requests is spent; later passes visit the other pages", p.limit.Load()), true
	}
}

// fail ends a pass that can fetch nothing.
func (p *pass) fail(reason string) {
	p.record.Failure, p.state.Pass.StartFailed, p.stopReason = text.Line(reason), true, text.Line(reason)
}
