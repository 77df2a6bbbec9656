package visit

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"whatsnew/monitor/extract"
	"whatsnew/monitor/extract/extracttest"
	"whatsnew/monitor/fetch"
	"whatsnew/monitor/noise"
	"whatsnew/monitor/scope"
	"whatsnew/store"
)

// A watch does for one page what a pass and the store do: it meets Decide's needs, and keeps its results.
type watch struct {
	t           *testing.T
	site        Site
	page        store.Page
	header      http.Header
	now         time.Time
	previous    *store.Body
	probe       string // what an unknown address serves; "" for a 404
	replacement *Replacement
	looks       int // how often the page has been asked for again
}

func newWatch(t *testing.T, contentType string, settings extract.Settings) *watch {
	t.Helper()
	return &watch{
		t: t, site: Site{Reading: readingOf(t, settings), Bounds: boundsOf(5), MaxSize: 1 << 20, ObeysRobots: true,
			MayAskAgain: true},
		page:   store.Page{URL: pageURL, Length: -1, Outline: store.Outline{State: store.Queued, Depth: 1}},
		header: http.Header{"Content-Type": {contentType}}, now: time.Date(2031, time.March, 4, 12, 0, 0, 0, time.UTC),
	}
}

// watching returns a watch whose baseline is an HTML page.
func watching(t *testing.T, body string) *watch {
	t.Helper()
	w := newWatch(t, extracttest.HTMLType, extract.Settings{})
	w.visit(body)
	return w
}

func (w *watch) answer(body string) *Answer {
	return &Answer{URL: pageURL, Response: &fetch.Response{Status: http.StatusOK, Header: w.header, Body: []byte(body),
		Length: -1}}
}

// visit has the server answer with the first body, and with the others in turn if it is asked again.
func (w *watch) visit(bodies ...string) Result {
	w.t.Helper()
	w.now = w.now.Add(time.Hour)
	in := &Input{Site: w.site, Page: w.page, Answer: w.answer(bodies[0]), Now: w.now, Replacement: w.replacement}
	for {
		r, err := Decide(w.t.Context(), in)
		switch {
		case err != nil || r.Need&in.Have != 0:
			w.t.Fatalf("error %v; it needs %b and has %b", err, r.Need, in.Have)
		case r.Need == 0:
			w.keep(r, bodies[0])
			return r
		case r.Need == NeedPrevious:
			in.Previous = w.previous
		case r.Need == NeedProbe && w.probe != "":
			in.Probe = w.answer(w.probe)
		case r.Need == NeedLooks:
			for n := range Looks {
				in.Looks = append(in.Looks, w.answer(bodies[(n+1)%len(bodies)]))
			}
			w.looks += Looks
		}
		in.Have |= r.Need
	}
}

func (w *watch) keep(r Result, body string) {
	if w.page = r.Page; r.Version != nil {
		w.previous = &store.Body{Version: r.Version.Version, Data: []byte(body)}
	}
	for _, p := range r.Learnt {
		w.site.Places = noise.Merge(w.site.Places, p)
	}
	for _, p := range r.Unlearnt {
		w.site.Places = slices.DeleteFunc(w.site.Places, func(known noise.Place) bool { return known.ID() == p.ID() })
	}
}

// reported returns the edits of a result's pending difference on one line.
func reported(t *testing.T, r Result) string {
	t.Helper()
	if r.Pending == nil {
		return ""
	}
	var finding Finding
	if err := json.Unmarshal(r.Pending.Difference, &finding); err != nil {
		t.Fatalf("a pending difference of the kind %s: %v", r.Pending.Kind, err)
	}
	var edits []string
	for _, e := range finding.Edits {
		edits = append(edits, e.Old+" → "+e.New)
	}
	return strings.Join(edits, "; ")
}

func (w *watch) wantNews(want string, bodies ...string) {
	w.t.Helper()
	if r := w.visit(bodies...); reported(w.t, r) != want || r.Kind != Content {
		w.t.Fatalf("got %q (kind %d, %s), want %q", reported(w.t, r), r.Kind, r.Reason, want)
	}
}

// served is a page with a line that no list of phrases knows, and a fee.
func served(node, fee int) string {
	return extracttest.InMain(fmt.Sprintf("<p>Obsloužil uzel %d</p><h2>Fees</h2><p>A berth is $%d.</p>", node, fee))
}

const feeRaised = "A berth is $30. → A berth is $80."

func TestWhatIsAVersion(t *testing.T) {
	for markup, want := range map[string]struct {
		versions int32
		news     string
	}{
		"<p>Tides</p>":                            {1, ""},
		"<p>Tides</p><!-- {1|2} -->":              {1, ""},
		`<p class="{a|b}">Tides</p>`:              {1, ""},
		"<p>{88|91} views</p>":                    {2, ""},
		"<p>A berth is ${30|80}.</p>":             {2, feeRaised},
		"<p>{88|91} views<p>A berth is ${30|80}.": {2, feeRaised},
	} {
		old, now := extracttest.Variants(extracttest.InMain(markup))
		w := watching(t, old)
		if got := reported(t, w.visit(now)); got != want.news || w.page.Version != want.versions {
			t.Errorf("%s: %d versions and the news %q, want %+v", markup, w.page.Version, got, want)
		}
	}
}

func TestALinkRepointedToAFileThatThePageHasAlreadyIsNews(t *testing.T) {
	old, now := extracttest.Variants(extracttest.InMain(
		`<p><a href="/a.pdf">Form A</a></p><p><a href="/b.pdf">Form B</a></p><p><a href="/{a|b}.pdf">Apply</a></p>`))
	watching(t, old).wantNews("Apply [link: https://example.org/a.pdf] → Apply [link: https://example.org/b.pdf]", now)
}

func TestASecondLookLearnsWhatVariesAndHidesNothingElse(t *testing.T) {
	w := watching(t, served(1, 30))
	w.wantNews("", served(2, 30), served(3, 30), served(4, 30))
	w.wantNews("", served(5, 30))
	if len(w.site.Places) != 1 || w.looks != Looks {
		t.Errorf("%d looks have learnt %+v", w.looks, w.site.Places)
	}
	w.wantNews(feeRaised, served(6, 80), served(7, 80), served(8, 80))
}

func TestAnEditIsReportedByTheVisitThatLearnsOfNoiseBesideIt(t *testing.T) {
	watching(t, served(1, 30)).wantNews(feeRaised, served(2, 80), served(3, 80), served(4, 80))
}

func TestAnEditThatAStaleCopyLacksIsToldInTheEnd(t *testing.T) {
	w := watching(t, served(1, 30))
	told := reported(t, w.visit(served(1, 80), served(1, 30), served(1, 80)))
	for range leastPatience + 2 {
		told += reported(t, w.visit(served(1, 80)))
	}
	if told != feeRaised || len(w.site.Places) > 0 {
		t.Errorf("told %q, and still learnt: %+v", told, w.site.Places)
	}
}

func TestWhenNoSecondLookIsTaken(t *testing.T) {
	for name, c := range map[string]struct {
		settings extract.Settings
		prepare  func(*watch)
	}{
		"strict":      {extract.Settings{Strict: true}, func(*watch) {}},
		"select":      {extract.Settings{Select: []string{"main"}}, func(*watch) {}},
		"not allowed": {extract.Settings{}, func(w *watch) { w.site.MayAskAgain = false }},
		"modified once": {
			extract.Settings{}, func(w *watch) { w.header.Set("Last-Modified", "Mon, 03 Mar 2031 09:00:00 GMT") },
		},
	} {
		w := newWatch(t, extracttest.HTMLType, c.settings)
		c.prepare(w)
		w.visit(served(1, 30))
		if got := reported(t, w.visit(served(2, 30), served(3, 30), served(4, 30))); got == "" || w.looks > 0 {
			t.Errorf("%s: %d looks, and the news %q", name, w.looks, got)
		}
	}
}

func TestAnErrorPageAtTheSecondLookTeachesNothing(t *testing.T) {
	w := watching(t, served(1, 30))
	if w.wantNews(feeRaised, served(1, 80), "<title>Busy</title><p>Try again", served(1, 80)); len(w.site.Places) > 0 {
		t.Errorf("learnt %+v", w.site.Places)
	}
}

func TestAPlaceThatSomeoneWantsReportedIsNewsAgain(t *testing.T) {
	w := watching(t, served(1, 30))
	w.wantNews("", served(2, 30), served(3, 30), served(4, 30))
	w.site.Reported = []int64{int64(w.site.Places[0].ID())}
	w.wantNews("Obsloužil uzel 2 → Obsloužil uzel 5", served(5, 30), served(6, 30), served(7, 30))
}

func TestABodyThatReplacesThePage(t *testing.T) {
	const brief = "<title>Harbour</title><main><h1>Harbour</h1><p>These rules are repealed.</p></main>"
	other := "<title>Welcome</title><h1>Welcome</h1><p>" + strings.Repeat("Come and see our boats, nets and gulls. ", 12)
	for name, c := range map[string]struct {
		body, probe string
		others      int // pages that the same body has replaced, this one included
		first, next Kind
	}{
		"a shorter text":                   {body: brief, others: 1, first: Shrunk, next: Content},
		"another text":                     {body: other, others: 1, first: Content, next: Content},
		"another text, on two pages":       {body: other, others: 2, first: Content, next: Content},
		"another text, on many pages":      {body: other, others: fewestReplaced, first: Failed, next: Failed},
		"what unknown addresses serve":     {body: other, probe: other, others: 1, first: Missing, next: Missing},
		"not what unknown addresses serve": {body: other, probe: brief, others: 1, first: Content, next: Content},
		"a placeholder": {
			body: "<title>Maintenance</title><h1>Down for maintenance</h1>", others: 1, first: Failed, next: Failed,
		},
		"a login form": {
			body:   `<title>Sign in</title><form>Name <input name="user"> Password <input type="password"></form>`,
			others: 1, first: Failed, next: Failed,
		},
	} {
		w := watching(t, served(1, 30))
		w.site.MayPostpone, w.probe = true, c.probe
		postponed := w.visit(c.body)
		w.replacement = &Replacement{Key: postponed.ReplacementKey, Pages: c.others}
		first := w.visit(c.body)
		if postponed.Kind != Replaced || first.Kind != c.first || (w.page.Version == 2) != (c.first == Content) {
			t.Errorf("%s: kinds %d and %d (%s) and %d versions, want kind %d", name, postponed.Kind, first.Kind,
				first.Reason, w.page.Version, c.first)
		}
		if next := w.visit(c.body); next.Kind != c.next {
			t.Errorf("%s: then kind %d (%s), want %d", name, next.Kind, next.Reason, c.next)
		}
	}
}

func TestWhatIsNotThePageLeavesTheVersionAlone(t *testing.T) {
	for body, want := range map[string]Kind{
		"<title>Just a moment...</title><p>Enable JavaScript and cookies to continue": Failed,
		"<html><body></body></html>":                        Failed,
		"<title>Page not found</title><p>Sorry.":            Missing,
		"<title>Harbour</title><h1>Harbour</h1><p>Clause 1": Shrunk,
	} {
		w := watching(t, served(1, 30))
		if r := w.visit(body); r.Kind != want || r.Pending != nil || r.Version != nil {
			t.Errorf("%s: kind %d (%s), want %d", body, r.Kind, r.Reason, want)
		}
		if w.wantNews("", served(1, 30)); w.page.State != store.Watched || w.page.Version != 1 {
			t.Errorf("%s: then the page is %s, with %d versions", body, w.page.State, w.page.Version)
		}
	}
}

func TestAShortPageIsNotHeldForShrinking(t *testing.T) {
	if r := watching(t, "<p>Closed until further notice</p>").visit("<p>Open</p>"); r.Pending == nil {
		t.Errorf("kind %d (%s), and no news", r.Kind, r.Reason)
	}
}

func TestNoindex(t *testing.T) {
	for meta, want := range map[string]string{"robots": feeRaised, "whatsnew": ""} {
		tag := `<meta name="` + meta + `" content="noindex">`
		if w := watching(t, tag+served(1, 30)); w.page.State != store.Skipped {
			t.Errorf("for %s from the start: the page is %s", meta, w.page.State)
		}
		w := watching(t, served(1, 30))
		if got := reported(t, w.visit(tag+served(1, 80))); got != want || !w.page.NoIndex {
			t.Errorf("for %s later: news %q, want %q", meta, got, want)
		}
	}
}

func TestCharsets(t *testing.T) {
	const edit = "Grüße 1 → Größe 1"
	latin, padding := "<p>Gr{\xfc|\xf6}\xdfe 1</p>", "<script>"+strings.Repeat(" ", 5000)+"</script>"
	for name, c := range map[string]struct {
		charset, contentType, body, want string
		garbled                          bool
	}{
		"none":               {"", "text/html", "<p>Gr{ü|ö}ße 1</p>", edit, false},
		"the header's":       {"", "text/html; charset=latin1", `<meta charset="utf-8">` + latin, edit, false},
		"the site's":         {"latin1", extracttest.HTMLType, latin, edit, false},
		"a late declaration": {"", "text/html", padding + `<meta charset="latin1">` + latin, edit, false},
		"XML's declaration": {
			"", "text/xml", `<?xml version="1.0" encoding="latin1"?>` + latin, "p: Grüße 1 → p: Größe 1", false,
		},
		"the site's, for text":      {"latin1", "text/plain", "Gr{\xfc|\xf6}\xdfe 1", edit, false},
		"a script that grows":       {"", "text/html", "{|" + padding + `}<meta charset="latin1">` + "<p>Gr\xfc\xdfe", "", false},
		"another encoding":          {"", "text/html", "<meta charset={latin1|utf-8}><p>Gr{\xfc\xdf|üß}e", "", false},
		"invalid bytes":             {"", "text/html", latin, "Gr%FC%DFe 1 → Gr%F6%DFe 1", true},
		"invalid bytes in text":     {"", "text/plain", "Gr{\xfc|\xf6}\xdfe 1", "Gr%FC%DFe 1 → Gr%F6%DFe 1", true},
		"invalid bytes in a script": {"", "text/html", "<script>\xfc</script><p>Gr{ü|ö}ße 1</p>", edit, false},
	} {
		old, now := extracttest.Variants(c.body)
		w := newWatch(t, c.contentType, extract.Settings{Charset: c.charset})
		first := w.visit(old)
		if got := reported(t, w.visit(now)); got != c.want || first.Garbled != c.garbled {
			t.Errorf("%s: news %q, garbled %v; want %q, %v", name, got, first.Garbled, c.want, c.garbled)
		}
	}
}

func TestPlanFor(t *testing.T) {
	for name, c := range map[string]struct {
		probe            store.Probe
		verify           bool
		head, validators bool
	}{
		"conditional":                    {store.ProbeConditional, false, false, true},
		"a server that ignores those":    {store.ProbeHead, false, true, true},
		"verification":                   {store.ProbeHead, true, false, false},
		"an archive is never downloaded": {store.ProbeHeadOnly, true, true, true},
	} {
		page := watchedPage()
		page.Probe = c.probe
		if plan := PlanFor(page, &Site{}, c.verify); plan.Head != c.head || plan.HasValidators(scope.Key(pageURL)) != c.validators {
			t.Errorf("%s: %+v", name, plan)
		}
	}
}
