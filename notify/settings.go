package notify

import (
	"time"

	"whatsnew/monitor/schedule"
	"whatsnew/notify/email"
	"whatsnew/notify/webhook"
	"whatsnew/store"
)

// Settings is what the configuration file says about delivery.
type Settings struct {
	Subscriptions []Subscription
	SMTP          email.Settings // no Host: no mail is sent
	BaseURL       string         // of the web pages, without a final slash; "" leaves links out
	Zone          *time.Location
	UserAgent     string // for webhooks

	// FromJSON reads the keys of a subscription that was added on the pages or by the API.
	FromJSON func(keys []byte) (Subscription, error)
}

// Subscription is a destination, the changes that it wants and when.
type Subscription struct {
	Name    string // "" if the file gives none; see Key
	Email   string // an address, with or without a display name; "" for a webhook
	Webhook webhook.Settings

	Schedule schedule.Schedule // the zero value: as soon as there is news
	Zone     *time.Location    // for the times in its digests; nil: that of Settings
	Sites    []string          // names; none: all
	Kinds    []store.Kind      // none: all
	Keywords []string
	When     []Condition // any of them must hold; none: no condition
	NoHealth bool        // `health: false`
}

// Key identifies the subscription: no two in a file may have the same. It is the name,
// or else the destination in a form that gives no secret away.
func (s Subscription) Key() string {
	switch {
	case s.Name != "":
		return s.Name
	case s.Email != "":
		return email.Identity(s.Email)
	default:
		return s.Webhook.Label()
	}
}

// Destination says where its digests go, and gives no secret of a webhook away.
func (s Subscription) Destination() string {
	if s.Email != "" {
		return s.Email
	}
	return s.Webhook.Label()
}
