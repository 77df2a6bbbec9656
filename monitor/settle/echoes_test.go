package settle

import (
	"strings"
	"testing"

	"whatsnew/monitor/scope"
)

func TestEchoes(t *testing.T) {
	site := blog("cba").with("/tag/quay", page("Quay", teasers("ba")))
	withD := site.with("/d", post('d'), "/", page("News", teasers("dcba")))
	home := func(p pages, old, now string) pages { return p.with("/", strings.Replace(p["/"], old, now, 1)) }
	folder := func(rows string) string {
		return "<title>Index of /f</title><h1>Index of /f</h1><pre>" + rows + "</pre>"
	}
	const oldFile = `<a href="/f/a.pdf">a.pdf</a> 01-Mar-2031 09:00 1200` + "\n"
	files := pages{"/f/": folder(oldFile), "/f/a.pdf": "Fees are low."}
	sitting := pages{"/": page("Sittings", `<ul><li><a href="/Council">Council</a> 11 March 2031 09:00</ul>`),
		"/Council": post('c')}
	mention := site.with("/about", page("About",
		`<p>We are proud of <a href="/a">our sale</a>, which is held every year on the quay.</p>`))
	run(t, map[string]scenario{
		"a new post": {before: site, after: withD, want: "new /d"},
		"a new post whose teaser says more": {
			before: site, after: home(withD, "their moorings.", "their moorings. Only three places remain."),
			want: "changed /, new /d", shows: "three places",
		},
		"a new post, and an edit of the listing's own": {
			before: site, after: home(withD, "</h1>", "</h1><p>The office is shut.</p>"), want: "changed /, new /d",
			shows: "office is shut",
		},
		"a warning in the header that links to a new post": {
			before: site,
			after: home(withD, "<header>", `<header><div role="alert"><a href="/d">Stay out of the water</a></div>`).
				with("/d", strings.Replace(post('d'), "<header>", "<header><p>Stay out of the water</p>", 1)),
			want: "changed /, new /d", shows: "Stay out",
		},
		"a new post, under strict":  {before: site, after: withD, site: Site{Strict: true}, want: "changed /, new /d"},
		"a teaser of no known page": {before: site, after: withD.with("/d", ""), want: "changed /", shows: "Dredging"},
		"a teaser of an old page":   {before: site.with("/d", post('d')), after: withD, want: "changed /", shows: "Dredging"},
		"a teaser of a post that was told of late": {
			before: site.with("/d", post('d')), after: withD,
			site: Site{Reported: map[uint64]Kind{scope.Key(origin + "/d"): New}},
		},
		"a recall that links to such a post": {
			before: site, after: home(site, "</h1>",
				`</h1><ul><li><a href="/a">Anchors for sale</a>: recalled, as they may snap</ul>`),
			site: Site{Reported: map[uint64]Kind{scope.Key(origin + "/a"): New}}, want: "changed /", shows: "recalled",
		},

		"an edited first paragraph": {
			before: site, after: site.replacing("Saturday", "Sunday"), want: "changed /a", shows: "Sunday",
		},
		"an edited title": {
			before: site, after: site.replacing("Anchors for sale", "Anchors at auction"), want: "changed /a",
			shows: "auction",
		},
		"a teaser edited by itself": {
			before: site, after: home(site, "Saturday", "Sunday"), want: "changed /", shows: "Sunday",
		},
		"a teaser edited otherwise than its post": {
			before: site, after: home(site.replacing("Saturday", "Sunday"), "Sunday", "Friday"),
			want: "changed /, changed /a", shows: "Friday",
		},
		"a teaser whose count differs from its post's": {
			before: site, after: home(site.replacing("Twelve", "15"), "15", "51"), want: "changed /, changed /a",
			shows: "51",
		},

		"a removed post": {before: withD, after: site, want: "removed /d"},
		"a post that is unlisted": {
			before: site, after: site.with("/", page("News", teasers("ca"))), want: "changed /", shows: "Buoys",
		},

		"an archive page that comes with a post": {
			before: site, after: withD.with("/tag/mud", page("Mud", teasers("d"))), want: "new /d",
		},
		"an archive page that goes with a post": {
			before: withD.with("/tag/mud", page("Mud", teasers("d"))), after: site, want: "removed /d",
		},
		"a list of old posts": {before: site, after: site.with("/best", page("Best", teasers("ca"))), want: "new /best"},
		"a page with a text of its own that lists the new post": {
			before: site, after: withD.with("/guide",
				page("Guide", "<p>"+posts['e'][1]+posts['f'][1]+"</p>"+teasers("d"))), want: "new /d, new /guide",
		},

		"a count of posts": {
			before: home(site, "</h1>", "</h1><p>3 posts</p>"), after: home(withD, "</h1>", "</h1><p>4 posts</p>"),
			want: "new /d",
		},
		"a count of something else": {
			before: home(site, "</h1>", "</h1><p>3 berths free</p>"),
			after:  home(withD, "</h1>", "</h1><p>4 berths free</p>"),
			want:   "changed /, new /d", shows: "4 berths",
		},

		"a folder's row for a new file": {
			before: files, after: files.with("/f/",
				folder(oldFile+`<a href="/f/b.pdf">b.pdf</a> 04-Mar-2031 11:00 900`), "/f/b.pdf", "Dues."),
			want: "new /f/b.pdf",
		},
		"a folder's row for an edited file": {
			before: files, after: files.replacing("01-Mar-2031 09:00 1200", "04-Mar-2031 11:00 1300", "low", "high"),
			want: "changed /f/a.pdf",
		},
		"a folder's row alone": {before: files, after: files.replacing("1200", "1300"), want: "changed /f/"},

		"a folder's row for a file that is checked later": {
			before: files, after: files.replacing("01-Mar-2031 09:00 1200", "04-Mar-2031 11:00 1300"),
		},
		"a folder's row for a file that is not watched": {
			before: files.with("/f/a.pdf", ""),
			after:  files.with("/f/a.pdf", "").replacing("01-Mar-2031 09:00 1200", "04-Mar-2031 11:00 1300"),
			want:   "changed /f/",
		},
		"a sitting that is put off, beside its agenda": {
			before: sitting, after: sitting.replacing("11 March 2031 09:00", "18 March 2031 09:00"), want: "changed /",
			shows: "18 March",
		},

		"a post that is emptied, and a stock line for its excerpt": {
			before: site, after: site.replacing(posts['a'][1], "There is no excerpt.").with("/a",
				page(posts['a'][0], "")), want: "changed /a",
		},
		"a stock line for a post that is whole": {
			before: site, after: home(site, posts['a'][1], "There is no excerpt."), want: "changed /", shows: "no excerpt",
		},

		"links that follow a move": {
			before: mention, after: mention.replacing(`"/a"`, `"/sale"`).with("/a", "→/sale", "/sale", post('a')),
			want: "moved /a to /sale",
		},
		"a link that is repointed to a new page": {
			before: mention, after: mention.with("/about", strings.Replace(mention["/about"], `"/a"`, `"/d"`, 1), "/d",
				post('d')),
			want: "changed /about, new /d",
		},
	})
}

func TestTheLinkToANewFileNamesItUnlessItSaysMore(t *testing.T) {
	listing := func(entry string) string { return page("Papers", `<ul><li><a href="/a.pdf">Agenda</a>`+entry+"</ul>") }
	site := pages{"/": listing(""), "/a.pdf": "Item one."}
	result := settled(t, site, site.with("/", listing(`<li><a href="/b.pdf">Minutes of March</a>`), "/b.pdf",
		"Agreed."), Site{})
	if items, _ := itemsOf(result); items != "new /b.pdf" || result.Items[0].Title != "Minutes of March" {
		t.Errorf("got %+v", result.Items)
	}
	const remark = `<li><a href="/b.pdf">Minutes of March</a> were withdrawn by the chair, as the vote on mooring fees had been miscounted`
	result = settled(t, site, site.with("/", listing(remark), "/b.pdf", "Agreed."), Site{})
	if items, edits := itemsOf(result); items != "changed /, new /b.pdf" || !strings.Contains(edits, "miscounted") {
		t.Errorf("got %q, with the edits\n%s", items, edits)
	}
}

func TestSlides(t *testing.T) {
	site := blog("fedcba").with("/", page("News", teasers("fed")), "/page/2/", page("Older news", teasers("cba")))
	withG := func(home string) pages { return site.with("/g", post('g'), "/", page("News", teasers(home))) }
	grants := blog("dcba").with("/open", page("Open", teasers("dcb")), "/closed", page("Closed", teasers("a")))
	numbered := func(secondTitle, first, second string) pages {
		return blog("fedcba").with("/", "", "/news/", page("News", teasers(first)), "/news/2/",
			page(secondTitle, teasers(second)))
	}
	sections := func(open, closed string) pages {
		return blog("dcba").with("/", page("Grants",
			"<h2>Open</h2><div>"+teasers(open)+"</div><h2>Closed</h2><div>"+teasers(closed)+"</div>"))
	}
	run(t, map[string]scenario{
		"off the end of the list": {before: site, after: withG("gfe"), want: "new /g"},
		"on to the next page": {
			before: site, after: withG("gfe").with("/page/2/", page("Older news", teasers("dcb"))), want: "new /g",
		},
		"on to a page that is new": {
			before: site, after: withG("gfe").with("/page/3/", page("Oldest news", teasers("a"))), want: "new /g",
		},
		"back, when a post goes": {
			before: site, after: site.with("/e", "", "/", page("News", teasers("fdc")), "/page/2/",
				page("Older news", teasers("ba"))), want: "removed /e",
		},
		"on to a page that only its number and title show to be the next": {
			before: numbered("News", "fed", "cba"), after: numbered("News", "gfe", "dcb").with("/g", post('g')),
			want: "new /g",
		},
		"on to a numbered page with a title of its own": {
			before: numbered("Closed", "fed", "cba"), after: numbered("Closed", "gfe", "dcba").with("/g", post('g')),
			want: "new /g, changed /news/, changed /news/2/", shows: "Dredging",
		},
		"out of the middle": {before: site, after: withG("gfd"), want: "changed /, new /g", shows: "Eels"},
		"off the end, with no push": {
			before: site, after: site.with("/", page("News", teasers("fe"))), want: "changed /", shows: "Dredging",
		},
		"out of a later page's middle": {
			before: site, after: site.with("/page/2/", page("Older news", teasers("ca"))), want: "changed /page/2/",
		},
		"more go than were pushed": {
			before: site.with("/", page("News", teasers("fedc"))), after: withG("gfe"), want: "changed /, new /g",
			shows: "Dredging",
		},
		"from the open list to the closed one": {
			before: grants, after: grants.with("/g", post('g'), "/open", page("Open", teasers("gdc")), "/closed",
				page("Closed", teasers("ba"))),
			want: "changed /closed, new /g, changed /open", shows: "Buoys",
		},
		"to another heading": {
			before: sections("dcb", "a"), after: sections("gdc", "ba").with("/g", post('g')), want: "changed /, new /g",
			shows: "Buoys",
		},
	})
}
