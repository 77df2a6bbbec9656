package daemon

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"whatsnew/monitor"
	"whatsnew/store"
)

// A job names a host or a subscription, and its worker asks the database what is due
// there. So a job that is lost, repeated or discarded costs nothing but time.
const (
	crawlKind   = "crawl"
	deliverKind = "deliver"
)

// Mail has a queue of its own, so that a mail server that hangs delays no webhook.
const (
	crawlQueue   = "crawl"
	mailQueue    = "mail"
	webhookQueue = "webhook"
)

const (
	mailsAtOnce    = 10
	webhooksAtOnce = 200

	// offerFor is how long a job is passed round among daemons that see no work in it:
	// their files may name other sites, and their last turns may be older than the job.
	offerFor = 20 * time.Second
)

type crawlArgs struct {
	Host string `json:"subject"`
}

func (crawlArgs) Kind() string                 { return crawlKind }
func (crawlArgs) InsertOpts() river.InsertOpts { return oneAtATime(crawlQueue) }

type deliverArgs struct {
	Subscription int64 `json:"subject"`
	byMail       bool
}

func (deliverArgs) Kind() string { return deliverKind }
func (a deliverArgs) InsertOpts() river.InsertOpts {
	if a.byMail {
		return oneAtATime(mailQueue)
	}
	return oneAtATime(webhookQueue)
}

func oneAtATime(queue string) river.InsertOpts {
	return river.InsertOpts{Queue: queue, UniqueOpts: river.UniqueOpts{ByArgs: true, ByState: []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable,
		rivertype.JobStateRunning, rivertype.JobStateScheduled,
	}}}
}

func (d *daemon) newQueue() (*store.Queue, error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, held(d, d.crawl))
	river.AddWorker(workers, held(d, func(ctx context.Context, job *river.Job[deliverArgs]) error {
		_, err := d.notifier.Deliver(ctx, job.Args.Subscription) // a send that fails is stored, and falls due again
		return err
	}))
	return d.Store.NewQueue(&river.Config{
		Queues: map[string]river.QueueConfig{
			crawlQueue: {MaxWorkers: d.Hosts}, mailQueue: {MaxWorkers: mailsAtOnce}, webhookQueue: {MaxWorkers: webhooksAtOnce},
		},
		Workers: workers,
		Logger:  slog.New(riverLog{d.Log.Handler(), d}),
		// River fills a queue's free workers once in this time, which bounds the jobs done a second.
		FetchCooldown: 20 * time.Millisecond,
		// Every request has its own timeout, and the watchdog is for what hangs otherwise.
		JobTimeout: -1,
		// After the last of these, the scheduler starts afresh.
		MaxAttempts:                 8,
		RetryPolicy:                 doubling{},
		CompletedJobRetentionPeriod: time.Minute,
		DiscardedJobRetentionPeriod: time.Hour,
	})
}

// doubling waits from 1 s to 64 s between attempts. River's own 1, 16 and 81 s would keep
// work waiting long after a short outage.
type doubling struct{}

func (doubling) NextRetry(job *rivertype.JobRow) time.Time {
	return time.Now().Add(time.Second << len(job.Errors))
}

// held makes a worker that holds its job while it works, and hands it on when the daemon stops.
func held[T river.JobArgs](d *daemon, work func(context.Context, *river.Job[T]) error) river.Worker[T] {
	return river.WorkFunc(func(ctx context.Context, job *river.Job[T]) error {
		release, err := d.Store.HoldJob(ctx, job.ID)
		if release != nil {
			defer release()
		}
		if err == nil {
			err = work(ctx, job)
		}
		if ctx.Err() != nil {
			return river.JobSnooze(0)
		}
		if _, snoozed := errors.AsType[*river.JobSnoozeError](err); err != nil && !snoozed {
			d.Log.Error("a job failed, and will be tried again", "job", job.Kind, "of", job.Args, "error", err)
		}
		return err
	})
}

// crawl runs one slice of a host's due passes.
func (d *daemon) crawl(ctx context.Context, job *river.Job[crawlArgs]) error {
	due := func() []monitor.Work { return (*d.due.Load())[job.Args.Host] }
	if len(due()) == 0 {
		if time.Since(job.CreatedAt) < offerFor {
			return river.JobSnooze(turnEvery)
		}
		return nil
	}
	more, err := d.monitor.Slice(ctx, job.Args.Host, due)
	switch {
	case errors.Is(err, monitor.ErrHostBusy):
		return river.JobSnooze(turnEvery)
	case err == nil && more:
		return river.JobSnooze(0) // to the back of the queue
	}
	return err
}

// riverLog keeps River's routine messages out of the log, and the several errors a second
// that it has while the database fails, which the scheduler reports.
type riverLog struct {
	slog.Handler
	d *daemon
}

func (h riverLog) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.d.trouble.Load() == nil && h.Handler.Enabled(ctx, level)
}
