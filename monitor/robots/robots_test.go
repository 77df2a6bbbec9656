package robots

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"whatsnew/monitor/text"
)

const (
	site = "https://example.org"
	all  = "User-agent: *\n"
)

func TestAllows(t *testing.T) {
	for _, c := range []struct{ name, file, allowed, forbidden string }{
		{"a prefix, in its case", all + "Disallow: /tmp", "/ /Tmp /a/tmp", "/tmp /tmp.html /tmp/a /tmp?a"},
		{"the longest rule wins", all + "Disallow: /a/b/c\nAllow: /a/b\nDisallow: /a", "/a/b /a/b/d", "/a /a/b/c"},
		{"a tie allows", all + "Disallow: /a*c\nAllow: /abc", "/abc", "/axc"},
		{"wildcards start at the start", all + "Disallow: /a*z", "/b/a/z /a", "/az /a/b/zz"},
		{"the end", all + "Disallow: /*.pdf$\nDisallow: /only$", "/a.pdf?x /a.pdfs /only/ /x/only", "/a.pdf /b/a.pdf /only"},
		{"queries", all + "Disallow: /*?*sort=", "/sort=1 /a?b", "/a?b&sort=1"},
		{"no regular expressions", all + "Disallow: /a.b*(c)+", "/axb(c)+ /a.bcc", "/a.b(c)+"},
		{"encodings", all + "Disallow: /größe\nDisallow: /%7ejo\nDisallow: /a%2fb", "/a/b", "/gr%c3%b6%C3%9Fe /~jo /%7Ejo /a%2Fb"},
		{"encoded wildcards are plain", all + "Disallow: /a%2Ab\nDisallow: /c$d", "/axb /c", "/a*b /c$d"},
		{"our group replaces the general one", all + "Disallow: /a\nUser-agent: WhatsNew/2\nDisallow: /b", "/a", "/b"},
		{"our groups add up", "User-agent: whatsnew\nDisallow: /a\nUser-agent: x\nDisallow: /b\nUser-agent: y\nUser-agent: whatsnew\nDisallow: /c", "/b", "/a /c"},
		{"names like ours", "User-agent: whats\nUser-agent: whatsnewer\nDisallow: /", "/a", ""},
		{"rules before a group", "Disallow: /a\n" + all + "Disallow: /b", "/a", "/b"},
		{"as people save it", "\ufeffUSER-AGENT : * # all\r\n\r\n<b>junk\rdisallow:/a # why\r\nDisallow: b/\nDisallow: " + site + "/c", "/d", "/a /b/ /c"},
		{"a colon left out", "User-agent *\nDisallow /a\nDisallow /b:c\nDisallow nothing at /d", "/d /b", "/a /b:c"},
		{"the file itself", all + "Disallow: /", "/robots.txt", "/ /robots.txt.old"},
	} {
		rules := Parse([]byte(c.file))
		for want, paths := range map[bool]string{true: c.allowed, false: c.forbidden} {
			for path := range strings.FieldsSeq(paths) {
				if got, line := rules.Allows(site + path); got != want {
					t.Errorf("%s: %s allowed: %v (%s)", c.name, path, got, line)
				}
			}
		}
	}
}

func TestAllowsNamesTheLine(t *testing.T) {
	_, line := Parse([]byte(all + "\r\nDisallow: /a\x1b[2J\n")).Allows(site + "/a%1B[2J")
	if line != "line 3: Disallow: /a[2J" {
		t.Errorf("got %q", line)
	}
}

func TestCrawlDelayAndSitemaps(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"2": 2 * time.Second, "10s": 10 * time.Second, "0,5": time.Second / 2, "-1": 0, "soon": 0, "86400": maxCrawlDelay,
	} {
		rules := Parse([]byte("Sitemap: /a.xml\nUser-agent: x\nCrawl-delay: 99\n" + all + "Crawl-delay: " + value + "\nsitemap: " + site + "/b"))
		if rules.CrawlDelay != want || !slices.Equal(rules.Sitemaps, []string{"/a.xml", site + "/b"}) {
			t.Errorf("Crawl-delay: %s gives %v and %q", value, rules.CrawlDelay, rules.Sitemaps)
		}
	}
}

func TestStatus(t *testing.T) {
	for status, want := range map[int]string{200: "false", 302: "true", 401: "true", 404: "true", 429: "error", 500: "error", 503: "error"} {
		got := "error"
		if rules, err := FromResponse(status, []byte(all+"Disallow: /")); err == nil {
			allowed, _ := rules.Allows(site + "/")
			got = fmt.Sprint(allowed)
		}
		if got != want {
			t.Errorf("HTTP %d: allowed %s, want %s", status, got, want)
		}
	}
}

func TestLineCutByTheLimitIsDropped(t *testing.T) {
	head, tail := all+"Disallow: /\n#", "\nAllow: /p"
	file := head + strings.Repeat("x", MaxSize-len(head)-len(tail)) + tail + "ublic\n"
	if allowed, line := Parse([]byte(file)).Allows(site + "/private"); allowed {
		t.Errorf("allowed by %s", line)
	}
}

func TestWildcardWorkIsBounded(t *testing.T) {
	file := all + strings.Repeat("Disallow: /"+strings.Repeat("*a", 200)+"$\n", 1000)
	allowed, line := Parse([]byte(file)).Allows(site + "/" + strings.Repeat("a", 4000) + "b")
	if allowed || !strings.Contains(line, "too many wildcards") {
		t.Errorf("got %v, %.60s", allowed, line)
	}
}

// matches is RFC 9309, 2.2.3, written as plainly as can be.
func matches(pattern, path string) bool {
	switch {
	case pattern == "":
		return true
	case pattern == "$":
		return path == ""
	case pattern[0] == '*':
		return matches(pattern[1:], path) || path != "" && matches(pattern, path[1:])
	}
	return path != "" && pattern[0] == path[0] && matches(pattern[1:], path[1:])
}

func TestMatchingAgreesWithTheRFC(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		patterns := rapid.SliceOfN(rapid.StringMatching(`[/*][ab/.?*]{0,4}\$?`), 1, 6).Draw(t, "patterns")
		keys := rapid.SliceOfN(rapid.SampledFrom([]string{"Allow", "Disallow"}), 6, 6).Draw(t, "keys")
		file := all
		for i, pattern := range patterns {
			file += keys[i] + ": " + pattern + "\n"
		}
		rules := Parse([]byte(file))
		for _, path := range rapid.SliceOfN(rapid.StringMatching(`/[ab/.?]{0,6}`), 20, 20).Draw(t, "paths") {
			want, longest := true, 0
			for i, pattern := range patterns {
				if allow := keys[i] == "Allow"; matches(pattern, path) && (len(pattern) > longest || len(pattern) == longest && allow) {
					want, longest = allow, len(pattern)
				}
			}
			for _, spelling := range []string{path, strings.ReplaceAll(path, "a", "%61")} {
				if got, line := rules.Allows(site + spelling); got != want {
					t.Fatalf("%s allowed: %v (%s) by\n%s", spelling, got, line, file)
				}
			}
		}
	})
}

func TestDirectives(t *testing.T) {
	for value, want := range map[string][2]bool{
		"index, follow":                       {},
		"NOINDEX":                             {true, false},
		"noindex nofollow":                    {true, true},
		"none":                                {true, true},
		"max-image-preview: none":             {},
		"max-snippet:-1, nofollow":            {false, true},
		"googlebot: noindex, nofollow":        {},
		"otherbot: none, WhatsNew: nofollow":  {false, true},
		"unavailable_after: 1 Jan 2030, none": {true, true},
	} {
		if said := Directives("otherbot: all", value); [2]bool{said.NoIndex, said.NoFollow} != want || said.NotForUs {
			t.Errorf("%q: %+v", value, said)
		}
	}
	if said := Directives("WhatsNew: noindex"); !said.NoIndex || !said.NotForUs {
		t.Errorf("a noindex that names whatsnew: %+v", said)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(all+"Disallow: /a*b$\nAllow: /a%2f\nCrawl-delay: 1.5\nSitemap: /s", "a/b")
	f.Add("\ufeffUser-agent: whatsnew\r\nDisallow: https://x/é*\r", "%C3%A9?x")
	f.Fuzz(func(t *testing.T, file, path string) {
		rules := Parse([]byte(file))
		allowed, line := rules.Allows(site + "/" + path)
		if !allowed && !strings.Contains(line, "Disallow: ") || text.Clean(line) != line {
			t.Errorf("allowed %v by %q", allowed, line)
		}
		if rules.CrawlDelay < 0 || rules.CrawlDelay > maxCrawlDelay {
			t.Errorf("Crawl-delay %v", rules.CrawlDelay)
		}
		if len(file) < MaxSize/2 {
			if again, _ := Parse([]byte(file + "\nDisallow:\nUser-agent: other\nDisallow: /\n")).Allows(site + "/" + path); again != allowed {
				t.Error("another crawler's group changes the answer")
			}
		}
	})
}
