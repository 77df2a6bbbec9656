package monitor

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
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
// due does not wait for a long one. A pass that has finished meanwhile is passed over.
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
	m.lastActive.Store(m.now().Unix())
	m.slices.Add(1)
	defer m.slices.Add(-1)
	if err := m.loadHold(ctx, host); err != nil {
		return false, err
	}

	more, err = m.interleave(ctx, due, m.now().Add(m.sliceLength))
	saving, cancel := detached(ctx)
	defer cancel()
	return more, errors.Join(err, m.saveHold(saving, host))
}

func (m *Monitor) interleave(ctx context.Context, due func() []Work, deadline time.Time) (more bool, err error) {
	type result struct {
		siteID   int64
		finished bool
		err      error
	}
	var (
		results = make(chan result)
		seen    = map[int64]int{} // by site: the number of the last pass taken up
		running = map[int64]bool{}
		waiting []Work
		ticker  = time.NewTicker(dueEvery)
	)
	defer ticker.Stop()
	look := func() {
		for _, work := range due() {
			if id := work.Site.ID; seen[id] <= work.PassesDone && !running[id] {
				seen[id], waiting = work.PassesDone+1, append(waiting, work)
			}
		}
		if len(waiting) > passesPerHost { // so that the same long passes don't take every slice
			rand.Shuffle(len(waiting), func(i, j int) { waiting[i], waiting[j] = waiting[j], waiting[i] })
		}
	}
	for look(); ; {
		for len(waiting) > 0 && len(running) < passesPerHost && ctx.Err() == nil && m.now().Before(deadline) {
			work := waiting[0]
			if waiting = waiting[1:]; running[work.Site.ID] {
				more = true
				continue
			}
			running[work.Site.ID] = true
			go func() {
				finished, err := m.advance(ctx, work, deadline)
				results <- result{work.Site.ID, finished, err}
			}()
		}
		if len(running) == 0 {
			return more || len(waiting) > 0, errors.Join(err, ctx.Err())
		}
		select {
		case r := <-results:
			delete(running, r.siteID)
			if more = more || !r.finished; err == nil && ctx.Err() == nil {
				err = r.err
			}
		case <-ticker.C:
			look()
		}
	}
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
		if m.finished.Add(1); m.options.Finished != nil {
			m.options.Finished(work.Site, p.record)
		}
	}
	return finished, nil
}

// release keeps a site's pass in memory for the next slice, or forgets it.
func (m *Monitor) release(siteID int64, keep bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if keep {
		m.passes[siteID].pausedAt = m.now()
	} else {
		delete(m.passes, siteID)
	}
}
