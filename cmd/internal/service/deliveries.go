package service

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/notify"
	"whatsnew/store"
)

// Deliveries reads and edits subscriptions and their digests.
type Deliveries struct {
	store    *store.Store
	catalog  *catalog.Catalog
	notifier *notify.Notifier
}

func newDeliveries(p Parts) *Deliveries { return &Deliveries{p.Store, p.Catalog, p.Notifier} }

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

func describeDigest(d store.LoggedDigest) Digest {
	shown := Digest{
		ID: d.ID, MessageID: d.MessageID, SubscriptionID: d.SubscriptionID, Subscription: d.Subscription,
		CreatedAt: d.CreatedAt, Changes: d.Changes, Part: d.Part, Parts: d.Parts, State: d.State, Attempts: d.Attempts,
		AttemptedAt: d.AttemptedAt, Cause: d.Cause,
	}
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
		SubscriptionID: p.number("subscription", maxID, "a subscription's id"), Unsent: p.flag("unsent"),
		Before: p.cursor(), Limit: limit + 1,
	}
	if p.err != nil {
		return List[Digest]{}, p.err
	}
	log, err := ds.store.DeliveryLog(ctx, q)
	return convert(cut(log, limit, func(d store.LoggedDigest) string { return decimal(d.ID) }), describeDigest), err
}

// Resend queues a digest to be sent again, even if it has been sent.
func (ds *Deliveries) Resend(ctx context.Context, id int64) error {
	return explainResend(ds.notifier.Resend(ctx, id))
}

// Retry queues a digest that has not been sent.
func (ds *Deliveries) Retry(ctx context.Context, id int64) error {
	return explainResend(ds.notifier.Retry(ctx, id))
}

func explainResend(err error) error {
	if reason, refused := errors.AsType[notify.NotResentError](err); refused {
		return Refuse(http.StatusConflict, "%v", reason)
	}
	return named(err, "such digest")
}

// ResendAll queues every pending and failed digest, or those of the one subscription in the query.
func (ds *Deliveries) ResendAll(ctx context.Context, query url.Values) error {
	p := params{Values: query}
	only := p.number("subscription", maxID, "a subscription's id")
	if p.err != nil {
		return p.err
	}
	statuses, err := ds.notifier.Status(ctx)
	if err != nil {
		return err
	}
	var ids []int64
	for _, s := range statuses {
		if !s.Absent && (only == 0 || s.ID == only) {
			ids = append(ids, s.ID)
		}
	}
	queued, err := ds.notifier.ResendUnsent(ctx, ids...)
	if err == nil && len(queued) == 0 {
		return Refuse(http.StatusConflict, "no digest is waiting to be sent by this daemon")
	}
	return err
}

// Discard deletes a digest that has not been sent.
func (ds *Deliveries) Discard(ctx context.Context, id int64) error {
	dropped, err := ds.store.DropDigest(ctx, id)
	if err == nil && !dropped {
		return Refuse(http.StatusNotFound, "there is no such unsent digest; it may have been sent meanwhile")
	}
	return err
}
