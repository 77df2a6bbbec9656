package notify

import (
	"context"
	"errors"

	"whatsnew/store"
)

// NotResentError says why a digest cannot be sent again.
type NotResentError string

func (e NotResentError) Error() string { return string(e) }

// Resend queues a digest again, whether or not it was sent. It can fail with store.ErrNotFound or a NotResentError.
func (n *Notifier) Resend(ctx context.Context, digestID int64) error {
	return n.requeue(ctx, digestID, true)
}

// Retry is Resend for a digest that has not been sent. If it has been meanwhile, it is not sent twice.
func (n *Notifier) Retry(ctx context.Context, digestID int64) error {
	return n.requeue(ctx, digestID, false)
}

func (n *Notifier) requeue(ctx context.Context, digestID int64, evenIfSent bool) error {
	d, err := n.store.Digest(ctx, digestID)
	if err != nil {
		return err
	}
	t, err := n.target(ctx, d.SubscriptionID)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return NotResentError("its subscription is not in this daemon's configuration, so nothing would send it")
	case err != nil:
		return err
	case t.stored.Left:
		return NotResentError("that address has unsubscribed")
	}
	if _, err := n.composer.changes(ctx, t, d); errors.Is(err, errNothingLeft) {
		return NotResentError("nothing is left of that digest: its changes have been deleted, or are no longer public")
	} else if err != nil {
		return err
	}
	now := n.now()
	queued, err := n.store.RequeueDigest(ctx, digestID, evenIfSent, now, now.Add(retryFor))
	if err == nil && !queued {
		return NotResentError("that digest has been sent meanwhile")
	}
	return err
}

// ResendUnsent makes the pending and failed digests of these subscriptions due now, to
// be tried for three more days. It returns the subscriptions that had any.
func (n *Notifier) ResendUnsent(ctx context.Context, subscriptionIDs ...int64) ([]store.DueSubscription, error) {
	now := n.now()
	return n.store.RequeueUnsent(ctx, subscriptionIDs, now, now.Add(retryFor))
}
