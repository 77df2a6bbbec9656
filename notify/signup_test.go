package notify

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"whatsnew/store"
	"whatsnew/store/storetest"
)

const reader = "reader@example.org"

func (w *world) setPublic(site string, public bool) {
	storetest.Exec(w.t, w.database, `UPDATE sites SET public = $2 WHERE name = $1`, site, public)
}

func (w *world) choices(schedule string, sites ...string) Choices {
	choices := Choices{Schedule: schedule}
	for _, site := range sites {
		choices.SiteIDs = append(choices.SiteIDs, w.sites[site])
	}
	return choices
}

// token returns that of a link in the last mail to the reader.
func (w *world) token(p purpose) string {
	w.t.Helper()
	mails := w.mail.To(reader)
	found := regexp.MustCompile(`https://news\.example\.org/` + string(p) + `/(\w+)\n`).FindStringSubmatch(mails[len(mails)-1].Text)
	if found == nil || !strings.Contains(mails[len(mails)-1].HTML, found[1]) {
		w.t.Fatalf("no /%s link in both parts of:\n%s", p, mails[len(mails)-1].Raw)
	}
	return found[1]
}

// join subscribes and confirms.
func (w *world) join(schedule string, sites ...string) Subscriber {
	w.t.Helper()
	w.must(w.Signups.Subscribe(w.t.Context(), reader, w.choices(schedule, sites...)))
	s, err := w.Signups.Confirm(w.t.Context(), w.token(toConfirm))
	w.must(err)
	return s
}

func TestSubscribeConfirmChooseAndLeave(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t), t.Context()
	w.setPublic("docs", true)
	w.setPublic("blog", true)
	w.must(w.Signups.Subscribe(ctx, " Reader <reader@example.org> ", w.choices("immediate", "docs")))
	confirm := w.token(toConfirm)
	s, err := w.Signups.Signup(ctx, confirm)
	expect(t, "before confirming", []any{s.Address, s.Active, err}, "[reader@example.org false <nil>]")
	w.publish("docs", "early")
	s, err = w.Signups.Confirm(ctx, confirm)
	expect(t, "confirmed", []any{s.Active, err}, "[true <nil>]")
	w.publish("docs", "a")
	w.publish("blog", "unchosen")
	w.must(w.settle("docs", 0, store.Change{Kind: store.KindFailing, Reason: "dial 10.0.0.7"}))
	w.tick()
	expect(t, "digests", w.subjects(reader)[1:], "[docs: “a” changed]")

	manage, leave := w.token(toManage), w.token(toUnsubscribe)
	_, err = w.Signups.Choose(ctx, manage, w.choices("daily", "blog"))
	w.must(err)
	s, err = w.Signups.Confirm(ctx, confirm)
	expect(t, "confirming again", []any{s.Choices, err}, []any{w.choices("daily", "blog"), nil})
	w.publish("docs", "unchosen")
	w.publish("blog", "b")
	expect(t, "before eight", w.tick(), "[]")
	w.wait(20 * time.Hour)
	w.tick()
	expect(t, "digests", w.subjects(reader)[2:], "[blog: “b” changed]")

	w.publish("blog", "c")
	for range 2 {
		s, err = w.Signups.Unsubscribe(ctx, leave)
		expect(t, "left", []any{s.Active, err}, "[false <nil>]")
	}
	_, err = w.Signups.Confirm(ctx, confirm)
	expect(t, "the old confirmation link", err, ErrBadLink)
	_, err = w.Signups.Choices(ctx, manage)
	expect(t, "the old link to the choices", err, ErrBadLink)
	w.wait(48 * time.Hour)
	expect(t, "after leaving", w.tick(), "[]")
	expect(t, "rows with the address", storetest.Value[int](t, w.database, `SELECT (SELECT count(*) FROM subscriptions) + (SELECT count(*) FROM signups)`), 0)
}

func TestEachSiteKeepsTheScheduleThatWasAskedFor(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.setPublic("docs", true)
	w.setPublic("blog", true)
	w.join("weekly", "docs")
	second := w.join("immediate", "blog")
	expect(t, "choices", []any{second.Choices, second.Others[0].Choices}, []any{w.choices("immediate", "blog"), w.choices("weekly", "docs")})
	expect(t, "subjects", w.subjects(reader), "[Confirm your subscription to docs Confirm your subscription to blog]")
	w.publish("docs", "a")
	w.publish("blog", "b")
	w.tick()
	expect(t, "digests", w.subjects(reader)[2:], "[blog: “b” changed]")

	third := w.join("immediate", "docs")
	expect(t, "after asking for docs at once", []any{third.Choices, third.Others}, []any{w.choices("immediate", "docs", "blog"), "[]"})
	w.tick()
	expect(t, "what was waiting", w.subjects(reader)[4:], "[docs: “a” changed]")
}

func TestOldLinkStopsALaterSubscription(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t), t.Context()
	w.setPublic("docs", true)
	w.setPublic("blog", true)
	w.join("immediate", "docs")
	w.publish("docs", "a")
	w.tick()
	leave := w.token(toUnsubscribe)
	_, err := w.Signups.Unsubscribe(ctx, leave)
	w.must(err)
	w.join("immediate", "docs")
	w.join("daily", "blog")
	s, err := w.Signups.Subscriber(ctx, leave)
	expect(t, "the old link's page", []any{s.Active, err}, "[true <nil>]")
	s, err = w.Signups.Unsubscribe(ctx, leave)
	expect(t, "after it", []any{s.Active, s.Others, err}, "[false [] <nil>]")
	expect(t, "subscriptions", storetest.Value[int](t, w.database, `SELECT count(*) FROM subscriptions`), 0)
}

func TestAddressInTheFileAndOnTheWebGetsEachChangeOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t, Subscription{Email: reader, Keywords: []string{"shared"}})
	w.setPublic("docs", true)
	w.join("immediate", "docs")
	for round := range 5 {
		before := len(w.mail.To(reader))
		w.publish("docs", "shared", "webonly")
		w.publish("blog", "shared-fileonly")
		w.check()
		var all string
		for _, m := range w.mail.To(reader)[before:] {
			all += m.Text
		}
		for _, page := range []string{"shared", "webonly", "shared-fileonly"} {
			expect(t, fmt.Sprint(page, " in round ", round), strings.Count(all, "https://example.org/"+page+"\n"), 1)
		}
	}
	s, err := w.Signups.Unsubscribe(t.Context(), w.token(toUnsubscribe))
	expect(t, "after leaving one, the other is shown", []any{s.Active, len(s.Others), err}, "[false 1 <nil>]")
}

func TestCorrectedSignupIsMailed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.setPublic("docs", true)
	for _, schedule := range []string{"daily", "daily", "weekly"} {
		w.must(w.Signups.Subscribe(t.Context(), reader, w.choices(schedule, "docs")))
	}
	expect(t, "mails", len(w.mail.To(reader)), 2)

	w.setPublic("docs", false)
	_, err := w.Signups.Confirm(t.Context(), w.token(toConfirm))
	if _, refused := errors.AsType[InputError](err); !refused || storetest.Value[int](t, w.database, `SELECT count(*) FROM subscriptions`) > 0 {
		t.Errorf("confirming for a site that is private now: %v", err)
	}
}

func TestResendRefusesWhatWouldNotOrShouldNotArrive(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t, Subscription{Email: reader}), t.Context()
	w.publish("docs", "a")
	w.tick()
	w.publish("blog", "b")
	w.tick()
	refused := func(want string, err error) {
		t.Helper()
		if _, is := errors.AsType[NotResentError](err); !is || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	refused("sent meanwhile", w.Retry(ctx, 1))
	w.must(w.store.Forget(ctx, w.sites["docs"]))
	refused("nothing is left", w.Resend(ctx, 1))
	_, err := w.Signups.Unsubscribe(ctx, w.token(toUnsubscribe))
	w.must(err)
	refused("unsubscribed", w.Resend(ctx, 2))
	w.restart()
	refused("not in this daemon's configuration", w.Resend(ctx, 2))
	expect(t, "mails", []any{w.check(), len(w.mail.To(reader))}, "[[] 2]")
}

func TestSiteThatStopsBeingPublicStopsReachingTheWeb(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.setPublic("docs", true)
	w.join("immediate", "docs")
	w.mail.Answer(func(command, _ string) int { return map[string]int{"RCPT": 451}[command] })
	w.publish("docs", "assembled")
	w.tick()
	w.publish("docs", "owed")
	w.setPublic("docs", false)
	w.publish("docs", "later")
	w.mail.Answer(nil)
	w.check()
	expect(t, "digests", w.subjects(reader)[1:], "[]")
	expect(t, "unsent changes", storetest.Value[int](t, w.database, `SELECT count(*) FROM unsent_changes`), 0)
}

func TestBadSignups(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.setPublic("docs", true)
	refused := func(address string, choices Choices) {
		t.Helper()
		if _, is := errors.AsType[InputError](w.Signups.Subscribe(t.Context(), address, choices)); !is {
			t.Errorf("%q with %v was not refused", address, choices)
		}
	}
	for _, address := range []string{
		"", "reader", "root@localhost", "a@example.org, b@example.org", "a@example.org\r\nBcc: b@example.org",
		`"a b"@example.org`, "a%b.example@example.org", "a@[192.0.2.1]", strings.Repeat("a", 250) + "@example.org",
	} {
		refused(address, w.choices("daily", "docs"))
	}
	refused(reader, w.choices("daily"))
	refused(reader, w.choices("daily", "docs", "blog"))
	refused(reader, w.choices("hourly", "docs"))
	w.settings.BaseURL = ""
	w.restart()
	refused(reader, w.choices("daily", "docs"))
	expect(t, "SMTP sessions", w.mail.Sessions.Load(), 0)
}

func TestSignupsCannotFloodAMailbox(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.setPublic("docs", true)
	spellings := []string{reader, "Reader@example.org", "reader+1@example.org", "rea.der@example.org"}
	ask := func() (mails int) {
		for _, address := range spellings {
			w.must(w.Signups.Subscribe(t.Context(), address, w.choices("daily", "docs")))
			mails += len(w.mail.To(address))
		}
		return mails
	}
	var totals []int
	for _, pause := range []time.Duration{0, time.Minute, time.Hour, time.Hour, time.Hour, 48 * time.Hour} {
		w.wait(pause)
		totals = append(totals, ask())
	}
	expect(t, "mails", totals, "[3 3 3 3 3 3]")
	w.wait(25 * time.Hour)
	_, err := w.Signups.Confirm(t.Context(), w.token(toConfirm))
	expect(t, "an expired link", err, ErrBadLink)
	expect(t, "mails after three days", ask(), 6)

	storetest.Exec(t, w.database, `INSERT INTO signups (address, mailbox, site_ids, schedule, created_at)
		SELECT n::text, n::text, '{}', 'daily', $1 FROM generate_series(1, 200) n`, w.time())
	expect(t, "too busy", errors.Is(w.Signups.Subscribe(t.Context(), "other@example.org", w.choices("daily", "docs")), ErrBusy), true)
}

func TestSignupWhenTheMailServerRefuses(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.setPublic("docs", true)
	w.mail.Answer(func(_, address string) int { return map[string]int{reader: 451, "nobody@example.org": 550}[address] })
	expect(t, "an unknown address", w.Signups.Subscribe(t.Context(), "nobody@example.org", w.choices("daily", "docs")),
		"The mail server refused that address. Check how it is spelt.")
	expect(t, "a passing fault", w.Signups.Subscribe(t.Context(), reader, w.choices("daily", "docs")), ErrBusy)
	w.mail.Answer(nil)
	expect(t, "the next try", w.join("daily", "docs").Active, true)
}

func TestAddressInTheFileCanLeave(t *testing.T) {
	t.Parallel()
	team := Subscription{Name: "team", Email: reader}
	w, ctx := newWorld(t, team), t.Context()
	w.publish("docs", "a")
	w.tick()
	leave := w.token(toUnsubscribe)
	w.publish("docs", "owed")
	s, err := w.Signups.Unsubscribe(ctx, leave)
	expect(t, "left", []any{s.Address, s.Active, s.Enrolled, err}, "[reader@example.org false true <nil>]")
	w.restart(team)
	w.publish("docs", "missed")
	expect(t, "after a restart", []any{w.tick(), w.status("team").Left}, "[[] true]")

	_, err = w.Signups.Resubscribe(ctx, leave)
	w.must(err)
	w.publish("docs", "b")
	w.tick()
	expect(t, "digests", w.subjects(reader), "[docs: “a” changed docs: “b” changed]")

	team.Email = "successor@example.org"
	w.restart(team)
	s, err = w.Signups.Unsubscribe(ctx, leave)
	expect(t, "the former reader's link", []any{s, err}, []any{Subscriber{}, nil})
	w.publish("docs", "c")
	w.tick()
	expect(t, "the successor's digests", w.subjects(team.Email), "[docs: “c” changed]")
}

func TestChangeLinkOpensOnePageFromFirstVersionToLast(t *testing.T) {
	t.Parallel()
	w := newWorld(t, Subscription{Email: reader})
	for version := range int32(3) {
		w.must(w.settle("docs", 0, store.Change{
			Kind: store.KindChanged, PageID: 7, URL: "https://example.org/fees", FromVersion: version + 1, ToVersion: version + 2,
			Edits: []store.Edit{{Old: fmt.Sprint("Fee ", version), New: fmt.Sprint("Fee ", version+1)}},
		}, store.Change{Kind: store.KindMoved, PageID: 8, URL: "https://example.org/b", FromURL: "https://example.org/a"}))
	}
	w.tick()
	change, err := w.Change(t.Context(), w.token(toChange))
	expect(t, "change", []any{change.FromVersion, change.ToVersion, change.Edits, err}, []any{1, 4, []store.Edit{{Old: "Fee 0", New: "Fee 3"}}, nil})

	link, err := w.ChangeURL(t.Context(), w.settings.BaseURL, 3, false)
	w.must(err)
	token := strings.TrimPrefix(link, "https://news.example.org/change/")
	change, err = w.Change(t.Context(), token)
	expect(t, "one change", []any{change.ID, change.Edits, err}, []any{3, []store.Edit{{Old: "Fee 1", New: "Fee 2"}}, nil})
	_, err = w.Signups.Unsubscribe(t.Context(), token)
	expect(t, "as another kind of link", err, ErrBadLink)
	w.must(w.store.Forget(t.Context(), w.sites["docs"]))
	_, err = w.Change(t.Context(), token)
	expect(t, "once it is gone", err, ErrBadLink)
}

func FuzzOnlyOurTokensOpen(f *testing.F) {
	key := signer("key")
	good := key.token(toManage, 12, 1<<62)
	for i := range good {
		f.Add(good[:i])
		f.Add(good[:i] + "7" + good[i+1:])
	}
	for _, token := range []string{good, good + "a", strings.ToUpper(good), signer("other").token(toManage, 12, 1<<62), strings.Repeat("7", 40)} {
		f.Add(token)
	}
	f.Fuzz(func(t *testing.T, token string) {
		a, b, err := key.open(toManage, token)
		if opened := err == nil && a == 12 && b == 1<<62; opened != (token == good) || err == nil && !opened {
			t.Errorf("%q gave %d, %d, %v", token, a, b, err)
		}
	})
}

// Digests from before there were two kinds of link gave everyone the public's kind.
func TestPlainLinkOpensWhatWasNeverPublic(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.publish("docs", "private")
	w.setPublic("docs", true)
	w.publish("docs", "withdrawn")
	w.setPublic("docs", false)
	key, err := w.signer(t.Context())
	w.must(err)
	for id, want := range map[int64]error{1: nil, 2: ErrBadLink} {
		_, err := w.Change(t.Context(), key.token(toChange, id, id))
		expect(t, fmt.Sprint("change ", id), err, want)
	}
}
