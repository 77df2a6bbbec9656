package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/cmd/internal/config"
	"whatsnew/monitor/fetch"
	"whatsnew/monitor/scope"
	"whatsnew/notify"
	"whatsnew/store"
)

// Subscription is a subscription with how its deliveries stand.
type Subscription struct {
	ID           int64        `json:"id"`
	Name         string       `json:"name"`
	Source       store.Source `json:"source"`
	Destination  string       `json:"destination"` // a webhook's is masked
	Schedule     string       `json:"schedule"`
	AllSites     bool         `json:"all_sites"`
	Sites        []string     `json:"sites"`                   // unless it has all
	UnknownSites []string     `json:"unknown_sites,omitempty"` // what the file names and no site is called
	State        string       `json:"state"`
	Waiting      int          `json:"waiting"` // changes that are in no digest yet
	Pending      int          `json:"pending"` // digests
	Failed       int          `json:"failed"`
	Cause        string       `json:"cause,omitempty"`
	NextAt       *time.Time   `json:"next_at"`
	LastSentAt   *time.Time   `json:"last_sent_at"`

	// Only one that is Editable has these, and only when it is asked for alone.
	Settings Keys     `json:"settings,omitempty"` // without secrets
	Secrets  []string `json:"secrets,omitempty"`  // the secret keys that are set
}

// Removable reports whether the subscription lives in the database.
func (s Subscription) Removable() bool { return s.Source != store.FromFile }

// Editable reports whether the operator added the subscription on the pages or by the API.
func (s Subscription) Editable() bool { return s.Source == store.FromOperator }

// Testable reports whether a sample may be sent to it.
func (s Subscription) Testable() bool {
	return s.Source != store.FromWeb && s.State != "unsubscribed" && s.State != "absent"
}

// SubscriptionState sums up how a subscription stands: active, failing, unsubscribed or absent.
func SubscriptionState(s notify.Status) string {
	switch {
	case s.Left:
		return "unsubscribed"
	case s.Absent:
		return "absent"
	case s.Failing:
		return "failing"
	}
	return "active"
}

func describeSubscription(s notify.Status) Subscription {
	return Subscription{
		ID: s.ID, Name: s.Name, Source: s.Source, Destination: s.Destination, Schedule: s.Schedule, State: SubscriptionState(s),
		AllSites: s.AllSites, Sites: s.Sites, UnknownSites: s.UnknownSites,
		Waiting: s.Waiting, Pending: s.Pending, Failed: s.Failed, Cause: s.Cause, NextAt: s.NextAt, LastSentAt: s.LastSentAt,
	}
}

// Subscriptions lists subscriptions, oldest first; q keeps those with it in their name or destination.
func (ds *Deliveries) Subscriptions(ctx context.Context, query url.Values) (List[Subscription], error) {
	p := params{Values: query}
	limit, after, wanted := p.limit(), p.cursor(), strings.ToLower(p.text("q"))
	if p.err != nil {
		return List[Subscription]{}, p.err
	}
	all, err := ds.notifier.Status(ctx)
	all = slices.DeleteFunc(all, func(s notify.Status) bool {
		return s.ID <= after || !strings.Contains(strings.ToLower(s.Name+" "+s.Destination), wanted)
	})
	return convert(cut(all, limit, func(s notify.Status) string { return decimal(s.ID) }), describeSubscription), err
}

// Subscription returns one subscription, with its settings if it is Editable.
func (ds *Deliveries) Subscription(ctx context.Context, id int64) (Subscription, error) {
	all, err := ds.notifier.Status(ctx)
	at := slices.IndexFunc(all, func(s notify.Status) bool { return s.ID == id })
	if at < 0 {
		return Subscription{}, named(cmp.Or(err, store.ErrNotFound), "such subscription")
	}
	s := describeSubscription(all[at])
	if s.Editable() && !all[at].Absent {
		settings, err := ds.catalog.Config().SubscriptionFromJSON(all[at].Keys)
		if err != nil {
			return s, err
		}
		s.Settings, s.Secrets = shownKeys(settings)
		if typed, _ := ParseKeys(all[at].Keys); !settings.Schedule.IsZero() {
			s.Settings["schedule"] = typed["schedule"]
		}
		if !s.AllSites {
			s.Settings["sites"] = s.Sites
		}
	}
	return s, nil
}

// shownKeys returns a subscription's settings as keys, but for its sites and schedule. Secrets are only named.
func shownKeys(s notify.Subscription) (keys Keys, secrets []string) {
	conditions := []Keys{}
	for _, c := range s.When {
		conditions = append(conditions, withoutZeros(Keys{
			"added": config.Literal(notify.PatternText(c.Added)), "removed": config.Literal(notify.PatternText(c.Removed)),
			"numbers": c.Numbers, "below": c.Below, "above": c.Above,
		}))
	}
	keywords := []string{}
	for _, keyword := range s.Keywords {
		keywords = append(keywords, config.Literal(keyword))
	}
	keys = Keys{
		"name": config.Literal(s.Name), "email": config.Literal(s.Email), "format": string(s.Webhook.Format),
		"kinds": append([]store.Kind{}, s.Kinds...), "keywords": keywords, "when": conditions,
	}
	if s.Zone != nil {
		keys["timezone"] = s.Zone.String()
	}
	withoutZeros(keys)["health"] = !s.NoHealth
	set := withoutZeros(
		Keys{"webhook": s.Webhook.URL != "", "secret": s.Webhook.Secret != "", "headers": len(s.Webhook.Headers) > 0})
	return keys, slices.Sorted(maps.Keys(set))
}

func withoutZeros(keys Keys) Keys {
	maps.DeleteFunc(keys, func(_ string, value any) bool { return reflect.ValueOf(value).IsZero() })
	return keys
}

// AddSubscription stores a subscription, which starts from now.
func (ds *Deliveries) AddSubscription(ctx context.Context, keys Keys) (Subscription, error) {
	return ds.save(ctx, store.Subscription{WebSites: true}, keys)
}

// EditSubscription replaces the keys that patch names, and removes those that are nil in it.
func (ds *Deliveries) EditSubscription(ctx context.Context, id int64, patch Keys) (Subscription, error) {
	stored, err := ds.store.Subscription(ctx, id)
	if err == nil {
		err = Subscription{Source: stored.Source}.RequireEditable()
	}
	if err != nil {
		return Subscription{}, named(err, "such subscription")
	}
	return ds.save(ctx, stored, patch)
}

// RequireEditable refuses a subscription that the operator did not add on the web.
func (s Subscription) RequireEditable() error {
	if s.Source == store.FromWeb {
		return Refuse(http.StatusConflict, "they subscribed by themselves, and only they can change their choices")
	}
	return s.RequireRemovable()
}

// RequireRemovable refuses a subscription from the file.
func (s Subscription) RequireRemovable() error {
	if !s.Removable() {
		return Refuse(http.StatusConflict, "this subscription is from the configuration file; change it there and reload")
	}
	return nil
}

func (ds *Deliveries) save(ctx context.Context, stored store.Subscription, typed Keys) (Subscription, error) {
	patch := Keys{}
	for key, value := range typed {
		patch[strings.ToLower(strings.Map(lettersOnly, key))] = value // as the file reads keys
	}
	cfg := ds.catalog.Config()
	before, _ := ParseKeys(stored.Keys) // none for a new one
	keys := before.with(patch)
	settings, err := cfg.SubscriptionFromJSON(keys.JSON())
	if err != nil {
		return Subscription{}, err
	}
	a := notify.Addition{
		Subscription: settings, ID: stored.ID, Keys: keys.with(Keys{"sites": nil}).JSON(),
		SiteIDs: stored.SiteIDs, AllSites: stored.WebSites, PrivateHook: stored.PrivateHook,
	}
	if _, given := patch["sites"]; given || len(settings.Sites) > 0 {
		// Sites are kept by id, so that the subscription follows a rename.
		if a.SiteIDs, err = findSites(ds.catalog.All(), settings.Sites); err != nil {
			return Subscription{}, err
		}
		a.AllSites = len(settings.Sites) == 0
	}
	if address := settings.Webhook.URL.Reveal(); patch["webhook"] != nil {
		// Headers that nobody may read must not be sent somewhere else to be read there.
		old, _ := cfg.SubscriptionFromJSON(stored.Keys)
		moved := scope.Origin(old.Webhook.URL.Reveal()) != scope.Origin(address)
		if _, given := patch["headers"]; moved && !given && len(old.Webhook.Headers) > 0 {
			return Subscription{}, KeyError("headers", "what is saved would go to another server; enter it again, or remove it")
		}
		a.PrivateHook, _ = fetch.IsPrivate(ctx, address) // a name that is not found now counts as public
	}
	id, err := ds.notifier.Save(ctx, a)
	if errors.Is(err, store.ErrSubscriptionExists) {
		return Subscription{}, Refuse(http.StatusConflict, "%v", err)
	} else if err != nil {
		return Subscription{}, named(err, "such subscription")
	}
	return ds.Subscription(ctx, id)
}

func lettersOnly(r rune) rune {
	if unicode.IsLetter(r) {
		return r
	}
	return -1
}

// findSites returns the ids of the sites with these names or addresses.
func findSites(sites []*catalog.Site, names []string) (ids []int64, err error) {
	for _, name := range names {
		at := slices.IndexFunc(sites, func(site *catalog.Site) bool { return site.Name == name })
		if at < 0 {
			at = slices.IndexFunc(sites, func(site *catalog.Site) bool {
				return strings.EqualFold(site.Name, name) || site.URL == name || site.URL == name+"/"
			})
		}
		if at < 0 {
			return nil, KeyError("sites", fmt.Sprintf("no site is named %q", name))
		}
		if sites[at].Source == store.FromCommand {
			return nil, KeyError("sites",
				fmt.Sprintf("%q was only tried with `check`, and reaches no subscription; add it as a site", name))
		}
		ids = append(ids, sites[at].ID)
	}
	return ids, nil
}

// TestSubscription sends a made-up digest now. A failure to send is a refusal that gives the cause.
func (ds *Deliveries) TestSubscription(ctx context.Context, id int64) error {
	s, err := ds.Subscription(ctx, id)
	if err != nil {
		return err
	}
	if !s.Testable() {
		return Refuse(http.StatusConflict,
			"no sample goes to those who subscribed by themselves or have left, or to what this daemon does not serve")
	}
	delivery, err := ds.notifier.Test(ctx, id)
	if err == nil && delivery.Err != nil {
		return Refuse(http.StatusUnprocessableEntity, "the sample for %s was not sent: %v", s.Name, delivery.Err)
	}
	return err
}

// RemoveSubscription ends a subscription that lives in the database, unsent digests included.
func (ds *Deliveries) RemoveSubscription(ctx context.Context, id int64) error {
	stored, err := ds.store.Subscription(ctx, id)
	if err == nil {
		err = Subscription{Source: stored.Source}.RequireRemovable()
	}
	if err != nil {
		return named(err, "such subscription")
	}
	return ds.store.DeleteSubscription(ctx, id)
}
