package notify

import (
	"context"

	"whatsnew/monitor/schedule"
	"whatsnew/store"
)

// Status says where a subscription's deliveries stand.
type Status struct {
	store.DeliveryStatus
	Destination string `json:"destination"` // an address, or a webhook's host; empty if it is Absent
	Schedule    string `json:"schedule"`    // in words
	Absent      bool   `json:"absent"`      // it is from a file, but not from this one
}

// Status returns the status of every stored subscription, oldest first. It needs no Register.
func (n *Notifier) Status(ctx context.Context) ([]Status, error) {
	stored, err := n.store.DeliveryStatus(ctx)
	r := n.roster.Load()
	inFile := map[string]Subscription{}
	for _, s := range r.Subscriptions {
		inFile[s.Key()] = s
	}
	statuses := make([]Status, len(stored))
	for i, d := range stored {
		s, known := inFile[d.Name]
		switch {
		case d.Source == store.FromWeb:
			statuses[i] = Status{d, d.Name, d.Timing, false}
		case known:
			statuses[i] = Status{d, s.Destination(), scheduleText(s.Schedule), false}
		default:
			statuses[i] = Status{DeliveryStatus: d, Absent: true}
		}
	}
	return statuses, err
}

func scheduleText(s schedule.Schedule) string {
	if s.IsZero() {
		return "immediate"
	}
	return s.Text()
}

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
