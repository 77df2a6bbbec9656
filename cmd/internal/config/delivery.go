package config

import (
	"errors"
	"strings"

	"whatsnew/monitor/schedule"
	"whatsnew/monitor/secret"
	"whatsnew/notify"
	"whatsnew/notify/email"
	"whatsnew/notify/webhook"
	"whatsnew/store"
)

func parseEmail(text string) (string, error) {
	if scheme, rest, _ := strings.Cut(text, ":"); isOneOf(scheme, "mailto") {
		text = rest
	}
	_, err := email.ParseAddress(text)
	if err != nil && strings.Count(text, "@") > 1 {
		err = errors.New("this takes one address; give each reader a subscription of their own")
	}
	return text, err
}

func readSubscriptions(v value, sites []Site, haveSMTP bool) []notify.Subscription {
	items, _ := v.items()
	var subscriptions []notify.Subscription
	var index siteIndex
	if len(items) > 0 {
		index = indexSites(sites)
	}
	lines := map[string]int{}
	for _, item := range items {
		if !item.given() {
			continue
		}
		subscription := readSubscription(item, index, haveSMTP)
		if subscription.Name == "" && subscription.Email == "" && subscription.Webhook.URL == "" {
			continue // reported already
		}
		if first, taken := lines[subscription.Key()]; taken {
			v.r.failAt(item.line, "this subscription and the one on line %d are both named %q; "+
				"give each a name of its own", first, subscription.Key())
		}
		lines[subscription.Key()] = item.line
		subscriptions = append(subscriptions, subscription)
	}
	return subscriptions
}

func readSubscription(v value, sites siteIndex, haveSMTP bool) notify.Subscription {
	var subscription notify.Subscription
	s := v.section("email: team@example.org")
	if !v.isMapping() {
		return subscription
	}
	address, hook := s.get("email"), s.get("webhook")
	switch {
	case address.given() && hook.given():
		hook.fail("a subscription has one destination, and this one has email too; make two subscriptions")
	case address.given() && !haveSMTP:
		address.fail("there is no mail server to send through; add smtp: {host: mail.example.org, from: news@example.org}")
	case !address.given() && !hook.given():
		v.r.failAt(v.line, "the subscription has no destination; add email or webhook")
	}
	set(address, &subscription.Email, parseEmail)
	hook.requiredAddress(&subscription.Webhook.URL, parseEndpoint)
	if address.given() && !hook.given() {
		s.refuse("this is for webhooks, not email; remove it", "secret", "format", "template", "headers")
	} else {
		readWebhook(s, &subscription.Webhook)
	}
	subscription.Name = variableDestinationName(address, hook)
	s.get("name").name(&subscription.Name)

	zone := v.r.zone
	if set(s.get("timezone"), &subscription.Zone, schedule.ParseZone); subscription.Zone != nil {
		zone = subscription.Zone
	}
	set(s.get("schedule"), &subscription.Schedule, func(text string) (schedule.Schedule, error) {
		if isOneOf(strings.TrimPrefix(text, "@"), "immediate", "immediately") {
			return schedule.Schedule{}, nil
		}
		return v.r.scheduleIn(zone)(text)
	})
	readSelection(s, sites, &subscription)
	s.close()
	return subscription
}

func readWebhook(s *section, settings *webhook.Settings) {
	key, format, template := s.get("secret"), s.get("format"), s.get("template")
	before := len(s.r.problems)
	if key.secret(&settings.Secret); key.given() && len(s.r.problems) == before {
		settings.Secret = secret.Text(strings.TrimSpace(settings.Secret.Reveal()))
		if err := webhook.CheckSecret(settings.Secret); err != nil {
			key.reject(err)
		}
	}
	set(format, &settings.Format, func(text string) (webhook.Format, error) { return choose(text, webhook.Formats()...) })
	if format.given() && template.given() {
		template.fail("a template takes the place of format; remove either")
	}
	template.template(&settings.Template)
	settings.Headers = readHeaders(s.get("headers"))
}

// readSelection reads which changes a subscription wants.
func readSelection(s *section, sites siteIndex, subscription *notify.Subscription) {
	names := s.get("sites")
	switch {
	case names.node == nil:
	case len(sites.matches(names.node.Value)) > 0: // one name, whatever is in it
		names.list(&subscription.Sites, func(_ value, text string) (string, error) { return sites.find(text) })
	case !isOneOf(names.node.Value, "all"):
		names.words(&subscription.Sites, outsideNumbers, sites.find)
	}
	for _, name := range subscription.Sites {
		if len(sites.matches(name)) == 0 {
			s.r.references = append(s.r.references, siteReference{name, names.line})
		}
	}
	var kinds []string
	if v := s.get("kinds"); v.node != nil && !isOneOf(v.node.Value, "all") {
		v.words(&kinds, outsideNumbers, func(text string) (string, error) {
			kind, err := choose(text, store.Kinds()...)
			return string(kind), err
		})
	}
	for _, kind := range kinds {
		subscription.Kinds = append(subscription.Kinds, store.Kind(kind))
	}
	s.get("keywords").words(&subscription.Keywords, outsideNumbers, anyText)
	subscription.When = readConditions(s.get("when"))
	health := true
	set(s.get("health"), &health, parseBool)
	subscription.NoHealth = !health
}
