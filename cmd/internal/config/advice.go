package config

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"whatsnew/notify"
)

// minSecretBytes is the least that Standard Webhooks allows for a signing secret.
const minSecretBytes = 24

// Advice returns what `validate` says of settings that work, but could work better.
func (c *Config) Advice() (advice []Problem) {
	add := func(key, format string, args ...any) {
		advice = append(advice, Problem{File: c.Path, Key: key, Message: fmt.Sprintf(format, args...)})
	}
	for _, subscription := range c.Notify.Subscriptions {
		key, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(subscription.Webhook.Secret.Reveal(), "whsec_"))
		if len(key) > 0 && len(key) < minSecretBytes {
			add("secret", "that of %q is under %d bytes, which is weak and which some receivers refuse; "+
				"make one with: echo whsec_$(openssl rand -base64 32)", subscription.Key(), minSecretBytes)
		}
	}
	sendsMail := slices.ContainsFunc(c.Notify.Subscriptions, func(s notify.Subscription) bool { return s.Email != "" }) ||
		c.Notify.SMTP.Host != "" && slices.ContainsFunc(c.Sites, func(s Site) bool { return s.Public })
	switch {
	case !sendsMail:
	case strings.HasPrefix(c.Web.BaseURL, "https://"):
		add("smtp", "mail programs offer one-click unsubscribe only if the mail server signs with DKIM; check that it does")
	default:
		add("web", "mail programs offer one-click unsubscribe only with an https base_url, "+
			"and if the mail server signs with DKIM")
	}
	return advice
}
