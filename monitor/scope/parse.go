package scope

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"sync"
	"unicode"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

var (
	parser = sync.OnceValue(func() whatwg.Parser {
		return whatwg.NewParser(whatwg.WithPercentEncodeSinglePercentSign())
	})
	encodedPlaceholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$%7B(\w+)%7D`) })
)

// Parse returns the canonical form of an address as a person types or pastes it.
// With no scheme it is https, or http for localhost, an IP address or an unusual
// port. ${NAME} is kept in the path and the query.
func Parse(typed string) (string, error) {
	text := strings.TrimFunc(typed, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || strings.ContainsRune(`<>"“”`, r)
	})
	if text == "" {
		return "", errors.New("the address is empty; write one such as https://example.org/docs/")
	}
	text, err := withScheme(text)
	if err != nil {
		return "", err
	}
	parsed, err := parser().Parse(text)
	switch {
	case err != nil && strings.Contains(text, "@"): // it may hold a password, so it is not repeated
		return "", errors.New("the address has no valid host and port; write one such as https://example.org/docs/")
	case err != nil:
		return "", fmt.Errorf("%.200q has no valid host and port; write an address such as https://example.org/docs/", text)
	case parsed.Username() != "" || parsed.Password() != "":
		return "", fmt.Errorf("the address of %s holds a user name or password; take them out and put them under auth", parsed.Hostname())
	case strings.Contains(parsed.Hostname(), "${"):
		return "", fmt.Errorf("%.200q has a variable in its host; ${NAME} can stand only in the path or the query", text)
	case !isHostName(parsed.Hostname()):
		return "", fmt.Errorf("%.200q is not a host name; write an address such as https://example.org/docs/", parsed.Hostname())
	}
	url := withoutVisitorMarks(restorePlaceholders(serialize(parsed)))
	if len(url) > MaxURL {
		return "", fmt.Errorf("the address %.60q… is %d bytes long; the limit is %d", url, len(url), MaxURL)
	}
	return url, nil
}

func withScheme(text string) (string, error) {
	scheme := schemeOf(text)
	afterScheme := strings.TrimPrefix(text[len(scheme):], ":")
	port, _, _ := strings.Cut(afterScheme, "/")
	port, _, _ = strings.Cut(port, "?")
	switch {
	case isWebScheme(scheme):
		return text, nil
	case scheme != "" && !isNumber(port) && (strings.HasPrefix(afterScheme, "/") || !strings.Contains(port, "@") || scheme == "mailto"):
		return "", fmt.Errorf("%q addresses can't be watched; write one that starts with https:// or http://", scheme+":")
	case strings.HasPrefix(text, "http//") || strings.HasPrefix(text, "https//"):
		return strings.Replace(text, "//", "://", 1), nil
	case !strings.HasPrefix(text, "//") && strings.ContainsAny(text[:1], `/.\~`):
		return "", fmt.Errorf("%.200q is a path with no host; write an address such as https://example.org/docs/", text)
	}
	text = strings.TrimPrefix(text, "//")
	if parsed, err := parser().Parse("https://" + text); err == nil && speaksPlainHTTP(parsed, port) {
		return "http://" + text, nil
	}
	return "https://" + text, nil
}

// speaksPlainHTTP guesses the scheme of an address that was typed without one.
func speaksPlainHTTP(parsed *whatwg.Url, typedPort string) bool {
	if typedPort == "443" || parsed.Port() == "8443" {
		return false
	}
	host := strings.Trim(parsed.Hostname(), "[]")
	_, notAnAddress := netip.ParseAddr(host)
	return parsed.Port() != "" || notAnAddress == nil || strings.HasSuffix("."+host, ".localhost")
}

// isHostName is stricter than the URL standard, which lets "a,b" and "*.org" through.
func isHostName(host string) bool {
	return strings.HasPrefix(host, "[") || !strings.Contains("."+host, "..") &&
		consistsOf(host, func(c byte) bool { return isLetter(c) || isDigit(c) || c == '.' || c == '-' || c == '_' })
}

// schemeOf returns the scheme that a reference starts with, in lower case, or "".
func schemeOf(reference string) string {
	for i := range len(reference) {
		switch c := reference[i]; {
		case c == ':':
			return strings.ToLower(reference[:i])
		case isLetter(c), i > 0 && (isDigit(c) || c == '+' || c == '-' || c == '.'):
		default:
			return ""
		}
	}
	return ""
}

func isWebScheme(scheme string) bool { return scheme == "http" || scheme == "https" }

// serialize leaves out credentials, the fragment and an empty query.
func serialize(u *whatwg.Url) string {
	return u.Scheme() + "://" + u.Host() + u.Pathname() + u.Search()
}

func restorePlaceholders(url string) string {
	if !strings.Contains(url, "$%7B") {
		return url
	}
	return encodedPlaceholder().ReplaceAllString(url, "$${$1}")
}
