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
	"whatsnew/store"
)

// Registry knows the settings in force, and which stored subscriptions this process serves.
type Registry struct {
	store *store.Store
	log   *slog.Logger
	now   func() time.Time

	mu      sync.Mutex
	pending Settings // what the next Register takes up
	active  atomic.Pointer[activeSettings]
}

// activeSettings is the settings in force. It does not alter.
type activeSettings struct {
	Settings
	sender *email.Sender
	ids    []int64 // of Subscriptions, in order
	byID   map[int64]Subscription
}

func newRegistry(st *store.Store, settings Settings, log *slog.Logger) *Registry {
	g := &Registry{store: st, log: log, now: time.Now, pending: settings}
	g.active.Store(&activeSettings{Settings: settings, sender: email.NewSender(settings.SMTP)})
	return g
}

// Reload takes other settings, which the next Register puts in force.
func (g *Registry) Reload(settings Settings) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.pending = settings
}

// Register stores the file's subscriptions, given the ids of its sites by name.
// A new subscription is owed the changes that are settled from then on.
func (g *Registry) Register(ctx context.Context, siteIDs map[string]int64) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	now, all := g.now(), slices.Sorted(maps.Values(siteIDs))
	stored := make([]store.Subscription, len(g.pending.Subscriptions))
	for i, s := range g.pending.Subscriptions {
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
		if err := g.store.SaveSubscriptions(ctx, stored, all, now); err != nil {
			return err
		}
	}

	next := &activeSettings{Settings: g.pending, sender: email.NewSender(g.pending.SMTP), byID: map[int64]Subscription{}}
	for i, s := range stored {
		next.ids, next.byID[s.ID] = append(next.ids, s.ID), next.Subscriptions[i]
	}
	g.active.Swap(next).sender.Close()
	return nil
}

// ByMail reports whether a subscription's digests go through the mail server. Callers
// keep those deliveries apart from webhooks, so that neither waits for the other.
func (g *Registry) ByMail(id int64) bool {
	s, inFile := g.active.Load().byID[id]
	return !inFile || s.Email != ""
}

// target is a subscription as both the settings and the database know it.
type target struct {
	Subscription
	*activeSettings
	stored   store.Subscription
	keywords digest.Keywords
}

// target returns the subscription with this id, or store.ErrNotFound if it is not this process's to serve.
func (g *Registry) target(ctx context.Context, id int64) (*target, error) {
	stored, err := g.store.Subscription(ctx, id)
	if err != nil {
		return nil, err
	}
	t := &target{activeSettings: g.active.Load(), stored: stored}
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
func (r *activeSettings) servesWeb() bool { return r.SMTP.Host != "" && r.BaseURL != "" }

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
