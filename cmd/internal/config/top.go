package config

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"whatsnew/monitor/schedule"
	"whatsnew/monitor/secret"
)

const defaultListen = "127.0.0.1:8080"

// config reads the whole file, whose root is nil if it is empty.
func (r *reader) config(root *yaml.Node, version string) *Config {
	cfg := &Config{Path: r.file, defaults: defaultSite()}
	file := value{r: r, node: root}
	if root != nil {
		file.line = root.Line
	}
	s := file.section("sites: [example.org]")

	r.part = needDatabase
	s.get("database").requiredAddress(&cfg.Database, parseDatabase)
	s.get("state_dir").path(&cfg.StateDir)

	r.part = 0
	set(s.get("timezone"), &r.zone, schedule.ParseZone)
	cfg.Zone = r.zone

	r.part = needHeartbeat
	s.get("heartbeat").address(&cfg.Heartbeat, parseEndpoint)

	r.part = NeedSites
	var contact string
	set(s.get("contact"), &contact, parseContact)
	cfg.defaults.Fetch.UserAgent = userAgent(version, contact)
	s.get("chromium").program(&cfg.Chromium)
	readDefaults(s.get("defaults"), &cfg.defaults)
	cfg.Sites = readSites(s.get("sites"), cfg.defaults)

	cfg.Web = readWeb(s.get("web"))

	r.part = NeedDelivery
	smtp := s.get("smtp")
	cfg.Notify.SMTP = readSMTP(smtp)
	cfg.Notify.Subscriptions = readSubscriptions(s.get("subscriptions"), cfg.Sites, smtp.given())
	cfg.Notify.FromJSON = cfg.SubscriptionFromJSON
	cfg.Notify.BaseURL, cfg.Notify.Zone, cfg.Notify.UserAgent = cfg.Web.BaseURL, cfg.Zone, cfg.defaults.Fetch.UserAgent

	s.refuse(`this is a site's key; indent it under "sites:", or under "defaults:" for all of them`,
		"url", "schedule", "depth", "delay")
	s.refuse(`this is a subscription's key; indent it under "subscriptions:"`, "email", "webhook")
	s.close()
	cfg.references = r.references
	return cfg
}

// program reads a program's path, or its name to be found in PATH.
func (v value) program(into *string) {
	if set(v, into, anyText); strings.Contains(*into, "/") {
		v.path(into)
	}
}

func parseContact(text string) (string, error) {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return "", errors.New("this goes into a header, so it must be one line; " +
			"write an address such as mailto:ops@example.org")
	}
	if strings.HasPrefix(text, "(") { // written as it is sent
		text = strings.TrimSuffix(text[1:], ")")
	}
	return text, nil
}

// userAgent returns "whatsnew/VERSION (+contact)". The contact is a comment in the sense of RFC 9110,
// so its brackets and backslashes are percent-encoded, as is all that is not ASCII.
func userAgent(version, contact string) string {
	agent := "whatsnew/" + version
	if contact = strings.TrimLeft(contact, "+"); contact == "" {
		return agent
	}
	var comment strings.Builder
	for _, c := range []byte(contact) {
		if c > '~' || strings.IndexByte(`()\`, c) >= 0 {
			fmt.Fprintf(&comment, "%%%02X", c)
		} else {
			comment.WriteByte(c)
		}
	}
	return agent + " (+" + comment.String() + ")"
}

func readWeb(v value) Web {
	web := Web{Listen: defaultListen}
	v.r.part = NeedWeb
	if v.given() && v.node.Kind == yaml.ScalarNode && isOff(v.node.Value) {
		return Web{}
	}
	s := v.section("listen: " + defaultListen)
	set(s.get("listen"), &web.Listen, parseListen)
	s.get("token").secret(&web.Token)
	web.Token = secret.Text(strings.TrimSpace(web.Token.Reveal())) // a header can't carry the spaces

	v.r.part = NeedWeb | NeedDelivery // digests link to the web pages
	set(s.get("base_url"), &web.BaseURL, parseBaseURL)
	s.close()
	return web
}

func isOff(text string) bool { return isOneOf(text, "off", "false", "no", "none", "disabled") }

// parseListen takes host:port, or a port alone, which is on loopback.
func parseListen(text string) (string, error) {
	if isOff(text) {
		return "", nil
	}
	address := strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(text), "http://"), "/")
	if !strings.Contains(address, ":") {
		address = "127.0.0.1:" + address
	}
	host, port, err := net.SplitHostPort(address)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil || strings.ContainsAny(host, " /") {
		return "", fmt.Errorf(`%q is not an address to listen on; `+
			`write one such as "127.0.0.1:8080", ":8080" for every interface, or off`, text)
	}
	return net.JoinHostPort(strings.TrimPrefix(host, "*"), port), nil
}

func parseBaseURL(text string) (string, error) {
	address, err := parseEndpoint(text)
	if a := splitAddress(address); err == nil && (a.userinfo != "" || strings.ContainsAny(a.rest, "?#")) {
		err = errors.New("links are built on this, so it can have no password, query or fragment; " +
			"write one such as https://example.org/news")
	}
	return strings.TrimRight(address, "/"), err
}
