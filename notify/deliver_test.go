package notify

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"whatsnew/notify/webhook"
	"whatsnew/store"
)

func TestRetriesBackOffForThreeDaysAndThenWaitForResend(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	w := newWorld(t, r.subscription("hook"))
	r.respond(http.StatusInternalServerError)
	w.publish("docs", "a")
	start := w.time()
	var gaps []time.Duration
	for w.tick(); w.status("hook").Pending > 0; w.tick() {
		gaps = append(gaps, w.status("hook").NextAttemptAt.Sub(w.time()))
		w.wait(gaps[len(gaps)-1] - time.Millisecond)
		expect(t, "deliveries before the back-off ends", w.tick(), "[]")
		w.wait(time.Millisecond)
	}
	if lasted := w.time().Sub(start); gaps[0] > 5*time.Second || gaps[5] < 2*time.Minute || lasted < 72*time.Hour || lasted > 73*time.Hour {
		t.Errorf("tried for %v, with gaps %v", lasted, gaps)
	}
	s := w.status("hook")
	expect(t, "status", []any{s.Failed, s.Cause}, "[1 HTTP 500 Internal Server Error]")

	r.respond(http.StatusOK)
	expect(t, "deliveries after giving up", w.tick(), "[]")
	_, err := w.ResendUnsent(t.Context(), s.ID)
	w.must(err)
	expect(t, "after resend", w.tick(), "[{hook 1 <nil>}]")
	for _, p := range r.all() {
		expect(t, "a retry", p, r.all()[0])
	}
	s = w.status("hook")
	expect(t, "status", []any{s.Failed, s.Pending, s.Cause}, "[0 0 ]")
}

func TestDigestsArriveInOrderAndGatherBehindAFailure(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	w := newWorld(t, r.subscription("hook"))
	r.respond(http.StatusBadGateway)
	for _, title := range []string{"a", "b", "c"} {
		w.publish("docs", title)
		expect(t, "failures", w.check(), "[hook: HTTP 502 Bad Gateway]")
	}
	r.respond(http.StatusAccepted)
	expect(t, "failures", w.check(), "[]")
	expect(t, "posts", r.titles(), "[[a] [a] [a] [a] [b c]]")
}

func TestRetryAfterHoldsTheDaemonAndCheck(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	w := newWorld(t, r.subscription("hook"))
	r.handle(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	w.publish("docs", "a")
	w.tick()
	r.respond(http.StatusOK)
	w.wait(9 * time.Minute)
	w.tick()
	expect(t, "check", w.check(), "[hook: HTTP 429 Too Many Requests; it asked to be left alone until 2027-01-04 12:10:00]")
	expect(t, "posts while held", len(r.all()), 1)
	w.wait(time.Minute)
	expect(t, "afterwards", w.tick(), "[{hook 1 <nil>}]")
}

func TestRefusedMailHoldsUpNoOneElse(t *testing.T) {
	t.Parallel()
	w := newWorld(t, Subscription{Email: "gone@example.org"}, Subscription{Email: "full@example.org"}, Subscription{Email: "fine@example.org"})
	w.mail.Answer(func(_, address string) int {
		return map[string]int{"gone@example.org": 550, "full@example.org": 451}[address]
	})
	w.publish("docs", "a")
	w.tick()
	gone, full := w.status("gone@example.org"), w.status("full@example.org")
	expect(t, "5xx", []any{gone.Pending, gone.Failed, gone.Cause}, "[0 1 the mail server refused the recipient: 550 5.0.0 not here]")
	expect(t, "4xx", []int{full.Pending, full.Failed}, "[1 0]")
	expect(t, "the third", w.subjects("fine@example.org"), "[docs: “a” changed]")

	w.mail.Answer(nil)
	w.wait(10 * time.Second)
	w.publish("docs", "b")
	w.tick()
	expect(t, "after a 4xx", w.subjects("full@example.org"), "[docs: “a” changed docs: “b” changed]")
	expect(t, "after a 5xx", w.subjects("gone@example.org"), "[docs: “b” changed]")
	w.check()
	expect(t, "after a check", w.subjects("gone@example.org"), "[docs: “b” changed docs: “a” changed]")
}

func TestResentMailKeepsItsMessageID(t *testing.T) {
	t.Parallel()
	w := newWorld(t, Subscription{Email: "a@example.org"})
	w.publish("docs", "a")
	w.tick()
	log, err := w.store.DeliveryLog(t.Context(), store.LogQuery{Limit: 10})
	w.must(err)
	w.must(w.Resend(t.Context(), log[0].ID))
	w.tick()
	mails := w.mail.To("a@example.org")
	expect(t, "mails", len(mails), 2)
	for _, m := range mails {
		expect(t, "Message-ID", m.Header.Get("Message-ID"), "<"+log[0].MessageID+"@example.org>")
	}
	expect(t, "an unknown digest", w.Resend(t.Context(), 99), store.ErrNotFound)
}

func TestHangingReceiversDelayOnlyThemselves(t *testing.T) {
	t.Parallel()
	slow, quick := newReceiver(t), newReceiver(t)
	subscriptions := []Subscription{{Email: "slow@example.org"}}
	for i := range 30 {
		subscriptions = append(subscriptions, slow.subscription(fmt.Sprint("slow", i)))
	}
	w := newWorld(t, append(subscriptions, quick.subscription("quick"), Subscription{Email: "quick@example.org"})...)
	posted, mailed := make(chan struct{}), make(chan struct{})
	hang := func() { <-posted; <-mailed } // for ever, unless the quick ones are served meanwhile
	slow.handle(func(http.ResponseWriter, *http.Request) { hang() })
	quick.handle(func(http.ResponseWriter, *http.Request) { close(posted) })
	w.mail.Answer(func(command, address string) int {
		if address == "slow@example.org" {
			hang()
		} else if command == "DATA" {
			close(mailed)
		}
		return 0
	})
	w.publish("docs", "a")
	expect(t, "failures", w.check(), "[]")
}

func TestStoppingMidSendCountsNoFailure(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	w := newWorld(t, r.subscription("hook"))
	ctx, stop := context.WithCancel(t.Context())
	r.handle(func(_ http.ResponseWriter, request *http.Request) { stop(); <-request.Context().Done() })
	w.publish("docs", "a")
	_, err := w.DeliverAll(ctx)
	expect(t, "error", err, context.Canceled)
	r.handle(nil)
	expect(t, "at once", w.tick(), "[{hook 1 <nil>}]")
	expect(t, "id", r.all()[1].id, r.all()[0].id)
}

func TestChatDigestResumesAtTheMessageThatFailed(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	s := r.subscription("chat")
	s.Webhook.Format = webhook.Discord
	w := newWorld(t, s)
	var requests atomic.Int32
	r.handle(func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) == 2 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	w.publish("docs", numbered(22)...)
	expect(t, "failures", len(w.check()), 1)
	expect(t, "failures", w.check(), "[]")
	var suffixes []string
	for _, p := range r.all() {
		suffixes = append(suffixes, strings.TrimPrefix(p.id, r.all()[0].id))
	}
	expect(t, "ids", suffixes, "[ _2 _2]")
	expect(t, "the retry", r.all()[2], r.all()[1])
}

func TestDigestOfAForgottenSiteIsDropped(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	w := newWorld(t, r.subscription("hook"))
	r.respond(http.StatusInternalServerError)
	w.publish("docs", "a")
	w.check()
	w.must(w.store.Forget(t.Context(), w.sites["docs"]))
	r.respond(http.StatusOK)
	w.publish("blog", "b")
	w.check()
	expect(t, "posts", r.titles(), "[[a] [b]]")
}

func TestManySubscribersShareConnectionsAndOneRendering(t *testing.T) {
	t.Parallel()
	w := newWorld(t, readers(40)...)
	w.publish("docs", numbered(5)...)
	expect(t, "failures", w.check(), "[]")
	if sessions := w.mail.Sessions.Load(); sessions > 3 {
		t.Errorf("%d SMTP sessions", sessions)
	}
	expect(t, "renderings", len(w.composer.letters.results), 1)
	links := map[string]bool{}
	for _, s := range readers(40) {
		links[w.mail.To(s.Email)[0].Header.Get("List-Unsubscribe")] = true
	}
	expect(t, "links to unsubscribe", len(links), 40)
}

func readers(n int) (subscriptions []Subscription) {
	for i := range n {
		subscriptions = append(subscriptions, Subscription{Email: fmt.Sprintf("reader%d@example.org", i)})
	}
	return subscriptions
}

// BenchmarkThousandSubscribers assembles 1,000 changes for 1,000 addresses and sends them over SMTP.
func BenchmarkThousandSubscribers(b *testing.B) {
	w := newWorld(b, readers(1000)...)
	for b.Loop() {
		w.publish("docs", numbered(1000)...)
		deliveries, err := w.DeliverAll(b.Context())
		w.must(err)
		expect(b, "deliveries", len(deliveries), 1000)
		for _, d := range deliveries {
			w.must(d.Err)
		}
	}
	b.ReportMetric(float64(w.mail.Sessions.Load()), "connections")
	b.ReportMetric(float64(len(w.mail.To("reader0@example.org")[0].Raw)), "bytes/mail")
}

func TestWhatAppriseSentInPartIsNotRepeatedUnasked(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	r.respond(http.StatusFailedDependency)
	s := r.subscription("apprise")
	s.Webhook.Format = webhook.Apprise
	w := newWorld(t, s)
	w.publish("docs", "a")
	w.tick()
	w.check()
	w.wait(time.Hour)
	w.tick()
	expect(t, "requests and failed digests", []int{len(r.all()), w.status("apprise").Failed}, "[1 1]")
}
