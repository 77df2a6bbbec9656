package main

import (
	"errors"
	"fmt"
	"slices"

	"whatsnew/cmd/internal/catalog"
	"whatsnew/cmd/internal/config"
	"whatsnew/monitor/text"
	"whatsnew/notify"
	"whatsnew/store"
)

type resendCommand struct {
	Names   []string `arg:"" optional:"" name:"name" help:"The subscriptions. Default: all."`
	Discard bool     `help:"Delete their unsent digests instead. A subscription that is no longer in the file is deleted whole."`
}

func (*resendCommand) Help() string {
	return `Pending and failed digests are tried now, in order, at each subscription's present destination. Those that fail again are retried for three more days.

Examples:

    whatsnew resend
    whatsnew resend team
    whatsnew resend --discard old@example.org`
}

func (c *resendCommand) Run(a *app) (err error) {
	needs := config.NeedDelivery
	if c.Discard {
		if needs = 0; len(c.Names) == 0 {
			return usageError("--discard needs the name of a subscription; `whatsnew status` lists them")
		}
	}
	if err := a.load(needs); err != nil {
		return err
	}
	if err := a.open(false); err != nil {
		return err
	}
	notifier := a.notifier()
	statuses, err := notifier.Status(a.ctx)
	if err != nil {
		return err
	}
	if statuses, err = namedSubscriptions(statuses, c.Names,
		func(s notify.Status) (string, string) { return s.Name, s.Destination }); err != nil {
		return err
	}
	if c.Discard {
		return a.discard(statuses)
	}
	if a.catalog, err = catalog.Open(a.ctx, a.store, a.config, a.log); err != nil {
		return err
	}
	if err := notifier.Register(a.ctx, a.catalog.IDs()); err != nil {
		return err
	}
	return a.resend(notifier, statuses)
}

func (a *app) resend(notifier *notify.Notifier, statuses []notify.Status) error {
	var (
		ids    []int64
		absent error
	)
	for _, s := range statuses {
		switch {
		case s.Pending+s.Failed == 0:
		case s.Absent:
			absent = errors.Join(
				absent,
				fmt.Errorf(
					"%s has unsent digests but is not in the configuration file; put it back under that name, or use --discard",
					s.Name),
			)
		default:
			ids = append(ids, s.ID)
		}
	}
	if len(ids) == 0 && absent == nil {
		a.say("No digest is waiting to be sent.")
		return nil
	}
	queued, err := notifier.ResendUnsent(a.ctx, ids...)
	if err != nil {
		return err
	}
	deliveries, err := notifier.DeliverNow(a.ctx, queued)
	if len(deliveries) == 0 && len(queued) > 0 && err == nil {
		err = a.sayWhyNoneWasTried(notifier, ids)
	}
	for _, delivery := range deliveries {
		if delivery.Err == nil {
			a.say("Sent %s to %s.", text.Count(delivery.Changes, "change"), delivery.Subscription)
		}
		err = errors.Join(err, notSent(delivery))
	}
	return errors.Join(err, absent)
}

func (a *app) sayWhyNoneWasTried(notifier *notify.Notifier, ids []int64) error {
	statuses, err := notifier.Status(a.ctx)
	switch {
	case err != nil:
	case slices.ContainsFunc(statuses, func(s notify.Status) bool { return s.Pending > 0 && slices.Contains(ids, s.ID) }):
		a.say("Queued the digests for the daemon.")
	default:
		a.say("Nothing was left to send: the changes have been deleted, are no longer public, or have just gone out.")
	}
	return err
}

// notSent returns the error of a delivery as a command reports it, or nil.
func notSent(delivery notify.Delivery) error {
	if delivery.Err == nil {
		return nil
	}
	return fmt.Errorf("the digest for %s was not sent, and is kept: %w", delivery.Subscription, delivery.Err)
}

func (a *app) discard(statuses []notify.Status) error {
	for _, s := range statuses {
		drop, what := a.store.DropUnsent, text.Count(s.Pending+s.Failed, "unsent digest")+" of "+s.Name
		if s.Absent && s.Source == store.FromFile {
			drop, what = a.store.DeleteSubscription, "the subscription "+s.Name
		}
		if err := drop(a.ctx, s.ID); err != nil {
			return err
		}
		a.say("Deleted %s.", what)
	}
	return nil
}
