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

// errNothingLeft says that a digest's sites were forgotten, or are no longer public, or its reader has left.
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
	options := digest.Options{Minor: d.Minor, Mentions: d.Mentions, Zone: t.zone(), Asked: t.filter.asksFor}
	var footer email.Footer
	if t.BaseURL != "" {
		key, err := c.links.signer(ctx)
		if err != nil {
			return nil, err
		}
		options.Link = func(first, last int64) string {
			return key.link(t.BaseURL, changePurpose(t.filter.Public), first, last)
		}
		footer = key.footer(t.BaseURL, t.stored)
	}
	if t.stored.Left {
		return nil, errNothingLeft
	}

	if t.Email == "" {
		changes, err := c.changes(ctx, t, d)
		if err != nil {
			return nil, err
		}
		return c.requests(t, webhook.Payload{
			ID: d.MessageID, Time: d.CreatedAt, Part: d.Part, Parts: d.Parts, Changes: changes,
			Digest: digest.New(changes, options),
		})
	}
	letter, err := c.letters.get(func() (email.Letter, error) {
		changes, err := c.changes(ctx, t, d)
		if err != nil {
			return email.Letter{}, err
		}
		return email.DigestLetter(ctx, digest.New(changes, options), c.store)
	}, d.ChangeIDs, d.Valueless, d.Minor, d.Mentions, t.zone().String(), t.BaseURL, t.filter)
	return t.mail(email.Message{Letter: letter, Footer: footer, ID: d.MessageID, Date: d.CreatedAt}), err
}

// changes returns what a digest tells if it is sent now, or errNothingLeft.
func (c *composer) changes(ctx context.Context, t *target, d store.Digest) ([]store.Change, error) {
	changes, err := c.store.ChangesByID(ctx, d.ChangeIDs)
	if err != nil {
		return nil, err
	}
	changes = slices.DeleteFunc(changes, func(change store.Change) bool { return !t.filter.allows(change) })
	if len(d.Valueless) > 0 {
		sites, err := c.store.Sites(ctx)
		if err != nil {
			return nil, err
		}
		for _, site := range sites {
			if slices.Contains(d.Valueless, site.ID) {
				changes = append(changes, noValueNotice(site, d.CreatedAt))
			}
		}
	}
	if len(changes) == 0 {
		return nil, errNothingLeft
	}
	return changes, nil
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
