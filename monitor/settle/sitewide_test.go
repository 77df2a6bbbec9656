package settle

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// editedOn returns the site with a text replaced on some of its numbered pages.
func (p pages) editedOn(from, to int, old, now string) pages {
	for n := from; n < to; n++ {
		path := fmt.Sprintf("/%02d", n)
		p = p.with(path, strings.Replace(p[path], old, now, 1))
	}
	return p
}

func changedPages(from, to int) string {
	var items []string
	for n := from; n < to; n++ {
		items = append(items, fmt.Sprintf("changed /%02d", n))
	}
	return strings.Join(items, ", ")
}

func TestSitewide(t *testing.T) {
	site := handbook(12)
	dated := site.replacing("</main>", "<p>Last updated on 1 March 2031</p></main>")
	due := site.replacing("</main>", "<p>Apply by 1 March 2031</p></main>")
	menu := site.replacing("<main>", "<div>", "</main>",
		`</div><div><div><a href="/x">Tides</a></div><div><a href="/y">Knots</a></div></div>`)
	pictured := func(name string) (p pages) {
		p = site
		for n := range len(site) {
			p = p.editedOn(n, n+1, "</h1>", fmt.Sprintf(`</h1><img src="/%d/%s.jpg">`, n, name))
		}
		return p
	}
	run(t, map[string]scenario{
		"one edit on ten pages": {
			before: site, after: site.editedOn(0, 10, "welcome", "banned"), want: "sitewide 10", shows: "banned",
		},
		"on nine": {before: site, after: site.editedOn(0, 9, "welcome", "banned"), want: changedPages(0, 9)},
		"one name in different blocks": {
			before: site, after: site.replacing("Ann Lee", "Bo Chan"), want: "sitewide 12", shows: "Bo Chan",
		},
		"the footers of two pages": {
			before: site, after: site.editedOn(0, 2, "960123", "960999"), want: "sitewide 2", shows: "960999",
		},
		"the footer of one": {
			before: site, after: site.editedOn(0, 1, "960123", "960999"), want: "changed /00", shows: "960999",
		},
		"a notice of two paragraphs": {
			before: site, after: site.replacing("</header>",
				"<p>Boil all tap water.</p><p>Tankers wait at the quay.</p></header>"),
			want: "sitewide 12", shows: "Boil all tap water",
		},
		"a page with an edit of its own besides": {
			before: site, after: site.replacing("welcome", "banned").editedOn(3, 4, "ladders", "stairs"),
			want: "sitewide 12, changed /03", shows: "stairs",
		},
		"a page that makes the edit otherwise": {
			before: site, after: site.editedOn(0, 11, "welcome", "banned").editedOn(11, 12, "welcome", "muzzled"),
			want: "sitewide 11, changed /11", shows: "muzzled",
		},
		"another picture on each page": {before: pictured("old"), after: pictured("new"), want: changedPages(0, 12)},
		"the day of a build":           {before: dated, after: dated.replacing("1 March", "4 March")},
		"one page's date":              {before: dated, after: dated.editedOn(0, 1, "1 March", "4 March"), want: "changed /00"},
		"a deadline on every page": {
			before: due, after: due.replacing("1 March", "4 March"), want: "sitewide 12", shows: "4 March",
		},
		"a menu with no markup": {before: menu, after: menu.replacing("Knots", "Ropes")},
		"a warning in its place": {
			before: menu, after: menu.replacing(`<a href="/y">Knots</a>`, "Do not drink the tap water."),
			want: "sitewide 12", shows: "tap water",
		},
	})
}

func TestAnEditThatSeveralPassesFindIsToldOnce(t *testing.T) {
	for name, c := range map[string]struct {
		old, now string
		alter    func(*Difference)
		want     string
	}{
		"in the footer":  {"960123", "960999", func(*Difference) {}, ""},
		"in the content": {"welcome", "banned", func(*Difference) {}, ""},
		"on a page that was checked since, and lacked it": {
			"welcome", "banned", func(d *Difference) { d.CheckedIn = 3 }, "changed /11",
		},
		"made, undone and made again": {
			"960123", "960999", func(d *Difference) { d.VersionAt = noon.Add(time.Hour) }, "changed /11",
		},
	} {
		site := handbook(12)
		first := settled(t, site, site.editedOn(0, 11, c.old, c.now), Site{})
		differences, next := passOver(t, site, site.editedOn(11, 12, c.old, c.now), Site{Told: first.Told})
		next.Now, next.Pass = noon.Add(2*time.Hour), 4
		c.alter(&differences[0])
		if got, _ := itemsOf(Settle(differences, next)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWhatWasToldIsForgottenInTime(t *testing.T) {
	told := Told{0: {At: noon.AddDate(0, -2, 0)}}
	if kept := told.recent(noon); len(kept) > 0 {
		t.Errorf("after two months: %v", kept)
	}
	for n := range 2000 {
		told[uint64(n)] = Telling{At: noon.Add(-time.Duration(n) * time.Minute)}
	}
	if kept := told.recent(noon); len(kept) != 500 || kept[0].At.IsZero() {
		t.Errorf("%d of 2,000 are kept, and the newest has the time %v", len(kept), kept[0].At)
	}
}

func newTheme(p pages) pages {
	return p.replacing("<main>", `<div class="wrap"><main class="site"><article class="entry">`, "</main>",
		"<p>Filed under Rules</p></article></main></div>")
}

func TestRedesign(t *testing.T) {
	site := handbook(12)
	run(t, map[string]scenario{
		"a theme": {before: site, after: newTheme(site), want: "notice 12"},
		"with a word edited": {
			before: site, after: newTheme(site).editedOn(3, 4, "welcome", "banned"), want: "notice 12", shows: "banned",
		},
		"with a number edited": {
			before: site, after: newTheme(site).editedOn(3, 4, "about part 3", "about part 7"), want: "notice 12",
			shows: "part 7",
		},
		"with a short line added": {
			before: site, after: newTheme(site).editedOn(3, 4, "</h1>", "</h1><p>Repealed</p>"), want: "notice 12",
			shows: "Repealed",
		},
		"with a sentence removed": {
			before: site, after: newTheme(site).editedOn(3, 4, "<p>Dogs are welcome on the quay.</p>", ""),
			want: "notice 12", shows: "Dogs",
		},
		"with a new telephone number": {
			before: site, after: newTheme(site).replacing("960123", "960999"), want: "notice 12", shows: "960999",
		},
		"with a short warning on every page": {
			before: site, after: newTheme(site).replacing("</header>", "<p>Boil all tap water.</p></header>"),
			want: "notice 12", shows: "Boil",
		},
		"with a new page": {before: site, after: newTheme(site.with("/a", post('a'))), want: "notice 12, new /a"},
		"of one page": {
			before: site, after: site.with("/03", newTheme(site)["/03"]), want: "changed /03", shows: "Filed under",
		},
		"under strict": {
			before: site, after: newTheme(site), site: Site{Strict: true}, want: "sitewide 12", shows: "Filed under",
		},
	})
	if _, edits := itemsOf(settled(t, site, newTheme(site), Site{})); edits != "" {
		t.Errorf("the notice of a theme alone shows\n%s", edits)
	}
}

func TestPagesThatShowTheRedesignLaterAreToldOfOnlyForTheirOwnEdits(t *testing.T) {
	first := settled(t, handbook(12), newTheme(handbook(12)), Site{})
	site := handbook(4)
	later := settled(t, site, newTheme(site).editedOn(3, 4, "welcome", "banned"), Site{Told: first.Told})
	if items, edits := itemsOf(later); items != "changed /03" || strings.Count(edits, "\n") != 1 {
		t.Errorf("got %q, with the edits\n%s", items, edits)
	}
}
