package visit

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"whatsnew/monitor/fetch"
	"whatsnew/monitor/frontier"
	"whatsnew/monitor/scope"
	"whatsnew/store"
)

const pageURL = "https://example.org/docs/a"

func boundsOf(depth int) *frontier.Bounds {
	const root = "https://example.org/docs/"
	return frontier.NewBounds(frontier.Limits{URL: root, Depth: depth, MaxPages: 100}, []string{root}, time.Now())
}

func watchedPage() *store.Page {
	return &store.Page{
		Outline: store.Outline{State: store.Watched, Version: 1}, URL: pageURL,
		ETag: []byte(`"1"`), Length: 4, AnsweredBy: int64(scope.Key(pageURL)),
	}
}

func answered(status int, edits ...func(*Answer)) *Answer {
	a := &Answer{URL: pageURL, Response: &fetch.Response{
		Status: status, Header: http.Header{"Content-Type": {"text/html"}, "Etag": {`"1"`}}, Body: []byte("text"),
		Length: 4,
	}}
	for _, edit := range edits {
		edit(a)
	}
	return a
}

func TestClassify(t *testing.T) {
	conditional := func(a *Answer) { a.Conditional = true }
	head := func(a *Answer) { a.Head, a.Body = true, nil }
	header := func(name, value string) func(*Answer) { return func(a *Answer) { a.Header.Set(name, value) } }
	redirect := func(to string, permanent bool) func(*Answer) {
		return func(a *Answer) { a.URL, a.Elsewhere, a.Permanent = to, true, permanent }
	}
	for name, c := range map[string]struct {
		answer *Answer
		want   Kind
	}{
		"304":                              {answered(304, conditional), Unchanged},
		"304 that was not asked for":       {answered(304), Failed},
		"200 with the same validators":     {answered(200, conditional), Content},
		"empty 200":                        {answered(200, func(a *Answer) { a.Body = nil }), Failed},
		"206":                              {answered(206), Failed},
		"404":                              {answered(404), Missing},
		"410":                              {answered(410), Gone},
		"500":                              {answered(500), Failed},
		"no answer":                        {&Answer{Err: errors.New("refused")}, Failed},
		"forbidden to robots":              {&Answer{Forbidden: "Disallow: /"}, Forbidden},
		"HEAD, the same":                   {answered(200, head), Unchanged},
		"HEAD, another ETag":               {answered(200, head, header("Etag", `"2"`)), Undecided},
		"HEAD, another size":               {answered(200, head, func(a *Answer) { a.Length = 5 }), Undecided},
		"HEAD, 404":                        {answered(404, head), Undecided},
		"HEAD, no answer":                  {&Answer{Head: true, Err: errors.New("reset")}, Undecided},
		"an archive":                       {answered(200, header("Content-Type", "application/zip")), MetadataOnly},
		"too large":                        {answered(200, func(a *Answer) { a.TooLarge = true }), MetadataOnly},
		"permanent redirect":               {answered(200, redirect("https://example.org/docs/b", true)), Moved},
		"permanent redirect to a dead end": {answered(404, redirect("https://example.org/docs/b", true)), Missing},
		"temporary redirect":               {answered(200, redirect("https://example.org/docs/b", false)), Content},
		"redirect to the home page":        {answered(200, redirect("https://example.org/", true)), Missing},
	} {
		if got := Classify(watchedPage(), c.answer, &Site{Bounds: boundsOf(5), MaxSize: 100}); got.Kind != c.want {
			t.Errorf("%s: got kind %d (%s), want %d", name, got.Kind, got.Reason, c.want)
		}
	}
}

func TestTransition(t *testing.T) {
	for name, c := range map[string]struct {
		verdicts []Kind
		site     Site
		state    store.State
		kind     store.Kind // of the last
	}{
		"one 404":                   {[]Kind{Missing}, Site{}, store.Failing, ""},
		"two 404s":                  {[]Kind{Missing, Missing}, Site{}, store.Removed, store.KindRemoved},
		"three 404s":                {[]Kind{Missing, Missing, Missing}, Site{}, store.Removed, ""},
		"two 404s, not in a row":    {[]Kind{Missing, Failed, Missing}, Site{}, store.Failing, ""},
		"410":                       {[]Kind{Gone}, Site{}, store.Removed, store.KindRemoved},
		"410 while the start fails": {[]Kind{Gone, Gone}, Site{StartFailed: true}, store.Failing, ""},
		"410 of a site's start":     {[]Kind{Gone}, Site{IsStart: true, Bounds: boundsOf(5)}, store.Failing, ""},
		"410 of a lone page":        {[]Kind{Gone}, Site{IsStart: true, Bounds: boundsOf(0)}, store.Removed, store.KindRemoved},
		"moved":                     {[]Kind{Moved}, Site{}, store.Removed, store.KindMoved},
		"still moved":               {[]Kind{Moved, Moved}, Site{}, store.Removed, ""},
		"an error after removal":    {[]Kind{Gone, Failed}, Site{}, store.Removed, ""},
		"shrunk":                    {[]Kind{Shrunk}, Site{}, store.Watched, ""},
	} {
		page := watchedPage()
		var kind store.Kind
		for _, verdict := range c.verdicts {
			kind = transition(page, Verdict{Kind: verdict}, &c.site)
		}
		if page.State != c.state || kind != c.kind {
			t.Errorf("%s: got %s and %q, want %s and %q", name, page.State, kind, c.state, c.kind)
		}
		if plan := PlanFor(page, &c.site, false); plan.Head || plan.HasValidators(plan.answeredBy) {
			t.Errorf("%s: the page would not be fetched in full next time", name)
		}
	}
}

func TestDatesTooCloseToNowAreNotReliedOn(t *testing.T) {
	now := time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)
	for age, relied := range map[time.Duration]bool{time.Hour: true, time.Second: true, 0: false, -time.Hour: false} {
		header := http.Header{"Date": {now.Format(http.TimeFormat)},
			"Last-Modified": {now.Add(-age).Format(http.TimeFormat)}}
		if _, date := validators(header, now); (date != "") != relied {
			t.Errorf("modified %v ago: got %q", age, date)
		}
	}
}

func TestFullDownloadsAreSpreadOverThePeriod(t *testing.T) {
	const pages, week = 700, 7 * 24 * time.Hour
	start := time.Unix(1_800_000_000, 0)
	var byDay [8]int
	for n := range pages {
		page := &store.Page{Outline: store.Outline{Key: int64(scope.Key(pageURL + string(rune('一'+n))))}}
		day := 0
		for day < 7 && !VerifyDue(page, store.Check{FullAt: uint32(start.Unix())}, week, start.AddDate(0, 0, day+1)) {
			day++
		}
		byDay[day]++
	}
	for day, count := range byDay {
		if count > pages/5 || day == 7 && count > 0 {
			t.Errorf("downloads by day, and then those that never came: %v", byDay)
		}
	}
}
