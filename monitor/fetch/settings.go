// Package fetch makes single HTTP requests for a site, within its limits and
// behind the address guard.
package fetch

import (
	"time"

	"whatsnew/monitor/secret"
)

// Settings say how a site's requests are made.
type Settings struct {
	UserAgent    string
	Timeout      time.Duration // a whole request, body included
	MaxSize      int64         // bytes, after decompression
	AllowPrivate bool

	Method string      // of the request for the start page: "" or GET, or POST
	Body   secret.Text // of a POST

	// Credentials go only to the origin of the site's URL and its https upgrade.
	Headers  map[string]secret.Text
	Username string
	Password secret.Text
	LoginURL string // of the site's sign-in form, whose origin shares the site's cookies

	CAFile     string
	ClientCert string
	ClientKey  string
	Proxy      secret.Text

	// Variables holds the values of each ${NAME} in the path or query of the site's
	// URL. Addresses keep the placeholder everywhere but on the wire.
	Variables map[string]secret.Text
}
