package config

import (
	"errors"
	"net/textproto"
	"strings"

	"whatsnew/monitor/fetch"
	"whatsnew/monitor/login"
	"whatsnew/monitor/secret"
)

func readAuth(v value, settings *fetch.Settings) {
	if v.given() && (settings.Username != "" || settings.Password != "") {
		v.fail("the url has a user name too; keep one of them")
	}
	s := v.subsection("{username: ann, password: ...}")
	username, password := s.get("username"), s.get("password")
	set(username, &settings.Username, parseUsername)
	password.secret(&settings.Password)
	if s.close(); password.given() && username.node == nil {
		v.fail(`there is no username; add one, or username: "" if the site wants none`)
	}
}

// readLogin reads `login` for the site that starts at siteURL.
func readLogin(v value, siteURL string, into *login.Settings) {
	s := v.subsection("{url: https://example.org/login, username: ann, password: ...}")
	address, password := s.get("url"), s.get("password")
	*into = login.Settings{}
	if written, _ := address.written(); hasVariable(splitAddress(written).rest) {
		address.fail("the form's address is shown when signing in fails, so its path can't hold a variable; write it out")
	}
	set(address, &into.URL, func(text string) (string, error) { return parseLoginURL(text, siteURL) })
	set(s.get("username"), &into.Username, anyText)
	password.secret(&into.Password)
	if fields := s.get("fields"); fields.given() {
		into.Fields = map[string]secret.Text{}
		for name, field := range fields.pairs("{domain: staff}") {
			var text secret.Text
			field.secret(&text)
			into.Fields[name] = text
		}
	}
	switch s.close(); {
	case !address.given() && !password.given() && into.Username == "":
	case !address.given():
		v.fail("there is no url; add the address of the page that has the form")
	case !password.given():
		v.fail("there is no password; add one")
	}
}

// parseLoginURL takes an address, or a path on the site's origin.
func parseLoginURL(text, siteURL string) (string, error) {
	if site := splitAddress(siteURL); strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "//") {
		text = site.scheme + site.host + text
	}
	address, err := parseEndpoint(text)
	switch a := splitAddress(address); {
	case err != nil:
		return "", err
	case a.userinfo != "":
		return "", errors.New("this holds a user name; move it to username, and the password to password")
	case a.scheme == "http://" && strings.HasPrefix(siteURL, "https://"):
		return "", errors.New("the site is https, and this would send its password unencrypted; " +
			"write the form's https address")
	}
	return address, nil
}

func parseUsername(text string) (string, error) {
	if strings.Contains(text, ":") {
		return "", errors.New("basic authentication allows no colon here; put the password under password")
	}
	return text, nil
}

func readHeaders(v value) map[string]secret.Text {
	if !v.given() {
		return nil
	}
	headers := map[string]secret.Text{}
	for name, header := range v.pairs("{X-Api-Key: ...}") {
		if fetch.CheckHeader(name, "") != nil {
			// Without the space, the name would hold the value.
			v.r.failAt(header.line, "headers: a name may hold letters, digits and dashes, "+
				"and its colon needs a space after it")
			continue
		}
		var content secret.Text
		if header.secret(&content); fetch.CheckHeader(name, content.Reveal()) != nil {
			header.fail("the value holds a line break or another control character; write it on one line")
		}
		headers[textproto.CanonicalMIMEHeaderKey(name)] = secret.Text(strings.TrimSpace(content.Reveal()))
	}
	return headers
}
