package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"whatsnew/cmd/internal/config"
	"whatsnew/notify"
)

type testNotifyCommand struct {
	Names []string `arg:"" optional:"" name:"name" help:"The subscriptions to try. Default: all in the configuration file."`
}

func (*testNotifyCommand) Help() string {
	return `Each gets one made-up digest now, whatever its schedule and filters. Nothing is stored or retried, and subscriptions that were made on the web get nothing; the Subscriptions page tests those.

Examples:

    whatsnew test-notify
    whatsnew test-notify team@example.org`
}

func (c *testNotifyCommand) Run(a *app) error {
	if err := a.load(config.NeedDelivery | config.WithoutDatabase); err != nil {
		return err
	}
	if len(a.config.Notify.Subscriptions) == 0 {
		return usageError("there is no subscription to try; add `subscriptions:` to the configuration file")
	}
	chosen, err := namedSubscriptions(a.config.Notify.Subscriptions, c.Names,
		func(s notify.Subscription) (string, string) { return s.Key(), s.Destination() })
	if err != nil {
		return err
	}
	for _, delivery := range a.notifier().SendSample(a.ctx, chosen) {
		if delivery.Err == nil {
			a.say("Sent a sample to %s.", delivery.Subscription)
		} else {
			err = errors.Join(err, fmt.Errorf("the sample for %s was not sent: %w", delivery.Subscription, delivery.Err))
		}
	}
	return err
}

// namedSubscriptions returns those with one of these names or destinations, or all if none is given.
func namedSubscriptions[S any](all []S, names []string, describe func(S) (name, destination string)) ([]S, error) {
	if len(names) == 0 {
		return all, nil
	}
	answersTo := func(s S, text string) bool {
		name, destination := describe(s)
		host, _, _ := strings.Cut(destination, "/") // the rest of a webhook's label is hard to type
		_, address, _ := strings.Cut(strings.TrimSuffix(destination, ">"), "<")
		return slices.ContainsFunc([]string{name, destination, host, address},
			func(known string) bool { return known != "" && strings.EqualFold(known, text) })
	}
	for _, text := range names {
		switch {
		case slices.ContainsFunc(all, func(s S) bool { return answersTo(s, text) }):
		case strings.Contains(text, "://"):
			return nil, usageError("give a webhook by its name or its host, as its whole address may be a secret")
		default:
			return nil, usagef("there is no subscription named %q; `whatsnew status` lists them", text)
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(s S) bool {
		return !slices.ContainsFunc(names, func(text string) bool { return answersTo(s, text) })
	}), nil
}
