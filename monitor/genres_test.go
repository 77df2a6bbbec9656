package monitor

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"whatsnew/monitor/noise"
)

// blog publishes posts, newest first, three to a page, with tag pages and a sidebar that no markup declares.
func (s *stage) blog(posts ...int) {
	slices.Reverse(posts)
	tagOf := func(n int) string { return []string{"boats", "tides", "knots"}[n%2+n/10*(2-n%2)] }
	tagged := map[string][]int{}
	for _, n := range posts {
		tagged[tagOf(n)] = append(tagged[tagOf(n)], n)
	}
	side := "<div><h3>Recent posts</h3><ul>"
	for _, n := range posts[:3] {
		side += "<li>" + anchor(fmt.Sprint("/post/", n), fmt.Sprint("Log ", n))
	}
	side += "</ul><h3>Tags</h3><ul>"
	for _, tag := range []string{"boats", "knots", "tides"} {
		if len(tagged[tag]) > 0 {
			side += fmt.Sprintf("<li>%s (%d)", anchor("/tag/"+tag, tag), len(tagged[tag]))
		}
	}
	put := func(path, title, body string) {
		s.put(path, "<title>"+title+"</title><div><h1>"+title+"</h1>"+body+"</div>"+side+"</ul></div>")
	}
	teasers := func(posts []int) (list string) {
		for _, n := range posts {
			path := fmt.Sprint("/post/", n)
			list += fmt.Sprintf("<div><h2>%s</h2><p>%d March 2031 by Ann</p>%s<p>%s</p></div>", anchor(path, fmt.Sprint("Log ", n)), 1+n/2, babble(n), anchor(path, "Read more"))
		}
		return list
	}
	for i, n := range posts {
		steps := ""
		if i > 0 {
			steps = "<p>Next: " + anchor(fmt.Sprint("/post/", posts[i-1]), "Newer log") + "</p>"
		}
		put(fmt.Sprint("/post/", n), fmt.Sprint("Log ", n), babble(n)+babble(-n-1)+steps)
	}
	for tag, list := range tagged {
		put("/tag/"+tag, "Tagged "+tag, fmt.Sprintf("<p>%d posts</p>", len(list))+teasers(list))
	}
	pages := slices.Collect(slices.Chunk(posts, 3))
	for i, page := range pages {
		path, body := fmt.Sprint("/page/", i+1), teasers(page)+fmt.Sprintf("<p>Page %d of %d</p>", i+1, len(pages))
		if i == 0 {
			path = "/"
		}
		if i+1 < len(pages) {
			body += "<p>" + anchor(fmt.Sprint("/page/", i+2), "Older posts") + "</p>"
		}
		put(path, "Logbook", body)
	}
}

// tick lets five minutes go by, and returns the time as a page would show it.
func (s *stage) tick(layout string) string {
	s.advance(5 * time.Minute)
	return s.now().UTC().Format(layout)
}

func TestBlog(t *testing.T) {
	s := newStage(t)
	s.blog(1, 2, 3, 4, 5, 6, 7, 8)
	s.expect()

	s.blog(1, 2, 3, 4, 5, 6, 7, 8, 9)
	post := s.expect("new /post/9")["new /post/9"]
	if post.Title != "Log 9" || !strings.Contains(babble(9), post.Edits[1].New) {
		t.Errorf("the new post is shown as %q: %s", post.Title, editsOf(post))
	}
	s.contains("the second page's reason", s.minor("/page/2"), noise.Slid)

	s.blog(1, 2, 3, 4, 5, 6, 7, 8, 9, 10) // with a fourth page and a new tag
	s.expect("new /post/10")

	s.blog(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)
	s.replace("/", "<h1>Logbook</h1>", "<h1>Logbook</h1><p>This log ends in May.</p>")
	if home := s.expect("new /post/11", "changed /")["changed /"]; editsOf(home) != "→ This log ends in May." {
		t.Errorf("the home page shows %q", editsOf(home))
	}
	s.replace("/", "ends in May", "goes on")
	s.expect("changed /")

	s.blog(1, 2, 3, 4, 5, 6, 7, 8, 10, 11)
	s.replace("/", "<h1>Logbook</h1>", "<h1>Logbook</h1><p>This log goes on.</p>")
	s.put("/post/9", "")
	s.expect()
	s.expect("removed /post/9")
}

func TestRedesign(t *testing.T) {
	s := newStage(t)
	publish := func(template string, fee int) {
		menu := ""
		for n := range 12 {
			menu += "<li>" + anchor(fmt.Sprint("/t", n), fmt.Sprint("Topic ", n))
		}
		for n := range 13 {
			path, own := fmt.Sprint("/t", n), ""
			switch n {
			case 12:
				path = "/"
			case 5:
				own = fmt.Sprintf("<p>The fee is $%d.</p>", fee)
			}
			s.put(path, fmt.Sprintf(template, menu, n, babble(n), strings.Trim(babble(-n-1), "<p/>")+"x", own))
		}
	}
	publish(`<title>Harbour</title><table><tr><td><b>Menu</b><ul>%s</ul><td><h1>Topic %d</h1>%s%s<br>Call us.<br>Or write.%s</table><hr>© 1999 Harbour`, 30)
	s.expect()
	publish(`<title>The harbour</title><header><a href="/">Harbour</a><nav><ul>%s</ul></nav></header><main><article><h1>Topic %d</h1>%s<p>%s</p>`+
		`<p>Call us. Or write.</p>%s</article></main><footer><p>Made by Quayside</p>© 2031 Harbour</footer><div><p>We use cookies.</p><button>Accept</button></div>`, 35)
	s.expectEdits("changed /t5", "The fee is $30. → The fee is $35.")
}

func TestShop(t *testing.T) {
	s := newStage(t)
	prices, stock, visit := map[string]int{"rope": 5, "paint": 12, "lamp": 30}, map[string]string{}, 0
	publish := func(goods ...string) {
		visit++
		card := func(name string) string {
			return fmt.Sprintf(`<li class="product"><a href="/%s"><h2>Best %[1]s</h2><span>$%d</span></a><button>Add to cart</button></li>`, name, prices[name])
		}
		header, list := fmt.Sprintf(`<header><a href="/">Chandlers</a><p>Offer ends in 02:%02d:44</p></header>`, 60-visit), ""
		for i, name := range goods {
			list += card(name)
			s.put("/"+name, header+fmt.Sprintf(`<main><h1>Best %s</h1><aside><p>$%d</p><p>%s</p><p>%d people are viewing this</p></aside>%s`+
				`<section class="related products"><h2>You may also like</h2><ul>%s</ul></section></main>`,
				name, prices[name], stock[name], visit+2, babble(name), card(goods[(i+1+visit%2)%len(goods)])))
		}
		s.put("/", header+fmt.Sprintf("<main><h1>Shop</h1><p>Showing all %d results</p><ul>%s</ul></main>", len(goods), list))
	}
	publish("rope", "paint", "lamp")
	s.expect()
	publish("lamp", "rope", "paint")
	s.expect()

	stock["paint"] = "Sold out"
	publish("lamp", "rope", "paint")
	s.expectEdits("changed /paint", "→ Sold out")

	prices["rope"] = 6
	publish("rope", "lamp", "paint")
	s.expectEdits("changed /rope", "$5 → $6")

	prices["oar"] = 40
	publish("oar", "rope", "lamp", "paint")
	s.expect("new /oar")
}

func TestNewsFrontPage(t *testing.T) {
	s := newStage(t)
	minute := 0
	publish := func(stories ...string) {
		minute += 5
		list, popular := "", ""
		for i, name := range stories {
			s.article("/"+name, "All about "+name, fmt.Sprintf("<p>%d minutes ago · %d views</p>", minute, minute*7), babble(name))
			list += fmt.Sprintf("<article><h2>%s</h2>%s<time>%d minutes ago</time></article>", anchor("/"+name, "All about "+name), babble(name), minute+i)
			other := stories[(i+minute)%len(stories)]
			popular += "<li>" + anchor("/"+other, "All about "+other)
		}
		s.put("/", fmt.Sprintf(`<header><a href="/">The Bugle</a><p>%s</p></header><main><h1>Today</h1>%s`+
			`<div class="ad">Offer %d</div><section><h2>Most read</h2><ol>%s</ol></section></main>`,
			s.tick("Monday 2 January, 15:04"), list, minute, popular))
	}
	publish("storm", "regatta", "dredger")
	s.expect()
	publish("regatta", "storm", "dredger")
	s.expect()
	publish("whale", "regatta", "storm")
	s.expect("new /whale")
	s.replace("/", "All about storm</a></h2>", "Storm: two boats lost</a></h2>")
	s.expectEdits("changed /", "All about storm → Storm: two boats lost")
}

func TestStatusPage(t *testing.T) {
	s := newStage(t)
	second := 0
	publish := func(api, mail string) {
		second++
		s.article("/", "Status", fmt.Sprintf(`<p>Last checked %s UTC</p><div><div><span>API</span><div>%s</div></div><div><span>Mail</span><div>%s</div></div></div>`+
			`<p>Refreshed %d seconds ago</p>`, s.tick(time.DateTime), api, mail, second))
	}
	publish("Operational", "Operational")
	s.expect()
	for range 2 {
		publish("Operational", "Operational")
		s.expect()
		publish("Down", "Operational")
		s.expectEdits("changed /", "Operational → Down")
		publish("Operational", "Down")
		s.expect("changed /")
		publish("Operational", "Operational")
		s.expectEdits("changed /", "Down → Operational")
	}
}

func TestForum(t *testing.T) {
	s := newStage(t)
	replies, visit := map[string]int{"anchors": 1, "flags": 2}, 0
	publish := func(topics ...string) {
		visit++
		rows := ""
		for _, name := range topics {
			posts := ""
			for n := range replies[name] + 1 {
				posts += fmt.Sprintf("<div><p>Ann wrote %d hours ago</p>%s</div>", visit+n+1, babble(fmt.Sprint(name, n)))
			}
			s.article("/"+name, "On "+name, posts)
			rows += fmt.Sprintf("<tr><td>%s<td>%d<td>%d<td>%d hours ago", anchor("/"+name, "On "+name), replies[name], visit*13, visit+1)
		}
		s.article("/", "Forum", "<table><tr><th>Topic<th>Replies<th>Views<th>Last post"+rows+"</table>",
			fmt.Sprintf("<p>In total there are %d users online</p><p>It is currently %s</p>", visit, s.tick("Mon Jan 2, 2006 3:04 pm")))
	}
	publish("anchors", "flags")
	s.expect()
	publish("flags", "anchors")
	s.expect()
	publish("sails", "flags", "anchors")
	s.expect("new /sails")
	replies["anchors"]++
	publish("anchors", "sails", "flags")
	if topic := s.expectOne("changed /anchors"); !strings.Contains(editsOf(topic), babble("anchors2")[3:50]) {
		t.Errorf("the reply is shown as %q", editsOf(topic))
	}
}

func TestChangelog(t *testing.T) {
	s := newStage(t)
	release := func(version, note string) string {
		return fmt.Sprintf(`<h2>%s</h2><ul><li>%s</li><li>Bug fixes</li></ul><p><a href="https://files.example/tool-%[1]s.zip">Download</a></p>`, version, note)
	}
	old := release("1.1", "Faster") + release("1.0", "First")
	s.article("/", "Changes", old)
	s.expect()
	s.article("/", "Changes", release("1.2", "Faster"), old)
	s.expectEdits("changed /", "→ 1.2; → Faster; → Bug fixes; → Download")

	// An entry that links to a new page and says more than it is no mere listing.
	s.article("/upgrading", "Upgrading", babble("upgrading"))
	s.replace("/", "<li>First</li>", "<li>First</li><li>"+anchor("/upgrading", "Upgrading")+" is urgent: older versions lose all their data at the turn of the year</li>")
	s.expect("changed /", "new /upgrading")
}

func TestTableLayoutOfTheNineties(t *testing.T) {
	s := newStage(t)
	publish := func(visitor int, link, meeting string) {
		s.put("/", fmt.Sprintf(`<HTML><BODY BGCOLOR=white><CENTER><FONT SIZE=6>Model Boat Club</FONT></CENTER><TABLE><TR><TD WIDTH=120><FONT FACE=Arial>
			<A HREF="http://a.example/">Home</A><BR><A HREF="http://a.example/b">Boats</A><BR><A HREF="http://a.example/%s">%[1]s</A><BR><A HREF="http://a.example/g">Guestbook</A>
			<TD><FONT FACE=Arial><B>Welcome!</B>%s<P>We meet on %s.%s</TABLE><HR><CENTER>You are visitor number %06d<BR>Copyright %d Model Boat Club`,
			link, babble(1), meeting, babble(2), visitor, 1990+visitor))
	}
	publish(1, "Links", "Monday")
	s.expect()
	publish(2, "Webring", "Monday")
	s.expect()
	publish(3, "Webring", "Friday")
	s.expectEdits("changed /", "We meet on Monday. → We meet on Friday.")
}
