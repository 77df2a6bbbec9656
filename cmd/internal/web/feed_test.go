package web

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	"whatsnew/cmd/internal/rig"
)

func TestFeedsShowWhatTheirReaderMaySee(t *testing.T) {
	t.Parallel()
	f, _, open, hidden := withPublicSite(t)
	open.Page("/p0", "Tom & <i>Jerry", "Now with &lt;script&gt; and \x01 in it.", rig.Sentence(0, 0))
	hidden.Edit(1, 1)
	f.pass()
	sites := func(a answer) (names []string) {
		t.Helper()
		var feed struct {
			XMLName xml.Name `xml:"http://www.w3.org/2005/Atom feed"`
			Entries []struct {
				Title   string `xml:"title"`
				Content string `xml:"content"`
			} `xml:"entry"`
		}
		f.must(xml.Unmarshal([]byte(a.is(200).body), &feed))
		for _, entry := range feed.Entries {
			names = append(names, entry.Title[strings.LastIndex(entry.Title, "("):])
			if strings.Contains(entry.Content, "<script") || !strings.Contains(entry.Content, "<ins>") {
				t.Errorf("an entry's HTML is %s", entry.Content)
			}
		}
		slices.Sort(names)
		return names
	}
	all, one := "/"+f.get("/").attribute(`a[href^="feed"]`, "href"), "/"+f.get("/sites/hidden").attribute(`a[href^="feed"]`, "href")
	f.same("anyone", sites(f.open("/feed.atom")), "[(open)]")
	f.same("the token", sites(f.get("/feed.atom")), "[(hidden) (open)]")
	f.same("the link for all", sites(f.open(all)), "[(hidden) (open)]")
	f.same("the link for one", sites(f.open(one)), "[(hidden)]")
	f.open(strings.Replace(one, "site=hidden", "", 1)).is(403)
	f.open(one + "&site=open").is(403)
	f.same("a private site", f.open("/feed.atom?site=hidden").is(404).body, f.open("/feed.atom?site=unknown").body)
	f.ask("GET", all, "", "If-None-Match", f.open(all).header.Get("ETag")).is(304)

	f.reload(rig.Keys{"web": rig.Keys{"token": "another"}})
	f.open(all).is(403)
}

func TestMetrics(t *testing.T) {
	t.Parallel()
	f, _, open, hidden := withPublicSite(t)
	hook := rig.NewHook(t)
	hook.Answer(500)
	f.reload(rig.Keys{"subscriptions": rig.Keys{"webhook": hook.URL}})
	open.Edit(0, 1)
	hidden.Handle("/", nil)
	f.pass()
	f.get("/metrics").is(200, `whatsnew_site_up{site="open"} 1`, `whatsnew_site_up{site="hidden"} 0`, `whatsnew_site_pages{site="open"} 3`,
		`whatsnew_passes_total{result="ok"} 3`, `whatsnew_passes_total{result="failed"} 1`, "whatsnew_changes_total 1",
		`whatsnew_digests_unsent{state="pending"} 1`, `whatsnew_sites{health="troubled"} 1`, "go_goroutines")
}
