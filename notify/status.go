package notify

import (
	"context"

	"whatsnew/monitor/schedule"
	"whatsnew/store"
)

// Status says where a subscription's deliveries stand.
type Status struct {
	store.DeliveryStatus
	Destination string `json:"destination"` // an address, or a webhook's host; empty if it is Absent
	Schedule    string `json:"schedule"`    // in words
	Absent      bool   `json:"absent"`      // it is from another file, or this one lacks the mail server that it needs
}

// Status returns the status of every stored subscription, oldest first. It needs no Register.
func (g *Registry) Status(ctx context.Context) ([]Status, error) {
	stored, err := g.store.DeliveryStatus(ctx)
	settings := g.active.Load()
	statuses := make([]Status, len(stored))
	for i, d := range stored {
		s, served := settings.resolve(store.Subscription{Source: d.Source, Name: d.Name, Keys: d.Keys})
		switch {
		case d.Source == store.FromWeb:
			statuses[i] = Status{d, d.Name, d.Timing, false}
		case served:
			statuses[i] = Status{d, s.Destination(), scheduleText(s.Schedule), false}
		default:
			statuses[i] = Status{DeliveryStatus: d, Absent: true}
		}
	}
	return statuses, err
}

func scheduleText(s schedule.Schedule) string {
	if s.IsZero() {
		return "immediate"
	}
	return s.Text()
}
