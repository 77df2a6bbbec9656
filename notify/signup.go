package notify

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"whatsnew/monitor/schedule"
	"whatsnew/monitor/text"
	"whatsnew/notify/email"
	"whatsnew/notify/failure"
	"whatsnew/store"
)

const (
	// signupLife is how long a confirmation link works.
	signupLife = 3 * 24 * time.Hour

	// Within signupLife a mailbox gets at most so many requests that it leaves
	// unconfirmed, and the same one again only after signupGap.
	signupsPerMailbox = 3
	signupGap         = 10 * time.Minute

	// signupsPerHour bounds the unconfirmed requests to all addresses together.
	signupsPerHour = 200

	maxAddress = 254 // bytes, by RFC 5321
)

// Signups lets people subscribe, change their choices and leave by themselves.
type Signups struct {
	store    *store.Store
	log      *slog.Logger
	registry *Registry
	links    *Links
}

// ErrBusy says that a request to subscribe cannot be served now, but may be later.
var ErrBusy = errors.New("no confirmation mail can be sent just now; please try again later")

// InputError says what is wrong with a form, in words for whoever filled it in.
type InputError string

func (e InputError) Error() string { return string(e) }

// Choices are what a subscriber on the web asks for.
type Choices struct {
	SiteIDs  []int64 // public sites
	Schedule string  // "immediate", "daily" or "weekly"
}

type webSchedule struct{ cron, words string }

func webSchedules() map[string]webSchedule {
	return map[string]webSchedule{
		"immediate": {"", "as it happens"},
		"daily":     {"0 8 * * *", "once a day"},
		"weekly":    {"0 8 * * MON", "once a week"},
	}
}

func (a *activeSettings) webSchedule(name string) schedule.Schedule {
	parsed, _ := schedule.Parse(webSchedules()[name].cron, a.Zone) // "" gives the zero value
	return parsed
}

// firstTime returns when a subscription that starts now first gets a digest on that schedule.
func (su *Signups) firstTime(schedule string) *time.Time {
	return nextTime(su.registry.active.Load().webSchedule(schedule), su.registry.now())
}

// CanSubscribe reports whether the settings allow for subscribing on the web: it takes a mail server and a base URL.
func (su *Signups) CanSubscribe() bool { return su.registry.active.Load().servesWeb() }

// Subscribe mails a confirmation link to an address. Neither its result nor the mail
// depends on whether the address subscribes already, and an address that was asked too
// often is passed over in silence. It fails with an InputError or ErrBusy.
func (su *Signups) Subscribe(ctx context.Context, address string, choices Choices) error {
	r := su.registry.active.Load()
	if !r.servesWeb() {
		return InputError("Subscriptions by email are not offered here.")
	}
	parsed, err := email.ParseAddress(address)
	if err != nil || !isPlainAddress(parsed.Address) {
		return InputError("That is not an email address. Write it as name@example.org.")
	}
	siteNames, err := su.check(ctx, choices)
	if err != nil {
		return err
	}
	key, err := su.links.signer(ctx)
	if err != nil {
		return err
	}

	now := su.registry.now()
	signup := store.Signup{
		Address: parsed.Address, Mailbox: mailboxOf(parsed.Address), SiteIDs: choices.SiteIDs,
		Schedule: choices.Schedule, CreatedAt: now,
	}
	var refusal error
	id, err := su.store.AddSignup(ctx, signup, now.Add(-signupLife), func(unconfirmed []store.Signup) (admitted bool) {
		admitted, refusal = admit(signup, unconfirmed)
		return admitted
	})
	if id == 0 {
		return errors.Join(err, refusal)
	}

	link := key.link(r.BaseURL, toConfirm, id, recipientNumber(recipientOf(signup.Address)))
	letter, err := email.ConfirmationLetter(siteNames, webSchedules()[choices.Schedule].words, link)
	if err != nil {
		return err
	}
	// A client that hangs up must not undo the count of a mail that went out.
	ctx = context.WithoutCancel(ctx)
	err = r.sender.Send(ctx, email.Message{Letter: letter, To: signup.Address, ID: newMessageID(), Date: now})
	if err == nil {
		return nil
	}
	su.log.WarnContext(ctx, "confirmation mail not sent", "cause", causeOf(err))
	if advice := (*failure.Error)(nil); errors.As(err, &advice) && advice.Permanent {
		return InputError("The mail server refused that address. Check how it is spelt.") // it still counts towards the limits
	}
	return errors.Join(ErrBusy, su.store.DeleteSignup(ctx, id))
}

// isPlainAddress admits no quoting, routing or address literal, and no host without a domain.
func isPlainAddress(address string) bool {
	local, domain, _ := strings.Cut(address, "@")
	return len(address) <= maxAddress && strings.Contains(domain, ".") && !strings.ContainsAny(domain, "@[") &&
		!strings.ContainsAny(local, ` "\%!(),:;<>[]`) && !strings.Contains(local, "..") && text.Harmless(address) == address
}

// mailboxOf evens out the spellings under which providers deliver to one person.
func mailboxOf(address string) string {
	local, domain, _ := strings.Cut(email.Identity(address), "@")
	local, _, _ = strings.Cut(local, "+")
	return strings.ReplaceAll(local, ".", "") + "@" + strings.Replace(domain, "googlemail.com", "gmail.com", 1)
}

// admit applies the flood limits to a signup.
func admit(signup store.Signup, unconfirmed []store.Signup) (bool, error) {
	lastHour, same, recent := 0, 0, false
	for _, other := range unconfirmed {
		age := signup.CreatedAt.Sub(other.CreatedAt)
		if age < time.Hour {
			lastHour++
		}
		if other.Mailbox == signup.Mailbox {
			same++
			recent = recent || age < signupGap && isRepeat(signup, other)
		}
	}
	if lastHour >= signupsPerHour {
		return false, ErrBusy
	}
	return same < signupsPerMailbox && !recent, nil
}

// isRepeat reports whether two signups ask for the same. One that differs is a correction.
func isRepeat(a, b store.Signup) bool {
	return strings.EqualFold(a.Address, b.Address) && a.Schedule == b.Schedule &&
		slices.Equal(slices.Sorted(slices.Values(a.SiteIDs)), slices.Sorted(slices.Values(b.SiteIDs)))
}

// check returns the names of the chosen sites, or an InputError.
func (su *Signups) check(ctx context.Context, choices Choices) ([]string, error) {
	if _, known := webSchedules()[choices.Schedule]; !known {
		return nil, InputError("Choose how often to get mail: immediate, daily or weekly.")
	}
	public, err := su.registry.PublicSites(ctx)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, site := range public {
		if slices.Contains(choices.SiteIDs, site.ID) {
			names = append(names, site.Name)
		}
	}
	if len(names) == 0 || len(names) != len(slices.Compact(slices.Sorted(slices.Values(choices.SiteIDs)))) {
		return nil, InputError("Choose one or more of the sites that are offered.")
	}
	return names, nil
}

// Signup returns what a /confirm link asks for or, once it is confirmed, the subscription.
func (su *Signups) Signup(ctx context.Context, token string) (Subscriber, error) {
	signup, err := su.signup(ctx, token)
	if err != nil {
		return Subscriber{}, err
	}
	if signup.SubscriptionID != 0 {
		return su.subscriber(ctx, signup.SubscriptionID, recipientOf(signup.Address))
	}
	return Subscriber{Address: signup.Address, Choices: Choices{signup.SiteIDs, signup.Schedule}}, nil
}

// Confirm starts the subscription that a /confirm link asks for. What else the address
// subscribes to stays as it is. Confirming again changes nothing.
func (su *Signups) Confirm(ctx context.Context, token string) (Subscriber, error) {
	signup, err := su.signup(ctx, token)
	if err != nil {
		return Subscriber{}, err
	}
	id, recipient := signup.SubscriptionID, recipientOf(signup.Address)
	if id == 0 {
		id, err = su.store.ConfirmSignup(ctx, signup.ID, store.Subscription{
			Source: store.FromWeb, Name: email.Identity(signup.Address), Recipient: recipient, SiteIDs: signup.SiteIDs,
			Schedule: signup.Schedule, NextAt: su.firstTime(signup.Schedule),
		}, su.registry.now())
		if err != nil {
			return Subscriber{}, err
		}
	}
	return su.subscriber(ctx, id, recipient)
}

// signup returns the signup of a /confirm link, with those of its sites that are public now.
func (su *Signups) signup(ctx context.Context, token string) (store.Signup, error) {
	id, recipient, err := su.links.open(ctx, toConfirm, token)
	if err != nil {
		return store.Signup{}, err
	}
	signup, err := su.store.Signup(ctx, id)
	expired := su.registry.now().Sub(signup.CreatedAt) > signupLife
	if errors.Is(err, store.ErrNotFound) || err == nil && (expired || recipientOf(signup.Address) != recipientText(recipient)) {
		err = ErrBadLink
	}
	if err != nil || signup.SubscriptionID != 0 {
		return signup, err
	}
	public, err := su.registry.PublicSites(ctx)
	signup.SiteIDs = slices.DeleteFunc(signup.SiteIDs, func(id int64) bool {
		return !slices.ContainsFunc(public, func(site store.PublicSite) bool { return site.ID == id })
	})
	if err == nil && len(signup.SiteIDs) == 0 {
		err = InputError("What you asked for is no longer open to subscribers, so nothing will be sent.")
	}
	return signup, err
}
