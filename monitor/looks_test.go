package monitor

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"whatsnew/monitor/visit"
)

// varying serves a home page with a fee and a part that differs with each request.
func (s *stage) varying(fee string, part func(request int) string) {
	s.dynamic("/", func(request int) string {
		return "<title>Quay</title><main><h1>Quay</h1>" + babble(1) + "<p>The fee is " + fee + ".</p>" +
			babble(2) + part(request) + "</main>"
	})
}

func madeIn(request int) string {
	return fmt.Sprintf("<p>Stránka vygenerována za 0,0%d s na serveru Praha</p>", 10+request)
}

func TestWhatVariesByItselfIsLearntAndHidesNoEditBesideIt(t *testing.T) {
	for name, part := range map[string]func(int) string{
		"a Czech timer": madeIn,
		"a Japanese timer": func(n int) string {
			return fmt.Sprintf("<p>このページは0.0%d秒で生成されました</p>", 10+n)
		},
		"a saying": func(n int) string { return "<blockquote>" + babble(n+100) + "</blockquote>" },
		"two variants": func(n int) string {
			return []string{"<p>Join today and save.</p>", "<p>Become a member, it pays.</p>"}[n%2]
		},
		"a strip of goods": func(n int) (strip string) {
			for i := range 3 {
				id := n*3 + i
				strip += fmt.Sprintf(`<div class="card"><h3><a href="https://shop.example/%d">%s</a></h3><p>$%d</p></div>`,
					id, babble(id)[3:16], 5+id)
			}
			return `<div class="strip">` + strip + "</div>"
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			s.site.Depth = 0
			s.varying("$5", part)
			s.quiet(6)
			if s.lastPass().Requests != 1 {
				t.Errorf("a learnt place still costs requests: %q", s.requests)
			}
			s.varying("$6", part)
			s.expectEdits("changed /", "The fee is $5. → The fee is $6.")
			s.quiet(2)
		})
	}
}

func TestAnEditInsideALearntPlaceIsNews(t *testing.T) {
	s := newStage(t)
	s.varying("$5", madeIn)
	s.quiet(3)
	s.varying("$5", func(n int) string { return strings.Replace(madeIn(n), "Praha", "Brno", 1) })
	s.contains("the change", editsOf(s.expectOne("changed /")), "Brno")
	s.quiet(2)
}

func TestAPlaceThatHoldsStillIsToldAfterAll(t *testing.T) {
	s := newStage(t)
	s.varying("$5", func(n int) string { return "<blockquote>" + babble(n+100) + "</blockquote>" })
	s.quiet(3)
	s.varying("$5", func(int) string { return "<blockquote><p>The harbour is closed until further notice.</p></blockquote>" })
	told := ""
	for range 7 {
		_, changes := s.pass()
		told += editsOf(changes["changed /"])
	}
	if strings.Count(told, "The harbour is closed") != 1 {
		t.Errorf("seven passes told %q", told)
	}
	if places, err := s.m.Places(t.Context(), s.site); err != nil || len(places) > 0 {
		t.Errorf("it still knows %v, with error %v", places, err)
	}
}

func TestAPlaceIsLearntForAllPagesThatShareIt(t *testing.T) {
	s := newStage(t)
	s.site.Connections = 1
	s.topics(8, nothingMore)
	for n := range 8 {
		page := s.pages[fmt.Sprint("/t", n)]
		s.dynamic(fmt.Sprint("/t", n), func(request int) string { return strings.Replace(page, "</main>", madeIn(request)+"</main>", 1) })
	}
	s.quiet(2)
	if asked := s.count("GET /t"); asked > 8+2*visit.Looks {
		t.Errorf("8 pages took %d requests", asked)
	}
}

func TestALearntPlaceCanBeMadeNewsAgain(t *testing.T) {
	s := newStage(t)
	s.varying("$5", madeIn)
	s.quiet(2)
	places, err := s.m.Places(t.Context(), s.site)
	if err != nil || len(places) != 1 {
		t.Fatalf("it has learnt %v, with error %v", places, err)
	}
	report := func(reported bool) {
		if err := s.store.SetPlaceReported(t.Context(), s.site.ID, int64(places[0].ID()), reported); err != nil {
			t.Fatal(err)
		}
	}
	report(true)
	s.expect("changed /")
	s.expect("changed /")
	report(false)
	s.quiet(2)
}

func TestNothingIsLearntWithStrictOrSelect(t *testing.T) {
	s := newStage(t)
	s.site.Extract.Strict = true
	s.varying("$5", madeIn)
	s.expect()
	s.expect("changed /")
	s.configure(func(site *Site) { site.Extract.Strict, site.Extract.Select = false, []string{"main"} })
	s.expect("changed /")
	s.expect("changed /")
}

func TestAFileWithAPastDateGetsNoSecondLook(t *testing.T) {
	s := newStage(t)
	s.site.Depth = 0
	serve := func(fee string, age time.Duration) {
		s.handle("/", func(w http.ResponseWriter, r *http.Request) {
			http.ServeContent(w, r, "a.html", time.Now().Add(-age), strings.NewReader(babble(1)+"<p>The fee is "+fee+".</p>"))
		})
	}
	serve("$5", 2*time.Hour)
	s.expect()
	serve("$6", time.Hour)
	if s.expect("changed /"); s.count("") != 1 {
		t.Errorf("it asked %q", s.requests)
	}
}

func TestASecondLookKeepsToTheBudgetAndLosesNoEdit(t *testing.T) {
	s := newStage(t)
	s.topics(4, nothingMore)
	s.expect()
	s.configure(func(site *Site) { site.Budget = 5 })
	s.topics(4, func(n int) string { return babble(n + 100) })
	told := 0
	for range 6 {
		names, _ := s.pass()
		if told += len(names); s.count("") > 5 {
			t.Errorf("it asked %q", s.requests)
		}
	}
	if told != 4 {
		t.Errorf("%d of 4 edits were told", told)
	}
}

func TestASecondLookKeepsToTheDelay(t *testing.T) {
	s := newStage(t)
	s.site.Depth, s.site.Delay = 0, 100*time.Millisecond
	s.varying("$5", madeIn)
	s.expect()
	var (
		mu   sync.Mutex
		last time.Time
	)
	began := time.Now()
	s.intercept(func(http.ResponseWriter, *http.Request) bool {
		mu.Lock()
		defer mu.Unlock()
		last = time.Now()
		return false
	})
	s.expect()
	mu.Lock()
	defer mu.Unlock()
	if asked := s.count(""); asked < 2 || last.Sub(began) < time.Duration(asked-1)*s.site.Delay {
		t.Errorf("%d requests came within %v", asked, last.Sub(began))
	}
}

func TestAnEditThatFallsBetweenTwoLooksIsNotLost(t *testing.T) {
	s := newStage(t)
	s.site.Depth = 0
	s.article("/", "Quay", babble(1), "<p>The fee is $5.</p>")
	s.expect()
	page := s.pages["/"]
	s.dynamic("/", func(request int) string { return strings.Replace(page, "$5", fmt.Sprint("$", 5+min(request, 2)), 1) })
	told := ""
	for range 7 {
		_, changes := s.pass()
		told += editsOf(changes["changed /"])
	}
	s.contains("what was told", told, "The fee is $5. →", "The fee is $7.")
}

// A cache that has one stale copy makes an edit look like something that varies.
func TestAnEditThatOneOfTwoServersLacksIsNotLost(t *testing.T) {
	s := newStage(t)
	s.site.Depth = 0
	s.article("/", "Quay", babble(1), "<p>The fee is $5.</p>")
	s.expect()
	stale := s.pages["/"]
	s.replace("/", "$5", "$6")
	fresh := s.pages["/"]
	s.dynamic("/", func(request int) string { return map[bool]string{true: stale, false: fresh}[request == 2] })
	told := ""
	for range 7 {
		_, changes := s.pass()
		told += editsOf(changes["changed /"])
	}
	if told != "The fee is $5. → The fee is $6." {
		t.Errorf("seven passes told %q", told)
	}
}
