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
	byKey  map[string]Subscription

	// These are known once the settings are registered.
	ids       []int64 // of Subscriptions, in order
	fileSites []int64
}

func activate(settings Settings) *activeSettings {
	a := &activeSettings{Settings: settings, sender: email.NewSender(settings.SMTP), byKey: map[string]Subscription{}}
	for _, s := range settings.Subscriptions {
		a.byKey[s.Key()] = s
	}
	return a
}

func newRegistry(st *store.Store, settings Settings, log *slog.Logger) *Registry {
	g := &Registry{store: st, log: log, now: time.Now, pending: settings}
	g.active.Store(activate(settings))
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
	now, next := g.now(), activate(g.pending)
	next.fileSites = slices.Sorted(maps.Values(siteIDs))
	stored := make([]store.Subscription, len(next.Subscriptions))
	for i, s := range next.Subscriptions {
		stored[i] = s.stored(store.FromFile, now)
		if len(s.Sites) == 0 {
			stored[i].SiteIDs, stored[i].WebSites = next.fileSites, true
		}
		for _, name := range s.Sites {
			if id, inFile := siteIDs[name]; inFile {
				stored[i].SiteIDs = append(stored[i].SiteIDs, id)
			} else {
				stored[i].SiteNames = append(stored[i].SiteNames, name)
			}
		}
	}
	if len(stored) > 0 {
		unknown, err := g.store.SaveSubscriptions(ctx, stored, next.fileSites, now)
		if err != nil {
			return err
		}
		for i, s := range stored {
			next.ids = append(next.ids, s.ID)
			for _, name := range unknown[i] {
				g.log.WarnContext(ctx, "a subscription names a site that is neither in the file nor on the web",
					"subscription", s.Name, "site", name)
			}
		}
	}
	g.active.Swap(next).sender.Close()
	return nil
}

// Addition is a subscription that the operator adds or edits on the pages or by the API.
type Addition struct {
	Subscription         // as Keys are read
	ID           int64   // 0 for a new one
	Keys         []byte  // JSON, without the sites
	SiteIDs      []int64 // unless it has all
	AllSites     bool
	PrivateHook  bool // its webhook may have a private address
}

// Save stores an operator's subscription and returns its id. It can fail with store.ErrSubscriptionExists.
func (g *Registry) Save(ctx context.Context, a Addition) (int64, error) {
	if _, inFile := g.active.Load().byKey[a.Key()]; inFile {
		return 0, store.ErrSubscriptionExists
	}
	now := g.now()
	stored := a.stored(store.FromOperator, now)
	stored.ID, stored.Keys, stored.SiteIDs, stored.WebSites, stored.PrivateHook = a.ID, a.Keys, a.SiteIDs, a.AllSites, a.PrivateHook
	return g.store.SaveSubscription(ctx, stored, now)
}

// stored returns what the database keeps of any subscription, which is nothing secret.
func (s Subscription) stored(source store.Source, now time.Time) store.Subscription {
	stored := store.Subscription{
		Source: source, Name: s.Key(), Schedule: s.Schedule.String(), NextAt: nextTime(s.Schedule, now),
		NeedsValue: !s.NoHealth && slices.ContainsFunc(s.When, Condition.needsValue),
	}
	if s.Email != "" {
		stored.Recipient = recipientOf(s.Email)
	}
	return stored
}

// PublicSites returns the sites that the public may subscribe to and read of here, in order of name.
// One that was taken out of the file is not among them. Of their changes, it may see those marked Public.
func (g *Registry) PublicSites(ctx context.Context) ([]store.PublicSite, error) {
	return g.store.PublicSites(ctx, g.active.Load().fileSites)
}

// resolve returns the settings of a stored subscription, and whether this process serves it.
func (a *activeSettings) resolve(stored store.Subscription) (s Subscription, served bool) {
	switch stored.Source {
	case store.FromWeb:
		return Subscription{Email: stored.Name, Schedule: a.webSchedule(stored.Schedule), NoHealth: true}, a.servesWeb()
	case store.FromOperator:
		s, err := a.FromJSON(stored.Keys) // it was checked when it was saved, so only a missing mail server fails it
		if s.Webhook.Guard = webhook.PublicOnly; stored.PrivateHook {
			s.Webhook.Guard = webhook.PrivateToo
		}
		return s, err == nil
	}
	s, served = a.byKey[stored.Name]
	return s, served
}

// target is a subscription as both the settings and the database know it.
type target struct {
	Subscription
	*activeSettings
	stored store.Subscription
	filter filter
}

// target returns the subscription with this id, or store.ErrNotFound if it is not this process's to serve.
func (g *Registry) target(ctx context.Context, id int64) (*target, error) {
	stored, err := g.store.Subscription(ctx, id)
	if err != nil {
		return nil, err
	}
	settings := g.active.Load()
	s, served := settings.resolve(stored)
	if !served {
		return nil, store.ErrNotFound
	}
	f := filter{Kinds: s.Kinds, Keywords: digest.NewKeywords(s.Keywords), When: s.When, NoHealth: s.NoHealth}
	if stored.Source == store.FromWeb {
		f.Public, f.PublicSites = true, stored.SiteIDs
	}
	return &target{s, settings, stored, f}, nil
}

func (a *activeSettings) dueQuery(now time.Time) store.DueQuery {
	return store.DueQuery{IDs: a.ids, Web: a.servesWeb(), Mail: a.SMTP.Host != "", Now: now}
}

// servesWeb reports whether mail can be sent with the link to unsubscribe, which the web's subscribers must have.
func (a *activeSettings) servesWeb() bool { return a.SMTP.Host != "" && a.BaseURL != "" }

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
