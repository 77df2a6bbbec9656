package config

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strings"

	"golang.org/x/net/idna"

	"whatsnew/monitor/schedule"
	"whatsnew/monitor/scope"
	"whatsnew/notify/email"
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
	s.get("ca_file").caFile(&settings.CAFile)
	set(username, &settings.Username, anyText)
	password.secret(&settings.Password)
	oauth := s.get("oauth")
	settings.OAuth = readOAuth(oauth)
	set(s.get("helo"), &settings.HELO, parseHELO)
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
	switch {
	case password.given() && oauth.given():
		oauth.fail("this takes the place of password; remove either")
	case password.given() && !username.given():
		password.fail("there is no username to go with it; add one")
	case oauth.given() && !username.given():
		oauth.fail("there is no username to go with it; add the mailbox's address")
	}
	return settings
}

// parseMailHost takes a host, with or without a port.
func parseMailHost(text string) (host string, port int, err error) {
	if splitAddress(text).scheme != "" || strings.Contains(text, "@") {
		return "", 0, errors.New("this is more than a host; " +
			"write one such as mail.example.org, and use the keys tls, username and password")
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

// parseHELO takes a host name or an address, which it spells as RFC 5321, section 4.1.3, does.
func parseHELO(text string) (string, error) {
	address, err := netip.ParseAddr(strings.TrimPrefix(strings.ToLower(strings.Trim(text, "[]")), "ipv6:"))
	switch {
	case err == nil && address.Is4():
		return "[" + address.String() + "]", nil
	case err == nil:
		return "[IPv6:" + address.WithZone("").String() + "]", nil
	}
	name, err := idna.Lookup.ToASCII(strings.TrimSuffix(text, "."))
	if err != nil || name == "" {
		return "", fmt.Errorf("%q is not a host name; write this machine's, such as news.example.org", text)
	}
	return name, nil
}

func readOAuth(v value) (settings email.OAuth) {
	s := v.subsection("{token_url: ..., client_id: ..., client_secret: ...}")
	tokenURL, clientID := s.get("token_url"), s.get("client_id")
	clientSecret, refreshToken := s.get("client_secret"), s.get("refresh_token")
	set(tokenURL, &settings.TokenURL, parseTokenURL)
	set(clientID, &settings.ClientID, anyText)
	clientSecret.secret(&settings.ClientSecret)
	refreshToken.secret(&settings.RefreshToken)
	s.get("scopes").words(&settings.Scopes, outsideNumbers, anyText)
	switch s.close(); {
	case len(s.entries) == 0:
	case !tokenURL.given():
		v.fail("there is no token_url; add the provider's, such as https://oauth2.googleapis.com/token")
	case !clientID.given():
		v.fail("there is no client_id; add the one that the provider gave your application")
	case !clientSecret.given() && !refreshToken.given():
		v.fail("there is nothing to get a token with; add client_secret, refresh_token or both")
	}
	return settings
}

func parseTokenURL(text string) (string, error) {
	text, err := parseEndpoint(text)
	if err != nil {
		return "", err
	}
	address, _ := url.Parse(text) // as parseEndpoint has
	host := address.Hostname()
	if address.Scheme != "https" && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return "", errors.New("the client's secret would be sent unencrypted; write the https address")
	}
	return text, nil
}
