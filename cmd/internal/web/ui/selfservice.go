package ui

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"whatsnew/cmd/internal/service"
	"whatsnew/cmd/internal/web/access"
	"whatsnew/notify"
	"whatsnew/store"
)

func selfServiceRoutes(r router) {
	// This bounds the addresses that one client can have us write to. The notifier bounds the mails to each address.
	signups := access.NewLimiter(20, 2000, 10*time.Minute)
	self := r.ui.Notifier.Signups
	r.open("GET /subscribe", subscribeForm)
	r.open("POST /subscribe", func(v *visit) error { return subscribe(v, signups) })
	r.open("GET /confirm/{token}", showSubscriber("confirm", self.Signup))
	r.open("POST /confirm/{token}", showSubscriber("confirm", self.Confirm))
	r.open("GET /manage/{token}", showSubscriber("manage", self.Choices))
	r.open("POST /manage/{token}", manage)
	r.open("GET /unsubscribe/{token}", showSubscriber("unsubscribe", self.Subscriber))
	r.open("POST /unsubscribe/{token}", unsubscribe)
	r.open("GET /change/{token}", linkedChangePage)
}

func (v *visit) token() string { return v.request.PathValue("token") }

// option is a public site as a form offers it.
type option struct {
	Name   string
	Chosen bool
}

// showChoices shows a page that lists the public sites, with those that are chosen.
func showChoices(v *visit, page string, subscriber notify.Subscriber) error {
	public, err := v.Notifier.PublicSites(v.ctx())
	if err != nil {
		return err
	}
	options := make([]option, len(public))
	for i, site := range public {
		options[i] = option{site.Name, slices.Contains(subscriber.SiteIDs, site.ID)}
	}
	return v.show(page, view{"Subscriber": subscriber, "Options": options, "CanSubscribe": v.Notifier.Signups.CanSubscribe()})
}

// choices reads site names. It refuses a site that is private in the same words as one that does not exist.
func choices(public []store.PublicSite, names []string, schedule string) (chosen notify.Choices, err error) {
	chosen.Schedule = cmp.Or(strings.ToLower(schedule), "daily")
	ids := make(map[string]int64, len(public))
	for _, site := range public {
		ids[site.Name] = site.ID
	}
	for _, name := range names {
		parts := []string{name}
		if ids[name] == 0 {
			parts = strings.Split(name, ",")
		}
		for _, part := range parts {
			if id := ids[strings.TrimSpace(part)]; id == 0 {
				err = service.Refuse(http.StatusBadRequest, "choose among the sites that are listed")
			} else if !slices.Contains(chosen.SiteIDs, id) {
				chosen.SiteIDs = append(chosen.SiteIDs, id)
			}
		}
	}
	return chosen, err
}

func publicSites(v *visit) ([]store.PublicSite, error) {
	public, err := v.Notifier.PublicSites(v.ctx())
	if err == nil && len(public) == 0 {
		err = service.Refuse(http.StatusNotFound, "no site here is open to subscribers")
	}
	return public, err
}

func subscribeForm(v *visit) error {
	public, err := publicSites(v)
	if err != nil {
		return err
	}
	chosen, _ := choices(public, v.Query["sites"], "") // a link may name a site that is no longer public
	if len(public) == 1 {
		chosen.SiteIDs = []int64{public[0].ID}
	}
	return showChoices(v, "subscribe", notify.Subscriber{Choices: chosen})
}

func subscribe(v *visit, signups *access.Limiter) error {
	public, err := publicSites(v)
	if err != nil {
		return err
	}
	address := v.form("email")
	chosen, err := choices(public, v.request.PostForm["sites"], v.form("schedule"))
	switch {
	case err != nil:
	case !signups.Allow(access.Client(v.request), strings.ToLower(address), time.Now()):
		err = service.Refuse(http.StatusTooManyRequests, "too many addresses were entered from here; try again in ten minutes")
	default:
		err = v.Notifier.Signups.Subscribe(v.ctx(), address, chosen)
	}
	if err != nil {
		return showChoices(v.refusing(err), "subscribe", notify.Subscriber{Address: address, Choices: chosen})
	}
	return v.say(
		"Check your mail",
		"We have sent a link to that address, unless the same one went there in the last ten minutes "+
			"or three are waiting there already. Nothing more is sent until you confirm.",
	)
}

// showSubscriber returns the handler that shows a page about the subscriber whom a step gives.
func showSubscriber(page string, step func(context.Context, string) (notify.Subscriber, error)) handler {
	return func(v *visit) error {
		subscriber, err := step(v.ctx(), v.token())
		if err != nil {
			return err
		}
		return showChoices(v, page, subscriber)
	}
}

func manage(v *visit) error {
	subscriber, err := v.Notifier.Signups.Choices(v.ctx(), v.token())
	if err != nil {
		return err
	}
	public, err := v.Notifier.PublicSites(v.ctx())
	if err != nil {
		return err
	}
	if subscriber.Choices, err = choices(public, v.request.PostForm["sites"], v.form("schedule")); err == nil {
		_, err = v.Notifier.Signups.Choose(v.ctx(), v.token(), subscriber.Choices)
	}
	if err != nil {
		return showChoices(v.refusing(err), "manage", subscriber)
	}
	return v.redirect("%s?done=saved", v.Path())
}

func unsubscribe(v *visit) error {
	if v.form("undo") != "" {
		if _, err := v.Notifier.Signups.Resubscribe(v.ctx(), v.token()); err != nil {
			return err
		}
		return v.redirect("%s?done=back", v.Path())
	}
	return showSubscriber("unsubscribe", v.Notifier.Signups.Unsubscribe)(v)
}

// linkedChangePage shows the one change that a digest's link opens, and no way to any other.
func linkedChangePage(v *visit) error {
	change, err := v.Notifier.Change(v.ctx(), v.token())
	if err != nil {
		return err
	}
	if v.SignedIn = v.gate.Admit(v.request) == nil; !v.SignedIn {
		v.Query = url.Values{"view": v.Query["view"], "start": v.Query["start"]}
	}
	return showChange(v, change)
}
