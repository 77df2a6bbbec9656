package daemon

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/riverqueue/river"

	"whatsnew/monitor"
	"whatsnew/store"
)

const (
	turnEvery   = time.Second
	turnTimeout = time.Minute
	longWait    = 15 * time.Minute // for a worker
)

// dueWork holds the passes that are wanted now, by host.
type dueWork map[string][]monitor.Work

// schedule takes a turn each second, and applies reloads between turns.
func (d *daemon) schedule(ctx context.Context) {
	ticker := time.NewTicker(turnEvery)
	defer ticker.Stop()
	for {
		d.takeTurn(ctx)
		select {
		case <-ctx.Done():
			return
		case cfg := <-d.Reloads:
			d.reload(cfg)
		case <-ticker.C:
		}
	}
}

func (d *daemon) takeTurn(ctx context.Context) {
	turn, cancel := context.WithTimeout(ctx, turnTimeout)
	defer cancel()
	err := d.turn(turn, time.Now())
	now := time.Now()
	d.turned.Store(now.Unix())
	switch {
	case ctx.Err() != nil:
	case err == nil:
		if d.trouble.Swap(nil) != nil {
			d.Log.Info("the database works again")
			d.nextLog = now
		}
	default:
		d.trouble.Store(&err)
		if d.Revive != nil {
			if failure := d.Revive(ctx); failure != nil {
				err = failure
			}
		}
		if now.After(d.nextLog) {
			d.Log.Error("the database fails; trying again each second", "error", err)
			d.nextLog = now.Add(time.Minute)
		}
	}
}

// turn gives a job to each host and each subscription that has work due and no job.
func (d *daemon) turn(ctx context.Context, now time.Time) error {
	if err := d.refresh(ctx); err != nil {
		return err
	}
	due, err := d.dueWork(ctx, now)
	if err != nil {
		return err
	}
	d.due.Store(&due)
	subscriptions, err := d.notifier.Due(ctx, now)
	if err != nil {
		return err
	}
	wanted := make(map[[2]string]river.JobArgs, len(due)+len(subscriptions))
	for host := range due {
		wanted[[2]string{crawlKind, host}] = crawlArgs{host}
	}
	for _, id := range subscriptions {
		wanted[[2]string{deliverKind, strconv.FormatInt(id, 10)}] = deliverArgs{id, d.notifier.ByMail(id)}
	}
	if len(wanted) == 0 {
		return nil
	}
	return d.enqueue(ctx, wanted, now)
}

func (d *daemon) enqueue(ctx context.Context, wanted map[[2]string]river.JobArgs, now time.Time) error {
	if err := d.Store.DropAbandonedJobs(ctx); err != nil {
		return err
	}
	jobs, err := d.Store.Jobs(ctx)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(jobs, func(j store.Job) bool { return j.Erred || j.Waiting && now.Sub(j.ScheduledAt) > longWait }) {
		d.stuck.Store(now.Unix())
	}
	// River would refuse the duplicates, but rewrites a row for each.
	for _, job := range jobs {
		delete(wanted, [2]string{job.Kind, job.Subject})
	}
	if len(wanted) == 0 {
		return nil
	}
	var inserts []river.InsertManyParams
	// In one order, or two daemons that insert the same jobs could deadlock.
	for _, key := range slices.SortedFunc(maps.Keys(wanted), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		inserts = append(inserts, river.InsertManyParams{Args: wanted[key]})
	}
	_, err = d.queue.InsertMany(ctx, inserts)
	return err
}

// dueWork finds the passes that are wanted, and stores when the other sites' are.
func (d *daemon) dueWork(ctx context.Context, now time.Time) (dueWork, error) {
	var (
		sites  = d.catalog.Sites()
		edited = !slices.Equal(sites, d.scheduled)
		stored []store.Site
		err    error
	)
	if edited {
		stored, err = d.Store.Sites(ctx)
	} else {
		stored, err = d.Store.DueSites(ctx, now)
	}
	if err != nil {
		return nil, err
	}
	var (
		due   = dueWork{}
		ids   []int64
		times []*time.Time
	)
	for _, row := range stored {
		site := d.catalog.ByID(row.ID)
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
		if err := d.Store.SetNextRuns(ctx, ids, times); err != nil {
			return nil, err
		}
	}
	d.scheduled = sites
	return due, nil
}
