package ui

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"whatsnew/cmd/internal/web/access"
	"whatsnew/cmd/internal/web/backend"
	"whatsnew/notify"
	"whatsnew/store"
)

// newSignupLimiter bounds the addresses that one client can have us write to. The
// notifier bounds the mails to each address.
func newSignupLimiter() *access.Limiter { return access.NewLimiter(20, 2000, 10*time.Minute) }

func (v *visit) token() string { return v.request.PathValue("token") }

// option is a public site as a form offers it.
type option struct {
	Name   string
	Chosen bool
}

// showChoices shows a page that lists the public sites, with those that are chosen.
func (u *UI) showChoices(v *visit, page string, subscriber notify.Subscriber) error {
	public, err := u.Store.PublicSites(v.ctx())
	if err != nil {
		return err
	}
	options := make([]option, len(public))
	for i, site := range public {
		options[i] = option{site.Name, slices.Contains(subscriber.SiteIDs, site.ID)}
	}
	return v.show(page, view{"Subscriber": subscriber, "Options": options, "CanSubscribe": u.Notifier.CanSubscribe()})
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
				err = backend.Refuse(http.StatusBadRequest, "choose among the sites that are listed")
			} else if !slices.Contains(chosen.SiteIDs, id) {
				chosen.SiteIDs = append(chosen.SiteIDs, id)
			}
		}
	}
	return chosen, err
}

func (u *UI) publicSites(v *visit) ([]store.PublicSite, error) {
	public, err := u.Store.PublicSites(v.ctx())
	if err == nil && len(public) == 0 {
		err = backend.Refuse(http.StatusNotFound, "no site here is open to subscribers")
	}
	return public, err
}

func (u *UI) subscribeForm(v *visit) error {
	public, err := u.publicSites(v)
	if err != nil {
		return err
	}
	chosen, _ := choices(public, v.Query["sites"], "") // a link may name a site that is no longer public
	if len(public) == 1 {
		chosen.SiteIDs = []int64{public[0].ID}
	}
	return u.showChoices(v, "subscribe", notify.Subscriber{Choices: chosen})
}

func (u *UI) subscribe(v *visit) error {
	public, err := u.publicSites(v)
	if err != nil {
		return err
	}
	address := v.form("email")
	chosen, err := choices(public, v.request.PostForm["sites"], v.form("schedule"))
	switch {
	case err != nil:
	case !u.signups.Allow(access.Client(v.request), strings.ToLower(address), time.Now()):
		err = backend.Refuse(http.StatusTooManyRequests, "too many addresses were entered from here; try again in ten minutes")
	default:
		err = u.Notifier.Subscribe(v.ctx(), address, chosen)
	}
	if err != nil {
		return u.showChoices(v.refusing(err), "subscribe", notify.Subscriber{Address: address, Choices: chosen})
	}
	return v.say("Check your mail", "We have sent a link to that address, unless one went there a short while ago. Nothing more is sent until you confirm.")
}

// showSubscriber returns the handler that shows a page about the subscriber whom a step gives.
func (u *UI) showSubscriber(page string, step func(context.Context, string) (notify.Subscriber, error)) handler {
	return func(v *visit) error {
		subscriber, err := step(v.ctx(), v.token())
		if err != nil {
			return err
		}
		return u.showChoices(v, page, subscriber)
	}
}

func (u *UI) manage(v *visit) error {
	subscriber, err := u.Notifier.Choices(v.ctx(), v.token())
	if err != nil {
		return err
	}
	public, err := u.Store.PublicSites(v.ctx())
	if err != nil {
		return err
	}
	if subscriber.Choices, err = choices(public, v.request.PostForm["sites"], v.form("schedule")); err == nil {
		_, err = u.Notifier.Choose(v.ctx(), v.token(), subscriber.Choices)
	}
	if err != nil {
		return u.showChoices(v.refusing(err), "manage", subscriber)
	}
	return v.redirect("%s?done=saved", v.Path())
}

func (u *UI) unsubscribe(v *visit) error {
	if v.form("undo") != "" {
		if _, err := u.Notifier.Resubscribe(v.ctx(), v.token()); err != nil {
			return err
		}
		return v.redirect("%s?done=back", v.Path())
	}
	return u.showSubscriber("unsubscribe", u.Notifier.Unsubscribe)(v)
}
