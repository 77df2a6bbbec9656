package scope

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

var today = time.Date(2030, 6, 15, 0, 0, 0, 0, time.UTC)

// expect takes lists of paths or URLs, separated by white space.
func expect(t *testing.T, s *Scope, cases map[Reason]string) {
	t.Helper()
	for want, list := range cases {
		for url := range strings.FieldsSeq(list) {
			if url[0] == '/' {
				url = site + url
			}
			if got := s.Refuses(url, false, today); got != want {
				t.Errorf("%.80s: %q, want %q", url, got, want)
			}
		}
	}
}

func TestStartURLSetsTheScope(t *testing.T) {
	for _, start := range []string{"/news", "/news/", "/news/index.html", "/news/?page=1"} {
		expect(t, New(site+start, Settings{}), map[Reason]string{
			"":        "/news /news/ /news/a/b /news?page=2 /news;page=2 /%6Eews/a /files/report.PDF /get?file=a.docx",
			Outside:   "/ /newsletter /shop/news/ /setup.exe /find?q=a.pdf",
			OtherHost: "http://example.org/news/ https://example.org:8443/news/ https://example.org.example/news/ https://cdn.example/a.pdf",
			TooLong:   "/news/" + strings.Repeat("a", MaxURL),
		})
	}
	expect(t, New(site+"/docs/3.12", Settings{}), map[Reason]string{"": "/docs/3.12/a", Outside: "/docs/3.11/a"})
	expect(t, New(site+"/news/", Settings{WholeHost: true}), map[Reason]string{"": "/ /shop"})
}

func TestSettings(t *testing.T) {
	expect(t, New(site+"/", Settings{
		Include:       []string{" docs/v2/* ", site + "/über/*"},
		Exclude:       []string{"*.odt", "/docs/*/old/*", "?print=*"},
		DocumentHosts: []string{"*.CDN.example", "https://files.example/"},
	}), map[Reason]string{
		"":          "/ /docs/v2 /docs/v2/a/b /%C3%BCber/uns https://a.cdn.example/a.pdf https://files.example/a.zip",
		NotIncluded: "/docs/v1/a /docs/v22",
		Excluded:    "/docs/v2/a.odt?v=2 /docs/v2/old/a /docs/v2/a?print=1 https://a.cdn.example/a.odt",
		OtherHost:   "https://a.cdn.example/page https://notcdn.example/a.pdf",
	})
}

func TestActionsAreLeftAlone(t *testing.T) {
	s := New(site+"/", Settings{})
	expect(t, s, map[Reason]string{
		Action: `/logout /users/sign_out /Account/LogOff.aspx /?add-to-cart=7 /post?replytocom=3 /wp-login.php?action=logout
			/index.php?route=account/logout /ucp.php?mode=logout /items/7/delete /delete/7 /cart/add /delete.php?id=1 /reply
			/w/index.php?title=A&action=edit /newreply.php?p=1 /vote?id=1`,
		"": `/docs/logout /docs/sql-delete.html /reference/delete /manual/7/edit /delete.html /blog/how-to-log-out /2030/05/12/like
			/?action=view /news/reply-from-the-minister /cart /report.pdf?action=add`,
	})
	if got := s.Refuses(site+"/a?b=1", true, today); got != Action {
		t.Errorf("nofollow with a query: %q", got)
	}
	if got := s.Refuses(site+"/a", true, today); got != "" {
		t.Errorf("nofollow with no query: %q", got)
	}
}

func TestTraps(t *testing.T) {
	expect(t, New(site+"/", Settings{}), map[Reason]string{
		Trap: `/a/a/a/a/ /x/a/b/a/b/a/b/c /calendar/2032/01 /calendar/2028-12-31/ /events/2040-01/ /cal.php?month=1&year=1999
			/?date=2050-01-01 /?m=205001 /shop?color=red&size=m&brand=x /shop?filter_a=1,2,3 /shop?color=red&size=m&sort=price
			/shop?c=1&c=2&c=3 /login?next=%2525252F /pub/?C=M;O=A ` + strings.Repeat("/1", maxSegments+1),
		"": `/1/1/1/1 /api/v1/api/v2/api /calendar/2031/12 /calendar/2029/01 /2009/05/ /archive/2001/05 /calendar/2040/05/eclipse
			/?m=200905 /cal.php?id=7&date=2050-01-01 /parts/4711-10 /shop?color=red&page=9 /shop?sort=a&order=b&limit=9&size=m
			/shop?color=&size=&brand=all&page=2`,
		Asset: "/images/a.JPG /wp-content/uploads/2030/a.png /static/app.js",
	})
	expect(t, New(site+"/", Settings{}), map[Reason]string{"": "/wiki/File:Map.png /topics/node.js /repo/blob/main/js/a.js"})
	expect(t, New(site+"/a/a/a/a/", Settings{}), map[Reason]string{"": "/a/a/a/a/b"})
}

func TestEndlessAddressesFallIntoFewFamilies(t *testing.T) {
	s := New(site+"/", Settings{})
	for _, pattern := range []string{"/item/%d", "/item-%d.html", "/list?page=%d", "/day/%d/view/all", "/%d/a/", "/p;n=%d"} {
		families := map[string]bool{}
		for n := range 500 {
			families[s.Family(site+fmt.Sprintf(pattern, n))] = true
		}
		if len(families) != 1 || families[s.Family(site+"/about")] || families[s.Family(site+"/docs/intro")] {
			t.Errorf("%s: families %v", pattern, families)
		}
	}
}

func TestSummaryGivesTheWayOut(t *testing.T) {
	for count, want := range map[int]string{
		1:  "1 link outside the scope; `scope: host` follows it",
		38: "38 links outside the scope; `scope: host` follows them",
	} {
		if got := Outside.Summary(count); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, r := range []Reason{Outside, OtherHost, Excluded, NotIncluded, Action, Trap, Asset, TooLong, TooDeep, Robots, MaxPages} {
		if r.Explain() == string(r) {
			t.Errorf("%s has no explanation", r)
		}
	}
}
