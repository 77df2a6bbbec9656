package config

import (
	"errors"
	"net/textproto"
	"strings"

	"golang.org/x/net/http/httpguts"

	"whatsnew/monitor/fetch"
	"whatsnew/monitor/secret"
)

func readAuth(v value, settings *fetch.Settings) {
	if v.given() && (settings.Username != "" || settings.Password != "") {
		v.fail("the url has a user name too; keep one of them")
	}
	s := v.section("{username: ann, password: ...}")
	username, password := s.get("username"), s.get("password")
	set(username, &settings.Username, parseUsername)
	password.secret(&settings.Password)
	if s.close(); password.given() && username.node == nil {
		v.fail(`there is no username; add one, or username: "" if the site wants none`)
	}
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
	for _, e := range v.section("{X-Api-Key: ...}").entries {
		name := strings.TrimSpace(e.key.Value)
		if !httpguts.ValidHeaderFieldName(name) {
			// Without the space, the name would hold the value.
			v.r.failAt(e.key.Line, "headers: a name may hold letters, digits and dashes, and its colon needs a space after it")
			continue
		}
		var content secret.Text
		header := value{r: v.r, key: v.key + ": " + name, node: e.value, line: e.key.Line}
		if header.secret(&content); !httpguts.ValidHeaderFieldValue(content.Reveal()) {
			header.fail("the value holds a line break or another control character; write it on one line")
		}
		headers[textproto.CanonicalMIMEHeaderKey(name)] = secret.Text(strings.TrimSpace(content.Reveal()))
	}
	return headers
}
