package visit

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"whatsnew/monitor/fetch"
	"whatsnew/monitor/scope"
	"whatsnew/store"
)

const pageURL = "https://example.org/docs/a"

func watchedPage() *store.Page {
	return &store.Page{
		Outline: store.Outline{State: store.Watched, Version: 1}, URL: pageURL,
		ETag: []byte(`"1"`), Length: 4, AnsweredBy: int64(scope.Key(pageURL)),
	}
}

func answered(status int, edits ...func(*answer)) *answer {
	a := &answer{url: pageURL, Response: &fetch.Response{
		Status: status, Header: http.Header{"Content-Type": {"text/html"}, "Etag": {`"1"`}}, Body: []byte("text"), Length: 4,
	}}
	for _, edit := range edits {
		edit(a)
	}
	return a
}

func TestJudge(t *testing.T) {
	conditional := func(a *answer) { a.conditional = true }
	head := func(a *answer) { a.head, a.Body = true, nil }
	header := func(name, value string) func(*answer) { return func(a *answer) { a.Header.Set(name, value) } }
	redirect := func(to string, permanent bool) func(*answer) {
		return func(a *answer) { a.url, a.elsewhere, a.permanent = to, true, permanent }
	}
	for name, c := range map[string]struct {
		answer *answer
		want   meaning
	}{
		"304":                              {answered(304, conditional), unchanged},
		"304 that was not asked for":       {answered(304), failed},
		"200 with the same validators":     {answered(200, conditional), content},
		"empty 200":                        {answered(200, func(a *answer) { a.Body = nil }), failed},
		"206":                              {answered(206), failed},
		"404":                              {answered(404), missing},
		"410":                              {answered(410), gone},
		"500":                              {answered(500), failed},
		"no answer":                        {&answer{err: errors.New("refused")}, failed},
		"forbidden to robots":              {&answer{forbidden: "Disallow: /"}, forbidden},
		"HEAD, the same":                   {answered(200, head), unchanged},
		"HEAD, another ETag":               {answered(200, head, header("Etag", `"2"`)), download},
		"HEAD, another size":               {answered(200, head, func(a *answer) { a.Length = 5 }), download},
		"HEAD, 404":                        {answered(404, head), download},
		"HEAD, no answer":                  {&answer{head: true, err: errors.New("reset")}, download},
		"an archive":                       {answered(200, header("Content-Type", "application/zip")), measured},
		"too large":                        {answered(200, func(a *answer) { a.TooLarge = true }), measured},
		"permanent redirect":               {answered(200, redirect("https://example.org/docs/b", true)), moved},
		"permanent redirect to a dead end": {answered(404, redirect("https://example.org/docs/b", true)), missing},
		"temporary redirect":               {answered(200, redirect("https://example.org/docs/b", false)), content},
		"redirect to the home page":        {answered(200, redirect("https://example.org/", true)), missing},
	} {
		if got := judge(watchedPage(), c.answer, setting{root: "https://example.org/docs/", maxSize: 100}); got.meaning != c.want {
			t.Errorf("%s: got meaning %d (%s), want %d", name, got.meaning, got.reason, c.want)
		}
	}
}

func TestTransition(t *testing.T) {
	for name, c := range map[string]struct {
		verdicts []meaning
		site     standing
		state    store.State
		kind     store.Kind // of the last
	}{
		"one 404":                   {[]meaning{missing}, standing{}, store.Failing, ""},
		"two 404s":                  {[]meaning{missing, missing}, standing{}, store.Removed, store.KindRemoved},
		"three 404s":                {[]meaning{missing, missing, missing}, standing{}, store.Removed, ""},
		"two 404s, not in a row":    {[]meaning{missing, failed, missing}, standing{}, store.Failing, ""},
		"410":                       {[]meaning{gone}, standing{}, store.Removed, store.KindRemoved},
		"410 while the start fails": {[]meaning{gone, gone}, standing{startFailed: true}, store.Failing, ""},
		"410 of a site's start":     {[]meaning{gone}, standing{start: true}, store.Failing, ""},
		"410 of a lone page":        {[]meaning{gone}, standing{start: true, alone: true}, store.Removed, store.KindRemoved},
		"moved":                     {[]meaning{moved}, standing{}, store.Removed, store.KindMoved},
		"still moved":               {[]meaning{moved, moved}, standing{}, store.Removed, ""},
		"an error after removal":    {[]meaning{gone, failed}, standing{}, store.Removed, ""},
		"shrunk":                    {[]meaning{shrunk}, standing{}, store.Watched, ""},
	} {
		page := watchedPage()
		var kind store.Kind
		for _, meaning := range c.verdicts {
			kind = transition(page, verdict{meaning: meaning}, c.site)
		}
		if page.State != c.state || kind != c.kind {
			t.Errorf("%s: got %s and %q, want %s and %q", name, page.State, kind, c.state, c.kind)
		}
		if q := ask(page, false, false); q.head || q.validates(q.answeredBy) {
			t.Errorf("%s: the page would not be fetched in full next time", name)
		}
	}
}

func TestDatesTooCloseToNowAreNotReliedOn(t *testing.T) {
	now := time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)
	for age, relied := range map[time.Duration]bool{time.Hour: true, time.Second: true, 0: false, -time.Hour: false} {
		header := http.Header{"Date": {now.Format(http.TimeFormat)}, "Last-Modified": {now.Add(-age).Format(http.TimeFormat)}}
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
		for day < 7 && !verifyDue(page, store.Check{FullAt: uint32(start.Unix())}, week, start.AddDate(0, 0, day+1)) {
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
