// Package webhook posts signed messages to HTTP receivers.
package webhook

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"text/template"

	"whatsnew/monitor/secret"
)

// Format is the shape of a webhook's body.
type Format string

// The values of `format`.
const (
	JSON    Format = "json"
	Slack   Format = "slack"
	Discord Format = "discord"
	Teams   Format = "teams"
	Ntfy    Format = "ntfy"
	Apprise Format = "apprise"
)

// Formats returns every format.
func Formats() []Format { return []Format{JSON, Slack, Discord, Teams, Ntfy, Apprise} }

// Settings is a subscription's webhook.
type Settings struct {
	URL      secret.Text        // http or https; may hold a user and password
	Secret   secret.Text        // passes CheckSecret; "" leaves messages unsigned
	Format   Format             // "" is JSON
	Template *template.Template // from ParseTemplate; replaces Format
	Headers  map[string]secret.Text
	Guard    Guard
}

// Guard says which addresses a webhook may have.
type Guard int

// A webhook in the file is trusted. One from the web never reaches a link-local address, and
// a private one only if it was private when it was entered.
const (
	Unguarded Guard = iota
	PublicOnly
	PrivateToo
)

// Label names the webhook by its host and a hash, as the rest of its address is often a secret.
func (s Settings) Label() string {
	host := "webhook"
	if address, err := url.Parse(s.URL.Reveal()); err == nil {
		host = address.Host
	}
	sum := sha256.Sum256([]byte(s.URL))
	return fmt.Sprintf("%s/…%x", host, sum[:4])
}

// CheckSecret reports whether text is a Standard Webhooks signing secret.
func CheckSecret(text secret.Text) error {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(text.Reveal(), "whsec_"))
	if err != nil || len(key) == 0 {
		return errors.New("a webhook's secret is whsec_ and then base64; make one with: echo whsec_$(openssl rand -base64 32)")
	}
	return nil
}
