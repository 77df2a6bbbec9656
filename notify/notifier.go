// Package notify assembles digests from changes and sends them.
//
// Settling records, for each subscription, that it is owed a set of changes. Assembling
// moves what is owed into a digest in one transaction, so each change is in exactly one.
// Only then is the digest sent, as often as it takes, under one id.
package notify

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"whatsnew/monitor/schedule"
	"whatsnew/notify/digest"
	"whatsnew/notify/email"
	"whatsnew/notify/webhook"
	"whatsnew/store"
)

// Notifier delivers to the subscriptions of one configuration file, and to those made on
// the web. It is safe for concurrent use, and several may share a database.
type Notifier struct {
	store *store.Store
	log   *slog.Logger
	now   func() time.Time
	hooks *webhook.Client

	mu      sync.Mutex
	pending Settings // what the next Register takes up
	roster  atomic.Pointer[roster]
	key     atomic.Pointer[signer]

	// What subscribers with the same wishes share.
	owed    memo[[]store.Change]
	wanted  memo[[]store.Change]
	letters memo[email.Letter]
}

// roster is the settings in force. It does not alter.
type roster struct {
	Settings
	sender *email.Sender
	ids    []int64 // of Subscriptions, in order
	byID   map[int64]Subscription
}

// New returns a notifier. It delivers to the settings' subscriptions once Register has stored them.
func New(st *store.Store, settings Settings, log *slog.Logger) *Notifier {
	n := &Notifier{store: st, log: log, now: time.Now, hooks: webhook.NewClient(), pending: settings}
	n.roster.Store(&roster{Settings: settings, sender: email.NewSender(settings.SMTP)})
	return n
}

// Reload gives the notifier other settings, which the next Register puts in force.
func (n *Notifier) Reload(settings Settings) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.pending = settings
}

// Register stores the file's subscriptions, given the ids of its sites by name.
// A new subscription is owed the changes that are settled from then on.
func (n *Notifier) Register(ctx context.Context, siteIDs map[string]int64) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	now, all := n.now(), slices.Sorted(maps.Values(siteIDs))
	stored := make([]store.Subscription, len(n.pending.Subscriptions))
	for i, s := range n.pending.Subscriptions {
		stored[i] = store.Subscription{Name: s.Key(), Schedule: s.Schedule.String(), NextAt: nextTime(s.Schedule, now)}
		if s.Email != "" {
			stored[i].Recipient = recipientOf(s.Email)
		}
		if len(s.Sites) == 0 {
			stored[i].SiteIDs, stored[i].WebSites = all, true
		}
		for _, name := range s.Sites {
			stored[i].SiteIDs = append(stored[i].SiteIDs, siteIDs[name])
		}
	}
	if len(stored) > 0 {
		if err := n.store.SaveSubscriptions(ctx, stored, all, now); err != nil {
			return err
		}
	}

	next := &roster{Settings: n.pending, sender: email.NewSender(n.pending.SMTP), byID: map[int64]Subscription{}}
	for i, s := range stored {
		next.ids, next.byID[s.ID] = append(next.ids, s.ID), next.Subscriptions[i]
	}
	n.roster.Swap(next).sender.Close()
	return nil
}

// Close ends the connections that are kept for reuse.
func (n *Notifier) Close() {
	n.roster.Load().sender.Close()
	n.hooks.Close()
}

// ByMail reports whether a subscription's digests go through the mail server. Callers
// keep those deliveries apart from webhooks, so that neither waits for the other.
func (n *Notifier) ByMail(id int64) bool {
	s, inFile := n.roster.Load().byID[id]
	return !inFile || s.Email != ""
}

// target is a subscription as both the settings and the database know it.
type target struct {
	Subscription
	*roster
	stored   store.Subscription
	keywords digest.Keywords
}

// target returns the subscription with this id, or store.ErrNotFound if it is not this process's to serve.
func (n *Notifier) target(ctx context.Context, id int64) (*target, error) {
	stored, err := n.store.Subscription(ctx, id)
	if err != nil {
		return nil, err
	}
	t := &target{roster: n.roster.Load(), stored: stored}
	var inFile bool
	if t.Subscription, inFile = t.byID[id]; inFile {
		t.keywords = digest.NewKeywords(t.Keywords)
		return t, nil
	}
	if stored.Source != store.FromWeb || !t.servesWeb() {
		return nil, store.ErrNotFound
	}
	// The reasons of health news can name what is not public, and the public cannot act on it.
	t.Subscription = Subscription{Email: stored.Name, Schedule: t.webSchedule(stored.Schedule), NoHealth: true}
	return t, nil
}

// servesWeb reports whether mail can be sent with the link to unsubscribe, which the web's subscribers must have.
func (r *roster) servesWeb() bool { return r.SMTP.Host != "" && r.BaseURL != "" }

func (t *target) zone() *time.Location {
	switch {
	case t.Zone != nil:
		return t.Zone
	case t.Settings.Zone != nil:
		return t.Settings.Zone
	}
	return time.Local
}

// nextTime returns when a schedule fires next, or nil for none.
func nextTime(s schedule.Schedule, after time.Time) *time.Time {
	if next := s.Next(after); !next.IsZero() {
		return &next
	}
	return nil
}
