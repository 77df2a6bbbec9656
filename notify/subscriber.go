package notify

import (
	"context"
	"slices"

	"whatsnew/store"
)

// Subscriber is a subscription as the holder of one of its links may see it.
type Subscriber struct {
	Address        string // empty if it is not known here, or no longer
	Choices               // of one that they made by themselves
	Active         bool   // confirmed, and not unsubscribed
	Enrolled       bool   // the operator made it, so leaving can be undone
	ManageURL      string // of an active one that they made by themselves
	UnsubscribeURL string
	Others         []Subscriber // the other subscriptions that send mail to the address
}

// linked is what a /manage or /unsubscribe link stands for.
type linked struct {
	id        int64
	recipient string
	all       []store.Subscription // to the recipient
}

// subscription returns the link's own. If that is gone, the link passes to what its recipient has
// subscribed to since, so that the link in an old digest still stops the mail.
func (l linked) subscription() (store.Subscription, bool) {
	at := slices.IndexFunc(l.all, func(s store.Subscription) bool { return s.ID == l.id })
	if at < 0 {
		at = slices.IndexFunc(l.all, func(s store.Subscription) bool { return s.Source == store.FromWeb })
	}
	if at < 0 {
		return store.Subscription{}, false
	}
	return l.all[at], true
}

// subscriber describes a subscription of a recipient. Only Others is set if there is none.
func (su *Signups) subscriber(ctx context.Context, id int64, recipient string) (Subscriber, error) {
	key, err := su.links.signer(ctx)
	if err != nil {
		return Subscriber{}, err
	}
	all, err := su.store.SubscriptionsTo(ctx, recipient)
	if err != nil {
		return Subscriber{}, err
	}
	settings := su.registry.active.Load()
	own, _ := linked{id, recipient, all}.subscription()
	var (
		found  Subscriber
		others []Subscriber
	)
	for _, stored := range all {
		subscription, served := settings.resolve(stored)
		footer := key.footer(settings.BaseURL, stored)
		s := Subscriber{
			Address: subscription.Email, Active: !stored.Left, Enrolled: stored.Source != store.FromWeb,
			ManageURL: footer.ManageURL, UnsubscribeURL: footer.UnsubscribeURL,
		}
		if !s.Enrolled {
			s.Choices = Choices{stored.SiteIDs, stored.Schedule}
		}
		if stored.ID == own.ID {
			found = s
		} else if served && s.Active {
			others = append(others, s)
		}
	}
	found.Others = others
	return found, nil
}

// act checks a link, calls do if it still leads to a subscription, and returns the subscriber after that.
func (su *Signups) act(
	ctx context.Context,
	p purpose,
	token string,
	do func(store.Subscription, linked) error,
) (Subscriber, error) {
	id, number, err := su.links.open(ctx, p, token)
	if err != nil {
		return Subscriber{}, err
	}
	l := linked{id: id, recipient: recipientText(number)}
	if do != nil {
		if l.all, err = su.store.SubscriptionsTo(ctx, l.recipient); err != nil {
			return Subscriber{}, err
		}
		if own, found := l.subscription(); found {
			if err := do(own, l); err != nil {
				return Subscriber{}, err
			}
		}
	}
	s, err := su.subscriber(ctx, id, l.recipient)
	if err == nil && p == toManage && !s.Active {
		err = ErrBadLink
	}
	return s, err
}

// Choices returns the subscriber of a /manage link.
func (su *Signups) Choices(ctx context.Context, token string) (Subscriber, error) {
	return su.act(ctx, toManage, token, nil)
}

// Choose replaces the choices of a /manage link's subscriber. It can fail with an InputError.
func (su *Signups) Choose(ctx context.Context, token string, choices Choices) (Subscriber, error) {
	return su.act(ctx, toManage, token, func(own store.Subscription, _ linked) error {
		if _, err := su.check(ctx, choices); err != nil {
			return err
		}
		own.SiteIDs, own.Schedule, own.NextAt = choices.SiteIDs, choices.Schedule, su.firstTime(choices.Schedule)
		return su.store.SaveChoices(ctx, own)
	})
}

// Subscriber returns the subscriber of an /unsubscribe link, who is not Active if they have left.
func (su *Signups) Subscriber(ctx context.Context, token string) (Subscriber, error) {
	return su.act(ctx, toUnsubscribe, token, nil)
}

// Unsubscribe ends the subscription of an /unsubscribe link, unsent digests included. If its
// recipient made it, the others that they made end too. Doing so again changes nothing.
func (su *Signups) Unsubscribe(ctx context.Context, token string) (Subscriber, error) {
	return su.act(ctx, toUnsubscribe, token, func(own store.Subscription, l linked) error {
		var ids []int64
		for _, s := range l.all {
			if s.ID == own.ID || s.Source == store.FromWeb && own.Source == store.FromWeb {
				ids = append(ids, s.ID)
			}
		}
		return su.store.Unsubscribe(ctx, l.recipient, ids...)
	})
}

// Resubscribe undoes Unsubscribe for a subscription that the operator made. Any other is gone for good.
func (su *Signups) Resubscribe(ctx context.Context, token string) (Subscriber, error) {
	return su.act(ctx, toUnsubscribe, token, func(own store.Subscription, l linked) error {
		return su.store.Resubscribe(ctx, own.ID, l.recipient)
	})
}
