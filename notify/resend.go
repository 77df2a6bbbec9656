package notify

import (
	"context"

	"whatsnew/store"
)

// Resend queues a digest again, whether or not it was sent, or fails with store.ErrNotFound.
func (n *Notifier) Resend(ctx context.Context, digestID int64) error {
	now := n.now()
	queued, err := n.store.Requeue(ctx, digestID, nil, now, now.Add(retryFor))
	if err == nil && len(queued) == 0 {
		return store.ErrNotFound
	}
	return err
}

// ResendUnsent makes the pending and failed digests of these subscriptions due now, to
// be tried for three more days. It returns the subscriptions that had any.
func (n *Notifier) ResendUnsent(ctx context.Context, subscriptionIDs ...int64) ([]int64, error) {
	now := n.now()
	return n.store.Requeue(ctx, 0, subscriptionIDs, now, now.Add(retryFor))
}
