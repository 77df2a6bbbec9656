package notify

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"whatsnew/monitor/text"
	"whatsnew/notify/failure"
	"whatsnew/store"
)

const (
	firstRetry   = 5 * time.Second
	longestRetry = time.Hour
	retryFor     = 3 * 24 * time.Hour

	// A Retry-After holds for at most longestHold. DeliverAll waits out one of up to briefHold.
	longestHold = 24 * time.Hour
	briefHold   = 5 * time.Second

	saveTimeout = 10 * time.Second
	maxCause    = 400 // characters
)

// How many subscriptions a process serves at once.
const (
	MailsAtOnce    = 8
	WebhooksAtOnce = 200
)

// Delivery is one attempt to send a digest.
type Delivery struct {
	Subscription string // its name, which gives no secret away
	Changes      int
	Err          error // why it was not sent
}

// Due returns the subscriptions for which Deliver has work at this time.
func (n *Notifier) Due(ctx context.Context, now time.Time) ([]store.DueSubscription, error) {
	settings := n.active.Load()
	q := settings.dueQuery(now)
	q.MinGap = settings.SMTP.MinGap
	return n.store.DueSubscriptions(ctx, q)
}

// Deliver sends a subscription's unsent digests in order, then assembles and sends what
// is due. A failure to send is logged and stored, and makes the subscription due again
// later; the error is the database's. It does nothing while another caller delivers there.
func (n *Notifier) Deliver(ctx context.Context, id int64) ([]Delivery, error) {
	deliveries, err := n.deliver(ctx, id, false)
	for _, d := range deliveries {
		if d.Err != nil {
			n.log.WarnContext(ctx, "digest not sent", "subscription", d.Subscription, "changes", d.Changes, "cause", d.Err)
		} else {
			n.log.InfoContext(ctx, "digest sent", "subscription", d.Subscription, "changes", d.Changes)
		}
	}
	return deliveries, err
}

// DeliverAll sends each due digest and tries each unsent one again, whatever its
// back-off and `min_gap`. It logs nothing.
func (n *Notifier) DeliverAll(ctx context.Context) ([]Delivery, error) {
	q := n.active.Load().dueQuery(n.now())
	q.Unsent = true
	due, err := n.store.DueSubscriptions(ctx, q)
	if err != nil {
		return nil, err
	}
	return n.DeliverNow(ctx, due)
}

// DeliverNow is DeliverAll for some subscriptions.
func (n *Notifier) DeliverNow(ctx context.Context, due []store.DueSubscription) ([]Delivery, error) {
	deliveries := make([][]Delivery, len(due))
	err := inParallel(len(due), func(i int) bool { return due[i].ByMail }, func(i int) (err error) {
		deliveries[i], err = n.deliver(ctx, due[i].ID, true)
		return err
	})
	return slices.Concat(deliveries...), err
}

// inParallel runs count jobs, those for mail apart from those for webhooks, and returns the first error.
func inParallel(count int, byMail func(i int) bool, job func(i int) error) error {
	var lanes errgroup.Group
	for mail, atOnce := range map[bool]int{true: MailsAtOnce, false: WebhooksAtOnce} {
		lanes.Go(func() error {
			var lane errgroup.Group
			lane.SetLimit(atOnce)
			for i := range count {
				if byMail(i) == mail {
					lane.Go(func() error { return job(i) })
				}
			}
			return lane.Wait()
		})
	}
	return lanes.Wait()
}

// deliveryRun is one call of deliver.
type deliveryRun struct {
	*target
	forced     bool // someone is waiting for it, so back-off and `min_gap` do not apply
	deliveries []Delivery
}

func (n *Notifier) deliver(ctx context.Context, id int64, forced bool) ([]Delivery, error) {
	unlock, err := n.store.LockDelivery(ctx, id)
	if unlock == nil {
		return nil, err
	}
	defer unlock()
	t, err := n.target(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}

	r, minGap := &deliveryRun{target: t, forced: forced}, t.SMTP.MinGap
	if forced {
		minGap = 0
		_, err = n.sendEach(ctx, r, store.DigestFailed)
	}
	var more bool
	if err == nil {
		more, err = n.sendEach(ctx, r, store.DigestPending)
	}
	if more { // while a digest is stuck, later news gathers into one
		more, err = n.assembler.assemble(ctx, t, n.now(), minGap)
	}
	if more {
		_, err = n.sendEach(ctx, r, store.DigestPending)
	}
	return r.deliveries, err
}

// sendEach sends the digests in a state, oldest first, until one stays in it.
// It reports whether none is left.
func (n *Notifier) sendEach(ctx context.Context, r *deliveryRun, state store.DigestState) (bool, error) {
	for {
		d, err := n.store.FirstDigest(ctx, r.stored.ID, state, n.now())
		if errors.Is(err, store.ErrNotFound) {
			return true, nil
		} else if err != nil {
			return false, err
		}
		if !n.waitUntilDue(ctx, r, d) {
			return false, ctx.Err()
		}
		if err := n.attempt(ctx, r, &d); err != nil || d.State == state {
			return false, err
		}
	}
}

// waitUntilDue reports whether a digest may be sent now.
func (n *Notifier) waitUntilDue(ctx context.Context, r *deliveryRun, d store.Digest) bool {
	wait := d.NextAttemptAt.Sub(n.now())
	switch {
	case wait <= 0 || r.forced && !d.Held:
		return true
	case !r.forced:
		return false
	case wait > briefHold:
		r.deliveries = append(r.deliveries, Delivery{r.stored.Name, d.Changes,
			fmt.Errorf("%s; it asked to be left alone until %s", d.Cause, d.NextAttemptAt.In(r.zone()).Format(time.DateTime))})
		return false
	}
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}

// attempt sends a digest once and records the outcome, also in d.
func (n *Notifier) attempt(ctx context.Context, r *deliveryRun, d *store.Digest) error {
	messages, err := n.composer.compose(ctx, r.target, *d)
	if errors.Is(err, errNothingLeft) {
		d.State = store.DigestSent
		_, err = n.store.DropDigest(ctx, d.ID)
		return err
	}
	if d.MessagesSent >= len(messages) && err == nil {
		d.MessagesSent = 0 // it was begun in another format
	}
	for err == nil && d.MessagesSent < len(messages) {
		if err = messages[d.MessagesSent](ctx); err == nil {
			if d.MessagesSent++; d.MessagesSent < len(messages) {
				err = n.save(ctx, *d)
			}
		}
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err() // no fault of the receiver's
	}
	recordOutcome(d, err, n.now())
	delivery := Delivery{Subscription: r.stored.Name, Changes: d.Changes}
	if err != nil {
		delivery.Err = errors.New(d.Cause)
	}
	r.deliveries = append(r.deliveries, delivery)
	return n.save(ctx, *d)
}

// save outlasts ctx, so that stopping the process does not make it send a message twice.
func (n *Notifier) save(ctx context.Context, d store.Digest) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer cancel()
	return n.store.SaveAttempt(ctx, d)
}

// recordOutcome notes in d how an attempt ended, and when the next is due.
func recordOutcome(d *store.Digest, err error, now time.Time) {
	d.Attempts, d.AttemptedAt, d.Held = d.Attempts+1, &now, false
	if err == nil {
		d.State, d.Cause = store.DigestSent, ""
		return
	}
	advice := &failure.Error{}
	errors.As(err, &advice)
	d.Cause = causeOf(err)
	if advice.Partial {
		d.GiveUpAt = now
	}
	if advice.Permanent || !now.Before(d.GiveUpAt) {
		d.State = store.DigestFailed
		return
	}
	wait := min(firstRetry<<min(d.Attempts-1, 20), longestRetry)
	wait -= rand.N(wait / 5) // so that retries after an outage do not all come at once
	if advice.RetryAfter > 0 {
		d.Held = true
		if wait = max(wait, min(advice.RetryAfter, longestHold)); d.Attempts == 1 {
			wait = min(advice.RetryAfter, longestHold)
		}
	}
	d.State, d.NextAttemptAt = store.DigestPending, now.Add(wait)
}

// causeOf makes an error, which can quote a receiver, fit to store and to show.
func causeOf(err error) string { return text.Clip(text.Harmless(err.Error()), maxCause) }
