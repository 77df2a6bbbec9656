package notify

import (
	"context"
	"errors"

	"whatsnew/store"
)

// Subscriber is a subscription as the holder of one of its links may see it.
type Subscriber struct {
	Address        string // empty if it is not known here, or no longer
	Choices               // of a subscription from the web
	Active         bool   // confirmed, and not unsubscribed
	FromFile       bool
	ManageURL      string // of an active subscription from the web
	UnsubscribeURL string
}

// subscriber returns the zero value if the subscription is gone or goes to another recipient now.
func (su *Signups) subscriber(ctx context.Context, id int64, recipient string) (Subscriber, error) {
	stored, err := su.store.Subscription(ctx, id)
	if errors.Is(err, store.ErrNotFound) || err == nil && stored.Recipient != recipient {
		return Subscriber{}, nil
	} else if err != nil {
		return Subscriber{}, err
	}
	key, err := su.links.signer(ctx)
	if err != nil {
		return Subscriber{}, err
	}
	r := su.registry.active.Load()
	footer := key.footer(r.BaseURL, stored)
	s := Subscriber{Active: !stored.Left, ManageURL: footer.ManageURL, UnsubscribeURL: footer.UnsubscribeURL}
	if s.FromFile = stored.Source == store.FromFile; s.FromFile {
		s.Address = r.byID[id].Email
	} else {
		s.Address, s.Choices = stored.Name, Choices{stored.SiteIDs, stored.Schedule}
	}
	return s, nil
}

// act checks a link, calls do with its subscription and recipient, and returns the subscriber after that.
func (su *Signups) act(ctx context.Context, p purpose, token string, do func(id int64, recipient string) error) (Subscriber, error) {
	id, number, err := su.links.open(ctx, p, token)
	if err == nil && do != nil {
		err = do(id, recipientText(number))
	}
	if err != nil {
		return Subscriber{}, err
	}
	s, err := su.subscriber(ctx, id, recipientText(number))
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
	return su.act(ctx, toManage, token, func(id int64, recipient string) error {
		if _, err := su.check(ctx, choices); err != nil {
			return err
		}
		return su.store.SaveChoices(ctx, store.Subscription{
			ID: id, Recipient: recipient, SiteIDs: choices.SiteIDs,
			Schedule: choices.Schedule, NextAt: nextTime(su.registry.active.Load().webSchedule(choices.Schedule), su.registry.now()),
		})
	})
}

// Subscriber returns the subscriber of an /unsubscribe link, who is not Active if they have left.
func (su *Signups) Subscriber(ctx context.Context, token string) (Subscriber, error) {
	return su.act(ctx, toUnsubscribe, token, nil)
}

// Unsubscribe ends the subscription of an /unsubscribe link, unsent digests included.
// Doing so again changes nothing.
func (su *Signups) Unsubscribe(ctx context.Context, token string) (Subscriber, error) {
	return su.act(ctx, toUnsubscribe, token, func(id int64, recipient string) error { return su.store.Unsubscribe(ctx, id, recipient) })
}

// Resubscribe undoes Unsubscribe for a subscription from the file. One from the web is gone for good.
func (su *Signups) Resubscribe(ctx context.Context, token string) (Subscriber, error) {
	return su.act(ctx, toUnsubscribe, token, func(id int64, recipient string) error { return su.store.Resubscribe(ctx, id, recipient) })
}
