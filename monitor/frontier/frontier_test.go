package frontier

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"whatsnew/monitor/robots"
	"whatsnew/monitor/scope"
	"whatsnew/store"
)

const root = "https://example.org/docs/"

var noon = time.Date(2031, time.March, 4, 12, 0, 0, 0, time.UTC)

// A known page is one that an earlier pass has left, named by its address below the root.
type known struct {
	name string
	store.Outline
	store.Check
}

func watched(name string, depth int32) known {
	return known{name, store.Outline{State: store.Watched, Version: 1, Depth: depth},
		store.Check{Pass: 1, CheckedAt: uint32(noon.Unix() - 3600)}}
}

func (k known) with(alter func(*known)) known {
	alter(&k)
	return k
}

// A crawl is a frontier in its second pass, with the names of its pages.
type crawl struct {
	*Frontier
	names map[int]string
}

func newCrawl(maxPages int, pages ...known) *crawl {
	var (
		outlines []store.Outline
		checks   []store.Check
	)
	names := map[int]string{}
	for n, page := range pages {
		page.Key, names[n] = int64(scope.Key(root+page.name)), page.name
		outlines, checks = append(outlines, page.Outline), append(checks, page.Check)
	}
	f := New(NewPages(1, outlines, checks, nil), &Memory{}, &store.Pass{Number: 2, StartedAt: noon}, maxPages)
	f.Bounds = NewBounds(Limits{URL: root, Depth: 3, MaxPages: maxPages}, []string{root}, noon)
	return &crawl{f, names}
}

func (c *crawl) admit(name string, kind LinkKind, parentDepth int32, arrival store.Arrival) {
	if n, admitted := c.Admit(Link{URL: root + name, Kind: kind}, parentDepth, arrival); admitted {
		c.names[n] = name
	}
}

// visitAll visits all that the frontier hands out, and returns their names.
func (c *crawl) visitAll() string {
	var names []string
	for n, found := c.Next(true); found; n, found = c.Next(true) {
		page := store.Page{ID: store.PageID(1, n), Outline: c.Outline(n)}
		page.State, page.Version = store.Watched, 1
		c.Update(page)
		c.Done(n)
		names = append(names, c.names[n])
	}
	return strings.Join(names, " ")
}

func TestWhichLinksAreFollowed(t *testing.T) {
	limits := Limits{URL: root, Depth: 2, Scope: scope.Settings{Exclude: []string{"/docs/old/*"}}}
	bounds := NewBounds(limits, []string{root},
		noon).WithRobots(robots.Parse([]byte("User-agent: *\nDisallow: /docs/private")), 1)
	for _, c := range []struct {
		link        Link
		parentDepth int32
		want        scope.Reason
	}{
		{Link{URL: root + "a", Kind: Plain}, 1, ""},
		{Link{URL: root + "a", Kind: Plain}, 2, scope.TooDeep},
		{Link{URL: root + "a", Kind: Embedded}, 2, ""},
		{Link{URL: root + "a", Kind: Blocked}, 0, scope.NoFollow},
		{Link{URL: root + "a", Kind: PerRequest}, 0, scope.Trap},
		{Link{URL: root + "old/a", Kind: Plain}, 0, scope.Excluded},
		{Link{URL: root + "private", Kind: Plain}, 0, scope.Robots},
		{Link{URL: "https://example.org/files/a.pdf", Kind: Plain}, 0, ""},
		{Link{URL: "https://example.org/feed", Kind: Feed}, 2, ""},
		{Link{URL: "https://example.org/a.jpg", Kind: Picture}, 2, ""},
		{Link{URL: "https://example.com/docs/a", Kind: Plain}, 0, scope.OtherHost},
		{Link{URL: "https://example.com/sitemap.xml", Kind: Sitemap}, 0, scope.OtherHost},
		{Link{URL: "https://example.com/a.jpg", Kind: Picture}, 0, scope.OtherHost},
	} {
		if got := bounds.Refuses(c.link, c.link.Depth(c.parentDepth)); got != c.want {
			t.Errorf("%+v on a page of level %d: %q, want %q", c.link, c.parentDepth, got, c.want)
		}
	}
}

func TestTheOrderOfAPass(t *testing.T) {
	a, b, deep := watched("a", 1), watched("b", 1), watched("deep", 2)
	picture := watched("p.jpg", 1).with(func(k *known) { k.Role = store.RolePicture })
	for name, c := range map[string]struct {
		pages []known
		plan  Plan
		want  string
	}{
		"breadth-first": {[]known{deep, a, b}, Plan{}, "a b deep"},
		"sitemaps first": {
			[]known{a, watched("map", 0).with(func(k *known) { k.Role = store.RoleSitemap })}, Plan{}, "map a",
		},
		"what a cut pass missed":  {[]known{a, deep.with(func(k *known) { k.Pass = 0 })}, Plan{LastWasCut: true}, "deep a"},
		"a new date in a sitemap": {[]known{a, deep.with(func(k *known) { k.Flags = store.Hinted })}, Plan{}, "deep a"},
		"failing pages last":      {[]known{a.with(func(k *known) { k.State = store.Failing }), deep}, Plan{}, "deep a"},
		"the page that ended the last pass, last": {
			[]known{a.with(func(k *known) { k.Flags, k.Pass = store.Refused, 0 }), b, deep},
			Plan{LastWasCut: true, Limit: 2}, "b deep a",
		},
		"under a budget, what changes often": {
			[]known{a, b, deep.with(func(k *known) { k.Changes, k.Exposure = 9, 10 })}, Plan{Limit: 2}, "deep a b",
		},
		"nothing that is dormant": {[]known{a.with(func(k *known) { k.Dormant = true }), b}, Plan{}, "b"},
		"nothing that this pass did": {
			[]known{a.with(func(k *known) { k.Pass, k.CheckedAt = 2, uint32(noon.Unix()) }), b}, Plan{}, "b",
		},
		"no picture before its time": {[]known{picture, a}, Plan{VerifyEvery: 2 * time.Hour}, "a"},
		"a picture that is due":      {[]known{picture, a}, Plan{VerifyEvery: time.Hour}, "a p.jpg"},
		"a page's main picture, always": {
			[]known{picture.with(func(k *known) { k.Flags = store.Prominent }), a}, Plan{VerifyEvery: 2 * time.Hour},
			"a p.jpg",
		},
	} {
		crawl := newCrawl(100, c.pages...)
		c.plan.Now = noon
		crawl.Plan(c.plan)
		if got := crawl.visitAll(); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestMaxPagesTurnsAwayAllButNewLinks(t *testing.T) {
	c := newCrawl(3, watched("a", 1), watched("b", 1))
	c.Plan(Plan{Now: noon})
	c.admit("old", Plain, 1, store.FoundInBaseline)
	c.admit("gained", Plain, 1, store.FoundViaNewLink)
	c.admit("gained-too", Plain, 1, store.FoundViaNewLink)
	c.admit("a", Plain, 1, store.FoundViaNewLink)
	if got := c.visitAll(); got != "gained gained-too a b" || !c.IsFull() || c.Counted() != 4 {
		t.Errorf("visited %s; full %v, with %d pages", got, c.IsFull(), c.Counted())
	}
	if notes := c.LeftOut(); !slices.Equal(notes, []string{scope.MaxPages.Summary(1)}) {
		t.Errorf("left out: %q", notes)
	}
}

func TestATrapLeavesRoomForTheRestOfTheSite(t *testing.T) {
	c := newCrawl(20)
	for n := range 100 {
		c.admit(fmt.Sprint("events/", n), Plain, 0, store.FoundInBaseline)
	}
	c.admit("rules/dogs", Plain, 2, store.FoundInBaseline)
	if got := strings.Fields(c.visitAll()); len(got) != 20 || !slices.Contains(got, "rules/dogs") {
		t.Errorf("visited %s", got)
	}
}

func TestPagesWaitForTheSitemapsUnderWay(t *testing.T) {
	c := newCrawl(100, watched("a", 1))
	c.Plan(Plan{Now: noon})
	c.admit("sitemap.xml", Sitemap, 0, store.FoundInBaseline)
	sitemap, _ := c.Next(true)
	if n, found := c.Next(true); found {
		t.Errorf("%s is handed out beside the sitemap", c.names[n])
	}
	if c.Done(sitemap); c.visitAll() != "a" || !c.IsEmpty() {
		t.Error("the page does not follow it")
	}
}

func TestAPostponedPageComesAgainAfterOthers(t *testing.T) {
	for _, others := range []int{0, 3, postponedFor + 5} {
		c := newCrawl(100)
		for n := range others + 1 {
			c.admit(fmt.Sprint(n), Plain, 0, store.FoundInBaseline)
		}
		first, _ := c.Next(true)
		c.Postpone(first)
		c.Done(first)
		if got := strings.Fields(c.visitAll()); len(got) != others+1 || slices.Index(got, "0") != min(others, postponedFor) {
			t.Errorf("with %d others: %s", others, got)
		}
	}
}

func TestOnlyADateThatDiffersBringsAPageForward(t *testing.T) {
	for _, c := range []struct{ earlier, now, want string }{{"", "May", "a b"}, {"May", "May", "a b"}, {"May", "June", "b a"}} {
		crawl := newCrawl(100, watched("a", 1), watched("b", 1))
		if crawl.Plan(Plan{Now: noon}); c.earlier != "" {
			crawl.Hint(1, c.earlier, store.RoleSitemap)
		}
		crawl.Hint(1, "a feed's own date", store.RoleFeed)
		crawl.Hint(1, c.now, store.RoleSitemap)
		if got := crawl.visitAll(); got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

func TestARemovedPageIsCheckedForAsLongAsItIsLinked(t *testing.T) {
	removed := func(k *known) { k.State = store.Removed }
	c := newCrawl(100, watched("a", 1), watched("linked", 2).with(removed), watched("unlinked", 2).with(removed),
		watched("orphan", 2))
	if c.NeedsRelink() {
		t.Error("nothing has altered, and the links are to be gone through")
	}
	if c.Drop(root + "unlinked"); !c.NeedsRelink() {
		t.Error("a dropped link to a removed page is overlooked")
	}
	err := c.Relink(nil, func(visit func(int64, []byte) error) error {
		return visit(store.PageID(1, 0), EncodeLinks([]Link{{URL: root + "linked", Kind: Plain}}))
	})
	c.Plan(Plan{Now: noon})
	if got := c.visitAll(); err != nil || got != "a linked orphan" {
		t.Errorf("visited %s; %v", got, err)
	}
	if c.admit("unlinked", Plain, 1, store.FoundViaNewLink); c.visitAll() != "unlinked" {
		t.Error("a page that is linked again is not checked")
	}
}

func TestStoredLinksAreReadBack(t *testing.T) {
	links := []Link{{URL: root, Kind: Plain}, {URL: root + "a?b=%0A", Kind: NoFollow},
		{URL: root + "p.jpg", Kind: Prominent}}
	if got := slices.Collect(DecodeLinks(EncodeLinks(links))); !slices.Equal(got, links) {
		t.Errorf("got %v", got)
	}
}
