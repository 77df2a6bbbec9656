package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"whatsnew/cmd/internal/config"
)

// keysFor returns the keys that flags give, as JSON.
func keysFor(t *testing.T, flags ...string) []byte {
	t.Helper()
	command := checkCommand{siteFlags: newSiteFlags()}
	if _, err := kong.Must(&command).Parse(flags); err != nil {
		t.Fatal(err)
	}
	keys, err := json.Marshal(command.keys())
	if err != nil {
		t.Fatal(err)
	}
	return keys
}

func TestFlagsBecomeKeys(t *testing.T) {
	for flags, want := range map[string]string{
		"":                                   `{}`,
		"--depth|2|--no-strict|--select=":    `{"depth":2,"select":[],"strict":false}`,
		"--ignore|a, b|--ignore|c":           `{"ignore":["a, b","c"]}`,
		"--body|q=1|--header|X-Key: a=b":     `{"body":"q=1","depth":0,"headers":{"X-Key":"a=b"},"method":"POST"}`,
		"--step|click #a|--charset|latin2":   `{"charset":"latin2","render":true,"steps":["click #a"]}`,
		"--screenshot|--no-render":           `{"render":false,"screenshot":true}`,
		"--login|/in|--login-password|007":   `{"login":{"password":"007","url":"/in"}}`,
		"--login-field|a=b: c|--jq|.x // 42": `{"jq":".x // 42","login":{"fields":{"a":"b: c"}}}`,
	} {
		if got := keysFor(t, strings.FieldsFunc(flags, func(r rune) bool { return r == '|' })...); string(got) != want {
			t.Errorf("%s gives %s, want %s", flags, got, want)
		}
	}
}

func TestPrintedYAMLHoldsNoPassword(t *testing.T) {
	keys := keysFor(t, "--login=/in", "--login-username=ann", "--login-password=hunter2", "--login-field=pin=hunter2", "--header=X-Key:hunter2")
	want := `sites:
  - headers:
      X-Key: ${X_KEY}
    login:
      url: /in
      fields:
        pin: ${LOGIN_PIN}
      password: ${LOGIN_PASSWORD}
      username: ann
`
	if got := config.SiteYAML(withoutSecrets(keys)); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
