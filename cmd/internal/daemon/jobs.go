package daemon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"whatsnew/monitor"
	"whatsnew/notify"
	"whatsnew/store"
)

// Mail has a queue of its own, so that a mail server that hangs delays no webhook.
const (
	crawlQueue   = "crawl"
	mailQueue    = "mail"
	webhookQueue = "webhook"
)

const (
	// rescueAfter is twice the length of a slice. River looks for jobs to rescue every 30 s,
	// so a dead daemon's work is taken over within two minutes.
	rescueAfter = time.Minute

	// offerFor is how long a job is passed round among daemons that see no work in it:
	// their files may name other sites, and their last polls may be older than the job.
	offerFor = 20 * time.Second

	// restAfter is how long River runs on after the last work. It outlasts offerFor.
	restAfter = 30 * time.Second

	// longWait is how late a job may be before that counts as trouble.
	longWait = 15 * time.Minute
)

var unfinished = []rivertype.JobState{
	rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable,
	rivertype.JobStateRunning, rivertype.JobStateScheduled,
}

// jobArgs names a host or a subscription. The worker asks what is due there, and takes an
// advisory lock on it, so a job that is lost, repeated or discarded costs nothing but time.
type jobArgs struct {
	Host         string `json:"host,omitempty"`
	Subscription int64  `json:"subscription,omitempty"`
	ByMail       bool   `json:"by_mail,omitempty"`

	// Replaces is the id of a stranded job, which would otherwise make this one a duplicate.
	Replaces int64 `json:"replaces,omitempty"`
}

func (jobArgs) Kind() string { return "work" }

// KindAliases lets the jobs that a database of schema 3 may hold end as having nothing to do.
func (jobArgs) KindAliases() []string { return []string{"crawl", "deliver"} }

func (a jobArgs) InsertOpts() river.InsertOpts {
	queue := webhookQueue
	if a.Host != "" {
		queue = crawlQueue
	} else if a.ByMail {
		queue = mailQueue
	}
	return river.InsertOpts{Queue: queue, UniqueOpts: river.UniqueOpts{ByArgs: true, ByState: unfinished}}
}

// jobQueue shares work among the daemons on the database.
type jobQueue struct {
	*store.Queue
	start     func() error              // does nothing if River is running
	wantedAt  time.Time                 // when work was last due; zero while River is stopped
	troubleAt atomic.Pointer[time.Time] // when a job last failed, or was seen to have waited long
}

// newJobQueue returns a queue whose workers stop when ctx ends.
func newJobQueue(ctx context.Context, d *daemon) (q *jobQueue, err error) {
	q = &jobQueue{start: func() error { return q.Start(ctx) }}
	workers := river.NewWorkers()
	// River's own context ends at rescueAfter. A site may allow one request longer than that,
	// and would never get its answer; so work outlasts it, and the watchdog is for what hangs.
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[jobArgs]) error {
		more, err := d.work(ctx, job)
		switch {
		case ctx.Err() != nil || err == nil && more:
			return river.JobSnooze(0) // to the back of the queue
		case errors.Is(err, monitor.ErrHostBusy) || errors.Is(err, errNoWorkHere):
			return river.JobSnooze(pollEvery)
		case err != nil:
			q.troubleAt.Store(new(time.Now()))
			d.Log.Error("a job failed, and will be tried again", "job", string(job.EncodedArgs), "error", err)
		}
		return err
	}))
	q.Queue, err = d.Store.NewQueue(&river.Config{
		Queues: map[string]river.QueueConfig{
			crawlQueue:   {MaxWorkers: d.Hosts},
			mailQueue:    {MaxWorkers: notify.MailsAtOnce},
			webhookQueue: {MaxWorkers: notify.WebhooksAtOnce},
		},
		Workers: workers,
		Logger:  slog.New(riverLog{d.Log.Handler(), &d.scheduler.databaseFails}),
		// River fills a queue's free workers once in this time, which bounds the jobs done a second.
		FetchCooldown:        20 * time.Millisecond,
		JobTimeout:           rescueAfter,
		RescueStuckJobsAfter: rescueAfter,
		JobStuckThreshold:    longWait,
		// River retries after 1 s and 16 s. Its next wait, 81 s, would outlast a short outage,
		// so the job is discarded instead, and the scheduler inserts a new one.
		MaxAttempts:                 3,
		CompletedJobRetentionPeriod: time.Minute,
		DiscardedJobRetentionPeriod: time.Hour,
	})
	return q, err
}

var errNoWorkHere = errors.New("this daemon sees nothing due on the host")

// work runs one slice of a host's due passes, or delivers to a subscription.
func (d *daemon) work(ctx context.Context, job *river.Job[jobArgs]) (more bool, err error) {
	if job.Args.Host == "" {
		_, err := d.notifier.Deliver(ctx, job.Args.Subscription) // a send that fails is stored, and falls due again
		return false, err
	}
	due := func() []monitor.Work { return d.scheduler.dueOn(job.Args.Host) }
	switch {
	case len(due()) > 0:
		return d.monitor.Slice(ctx, job.Args.Host, due)
	case time.Since(job.CreatedAt).Abs() < offerFor:
		return false, errNoWorkHere
	}
	return false, nil
}

// ensure inserts those of the wanted jobs that are not on their way. River would refuse
// a duplicate too, but at the cost of rewriting its row, for each job and each second.
func (q *jobQueue) ensure(ctx context.Context, wanted []jobArgs, connectedAt time.Time) error {
	if len(wanted) == 0 {
		return q.rest(ctx)
	}
	if err := q.start(); err != nil {
		return err
	}
	q.wantedAt = time.Now()
	list, err := q.JobList(ctx, river.NewJobListParams().Kinds(jobArgs{}.Kind()).States(unfinished...).First(10_000))
	if err != nil {
		return err
	}
	now, present, stranded := time.Now(), map[jobArgs]bool{}, map[jobArgs]int64{}
	for _, job := range list.Jobs {
		var args jobArgs
		if err := json.Unmarshal(job.EncodedArgs, &args); err != nil {
			return err
		}
		if args.Replaces = 0; isStranded(job, now, now.Sub(connectedAt)) {
			stranded[args] = job.ID // the latest, as the list is in order of id
			continue
		}
		if present[args] = true; now.Sub(job.ScheduledAt) > longWait && job.State == rivertype.JobStateAvailable {
			q.troubleAt.Store(&now)
		}
	}
	// In one order, or two daemons that insert the same jobs could deadlock.
	slices.SortFunc(wanted, func(a, b jobArgs) int {
		return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Subscription, b.Subscription))
	})
	var inserts []river.InsertManyParams
	for _, args := range wanted {
		if !present[args] {
			args.Replaces = stranded[args]
			inserts = append(inserts, river.InsertManyParams{Args: args})
		}
	}
	if len(inserts) > 0 {
		_, err = q.InsertMany(ctx, inserts)
	}
	return err
}

// rest stops River once nothing has been due for a while, as its timers and polls would be
// most of what an idle daemon costs.
func (q *jobQueue) rest(ctx context.Context) error {
	if q.wantedAt.IsZero() || time.Since(q.wantedAt) < restAfter {
		return nil
	}
	q.wantedAt = time.Time{}
	return q.Stop(ctx)
}

// isStranded reports whether a job is not worth waiting for. connectedFor is how long
// this daemon has been running with a working database.
func isStranded(job *rivertype.JobRow, now time.Time, connectedFor time.Duration) bool {
	switch job.State {
	case rivertype.JobStateAvailable: // dated by a clock that ran ahead
		return job.ScheduledAt.Sub(now) > rescueAfter
	case rivertype.JobStateRunning: // likewise, or begun before a crash: a restart need not wait for the rescue
		age := now.Sub(*job.AttemptedAt)
		return age < -rescueAfter || age > min(connectedFor, longWait)
	default: // only River's leader makes these available, and its lease too may be dated ahead
		return job.ScheduledAt.Sub(now).Abs() > rescueAfter
	}
}

// riverLog keeps River's routine messages out of the log, and the several errors a second
// that it has while the database fails, which the scheduler reports.
type riverLog struct {
	slog.Handler
	databaseFails *atomic.Bool
}

func (h riverLog) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && !h.databaseFails.Load() && h.Handler.Enabled(ctx, level)
}
