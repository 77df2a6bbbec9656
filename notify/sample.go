package notify

import (
	"context"
	"errors"

	"whatsnew/notify/digest"
	"whatsnew/notify/email"
	"whatsnew/notify/webhook"
)

// SendSample sends a made-up digest to each of these subscriptions, once, and says how
// each fared, in their order. It needs no store.
func (n *Notifier) SendSample(ctx context.Context, subscriptions []Subscription) []Delivery {
	now := n.now()
	changes := digest.Sample(now)
	send := func(t *target) (err error) {
		d := digest.New(changes, digest.Options{Zone: t.zone()})
		var messages []message
		if t.Email != "" {
			m := email.Message{ID: newMessageID(), Date: now}
			m.Letter, err = email.DigestLetter(d)
			messages = t.mail(m)
		} else {
			messages, err = n.requests(t, webhook.Payload{ID: newMessageID(), Time: now, Part: 1, Parts: 1, Test: true, Changes: changes, Digest: d})
		}
		for i := 0; err == nil && i < len(messages); i++ {
			err = messages[i](ctx)
		}
		return err
	}

	deliveries := make([]Delivery, len(subscriptions))
	_ = inLanes(len(subscriptions), func(i int) bool { return subscriptions[i].Email != "" }, func(i int) error {
		deliveries[i] = Delivery{Subscription: subscriptions[i].Key(), Changes: len(changes)}
		if err := send(&target{Subscription: subscriptions[i], roster: n.roster.Load()}); err != nil {
			deliveries[i].Err = errors.New(causeOf(err))
		}
		return nil
	})
	return deliveries
}
