// Package notify assembles digests from changes and sends them.
//
// Settling records, for each subscription, that it is owed a set of changes. Assembling
// moves what is owed into a digest in one transaction, so each change is in exactly one.
// Only then is the digest sent, as often as it takes, under one id.
package notify

import (
	"context"
	"errors"
	"log/slog"

	"whatsnew/notify/digest"
	"whatsnew/notify/webhook"
	"whatsnew/store"
)

// Notifier delivers to the subscriptions of one configuration file, and to those made on
// the web. It is safe for concurrent use, and several may share a database.
type Notifier struct {
	*Registry
	*Links
	Signups *Signups

	assembler *assembler
	composer  *composer
}

// New returns a notifier. It delivers to the settings' subscriptions once Register has stored them.
func New(st *store.Store, settings Settings, log *slog.Logger) *Notifier {
	registry := newRegistry(st, settings, log)
	links := &Links{registry: registry}
	return &Notifier{
		Registry: registry, Links: links, Signups: &Signups{st, log, registry, links},
		assembler: &assembler{store: st},
		composer:  &composer{store: st, links: links, hooks: webhook.NewClient()},
	}
}

// Close ends the connections that are kept for reuse.
func (n *Notifier) Close() {
	n.active.Load().sender.Close()
	n.composer.hooks.Close()
}

// SendSample sends a made-up digest to each of these subscriptions, once, and says how
// each fared, in their order. It needs no store.
func (n *Notifier) SendSample(ctx context.Context, subscriptions []Subscription) []Delivery {
	now := n.now()
	changes := digest.Sample(now)
	send := func(t *target) error {
		messages, err := n.composer.sample(ctx, t, changes, now)
		for i := 0; err == nil && i < len(messages); i++ {
			err = messages[i](ctx)
		}
		return err
	}

	deliveries := make([]Delivery, len(subscriptions))
	_ = inParallel(len(subscriptions), func(i int) bool { return subscriptions[i].Email != "" }, func(i int) error {
		deliveries[i] = Delivery{Subscription: subscriptions[i].Key(), Changes: len(changes)}
		if err := send(&target{Subscription: subscriptions[i], activeSettings: n.active.Load()}); err != nil {
			deliveries[i].Err = errors.New(causeOf(err))
		}
		return nil
	})
	return deliveries
}

// Test sends a made-up digest to a stored subscription. It can fail with store.ErrNotFound.
func (n *Notifier) Test(ctx context.Context, id int64) (Delivery, error) {
	t, err := n.target(ctx, id)
	if err != nil {
		return Delivery{}, err
	}
	return n.SendSample(ctx, []Subscription{t.Subscription})[0], nil
}
