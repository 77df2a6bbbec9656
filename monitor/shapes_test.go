package monitor

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

type post struct{ slug, title, lead, category, month string }

// magazine publishes posts, newest first, with their excerpts on the home page and on archives by category, tag and month.
func (s *stage) magazine(posts []post) {
	for path := range s.pages {
		s.put(path, "")
	}
	archives, names, side := map[string]string{}, map[string]string{"/": "Latest"}, ""
	page := func(path, title, body string) {
		s.put(path, "<title>"+title+" – Harbour News</title><header><nav>"+anchor("/", "Home")+"</nav></header><main><h1>"+title+"</h1>"+
			body+"</main><aside><h2>Recent posts</h2><ul>"+side+"</ul></aside>")
	}
	for _, p := range posts[:3] {
		side += "<li>" + anchor("/"+p.slug, p.title)
	}
	for _, p := range posts {
		category, tag, month := "/category/"+p.category, "/tag/"+p.slug, "/2031/"+p.month
		names[category], names[tag], names[month] = "Category: "+p.category, "Tag: "+p.slug, "Month: "+p.month
		filed := "<footer>Filed under " + anchor(category, p.category) + ", " +
			anchor(tag, p.slug) + ", " + anchor(month, p.month) + "</footer>"
		page("/"+p.slug, p.title, "<p>"+p.lead+"</p>"+babble(p.slug)+babble(p.slug+"2")+filed)
		for _, path := range []string{"/", category, tag, month} {
			archives[path] += "<article><h2>" + anchor("/"+p.slug, p.title) + "</h2><p>" + p.lead + "</p>" + filed + "</article>"
		}
	}
	for path, list := range archives {
		page(path, names[path], list)
	}
}

func newMagazine(t *testing.T) (*stage, []post) {
	s := newStage(t)
	posts := []post{
		{"dredging", "Dredging begins", "The channel will be dredged for six weeks, at a cost of £40,000.", "works", "03"},
		{"regatta", "Regatta dates", "Boats of every class race on the first Saturday in June.", "events", "03"},
		{"lights", "New harbour lights", "Solar lamps now mark both ends of the breakwater.", "works", "02"},
		{"supper", "Winter supper", "Tickets for the supper are sold at the office and the chandlery.", "events", "02"},
	}
	s.magazine(posts)
	s.expect()
	return s, posts
}

func TestAPostIsOneItemWhateverArchivesRepeatIt(t *testing.T) {
	t.Run("edited and retitled", func(t *testing.T) {
		s, posts := newMagazine(t)
		posts[0].lead = strings.Replace(posts[0].lead, "40,000", "65,000", 1)
		s.magazine(posts)
		if title := s.expectOne("changed /dredging").Title; title != "Dredging begins" {
			t.Errorf("the title is %q", title)
		}
		posts[1].title = "Regatta cancelled"
		s.magazine(posts)
		s.expect("changed /regatta")
	})
	t.Run("published and withdrawn", func(t *testing.T) {
		s, posts := newMagazine(t)
		seal := post{"seal", "A seal visits", "A grey seal has taken to the slipway.", "wildlife", "04"}
		s.magazine(append([]post{seal}, posts...))
		s.expect("new /seal")
		s.magazine(posts)
		s.expect()
		s.expect("removed /seal")
		s.expect()
	})
	t.Run("but an archive's own words are news", func(t *testing.T) {
		s, posts := newMagazine(t)
		posts[0].lead = strings.Replace(posts[0].lead, "40,000", "65,000", 1)
		s.magazine(posts)
		s.replace("/", "£65,000.", "£65,000. The harbour is closed to all boats meanwhile.")
		s.replace("/category/events", "first Saturday", "last Sunday")
		s.expect("changed /dredging", "changed /", "changed /category/events")
	})
}

func TestEntriesThatAreNoEchoes(t *testing.T) {
	s := newStage(t)
	list := func(names ...string) {
		items := ""
		for _, name := range names {
			items += "<li>" + anchor("/"+name, "All about "+name)
		}
		s.article("/list", "Approved goods", babble("list"), "<ul>", items, "</ul>")
	}
	names := []string{"rope", "paint", "flares", "oars"}
	for _, name := range names {
		s.article("/"+name, "All about "+name, babble(name), "<p>It costs $5.</p>")
	}
	s.article("/recalls", "Recalls", babble("recalls"), "<ul></ul>")
	s.hub("/list", "/recalls", "/paint")
	list(names...)
	s.expect()

	list("rope", "flares", "oars")
	s.expectEdits("changed /list", "All about paint →")

	s.replace("/flares", "$5", "$6")
	s.expect("changed /flares")
	s.replace("/recalls", "<ul>", "<ul><li>"+anchor("/flares", "All about flares"))
	s.expect("changed /recalls")
}

// wiki serves articles with the views that wikis give each of them, below a root that redirects.
func (s *stage) wiki(articles map[string]string, revision int) {
	names, index := slices.Sorted(maps.Keys(articles)), ""
	for _, name := range names {
		index += "<li>" + anchor("/wiki/"+name, name)
	}
	articles = maps.Clone(articles)
	articles["Main_Page"] = babble("main") + "<ul>" + index + "</ul>"
	for name, body := range articles {
		view := "/index.php?title=" + name
		tools := anchor("/wiki/Main_Page", "Main page") + anchor("/wiki/Special:Random", "Random page") + anchor("/lucky", "Surprise me") +
			anchor(view+"&action=history", "History") + anchor(view+"&action=edit", "Edit") + anchor(view+"&printable=yes", "Print") +
			anchor(fmt.Sprint(view, "&oldid=", revision), "Permanent link") +
			anchor(fmt.Sprint(view, "&diff=prev&oldid=", revision), "Last edit")
		s.put("/wiki/"+name, "<title>"+name+" - OpsWiki</title><nav>"+tools+"</nav><main><h1>"+name+
			`</h1><a href="#nav">Jump to navigation</a>`+body+"</main>")
	}
	s.put("/", "→ /wiki/Main_Page")
	random := func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/wiki/"+names[int(s.served.Add(1))%len(names)], http.StatusFound)
	}
	s.handle("/wiki/Special:Random", random)
	s.handle("/lucky", random)
	s.handle("*", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/index.php" {
			http.NotFound(w, r)
			return
		}
		writeHTML(w, "<h1>A view</h1>"+babble(fmt.Sprint(r.URL, revision)))
	})
}

func TestWiki(t *testing.T) {
	s := newStage(t)
	s.site.Connections = 1
	articles := map[string]string{}
	for _, name := range []string{"Billing", "Gateway", "Mailer", "Search", "Storage"} {
		articles[name] = babble(name) + babble(name+"2") + "<p>It times out after 30 seconds.</p>"
	}
	s.wiki(articles, 1)
	s.quiet(3)
	if s.lastPass().Pages != 6 || s.count("GET /index.php") > 0 {
		t.Errorf("it watches %d pages, with %q", s.lastPass().Pages, s.requests)
	}

	articles["Mailer"] = strings.Replace(articles["Mailer"], "30", "5", 1)
	s.wiki(articles, 2)
	s.expectEdits("changed /wiki/Mailer", "It times out after 30 seconds. → It times out after 5 seconds.")

	articles["Paging"] = "<p>Ann is on call this week.</p>" + babble("paging")
	s.wiki(articles, 3)
	if page := s.expectOne("new /wiki/Paging"); page.Title != "Paging" || strings.Contains(editsOf(page), "Jump to") {
		t.Errorf("the new page is shown as %q: %s", page.Title, editsOf(page))
	}

	// The old name serves the article under its new one, with no redirect.
	articles["Finder"] = articles["Search"]
	delete(articles, "Search")
	s.wiki(articles, 4)
	s.replace("/wiki/Finder", "<title>", `<link rel="canonical" href="/wiki/Finder"><title>`)
	s.put("/wiki/Search", strings.Replace(s.pages["/wiki/Finder"], "</h1>", "</h1><div>(Redirected from Search)</div>", 1))
	s.expect("moved /wiki/Search /wiki/Finder")

	delete(articles, "Storage")
	s.wiki(articles, 5)
	s.put("/wiki/Storage", "")
	s.expect()
	s.expect("removed /wiki/Storage")
}

type listedFile struct {
	body string
	day  int
}

// folder serves files below a listing such as nginx makes.
func (s *stage) folder(files map[string]listedFile) {
	s.mu.Lock()
	clear(s.handlers)
	s.mu.Unlock()
	rows := ""
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file := files[name]
		date := time.Date(2020, 3, file.day, 10, 0, 0, 0, time.UTC)
		rows += fmt.Sprintf("%s          %s      %d\n", anchor(name, name), date.Format("02-Jan-2006 15:04"), len(file.body))
		s.handle("/"+name, func(w http.ResponseWriter, r *http.Request) {
			http.ServeContent(w, r, name, date, strings.NewReader(file.body))
		})
	}
	s.put("/", `<title>Index of /</title><h1>Index of /</h1><hr><pre><a href="../">../</a>`+"\n"+rows+"</pre><hr>")
}

func TestFolderListing(t *testing.T) {
	s := newStage(t)
	const zip = "PK\x03\x04"
	files := map[string]listedFile{"notes.txt": {"Version one is out.", 1}, "tool-1.zip": {zip + "one", 1}, "maps.zip": {zip + "two", 2}}
	s.folder(files)
	s.expect()

	files["tool-2.zip"] = listedFile{zip + "three", 3}
	s.folder(files)
	s.expect("new /tool-2.zip")

	files["notes.txt"] = listedFile{"Version two is out, at last.", 4}
	s.folder(files)
	s.expect("changed /notes.txt")

	// One size and date do not make one file.
	delete(files, "maps.zip")
	files["sounds.zip"] = listedFile{zip + "six", 2}
	s.folder(files)
	s.expect("new /sounds.zip")
	s.expect("removed /maps.zip")
}

func TestASitewideEditThatTakesSeveralPassesToFindIsToldOnce(t *testing.T) {
	s := newStage(t)
	publish := func(notice string) { s.topics(30, func(int) string { return notice }) }
	publish("")
	s.expect()
	s.configure(func(site *Site) { site.Budget = 40 })
	publish("<p>Boil all tap water.</p>")
	s.replace("/t29", "<main>", "<main><p>This berth is free.</p>")
	var told []string
	for range 5 {
		_, changes := s.pass()
		for _, change := range changes {
			told = append(told, fmt.Sprint(change.Kind, " ", editsOf(change)))
		}
	}
	slices.Sort(told)
	if want := []string{"changed → This berth is free.", "sitewide → Boil all tap water."}; !slices.Equal(told, want) {
		t.Errorf("five passes told %q", told)
	}

	// When it goes and comes again, that is news each time.
	s.configure(func(site *Site) { site.Budget = 0 })
	for _, notice := range []string{"", "<p>Boil all tap water.</p>"} {
		publish(notice)
		s.replace("/t29", "<main>", "<main><p>This berth is free.</p>")
		s.expect("sitewide 30")
	}
}

func TestAThemeSwitchIsOneNotice(t *testing.T) {
	themes := []string{
		`<header class="top"><nav class="menu">%s</nav></header>` +
			`<main class="site"><h1 class="entry">Topic %d</h1><div class="entry-content">%s</div>` +
			`<p class="meta">Published by the clerk</p></main><footer class="foot">Proudly made with Quill</footer>`,
		`<div class="wp-blocks"><header class="part"><nav class="block-nav">%s</nav></header>` +
			`<main class="group"><h1 class="block-title">Topic %d</h1>` +
			`<section class="flow">%s</section><div class="byline"><span>Posted</span> <span>in</span> <span>General</span></div>` +
			`<h2 class="reply">Leave a reply</h2></main></div>`,
	}
	for name, fee := range map[string]string{"alone": "$5", "with an edit": "$6"} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			publish := func(theme, fee string) {
				menu := ""
				for n := range 14 {
					menu += anchor(fmt.Sprint("/t", n), fmt.Sprint("Topic ", n))
				}
				for n := range 14 {
					own := map[int]string{5: "<p>The fee is " + fee + ".</p>"}[n]
					s.put(fmt.Sprint("/t", n), fmt.Sprintf(theme, menu, n, babble(n)+babble(n+100)+own))
				}
				s.put("/", fmt.Sprintf(theme, menu, 99, babble("home")))
			}
			publish(themes[0], "$5")
			s.expect()
			publish(themes[1], fee)
			names, changes := s.pass()
			shown := editsOf(changes["notice /"]) + editsOf(changes["changed /t5"])
			names = slices.DeleteFunc(names, func(name string) bool { return name == "changed /t5" && fee != "$5" })
			if !slices.Equal(names, []string{"notice /"}) || strings.Contains(shown, "The fee is $6.") != (fee == "$6") {
				t.Errorf("the pass reported %q, showing %q", names, shown)
			}
			s.replace("/t5", "The fee", "The toll")
			s.expect("changed /t5")
		})
	}
}

func TestAWantedPageThatIsWrittenIsNew(t *testing.T) {
	for name, link := range map[string]string{
		"the link stays":           `<a href="/page?id=runbook">runbook</a>`,
		"the link said nofollow":   `<a href="/page?id=runbook"{ rel="nofollow" class="missing"|}>runbook</a>`,
		"the link led to the form": `<a href="/page?id=runbook{&action=edit&redlink=1|}">runbook</a>`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			s.hub("/billing")
			s.article("/billing", "Billing", babble(1), "<p>See also the ", side(link, 1), ".</p>")
			s.quiet(2)
			s.article("/billing", "Billing", babble(1), "<p>See also the ", side(link, 2), ".</p>")
			s.article("/page?id=runbook", "Runbook", babble(2))
			s.expect("new /page?id=runbook")
		})
	}
}

func TestAWikiThatAnswersForADeletedPageHasRemovedIt(t *testing.T) {
	s := newStage(t)
	page := func(robots, heading, text string) string {
		return `<meta name="robots" content="` + robots + `"><title>Wiki</title><main><h1>` + heading + "</h1><p>" + text + "</p></main>"
	}
	s.file("*", "text/html", page("noindex,follow", "Tämä sivu puuttuu vielä", "Seurasit linkkiä sivulle, jota ei ole vielä kirjoitettu."))
	s.topics(3, func(n int) string { return babble(n+10) + babble(n+20) })
	s.expect()
	s.put("/t0", page("noindex,follow", "Tämä sivu on poistettu", "Seurasit linkkiä sivulle, jota ei enää ole. Katso vanhat versiot."))
	s.put("/t1", page("noindex,nofollow", "Tämä sivu on lyhennetty", "Seurasit linkkiä sivulle, jota ei enää päivitetä."))
	s.expect()
	s.expect("changed /t1", "removed /t0")
}

func TestANoticeIsFoundThoughAWikiDatesOnlyItsArticles(t *testing.T) {
	s := newStage(t)
	var notice atomic.Value
	notice.Store("")
	for _, path := range []string{"/", "/a", "/b"} {
		s.handle(path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Cache-Control", "private, must-revalidate, max-age=0")
			page := fmt.Sprint("<header>", notice.Load(), "</header><main>", babble(path), anchor("/a", "A"), anchor("/b", "B"), "</main>")
			http.ServeContent(w, r, "page.html", time.Unix(1e9, 0), strings.NewReader(page))
		})
	}
	s.quiet(2)
	if got := s.lastPass().NotModified; got != 2 {
		t.Errorf("%d pages were not downloaded, want all but the start page", got)
	}
	notice.Store("<p>Do not drink the tap water.</p>")
	if _, changes := s.pass(); len(changes) != 1 || !strings.Contains(fmt.Sprint(changes), "tap water") {
		t.Errorf("the notice is told as %v", changes)
	}
}

func TestAnUnwrittenPageBehindANofollowLinkIsNewOnceWritten(t *testing.T) {
	s := newStage(t)
	s.hub("/wiki?id=fees")
	s.article("/wiki?id=fees", "Fees", babble("fees"), `<a rel="nofollow" href="/wiki?id=dues">Dues</a> <a rel="nofollow" href="/wiki?mark=1">Mark</a>`)
	s.put("/wiki?id=dues", `<meta name="robots" content="noindex"><h1>Nobody has written this</h1>`)
	s.expect()
	s.article("/wiki?id=dues", "Dues", babble("dues"))
	s.expect("new /wiki?id=dues")
	if s.count("GET /wiki?mark") > 0 {
		t.Error("a link with another parameter was followed")
	}
}
