package scope

import (
	"strings"
	"testing"
)

func TestParseTakesWhatPeopleType(t *testing.T) {
	for typed, want := range map[string]string{
		"example.org":                            "https://example.org/",
		"\t <HTTPS://Example.ORG:443/A b#top>\n": "https://example.org/A%20b",
		"\ufeff“example.org/docs”":               "https://example.org/docs",
		"//example.org/docs/":                    "https://example.org/docs/",
		"https//example.org":                     "https://example.org/",
		"http:/example.org":                      "http://example.org/",
		"example.org:443/a":                      "https://example.org/a",
		"example.org:8443":                       "https://example.org:8443/",
		"example.org:8080?q=1":                   "http://example.org:8080/?q=1",
		"localhost/wiki":                         "http://localhost/wiki",
		"192.0.2.1":                              "http://192.0.2.1/",
		"[2001:db8::1]:81/":                      "http://[2001:db8::1]:81/",
		"bücher.example/ü?ü":                     "https://xn--bcher-kva.example/%C3%BC?%C3%BC",
		"example.org/100%":                       "https://example.org/100%25",
		"example.org/a/../b?":                    "https://example.org/b",
		"example.org/?utm_source=mail&id=7":      "https://example.org/?id=7",
		"example.org/${KEY}/?sid=${SID}":         "https://example.org/${KEY}/?sid=${SID}",
		"medium.example/@ann":                    "https://medium.example/@ann",
	} {
		if got, err := Parse(typed); got != want || err != nil {
			t.Errorf("Parse(%q) = %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestParseNamesTheCause(t *testing.T) {
	for typed, want := range map[string]string{
		"  ":                              "empty",
		"ftp://example.org/":              `"ftp:"`,
		"file:///tmp/a.html":              `"file:"`,
		"mailto:ann@example.org":          `"mailto:"`,
		"./index.html":                    "no host",
		"https://":                        "no valid host",
		"https://example.org:99999/":      "no valid host",
		"https://a.org,b.org/":            "not a host name",
		"https://ann:hunter2@example.org": "under auth",
		"ann:hunter2@example.org":         "under auth",
		"https://ann:hunter2@exa mple/":   "no valid host",
		"https://${HOST}/":                "variable in its host",

		"example.org/" + strings.Repeat("a", MaxURL): "the limit is 4096",
	} {
		_, err := Parse(typed)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("Parse(%.40q): error %v, want one with %q and no password", typed, err, want)
		}
	}
}

func TestPartsOfAnAddress(t *testing.T) {
	origin, path, query := Split("http://[::1]:81/a/b?c=/d?e")
	if origin != "http://[::1]:81" || path != "/a/b" || query != "c=/d?e" || Host(origin) != "::1" {
		t.Errorf("got %q, %q, %q and host %q", origin, path, query, Host(origin))
	}
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"https://www.example.org/", "http://docs.example.org:81/", true},
		{"https://one.co.uk/", "https://two.co.uk/", false},
		{"https://ann.github.io/", "https://bob.github.io/", false},
		{"http://192.0.2.1/", "http://198.51.2.1/", false},
		{"http://wiki/", "http://wiki:8080/", true},
	} {
		if got := SameDomain(c.a, c.b); got != c.want {
			t.Errorf("SameDomain(%s, %s) = %v", c.a, c.b, got)
		}
	}
}
