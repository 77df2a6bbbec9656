package config

import (
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"strings"

	"whatsnew/monitor/schedule"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/secret"
	"whatsnew/notify"
	"whatsnew/notify/email"
	"whatsnew/notify/webhook"
	"whatsnew/store"
)

func readSMTP(v value) email.Settings {
	settings := email.Settings{MinGap: email.DefaultMinGap}
	s := v.section("host: mail.example.org")
	host, from, username, password := s.get("host"), s.get("from"), s.get("username"), s.get("password")
	host.parse(func(text string) (err error) {
		settings.Host, settings.Port, err = parseMailHost(text)
		return err
	})
	set(s.get("port"), &settings.Port, count(1, 65535))
	set(s.get("tls"), &settings.TLS, parseTLS)
	s.get("ca_file").certificates(&settings.CAFile)
	set(username, &settings.Username, anyText)
	password.secret(&settings.Password)
	set(from, &settings.From, parseEmail)
	set(s.get("min_gap"), &settings.MinGap, schedule.ParseDuration)
	s.close()

	switch {
	case settings.TLS != "":
	case settings.Port == email.ImplicitTLS.DefaultPort():
		settings.TLS = email.ImplicitTLS // STARTTLS would hang there
	default:
		settings.TLS = email.StartTLS
	}
	if settings.Port == 0 {
		settings.Port = settings.TLS.DefaultPort()
	}
	if len(s.entries) > 0 && !host.given() {
		v.fail("there is no host; add the mail server's, as in host: mail.example.org")
	}
	if len(s.entries) > 0 && !from.given() {
		v.fail("there is no from; add the sender's address, as in from: news@example.org")
	}
	if password.given() && !username.given() {
		password.fail("there is no username to go with it; add one")
	}
	return settings
}

// parseMailHost takes a host, with or without a port.
func parseMailHost(text string) (host string, port int, err error) {
	if splitAddress(text).scheme != "" || strings.Contains(text, "@") {
		return "", 0, errors.New("this is more than a host; write one such as mail.example.org, and use the keys tls, username and password")
	}
	host = strings.Trim(text, "[]")
	if name, number, splitErr := net.SplitHostPort(text); splitErr == nil {
		host = name
		port, err = count(1, 65535)(number)
	}
	if net.ParseIP(host) == nil {
		if _, notHost := scope.Parse(host); notHost != nil || strings.Contains(host, "/") {
			err = fmt.Errorf("%q is not a host; write one such as mail.example.org", text)
		}
	}
	return host, port, err
}

func parseTLS(text string) (email.TLS, error) {
	switch {
	case isOff(text):
		return email.NoTLS, nil
	case isOneOf(text, "ssl", "ssl/tls"):
		return email.ImplicitTLS, nil
	}
	choice, err := choose(text, string(email.StartTLS), string(email.ImplicitTLS), string(email.NoTLS))
	return email.TLS(choice), err
}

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
			v.r.failAt(item.line, "this subscription and the one on line %d are both named %q; give each a name of its own", first, subscription.Key())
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
	readWishes(s, sites, &subscription)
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
	var path string
	if template.path(&path); path != "" {
		template.reportFile(path, checkFile(path, func(content []byte) (err error) {
			if settings.Template, err = webhook.ParseTemplate(filepath.Base(path), string(content)); err != nil {
				return fmt.Errorf("is not a valid Go template: %w", err)
			}
			return nil
		}))
	}
	settings.Headers = readHeaders(s.get("headers"))
}

// readWishes reads which changes a subscription wants.
func readWishes(s *section, sites siteIndex, subscription *notify.Subscription) {
	names := s.get("sites")
	switch {
	case names.node == nil:
	case len(sites.matches(names.node.Value)) > 0: // one name, whatever is in it
		names.list(&subscription.Sites, func(_ value, text string) (string, error) { return sites.find(text) })
	case !isOneOf(names.node.Value, "all"):
		names.words(&subscription.Sites, outsideNumbers, sites.find)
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
	health := true
	set(s.get("health"), &health, parseBool)
	subscription.NoHealth = !health
}
