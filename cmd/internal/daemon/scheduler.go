package daemon

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/cmd/internal/config"
	"whatsnew/monitor"
	"whatsnew/notify"
)

const (
	pollEvery   = time.Second
	pollTimeout = time.Minute
)

// passesByHost holds the passes that are due, those under way included.
type passesByHost map[string][]monitor.Work

// scheduler asks the database what is due, and sees that there is a job for it.
type scheduler struct {
	Options
	catalog  *catalog.Catalog
	notifier *notify.Notifier
	jobs     *jobQueue

	// The outcome of the last poll, for other goroutines.
	due           atomic.Pointer[passesByHost]
	databaseFails atomic.Bool
	polledAt      atomic.Pointer[time.Time]
	writeStamp    atomic.Pointer[string] // as of the last look at the sites

	connectedAt time.Time       // since when the database has worked
	loggedAt    time.Time       // when its failure was last logged
	rewoundAt   time.Time       // when future dates were last looked for
	idleUntil   time.Time       // no pass falls due before, unless the database is written to
	scheduled   []*catalog.Site // the sites whose next run times are stored
	incoming    *config.Config  // read, and not yet in force
}

func newScheduler(options Options, sites *catalog.Catalog, notifier *notify.Notifier) *scheduler {
	s := &scheduler{Options: options, catalog: sites, notifier: notifier, connectedAt: time.Now()}
	s.due.Store(&passesByHost{})
	s.polledAt.Store(new(time.Now()))
	s.writeStamp.Store(new(""))
	return s
}

// run polls each second, and after each reload, until ctx ends.
func (s *scheduler) run(ctx context.Context) {
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for {
		if err := s.poll(ctx, time.Now()); ctx.Err() == nil {
			s.noteOutcome(ctx, err)
		}
		select {
		case <-ctx.Done():
			return
		case s.incoming = <-s.Reloads:
			if needsRestart(s.Config, s.incoming) {
				s.Log.Warn("database, state_dir, chromium and web.listen change only with a restart")
			}
		case <-ticker.C:
		}
	}
}

func needsRestart(a, b *config.Config) bool {
	return a.Database != b.Database || a.StateDir != b.StateDir || a.Web.Listen != b.Web.Listen || a.Chromium != b.Chromium
}

// noteOutcome records how a poll ended. While polls fail, it tries to restart the database.
func (s *scheduler) noteOutcome(ctx context.Context, err error) {
	now := time.Now()
	s.polledAt.Store(&now)
	failedBefore := s.databaseFails.Swap(err != nil)
	if err == nil {
		if failedBefore {
			s.Log.Info("the database works again")
		}
		return
	}
	if s.Revive != nil {
		if failure := s.Revive(ctx); failure != nil {
			err = failure
		}
	}
	if s.connectedAt = time.Now(); !failedBefore || now.Sub(s.loggedAt) > time.Minute {
		s.Log.Error("the database fails; trying again each second", "error", err)
		s.loggedAt = now
	}
}

// poll gives a job to each host and each subscription that has work due.
func (s *scheduler) poll(ctx context.Context, now time.Time) error {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	if err := s.rewindFutureDates(ctx, now); err != nil {
		return err
	}
	if err := s.updateDue(ctx, now); err != nil {
		return err
	}
	subscriptions, err := s.notifier.Due(ctx, now)
	if err != nil {
		return err
	}
	var wanted []jobArgs
	for host := range *s.due.Load() {
		wanted = append(wanted, jobArgs{Host: host})
	}
	for _, subscription := range subscriptions {
		wanted = append(wanted, jobArgs{Subscription: subscription.ID, ByMail: subscription.ByMail})
	}
	return s.jobs.ensure(ctx, wanted, s.connectedAt)
}

// updateDue brings the due passes up to date. It reads the sites only if that may find something new.
func (s *scheduler) updateDue(ctx context.Context, now time.Time) error {
	stamp, err := s.Store.WriteStamp(ctx)
	if err != nil || stamp == *s.writeStamp.Load() && now.Before(s.idleUntil) && s.incoming == nil {
		return err
	}
	s.idleUntil = now
	due, err := s.duePasses(ctx, now)
	if err != nil {
		return err
	}
	s.due.Store(&due)
	if wrote := *s.writeStamp.Swap(&stamp) != stamp; !wrote && len(due) == 0 {
		s.idleUntil, err = s.Store.NextRunAfter(ctx, now, now.Add(time.Minute))
	}
	return err
}

// passesDue counts the passes that are due or under way.
func (s *scheduler) passesDue() (count int) {
	for _, work := range *s.due.Load() {
		count += len(work)
	}
	return count
}

// dueOn returns a host's due passes, less those of sites that were paused, deleted or
// otherwise edited since the last poll. A slice stops a pass that is not listed.
func (s *scheduler) dueOn(host string) []monitor.Work {
	return slices.DeleteFunc(slices.Clone((*s.due.Load())[host]), func(work monitor.Work) bool {
		current := s.catalog.ByID(work.Site.ID)
		return current == nil || &current.Site != work.Site
	})
}

// rewindFutureDates looks, once a minute, for what was dated before the clock was set back.
func (s *scheduler) rewindFutureDates(ctx context.Context, now time.Time) error {
	if now.Sub(s.rewoundAt) < time.Minute {
		return nil
	}
	rows, err := s.Store.RewindFutureDates(ctx, now)
	if err != nil {
		return err
	}
	if rows > 0 {
		s.Log.Warn("dates in the future were set back, as a clock has run ahead", "rows", rows)
	}
	s.rewoundAt = now
	return nil
}

// refresh takes in the web's edits and a reloaded file. While the database fails, the file
// stays incoming and no pass begins, so none finds news that its subscriptions would miss.
func (s *scheduler) refresh(ctx context.Context) error {
	if err := s.catalog.Refresh(ctx); err != nil {
		return err
	}
	if s.incoming == nil && s.catalog.ByID(0) != nil { // one of the file's sites was forgotten
		s.incoming = s.catalog.Config()
	}
	cfg := s.incoming
	if cfg == nil {
		return nil
	}
	err := s.catalog.Reload(ctx, cfg)
	if _, refused := errors.AsType[*config.Error](err); refused {
		s.Log.Error("the old configuration stays in force", "error", err)
		s.incoming = nil
		return nil
	}
	if err != nil {
		return err
	}
	s.notifier.Reload(cfg.Notify)
	if err := s.notifier.Register(ctx, s.catalog.IDs()); err != nil {
		return err
	}
	s.Log.Info("reloaded", "sites", len(s.catalog.Sites()), "subscriptions", len(cfg.Notify.Subscriptions))
	s.incoming = nil
	return nil
}

// duePasses finds the passes that are due, and stores when the other sites run next.
func (s *scheduler) duePasses(ctx context.Context, now time.Time) (passesByHost, error) {
	// Requests are read before settings, so that "Check now" gets the edit that preceded it.
	stored, err := s.Store.DueSites(ctx, now)
	if err == nil {
		err = s.refresh(ctx)
	}
	sites := s.catalog.Sites()
	edited := !slices.Equal(sites, s.scheduled)
	if err == nil && edited {
		stored, err = s.Store.Sites(ctx)
	}
	if err != nil {
		return nil, err
	}
	var (
		due   = passesByHost{}
		ids   []int64
		times []*time.Time
	)
	for _, row := range stored {
		site := s.catalog.ByID(row.ID)
		if site == nil {
			continue
		}
		next := site.NextRun(row, now)
		if next != nil && !next.After(now) {
			due[site.Host()] = append(due[site.Host()], monitor.Work{Site: &site.Site, PassesDone: row.PassesDone})
			if !edited {
				continue
			}
		}
		ids, times = append(ids, row.ID), append(times, next)
	}
	if len(ids) > 0 {
		if err := s.Store.SetNextRuns(ctx, ids, times); err != nil {
			return nil, err
		}
	}
	s.scheduled = sites
	return due, nil
}
