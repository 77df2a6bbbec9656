package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"whatsnew/monitor/scope"
	"whatsnew/store"
)

const (
	passesPerHost = 32 // under way at once
	dueEvery      = 250 * time.Millisecond
)

// ErrHostBusy says that another process, or another slice, has the host.
var ErrHostBusy = errors.New("the host is being crawled elsewhere")

// Work is a pass that is wanted: the one that follows a site's first PassesDone.
type Work struct {
	Site       *Site
	PassesDone int
}

// Host returns the host whose slices run the site's passes.
func (s *Site) Host() string { return scope.Host(s.URL) }

// Slice runs one host's due passes, interleaved, for about half a minute, and reports
// whether any is unfinished. It calls due again as it goes, so a short pass that falls
// due does not wait for a long one, and one that is no longer listed, or is listed with
// other settings, stops. A pass that has finished meanwhile is passed over.
func (m *Monitor) Slice(ctx context.Context, host string, due func() []Work) (more bool, err error) {
	unlock, err := m.store.LockHost(ctx, host)
	if err != nil {
		return false, err
	}
	if unlock == nil {
		return true, ErrHostBusy
	}
	defer unlock()
	m.sweep()
	m.noteActivity()
	m.slices.Add(1)
	defer m.slices.Add(-1)
	if err := m.hosts.loadHold(ctx, host); err != nil {
		return false, err
	}

	more, err = m.interleave(ctx, due, m.now().Add(m.sliceLength))
	saving, cancel := detached(ctx)
	defer cancel()
	return more, errors.Join(err, m.hosts.saveHold(saving, host))
}

func (m *Monitor) interleave(ctx context.Context, due func() []Work, deadline time.Time) (more bool, err error) {
	type result struct {
		site     *Site
		finished bool
		err      error
	}
	var (
		results = make(chan result)
		seen    = map[*Site]int{} // the number of the last pass taken up
		running = map[int64]runningPass{}
		waiting []Work
		ticker  = time.NewTicker(dueEvery)
	)
	defer ticker.Stop()
	look := func() {
		listed := map[*Site]bool{}
		for _, work := range due() {
			_, busy := running[work.Site.ID]
			if listed[work.Site] = true; seen[work.Site] <= work.PassesDone && !busy {
				seen[work.Site], waiting = work.PassesDone+1, append(waiting, work)
			}
		}
		waiting = slices.DeleteFunc(waiting, func(w Work) bool { return !listed[w.Site] })
		for _, r := range running {
			if !listed[r.site] {
				r.stop()
			}
		}
		if len(waiting) > passesPerHost { // so that the same long passes don't take every slice
			rand.Shuffle(len(waiting), func(i, j int) { waiting[i], waiting[j] = waiting[j], waiting[i] })
		}
	}
	for look(); ; {
		for len(waiting) > 0 && len(running) < passesPerHost && ctx.Err() == nil && m.now().Before(deadline) {
			work := waiting[0]
			if waiting = waiting[1:]; running[work.Site.ID].site != nil {
				more = true
				continue
			}
			own, stop := context.WithCancel(ctx)
			running[work.Site.ID] = runningPass{work.Site, stop}
			go func() {
				finished, err := m.advance(own, work, deadline)
				if own.Err() != nil {
					err = nil
				}
				results <- result{work.Site, finished, err}
			}()
		}
		if len(running) == 0 {
			return more || len(waiting) > 0, errors.Join(err, ctx.Err())
		}
		select {
		case r := <-results:
			running[r.site.ID].stop()
			delete(running, r.site.ID)
			more, err = more || !r.finished, cmp.Or(err, r.err)
		case <-ticker.C:
			look()
		}
	}
}

type runningPass struct {
	site *Site
	stop context.CancelFunc
}

// resume returns the pass that a claim is for: the one in memory if nobody has touched
// the site since, or else one built from what is stored.
func (m *Monitor) resume(ctx context.Context, work Work, claim *store.Claim) (p *pass, err error) {
	m.mu.Lock()
	p = m.passes[work.Site.ID]
	delete(m.paused, work.Site.ID)
	m.mu.Unlock()
	if p != nil && p.site == work.Site && p.epoch == claim.Epoch-1 {
		p.epoch = claim.Epoch
		return p, nil
	}
	if p, err = loadPass(ctx, m.shared, work, claim); err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.passes[work.Site.ID] = p
	return p, nil
}

// advance carries one pass on until the deadline.
func (m *Monitor) advance(ctx context.Context, work Work, deadline time.Time) (finished bool, err error) {
	claim, err := m.store.ClaimSite(ctx, work.Site.ID, work.PassesDone, m.now())
	if err != nil || claim == nil {
		m.release(work.Site.ID, false)
		return err == nil, err
	}
	p, err := m.resume(ctx, work, claim)
	if err == nil {
		finished, err = p.run(ctx, deadline)
	}
	m.release(work.Site.ID, err == nil && !finished)
	switch {
	case errors.Is(err, store.ErrClaimLost):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("%s: %w", work.Site.Name, err)
	case finished:
		if m.passesEnded.Add(1); m.finished != nil {
			m.finished(work.Site, p.record)
		}
	}
	return finished, nil
}

// release keeps a site's pass in memory for the next slice, or forgets it.
func (m *Monitor) release(siteID int64, keep bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if keep {
		m.paused[siteID] = m.now()
	} else {
		delete(m.passes, siteID)
	}
}
