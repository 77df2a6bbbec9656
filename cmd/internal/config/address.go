package config

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"whatsnew/monitor"
	"whatsnew/monitor/fetch"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/secret"
)

// addressParts is an address cut up as written, before anything is decoded or replaced.
type addressParts struct {
	scheme   string // with its ://, or ""
	userinfo string // with its @, or ""
	host     string // with its port
	rest     string // path, query and fragment
}

func splitAddress(text string) addressParts {
	var a addressParts
	if i := strings.Index(text, "://"); i >= 0 && !strings.ContainsAny(text[:i], "/?#@") {
		a.scheme, text = text[:i+3], text[i+3:]
	}
	if i := strings.IndexAny(text, "/?#"); i >= 0 {
		text, a.rest = text[:i], text[i:]
	}
	at := strings.LastIndex(text, "@") + 1
	a.userinfo, a.host = text[:at], text[at:]
	return a
}

// expandAuthority replaces the variables before an address's path. In a user
// name or password their values are escaped, so any character may be in them.
// hostPart may change what a variable in the scheme or host stands for.
func (v value) expandAuthority(a addressParts, hostPart func(before, name, value string) string) (string, bool) {
	scheme, schemeOK := v.expand(a.scheme)
	userinfo, userOK := v.substitute(a.userinfo, func(_, _, value string) string {
		if strings.Contains(a.userinfo, ":") {
			return url.User(value).String()
		}
		username, password, found := strings.Cut(value, ":")
		if !found {
			return url.User(value).String()
		}
		return url.UserPassword(username, password).String()
	})
	host, hostOK := v.substitute(a.host, hostPart)
	return scheme + userinfo + host, schemeOK && userOK && hostOK
}

// address reads an address that is secret as a whole. Errors of parser must not
// quote it. An empty value undoes a default.
func (v value) address(into *secret.Text, parser func(text string) (string, error)) {
	written, ok := v.written()
	if !ok {
		return
	}
	a := splitAddress(written)
	authority, authorityOK := v.expandAuthority(a, func(_, _, value string) string { return value })
	rest, restOK := v.expand(a.rest)
	if !authorityOK || !restOK {
		return
	}
	text, err := strings.TrimSpace(authority+rest), error(nil)
	if text != "" {
		text, err = parser(text)
	}
	if err != nil {
		v.reject(err)
		return
	}
	*into = secret.Text(text)
}

// requiredAddress is address where an empty variable must not pass for a missing key.
func (v value) requiredAddress(into *secret.Text, parser func(text string) (string, error)) {
	before := len(v.r.problems)
	if v.address(into, parser); v.given() && *into == "" && len(v.r.problems) == before {
		v.unavailable("its variable is empty; give it a value, or remove the key")
	}
}

// readSiteURL sets a site's URL and default name, and the credentials that the URL holds.
//
// Addresses are stored, so a variable in the path or query stays a placeholder.
// One that gives the scheme or host has to be replaced, but its query is kept back.
func readSiteURL(v value, site *monitor.Site) {
	written, ok := v.written()
	if !ok || written == "" {
		return
	}
	if holdsSeveral(written) {
		v.fail(`this holds several addresses; give each a line of its own that starts with "- "`)
		return
	}
	a := splitAddress(written)
	// Until the variables are known, commands that fetch nothing make do with this.
	site.URL = a.scheme + a.host + a.rest
	if canonical, err := scope.Parse(site.URL); err == nil && !hasVariable(a.scheme+a.host) {
		site.URL = canonical
	} else if err != nil && !strings.Contains(site.URL, "${") {
		site.URL = ""
		v.fail("%v", withoutPassword(err, a))
		return
	}
	site.Name = siteName(site.URL)
	if a.userinfo == "" && !strings.Contains(written, "${") {
		return
	}

	variables := map[string]secret.Text{}
	conceal := func(_, name, value string) string {
		name = strings.NewReplacer("-", "_", ".", "_").Replace(name) // as addresses spell placeholders
		variables[name] = secret.Text(strings.TrimSpace(value))
		return placeholder(name)
	}
	authority, authorityOK := v.expandAuthority(a, func(before, name, value string) string {
		value = strings.TrimSpace(value)
		if before != "" && strings.HasPrefix(value, "/") {
			return "/" + conceal(before, name+"_PATH", value[1:])
		}
		value, _, _ = strings.Cut(value, "#")
		if head, query, found := strings.Cut(value, "?"); found {
			return head + "?" + conceal(before, name+"_QUERY", query)
		}
		return value
	})
	rest, restOK := v.substitute(a.rest, conceal)
	if !authorityOK || !restOK {
		return
	}
	a = splitAddress(authority + rest)
	canonical, err := scope.Parse(a.scheme + a.host + a.rest)
	if err != nil {
		v.reject(errors.New("this is not an address; write one such as https://example.org/docs/"))
		return
	}
	site.URL = canonical
	if len(variables) > 0 {
		site.Fetch.Variables = variables
	}
	username, password, _ := strings.Cut(strings.TrimSuffix(a.userinfo, "@"), ":")
	site.Fetch.Username, site.Fetch.Password = unescape(username), secret.Text(unescape(password))
}

// holdsSeveral reports whether an address goes on with another, after a space or a comma.
func holdsSeveral(text string) bool {
	path, query, _ := strings.Cut(text, "?") // in a query, a list of addresses can be a parameter
	parts := strings.Fields(strings.ToLower(strings.NewReplacer(",", " ", ";", " ").Replace(path) + "?" + query))
	return len(parts) > 1 && slices.ContainsFunc(parts[1:], func(part string) bool {
		return strings.HasPrefix(part, "http://") || strings.HasPrefix(part, "https://") || strings.HasPrefix(part, "www.")
	})
}

// withoutPassword replaces an error that might quote a password with a / ? or # in it,
// which makes it look like a port and a path.
func withoutPassword(err error, a addressParts) error {
	if strings.Contains(a.host, ":") && strings.Contains(a.rest, "@") {
		return errors.New("this is not an address; if it holds a password, move that to auth")
	}
	return err
}

// unescape decodes percent signs, and takes a stray one as it is, as browsers do.
func unescape(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return text
}

// parseEndpoint reads an http or https address that whatsnew calls as it is
// written: its query is not tidied, as a page's is.
func parseEndpoint(text string) (string, error) {
	wrong := errors.New("this is not an http or https address; write one such as https://example.org/path")
	a := splitAddress(text)
	origin, err := scope.Parse(a.scheme + a.host)
	if err != nil {
		return "", wrong
	}
	tidy := splitAddress(origin)
	text = tidy.scheme + a.userinfo + tidy.host + a.rest
	if _, err := url.Parse(text); err != nil || strings.ContainsAny(text, " \t") {
		return "", wrong
	}
	return text, nil
}

func parseProxy(text string) (string, error) {
	proxy, err := fetch.ParseProxy(text)
	if err != nil {
		return "", errors.New("this is not a proxy's address; " +
			"write one such as http://proxy.example.org:3128 or socks5://127.0.0.1:1080")
	}
	return proxy.String(), nil
}

// parseDatabase takes the two forms that PostgreSQL's clients do: a URL, and key=value pairs.
func parseDatabase(text string) (string, error) {
	a := splitAddress(text)
	if isOneOf(a.scheme, "postgres://", "postgresql://") {
		if _, err := url.Parse("postgres://" + a.userinfo + "host" + a.rest); err == nil &&
			!strings.Contains(strings.Split(a.rest, "?")[0], "@") {
			return strings.ToLower(a.scheme) + a.userinfo + a.host + a.rest, nil
		}
		return "", errors.New("the address is malformed; percent-encode the password, or give it as ${NAME}")
	}
	if a.scheme == "" && strings.Contains(a.host, "=") {
		return text, nil
	}
	return "", errors.New("this is not a PostgreSQL address; " +
		"write one such as postgres://user@host/name, or leave the key out for a private database")
}
