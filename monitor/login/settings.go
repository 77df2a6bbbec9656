// Package login signs in to a site through its own form.
package login

import "whatsnew/monitor/secret"

// Settings say where and as whom to sign in.
type Settings struct {
	URL      string // of the page that has the form
	Username string
	Password secret.Text
	Fields   map[string]secret.Text // further fields of the form, by name
}
