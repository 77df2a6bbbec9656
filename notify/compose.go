package notify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"whatsnew/notify/digest"
	"whatsnew/notify/email"
	"whatsnew/notify/webhook"
	"whatsnew/store"
)

// errNothingLeft says that a digest's sites were forgotten, or are no longer public.
var errNothingLeft = errors.New("the digest has nothing left to tell")

// composer turns digests into mails and requests.
type composer struct {
	store   *store.Store
	links   *Links
	hooks   *webhook.Client
	letters memo[email.Letter]
}

// message sends one mail or request.
type message func(context.Context) error

// compose returns the messages that carry a digest to its subscription's present destination.
func (c *composer) compose(ctx context.Context, t *target, d store.Digest) ([]message, error) {
	options := digest.Options{Minor: d.Minor, Zone: t.zone(), Asked: t.keywords.InEdit}
	var footer email.Footer
	if t.BaseURL != "" {
		key, err := c.links.signer(ctx)
		if err != nil {
			return nil, err
		}
		options.Link = func(first, last int64) string { return key.link(t.BaseURL, toChange, first, last) }
		footer = key.footer(t.BaseURL, t.stored)
	}
	read := func() ([]store.Change, error) {
		changes, err := c.store.ChangesByID(ctx, d.ChangeIDs)
		changes = slices.DeleteFunc(changes, func(change store.Change) bool { return !t.wantsSite(change.SiteID) })
		if err == nil && len(changes) == 0 {
			err = errNothingLeft
		}
		return changes, err
	}

	if t.Email == "" {
		changes, err := read()
		if err != nil {
			return nil, err
		}
		return c.requests(t, webhook.Payload{
			ID: d.MessageID, Time: d.CreatedAt, Part: d.Part, Parts: d.Parts, Changes: changes, Digest: digest.New(changes, options),
		})
	}
	letter, err := c.letters.get(func() (email.Letter, error) {
		changes, err := read()
		if err != nil {
			return email.Letter{}, err
		}
		return email.DigestLetter(ctx, digest.New(changes, options), c.store)
	}, d.ChangeIDs, d.Minor, t.zone().String(), t.keywords, t.BaseURL, t.publicSites())
	return t.mail(email.Message{Letter: letter, Footer: footer, ID: d.MessageID, Date: d.CreatedAt}), err
}

func (t *target) mail(m email.Message) []message {
	m.To, m.List, m.Date = t.Email, hashOf(t.Key()), m.Date.In(t.zone())
	return []message{func(ctx context.Context) error { return t.sender.Send(ctx, m) }}
}

// requests gives the first message of a payload its id, and each further one that id with a number.
func (c *composer) requests(t *target, p webhook.Payload) ([]message, error) {
	requests, err := t.Webhook.Messages(p)
	messages := make([]message, len(requests))
	for i, request := range requests {
		id := p.ID
		if i > 0 {
			id = fmt.Sprintf("%s_%d", id, i+1)
		}
		messages[i] = func(ctx context.Context) error { return c.hooks.Post(ctx, t.Webhook, t.UserAgent, id, request) }
	}
	return messages, err
}

// sample returns the messages that carry made-up changes to a subscription.
func (c *composer) sample(ctx context.Context, t *target, changes []store.Change, now time.Time) ([]message, error) {
	d := digest.New(changes, digest.Options{Zone: t.zone()})
	if t.Email == "" {
		return c.requests(t, webhook.Payload{
			ID: newMessageID(), Time: now, Part: 1, Parts: 1, Test: true, Changes: changes, Digest: d,
		})
	}
	letter, err := email.DigestLetter(ctx, d, nil)
	return t.mail(email.Message{Letter: letter, ID: newMessageID(), Date: now}), err
}
