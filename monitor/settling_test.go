package monitor

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"whatsnew/monitor/extract"
	"whatsnew/monitor/noise"
	"whatsnew/store/storetest"
)

func TestSharedEditsAreFolded(t *testing.T) {
	s := newStage(t)
	publish := func(notice, firm string, noticed int) {
		s.topics(12, func(n int) string {
			more := fmt.Sprintf("<p>%s looks after berth %d.</p>", firm, n)
			if n < noticed {
				more += notice
			}
			return more
		})
	}
	const notice = "<p>We have moved.</p><p>Ring first.</p>"
	publish("", "Quayside", 0)
	s.expect()

	publish(notice, "Quayside", 11)
	s.replace("/t3", "berth 3", "berth 33")
	changes := s.expect("sitewide 11", "changed /t3")
	if all, own := editsOf(changes["sitewide 11"]), editsOf(changes["changed /t3"]); all != "→ We have moved.; → Ring first." || strings.Contains(own, "moved") {
		t.Errorf("the site shows %q and the page %q", all, own)
	}

	publish(notice, "Dockside", 11)
	s.replace("/t3", "berth 3", "berth 33")
	if all := s.expect("sitewide 12")["sitewide 12"]; len(all.Edits) != 12 || len(all.URLs) != 12 {
		t.Errorf("the new name is shown in %d sentences on %d pages", len(all.Edits), len(all.URLs))
	}

	var nine []string
	for n := range 9 {
		s.replace(fmt.Sprint("/t", n), "Ring first", "Knock first")
		nine = append(nine, fmt.Sprint("changed /t", n))
	}
	s.expect(nine...)
}

func TestAWholeSiteRevealsItsTemplate(t *testing.T) {
	s := newStage(t)
	publish := func(day int, link string) {
		for _, path := range []string{"/", "/a", "/b", "/c"} {
			s.put(path, fmt.Sprintf(`<h1>Page</h1>%s<p>Last updated on %d March 2031</p><ul><li><a href="/a">A</a><li><a href="/b">B</a><li><a href="/c">C</a>`+
				`<li><a href="https://%s.example/">%[3]s</a></ul>`, babble(path), day, link))
		}
	}
	publish(1, "chat")
	s.expect()
	publish(2, "forum")
	s.expect()
	s.contains("the reason", s.minor("/a"), noise.BuildDate, noise.SharedMenu)
	s.replace("/a", "2 March", "3 March")
	s.replace("/b", "forum", "shop")
	s.expect("changed /a", "changed /b")
}

func TestMoves(t *testing.T) {
	s := newStage(t)
	s.topics(5, func(n int) string { return babble(-n-1) + "<p>It costs $5.</p>" })
	s.expect()
	move := func(from, to, left string) {
		s.put(to, s.pages[from])
		s.put(from, left)
		s.replace("/", `"`+from+`"`, `"`+to+`"`)
	}

	move("/t0", "/a", "→ /a")
	s.replace("/a", "$5", "$6")
	s.expectEdits("moved /t0 /a", "It costs $5. → It costs $6.")

	move("/t1", "/b", "")
	s.expectEdits("moved /t1 /b", "")

	move("/t2", "/c", "")
	s.replace("/c", "<main>", "<nav>Elsewhere</nav><main>")
	s.expectEdits("moved /t2 /c", "")

	move("/t3", "/d", "")
	s.replace("/d", "$5", "$7")
	s.expectEdits("moved /t3 /d", "It costs $5. → It costs $7.")

	s.put("/t4", "→ /a")
	s.expectEdits("moved /t4 /a", "")
	s.expect()

	// One title does not make one page.
	move("/b", "/e", "")
	s.article("/e", "Topic 1", babble("other"), "<p>It costs $5.</p>")
	s.expect("new /e")
	s.expect("removed /b")
}

func TestAddressesOfOnePageGiveOneChange(t *testing.T) {
	s := newStage(t)
	publish := func(text string, paths ...string) {
		for _, path := range paths {
			s.article(path, "Tides", babble(text))
		}
	}
	sorted := func(text string) {
		for _, query := range []string{"", "?view=print"} {
			s.put("/knots"+query, `<link rel="canonical" href="/knots"><nav>`+query+"</nav><main><h1>Knots</h1>"+babble(text)+"</main>")
		}
	}
	s.hub()
	s.expect()

	paths := []string{"/tides/", "/tides/index.html", "/knots", "/knots?view=print"}
	s.hub(paths...)
	publish("one", paths[:2]...)
	sorted("two")
	s.expect("new /tides/", "new /knots")
	publish("three", paths[:2]...)
	sorted("four")
	if tides := s.expect("changed /tides/", "changed /knots")["changed /tides/"]; tides.Reason != "also at "+s.origin+"/tides/index.html" {
		t.Errorf("the remark is %q", tides.Reason)
	}

	s.hub(append(paths, "/copy")...)
	publish("three", "/copy")
	s.expect()
	if reason := s.minor("/copy"); !strings.HasPrefix(reason, "another address of") {
		t.Errorf("the copy is minor for %q", reason)
	}
	publish("five", "/copy")
	s.expect("changed /copy")

	s.put("/tides/index.html", "")
	s.expect()
	s.expect()
}

func TestAnEntryThatMovesByItselfIsNews(t *testing.T) {
	s := newStage(t)
	s.hub("/open", "/closed", "/dredging", "/lights")
	s.article("/dredging", "Dredging", babble(1))
	s.article("/lights", "Lights", babble(2))
	item := "<li>" + anchor("/dredging", "Dredging") + "</li>"
	s.article("/open", "Open tenders", babble(3), "<ul>", item, "<li>", anchor("/lights", "Lights"), "</ul>")
	s.article("/closed", "Closed tenders", babble(4), "<ul></ul>")
	s.expect()
	s.replace("/open", item, "")
	s.replace("/closed", "<ul>", "<ul>"+item)
	s.expect("changed /open", "changed /closed")
}

func TestAListingMayLagBehindItsPage(t *testing.T) {
	s := newStage(t)
	s.hub("/list")
	s.article("/list", "List", babble("list"), "<ul></ul>")
	s.expect()
	s.hub("/list", "/a")
	s.article("/a", "Anchors", babble("a"))
	s.expect("new /a")
	s.replace("/list", "<ul>", "<ul><li>"+anchor("/a", "Anchors"))
	s.expect()
}

func TestStrictHoldsNothingBack(t *testing.T) {
	s := newStage(t)
	s.site.Extract.Strict = true
	s.article("/", "List", babble("list"), "<ul></ul>")
	s.expect()
	s.article("/a", "Anchors", babble("a"))
	s.replace("/", "<ul>", "<ul><li>"+anchor("/a", "Anchors"))
	s.expect("new /a", "changed /")
}

func TestChangingFiltersMakesNoNews(t *testing.T) {
	s := newStage(t)
	s.article("/", "Shop", `<p id="price">$5</p><p class="tip">Tip 0</p>`, babble(1))
	s.expect()
	filter := func(settings extract.Settings) {
		s.configure(func(site *Site) { site.Extract = settings })
	}
	for n, settings := range []extract.Settings{{Ignore: []string{".tip"}}, {Select: []string{"#price"}}, {IgnoreText: []string{`Tip \d`}}} {
		filter(settings)
		s.expect()
		s.replace("/", fmt.Sprint("Tip ", n), fmt.Sprint("Tip ", n+1))
		s.expect()
		for _, other := range []extract.Settings{{}, {Strict: true}} {
			filter(other)
			s.replace("/", "<main", "<main class=a") // so that it is read again
			s.expect()
		}
	}
	s.replace("/", "$5", "$6")
	s.expectEdits("changed /", "$5 → $6")
}

func TestLargeChangesAreCappedAndKeepTheirText(t *testing.T) {
	s := newStage(t)
	wall := strings.Repeat("é ", 100_000)
	s.hub("/many", "/wall")
	s.article("/many", "Many", babble(0))
	s.article("/wall", "Wall", "<p>", wall, "old ", wall)
	s.expect()

	var many []string
	for n := range 300 {
		many = append(many, babble(n))
	}
	s.hub("/many", "/wall", "/long")
	s.article("/many", "Many", append(many, "<p>narwhal</p>")...)
	s.article("/long", "Long", append(many, "<p>narwhal</p>")...)
	s.replace("/wall", "old", "narwhal")
	changes := s.expect("changed /many", "changed /wall", "new /long")
	for name, change := range changes {
		shown := editsOf(change)
		if !change.Truncated || len(change.Edits) > maxEdits || len(shown) > maxEditBytes || !utf8.ValidString(shown) {
			t.Errorf("%s: truncated is %v, with %d edits in %d bytes", name, change.Truncated, len(change.Edits), len(shown))
		}
		if !storetest.Value[bool](t, s.database, `SELECT whole_text LIKE '%narwhal%' FROM changes WHERE id = $1`, change.ID) {
			t.Errorf("%s: keywords would miss its end", name)
		}
	}
	if !strings.Contains(editsOf(changes["changed /wall"]), "narwhal") {
		t.Error("the cut block does not show where it differs")
	}

	s.article("/many", "Many", "<p>Withdrawn</p><p>See elsewhere</p>")
	s.expect()
	if shown := editsOf(s.expect("changed /many")["changed /many"]); !strings.HasSuffix(shown, "→ Withdrawn; → See elsewhere") {
		t.Error("what was removed has left no room for what was added")
	}
}

// However the differences fall into rounds, and wherever settling is cut off, each page is told of once.
func TestSettlingInRoundsAndAfterAFailure(t *testing.T) {
	s := newStage(t)
	s.m.roundBytes = 2500
	s.topics(4, nothingMore)
	s.expect()

	s.topics(8, func(int) string { return "<p>More</p>" })
	s.put("/twin", s.pages["/t7"])
	s.replace("/", "</nav>", anchor("/twin", "Go")+"</nav>")
	storetest.Exec(t, s.database, `ALTER TABLE changes ADD CONSTRAINT fault CHECK (url NOT LIKE '%/t3')`)
	if _, err := s.m.Check(t.Context(), []*Site{s.site}); err == nil {
		t.Fatal("the pass did not fail")
	}
	if storetest.Value[int](t, s.database, `SELECT count(*) FROM changes`) == 0 {
		t.Fatal("no round was committed before the failure")
	}
	storetest.Exec(t, s.database, `ALTER TABLE changes DROP CONSTRAINT fault`)
	report, err := s.m.Check(t.Context(), []*Site{s.site})
	if err != nil {
		t.Fatal(err)
	}
	titles := map[string]bool{}
	for _, change := range report.Changes {
		titles[change.Title] = true
	}
	if len(report.Changes) != 8 || len(titles) != 8 {
		t.Errorf("%d changes tell of %v", len(report.Changes), titles)
	}
	s.expect()
}

func TestOpeningPassesOverATableOfContents(t *testing.T) {
	s := newStage(t)
	s.hub()
	s.expect()
	const contents = `<p><a href="#fees">Fees</a><p><a href="#hours">Hours</a>`
	s.hub("/guide")
	s.article("/guide", "Guide", contents, "<p>Moorings are let by the year.</p>")
	s.expectEdits("new /guide", "→ Guide; → Moorings are let by the year.")
}

func TestMaintenancePageUnderStatus200IsAnOutage(t *testing.T) {
	s := newStage(t)
	publish := func(body func(n int) string) {
		for n, path := range []string{"/a", "/b"} {
			s.article(path, "Harbour", body(n))
		}
	}
	usual := func(n int) string { return babble(n) + babble(n+10) + babble(n+20) }
	s.hub("/a", "/b")
	publish(usual)
	s.expect()
	publish(func(int) string { return "<p>We are down for scheduled maintenance.</p>" })
	s.expect()
	if reason := s.expect("failing /")["failing /"].Reason; !strings.Contains(reason, "down for scheduled maintenance") {
		t.Errorf("the reason is %q", reason)
	}
	s.expect()
	publish(usual)
	s.expect("recovered /")

	s.article("/a", "Harbour", "<p>The maintenance yard has closed.</p>")
	s.expect()
	s.expect("changed /a")
}
