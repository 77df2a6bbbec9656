package service

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"whatsnew/notify"
	"whatsnew/store"
)

// Deliveries reads and edits subscriptions and their digests.
type Deliveries struct {
	store    *store.Store
	notifier *notify.Notifier
}

func newDeliveries(p Parts) *Deliveries { return &Deliveries{p.Store, p.Notifier} }

// Subscription is a subscription with how its deliveries stand.
type Subscription struct {
	ID          int64        `json:"id"`
	Name        string       `json:"name"`
	Source      store.Source `json:"source"`
	Destination string       `json:"destination"` // a webhook's is masked
	Schedule    string       `json:"schedule"`
	State       string       `json:"state"`
	Waiting     int          `json:"waiting"` // changes that are in no digest yet
	Pending     int          `json:"pending"` // digests
	Failed      int          `json:"failed"`
	Cause       string       `json:"cause,omitempty"`
	NextAt      *time.Time   `json:"next_at"`
	LastSentAt  *time.Time   `json:"last_sent_at"`
}

// Removable reports whether the subscription was made on the web.
func (s Subscription) Removable() bool { return s.Source == store.FromWeb }

func subscription(s notify.Status) Subscription {
	state := "active"
	switch {
	case s.Left:
		state = "unsubscribed"
	case s.Absent:
		state = "absent"
	case s.Failed > 0 || s.Cause != "":
		state = "failing"
	}
	return Subscription{s.ID, s.Name, s.Source, s.Destination, s.Schedule, state, s.Waiting, s.Pending, s.Failed, s.Cause, s.NextAt, s.LastSentAt}
}

// Subscriptions lists subscriptions, oldest first; q keeps those with it in their name or destination.
func (ds *Deliveries) Subscriptions(ctx context.Context, query url.Values) (List[Subscription], error) {
	p := params{Values: query}
	limit, after, wanted := p.limit(), p.cursor(), strings.ToLower(p.text("q"))
	if p.err != nil {
		return List[Subscription]{}, p.err
	}
	all, err := ds.notifier.Status(ctx)
	all = slices.DeleteFunc(all, func(s notify.Status) bool {
		return s.ID <= after || !strings.Contains(strings.ToLower(s.Name+" "+s.Destination), wanted)
	})
	slices.SortFunc(all, func(a, b notify.Status) int { return cmp.Compare(a.ID, b.ID) })
	return convert(cut(all, limit, func(s notify.Status) string { return decimal(s.ID) }), subscription), err
}

// RemovableSubscription returns a subscription that was made on the web.
func (ds *Deliveries) RemovableSubscription(ctx context.Context, id int64) (store.Subscription, error) {
	sub, err := ds.store.Subscription(ctx, id)
	if err == nil && sub.Source != store.FromWeb {
		err = Refuse(http.StatusConflict, "this subscription is from the configuration file; take it out there and reload")
	}
	return sub, named(err, "such subscription")
}

// RemoveSubscription ends a subscription that was made on the web.
func (ds *Deliveries) RemoveSubscription(ctx context.Context, id int64) error {
	sub, err := ds.RemovableSubscription(ctx, id)
	if err != nil {
		return err
	}
	return ds.store.Unsubscribe(ctx, sub.ID, sub.Recipient)
}

// Digest is a line of the delivery log.
type Digest struct {
	ID             int64             `json:"id"`
	MessageID      string            `json:"message_id"`
	SubscriptionID int64             `json:"subscription_id"`
	Subscription   string            `json:"subscription"`
	CreatedAt      time.Time         `json:"created_at"`
	Changes        int               `json:"changes"`
	Part           int               `json:"part"`
	Parts          int               `json:"parts"`
	State          store.DigestState `json:"state"`
	Attempts       int               `json:"attempts"`
	AttemptedAt    *time.Time        `json:"attempted_at"`
	NextAttemptAt  *time.Time        `json:"next_attempt_at"`
	Cause          string            `json:"cause,omitempty"`
}

func digest(d store.LoggedDigest) Digest {
	shown := Digest{d.ID, d.MessageID, d.SubscriptionID, d.Subscription, d.CreatedAt, d.Changes, d.Part, d.Parts, d.State, d.Attempts, d.AttemptedAt, nil, d.Cause}
	if d.State == store.DigestPending {
		shown.NextAttemptAt = &d.NextAttemptAt
	}
	return shown
}

// Digests lists digests, newest first, by subscription and, with unsent, those not sent.
func (ds *Deliveries) Digests(ctx context.Context, query url.Values) (List[Digest], error) {
	p := params{Values: query}
	limit := p.limit()
	q := store.LogQuery{
		SubscriptionID: p.number("subscription", maxID, "a subscription's id"), Unsent: p.flag("unsent"), Before: p.cursor(), Limit: limit + 1,
	}
	if p.err != nil {
		return List[Digest]{}, p.err
	}
	log, err := ds.store.DeliveryLog(ctx, q)
	return convert(cut(log, limit, func(d store.LoggedDigest) string { return decimal(d.ID) }), digest), err
}

// Resend queues a digest to be sent again.
func (ds *Deliveries) Resend(ctx context.Context, id int64) error {
	return named(ds.notifier.Resend(ctx, id), "such digest")
}
