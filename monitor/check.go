package monitor

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"whatsnew/store"
)

const (
	hostsAtOnce = 256
	busyPoll    = 200 * time.Millisecond
)

// Report is what a round of passes found.
type Report struct {
	Passes   map[int64]store.Pass // by site
	Changes  []store.Change
	Minor    int      // differences held back
	Mentions []string // a few lines that name them
}

// Check gives each site one pass now. A pass that is under way, here or in a daemon,
// or that was interrupted, is seen to its end instead of being made again.
func (m *Monitor) Check(ctx context.Context, sites []*Site) (*Report, error) {
	stored, err := m.store.Sites(ctx)
	if err != nil {
		return nil, err
	}
	passesDone := make(map[int64]int, len(stored))
	for _, site := range stored {
		passesDone[site.ID] = site.PassesDone
	}
	var all []Work
	byHost := map[string][]Work{}
	for _, site := range sites {
		work := Work{site, passesDone[site.ID]}
		all, byHost[site.Host()] = append(all, work), append(byHost[site.Host()], work)
	}

	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var (
		hosts   sync.WaitGroup
		waiting sync.Once
		turns   = make(chan struct{}, hostsAtOnce)
	)
	for host, work := range byHost {
		hosts.Go(func() {
			if err := m.checkHost(ctx, host, work, turns, &waiting); err != nil {
				fail(err)
			}
		})
	}
	hosts.Wait()
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}

	report := &Report{}
	if report.Passes, err = m.finishedPasses(ctx, all); err != nil {
		return nil, err
	}
	siteIDs, numbers := passNumbers(all)
	changes, minor, err := m.store.ChangesOfPasses(ctx, siteIDs, numbers)
	report.Changes, report.Minor, report.Mentions = changes, minor.Count, minor.Mentions
	return report, err
}

func (m *Monitor) checkHost(ctx context.Context, host string, work []Work, turns chan struct{}, waiting *sync.Once) error {
	for asked := false; ; {
		turns <- struct{}{}
		more, err := m.Slice(ctx, host, func() []Work { return work })
		<-turns
		busy := errors.Is(err, ErrHostBusy)
		if !busy && (err != nil || !more) {
			return err
		}
		finished, err := m.finishedPasses(ctx, work)
		if err != nil {
			return err
		}
		work = slices.DeleteFunc(work, func(w Work) bool { _, done := finished[w.Site.ID]; return done })
		if len(work) == 0 {
			return nil
		}
		if !busy {
			continue
		}
		if !asked { // a daemon that has the host can fit these passes in between its own
			for _, w := range work {
				if err := m.store.RequestPass(ctx, w.Site.ID); err != nil {
					return err
				}
			}
			asked = true
			waiting.Do(func() { m.log.Info("waiting for another whatsnew, which is crawling the host", "host", host) })
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(busyPoll):
		}
	}
}

func (m *Monitor) finishedPasses(ctx context.Context, work []Work) (map[int64]store.Pass, error) {
	siteIDs, numbers := passNumbers(work)
	passes, err := m.store.PassesByNumber(ctx, siteIDs, numbers)
	finished := make(map[int64]store.Pass, len(passes))
	for _, pass := range passes {
		if pass.FinishedAt != nil {
			finished[pass.SiteID] = pass
		}
	}
	return finished, err
}

func passNumbers(work []Work) (siteIDs []int64, numbers []int) {
	for _, w := range work {
		siteIDs, numbers = append(siteIDs, w.Site.ID), append(numbers, w.PassesDone+1)
	}
	return siteIDs, numbers
}
