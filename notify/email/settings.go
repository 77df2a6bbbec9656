// Package email writes mail messages and sends them over SMTP.
package email

import (
	"fmt"
	"net/mail"
	"strings"
	"time"

	"whatsnew/monitor/secret"
)

// TLS says how the connection to the mail server is protected.
type TLS string

// The values of `tls`.
const (
	StartTLS    TLS = "starttls" // required, not merely tried
	ImplicitTLS TLS = "tls"
	NoTLS       TLS = "none"
)

// DefaultPort returns the port on which servers offer this kind of connection.
func (t TLS) DefaultPort() int {
	switch t {
	case ImplicitTLS:
		return 465
	case NoTLS:
		return 25
	default:
		return 587
	}
}

// DefaultMinGap is the default of `min_gap`.
const DefaultMinGap = 15 * time.Minute

// Settings is the `smtp` section.
type Settings struct {
	Host     string
	Port     int
	TLS      TLS
	CAFile   string // certificates to trust besides the system's
	Username string
	Password secret.Text
	OAuth    OAuth         // takes the place of Password if it has a TokenURL
	HELO     string        // the name to greet the server with; "": one is found
	From     string        // an address, with or without a display name
	MinGap   time.Duration // between the daemon's unscheduled mails to one address
}

// OAuth is `smtp.oauth`: how to get the access tokens with which Username signs in by XOAUTH2.
type OAuth struct {
	TokenURL     string
	ClientID     string
	ClientSecret secret.Text
	RefreshToken secret.Text // "": the client's own credentials are the grant
	Scopes       []string    // for that grant; none: Microsoft 365's
}

// ParseAddress reads one address, with or without a display name.
func ParseAddress(text string) (*mail.Address, error) {
	address, err := mail.ParseAddress(strings.TrimSpace(text))
	if err != nil {
		return nil, fmt.Errorf("%q is not an email address; write it as name@example.org or Name <name@example.org>", text)
	}
	return address, nil
}

// Identity returns what two spellings of one address have in common.
func Identity(text string) string {
	if address, err := ParseAddress(text); err == nil {
		text = address.Address
	}
	return strings.ToLower(text)
}
