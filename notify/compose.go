package notify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"whatsnew/notify/digest"
	"whatsnew/notify/email"
	"whatsnew/notify/webhook"
	"whatsnew/store"
)

// errNothingLeft says that a digest's sites were forgotten, or are no longer public.
var errNothingLeft = errors.New("the digest has nothing left to tell")

// message sends one mail or request.
type message func(context.Context) error

// compose returns the messages that carry a digest to its subscription's present destination.
func (n *Notifier) compose(ctx context.Context, t *target, d store.Digest) ([]message, error) {
	options := digest.Options{Minor: d.Minor, Zone: t.zone(), Keywords: t.keywords}
	var footer email.Footer
	if t.BaseURL != "" {
		key, err := n.signer(ctx)
		if err != nil {
			return nil, err
		}
		options.Link = func(first, last int64) string { return key.link(t.BaseURL, toChange, first, last) }
		footer = key.footer(t.BaseURL, t.stored)
	}
	read := func() ([]store.Change, error) {
		changes, err := n.store.ChangesByID(ctx, d.ChangeIDs)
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
		return n.requests(t, webhook.Payload{
			ID: d.MessageID, Time: d.CreatedAt, Part: d.Part, Parts: d.Parts, Changes: changes, Digest: digest.New(changes, options),
		})
	}
	letter, err := n.letters.get(func() (email.Letter, error) {
		changes, err := read()
		if err != nil {
			return email.Letter{}, err
		}
		return email.DigestLetter(digest.New(changes, options))
	}, d.ChangeIDs, d.Minor, t.zone().String(), t.keywords, t.BaseURL, t.publicSites())
	return t.mail(email.Message{Letter: letter, Footer: footer, ID: d.MessageID, Date: d.CreatedAt}), err
}

func (t *target) mail(m email.Message) []message {
	m.To, m.List, m.Date = t.Email, hashOf(t.Key()), m.Date.In(t.zone())
	return []message{func(ctx context.Context) error { return t.sender.Send(ctx, m) }}
}

// requests gives the first message of a payload its id, and each further one that id with a number.
func (n *Notifier) requests(t *target, p webhook.Payload) ([]message, error) {
	requests, err := t.Webhook.Messages(p)
	messages := make([]message, len(requests))
	for i, request := range requests {
		id := p.ID
		if i > 0 {
			id = fmt.Sprintf("%s_%d", id, i+1)
		}
		messages[i] = func(ctx context.Context) error { return n.hooks.Post(ctx, t.Webhook, t.UserAgent, id, request) }
	}
	return messages, err
}
