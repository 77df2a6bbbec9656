package notify

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"whatsnew/store"
	"whatsnew/store/storetest"
)

// TestEachWantedChangeIsInExactlyOneDigest runs seeded mixes of settling, delivering by two
// processes, failing receivers, cut-off processes, lost locks and resends, several at a time.
func TestEachWantedChangeIsInExactlyOneDigest(t *testing.T) {
	t.Parallel()
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			m := newMix(t, seed)
			for range 30 {
				var together sync.WaitGroup
				for range 1 + m.random.IntN(4) {
					together.Go(m.step())
				}
				together.Wait()
			}
			m.drain()
			m.audit()
		})
	}
}

type mix struct {
	*world
	random    *rand.Rand
	processes []*Notifier
	receivers []*receiver // one for each subscription
	published []store.Change

	mu       sync.Mutex
	accepted map[string]bool // by webhook-id
}

func newMix(t *testing.T, seed uint64) *mix {
	m := &mix{random: rand.New(rand.NewPCG(seed, 0)), accepted: map[string]bool{}}
	subscriptions := []Subscription{
		{}, {Sites: []string{"blog"}}, {Kinds: []store.Kind{store.KindNew}},
		{Schedule: cron(t, "@hourly")}, {Schedule: cron(t, "@every 10m"), Keywords: []string{"urgent"}},
	}
	for i := range subscriptions {
		m.receivers = append(m.receivers, newReceiver(t))
		m.receivers[i].handle(m.answer(http.StatusOK))
		s := m.receivers[i].subscription(fmt.Sprint(i))
		subscriptions[i].Name, subscriptions[i].Webhook = s.Name, s.Webhook
	}
	m.world = newWorld(t, subscriptions...)
	m.processes = []*Notifier{m.Notifier, m.start(m.connect())}
	return m
}

// answer responds with a status; 0 accepts the post and drops the connection.
func (m *mix) answer(status int) func(http.ResponseWriter, *http.Request) {
	return func(w http.ResponseWriter, r *http.Request) {
		if status <= http.StatusOK {
			m.mu.Lock()
			m.accepted[r.Header.Get("webhook-id")] = true
			m.mu.Unlock()
		}
		if status == 0 {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(status)
	}
}

// step draws something to do. Its errors are ignored where a fault that is mixed in can cause them.
func (m *mix) step() func() {
	ctx, n := m.t.Context(), m.processes[m.random.IntN(2)]
	switch m.random.IntN(12) {
	case 0, 1, 2:
		site := pick(m.random, "docs", "blog")
		changes := make([]store.Change, pick(m.random, 1, 1, 2, 3, 5, 210))
		for i := range changes {
			changes[i] = store.Change{
				Site: site, Kind: pick(m.random, store.KindNew, store.KindChanged),
				Title: fmt.Sprint(pick(m.random, "urgent", "plain"), len(m.published)+i),
			}
		}
		m.published = append(m.published, changes...)
		return func() {
			if err := m.settle(site, 0, changes...); err != nil {
				m.t.Error(err)
			}
		}
	case 3, 4:
		return func() {
			due, _ := n.Due(ctx, m.time())
			for _, subscription := range due {
				_, _ = n.Deliver(ctx, subscription.ID)
			}
		}
	case 5:
		life := time.Duration(m.random.IntN(20_000)) * time.Microsecond
		return func() {
			ctx, cancel := context.WithTimeout(ctx, life)
			defer cancel()
			_, _ = n.DeliverAll(ctx)
		}
	case 6: // both processes at once, as when one has lost its lock without knowing
		id := pick(m.random, n.active.Load().ids...)
		return func() {
			var both sync.WaitGroup
			for _, process := range m.processes {
				if t, err := process.target(ctx, id); err == nil {
					both.Go(func() { _, _ = process.assembler.assemble(ctx, t, process.now(), 0) })
				}
			}
			both.Wait()
		}
	case 7, 8:
		r, status := pick(m.random, m.receivers...), pick(m.random, 0, http.StatusOK, http.StatusOK, http.StatusGone, http.StatusBadGateway)
		return func() { r.handle(m.answer(status)) }
	case 9:
		id := m.random.Int64N(20)
		return func() { _ = n.Resend(ctx, id); _ = n.Register(ctx, m.sites) }
	}
	d := pick(m.random, 10*time.Second, 20*time.Minute, 2*time.Hour, 4*24*time.Hour)
	return func() { m.wait(d) }
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// drain mends the receivers and sends what is left.
func (m *mix) drain() {
	for _, r := range m.receivers {
		r.handle(m.answer(http.StatusOK))
	}
	m.wait(2 * time.Hour)
	_, err := m.ResendUnsent(m.t.Context(), m.active.Load().ids...)
	m.must(err)
	expect(m.t, "failures", m.check(), "[]")
	expect(m.t, "unsent changes", storetest.Value[int](m.t, m.database, `SELECT count(*) FROM unsent_changes`), 0)
}

func (m *mix) audit() {
	for i, s := range m.settings.Subscriptions {
		var got, want []string
		for _, change := range m.published {
			if (s.Sites == nil || s.Sites[0] == change.Site) && (s.Kinds == nil || s.Kinds[0] == change.Kind) &&
				(s.Keywords == nil || strings.HasPrefix(change.Title, s.Keywords[0])) {
				want = append(want, change.Title)
			}
		}
		bodies := map[string]string{}
		for _, p := range m.receivers[i].all() {
			if first, repeated := bodies[p.id]; repeated {
				expect(m.t, "the body of a retry", p.body, first)
				continue
			}
			expect(m.t, "accepted in the end", m.accepted[p.id], true)
			bodies[p.id], got = p.body, append(got, p.titles...)
		}
		slices.Sort(got)
		slices.Sort(want)
		expect(m.t, "changes of subscription "+s.Name, got, want)
	}
}
