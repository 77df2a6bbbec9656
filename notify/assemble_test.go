package notify

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"whatsnew/store"
	"whatsnew/store/storetest"
)

func TestFilters(t *testing.T) {
	t.Parallel()
	cases := map[string]struct {
		Subscription
		want string
	}{
		"all":       {Subscription{}, "[[fresh edit wide long STRASSE down post]]"},
		"site":      {Subscription{Sites: []string{"blog"}}, "[[post]]"},
		"new":       {Subscription{Kinds: []store.Kind{store.KindNew}}, "[[fresh down]]"},
		"changed":   {Subscription{Kinds: []store.Kind{store.KindChanged}, NoHealth: true}, "[[edit wide long STRASSE post]]"},
		"title":     {Subscription{Keywords: []string{"straße"}}, "[[STRASSE down]]"},
		"removed":   {Subscription{Keywords: []string{"nowhere", "Late  fee"}, NoHealth: true}, "[[edit]]"},
		"cut":       {Subscription{Keywords: []string{"deadline"}, NoHealth: true}, "[[long]]"},
		"unmatched": {Subscription{Keywords: []string{"nowhere"}, NoHealth: true}, "[]"},
	}
	receivers := map[string]*receiver{}
	var subscriptions []Subscription
	for name, c := range cases {
		receivers[name] = newReceiver(t)
		c.Name, c.Webhook = name, receivers[name].subscription(name).Webhook
		subscriptions = append(subscriptions, c.Subscription)
	}
	w := newWorld(t, subscriptions...)
	w.must(w.settle("docs", 0,
		store.Change{Kind: store.KindNew, Title: "fresh"},
		store.Change{Kind: store.KindChanged, Title: "edit", Edits: []store.Edit{{Old: "No late\u00a0fee is due."}}},
		store.Change{Kind: store.KindSitewide, Title: "wide"},
		store.Change{Kind: store.KindChanged, Title: "long", Truncated: true, WholeText: "Far down is the DEADLINE."},
		store.Change{Kind: store.KindChanged, Title: "STRASSE"},
		store.Change{Kind: store.KindFailing, Title: "down"},
	))
	w.publish("blog", "post")
	w.tick()
	for name, c := range cases {
		expect(t, name, receivers[name].titles(), c.want)
	}
	due, err := w.Due(t.Context(), w.time())
	w.must(err)
	expect(t, "due afterwards", due, "[]")
}

func TestSubscriptionStartsFromNowAndKeepsItsChangesThroughEdits(t *testing.T) {
	t.Parallel()
	before, after := newReceiver(t), newReceiver(t)
	w := newWorld(t)
	w.publish("docs", "early")
	w.restart(before.subscription("team"))
	w.publish("docs", "kept")

	w.restart()
	w.publish("docs", "meanwhile")
	w.tick()
	if s := w.status("team"); !s.Absent || s.Waiting != 2 {
		t.Fatalf("under another file: %+v", s)
	}

	edited := after.subscription("team")
	edited.Sites = []string{"blog"}
	w.restart(edited)
	w.publish("docs", "unwanted")
	w.tick()
	expect(t, "old address", before.titles(), "[]")
	expect(t, "new address", after.titles(), "[[kept meanwhile]]")
}

func TestScheduleSurvivesRestartsAndCatchesUpOnce(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	daily := r.subscription("daily")
	daily.Schedule = cron(t, "@every 1d")
	w := newWorld(t, daily)
	w.publish("docs", "a")
	w.wait(23 * time.Hour)
	w.restart(daily)
	w.publish("docs", "b")
	w.check()
	expect(t, "before its time", r.titles(), "[]")

	w.wait(time.Hour + time.Minute)
	w.tick()
	expect(t, "on time", r.titles(), "[[a b]]")
	expect(t, "rhythm", w.status("daily").NextAt.UTC().Format(time.DateTime), "2027-01-06 12:00:00")

	w.publish("docs", "c")
	w.wait(5 * 24 * time.Hour)
	w.restart(daily)
	w.tick()
	w.publish("docs", "d")
	w.tick()
	expect(t, "after five days down", r.titles(), "[[a b] [c]]")

	daily.Schedule = cron(t, "@every 1h")
	w.restart(daily)
	for range 3 {
		w.wait(time.Hour)
		w.tick()
	}
	expect(t, "edited schedule, and no news no message", r.titles(), "[[a b] [c] [d]]")
}

func TestDailyDigestFiresOnceAcrossClockChanges(t *testing.T) {
	t.Parallel()
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	for from, want := range map[time.Time]string{
		time.Date(2027, time.March, 27, 22, 0, 0, 0, berlin):   "Mar 28 03:00 CEST, Mar 29 02:30 CEST",
		time.Date(2027, time.October, 30, 22, 0, 0, 0, berlin): "Oct 31 02:30 CEST, Nov 1 02:30 CET",
	} {
		s := newReceiver(t).subscription("nightly")
		s.Schedule = cron(t, "CRON_TZ=Europe/Berlin 30 2 * * *")
		w := newWorld(t)
		w.set(from)
		var fired []string
		for w.time().Before(from.Add(32 * time.Hour)) {
			w.restart(s)
			w.publish("docs", "news")
			if len(w.tick()) > 0 {
				fired = append(fired, w.time().In(berlin).Format("Jan 2 15:04 MST"))
			}
			w.wait(30 * time.Minute)
		}
		expect(t, "digests", strings.Join(fired, ", "), want)
	}
}

func TestMinGapGathersMailToOneAddress(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.settings.SMTP.MinGap = 15 * time.Minute
	w.restart(
		Subscription{Name: "docs", Email: "a@example.org", Sites: []string{"docs"}},
		Subscription{Name: "blog", Email: "Ann <a@example.org>", Sites: []string{"blog"}},
	)
	w.publish("docs", "a")
	w.tick()
	w.publish("docs", "b")
	w.publish("blog", "c")
	w.wait(14 * time.Minute)
	w.publish("docs", "d")
	expect(t, "deliveries within the gap", w.tick(), "[]")
	for range 2 {
		w.wait(15 * time.Minute)
		expect(t, "deliveries after a gap", len(w.tick()), 1)
	}
	w.publish("docs", "e")
	w.check()
	got := w.subjects("a@example.org")
	slices.Sort(got[1:3])
	expect(t, "subjects", strings.Join(got, "; "), "docs: “a” changed; blog: “c” changed; docs: 2 pages changed; docs: “e” changed")
}

func TestMinorDifferencesAreCountedOnce(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	s := r.subscription("docs")
	s.Sites = []string{"docs"}
	w := newWorld(t, s, Subscription{Email: "a@example.org"})
	w.must(w.settle("docs", 3))
	storetest.Exec(t, w.database, `UPDATE settlements SET mentions = '{a menu was reworded}'`)
	w.must(w.settle("blog", 10))
	expect(t, "deliveries for minor differences alone", w.tick(), "[]")
	w.must(w.settle("docs", 1, changed("a")))
	w.tick()
	w.publish("docs", "b")
	w.tick()
	expect(t, "counts", []int{r.all()[0].minor, r.all()[1].minor}, "[4 0]")
	if text := w.mail.To("a@example.org")[0].Text; !strings.Contains(text, "14 minor differences held back, among them:\n· docs: a menu was reworded") {
		t.Errorf("the mail does not count them:\n%s", text)
	}
}

func TestLargeDigestIsSplitIntoPartsWithIDsOfTheirOwn(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	w := newWorld(t, r.subscription("hook"))
	w.publish("docs", numbered(450)...)
	w.tick()
	expect(t, "changes", slices.Concat(r.titles()...), numbered(450))
	ids := map[string]bool{}
	for _, p := range r.all() {
		ids[p.id] = true
	}
	expect(t, "several parts, each with an id", len(ids) > 2 && len(ids) == len(r.all()), true)
}

func TestFileNamesASiteThatIsAddedOnTheWeb(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	s := r.subscription("board")
	s.Sites = []string{"Board"}
	w := newWorld(t, s)
	w.publish("docs", "other")
	expect(t, "before there is such a site", []any{w.tick(), w.status("board").UnknownSites}, "[[] [Board]]")
	w.sites["board"] = storetest.Value[int64](t, w.database, `INSERT INTO sites (name, url, source) VALUES ('board', 'board', 'web') RETURNING id`)
	w.publish("board", "a")
	w.tick()
	expect(t, "after", []any{r.titles(), w.status("board").Sites, w.status("board").UnknownSites}, "[[[a]] [board] []]")
}

func TestFailingEndsWhenALaterDigestArrives(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	w := newWorld(t, r.subscription("hook"))
	for _, status := range []int{http.StatusGone, http.StatusOK} {
		r.respond(status)
		w.publish("docs", "a")
		w.tick()
		expect(t, "failing, and digests kept", []any{w.status("hook").Failing, w.status("hook").Failed}, []any{status != http.StatusOK, 1})
	}
}
