package notify

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"whatsnew/monitor/schedule"
	"whatsnew/monitor/secret"
	"whatsnew/notify/email"
	"whatsnew/notify/mailtest"
	"whatsnew/notify/webhook"
	"whatsnew/store"
	"whatsnew/store/storetest"
)

// world is a database with the sites "docs" and "blog", a mail server, and a clock that the test moves.
type world struct {
	t        testing.TB
	database string
	store    *store.Store
	mail     *mailtest.Server
	sites    map[string]int64
	settings Settings
	clock    atomic.Int64
	*Notifier
}

func newWorld(t testing.TB, subscriptions ...Subscription) *world {
	t.Helper()
	w := &world{t: t, database: storetest.URL(t), mail: mailtest.New(t, email.NoTLS), sites: map[string]int64{}}
	w.store = w.connect()
	for _, name := range []string{"docs", "blog"} {
		w.sites[name] = storetest.Value[int64](t, w.database, `INSERT INTO sites (name, url, source) VALUES ($1, $1, 'file') RETURNING id`, name)
	}
	w.set(time.Date(2027, time.January, 4, 12, 0, 0, 0, time.UTC))
	w.settings = Settings{SMTP: w.mail.Settings, Zone: time.UTC, BaseURL: "https://news.example.org"}
	w.restart(subscriptions...)
	return w
}

func (w *world) connect() *store.Store {
	st, err := store.Open(w.t.Context(), w.database)
	w.must(err)
	w.t.Cleanup(st.Close)
	return st
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) time() time.Time      { return time.Unix(0, w.clock.Load()).UTC() }
func (w *world) set(now time.Time)    { w.clock.Store(now.UnixNano()) }
func (w *world) wait(d time.Duration) { w.clock.Add(int64(d)) }

// restart replaces the notifier, as a new process with these subscriptions would.
func (w *world) restart(subscriptions ...Subscription) {
	w.settings.Subscriptions = subscriptions
	w.Notifier = w.start(w.store)
}

func (w *world) start(st *store.Store) *Notifier {
	n := New(st, w.settings, slog.New(slog.DiscardHandler))
	n.now = w.time
	w.t.Cleanup(n.Close)
	w.must(n.Register(w.t.Context(), w.sites))
	return n
}

// settle stores changes as a pass does.
func (w *world) settle(site string, minor int, changes ...store.Change) error {
	for i := range changes {
		changes[i].DetectedAt = w.time()
	}
	return w.store.Commit(w.t.Context(), &store.Batch{
		State: []byte("{}"), Pass: &store.Pass{SiteID: w.sites[site], Number: 1},
		Settlement: &store.Settlement{At: w.time(), Changes: changes, Minor: minor},
	})
}

// publish settles a change to the page with each title.
func (w *world) publish(site string, titles ...string) {
	w.t.Helper()
	var changes []store.Change
	for _, title := range titles {
		changes = append(changes, changed(title))
	}
	w.must(w.settle(site, 0, changes...))
}

func changed(title string) store.Change {
	return store.Change{Kind: store.KindChanged, URL: "https://example.org/" + title, Title: title, Edits: []store.Edit{{
		Heading: "Fees",
		Old:     "A permit for the " + title + " moorings costs 40 euros a year, and is renewed at the harbour office each spring.",
		New:     "A permit for the " + title + " moorings costs 45 euros a year, and is renewed at the harbour office each spring.",
	}}}
}

func numbered(n int) (titles []string) {
	for i := range n {
		titles = append(titles, fmt.Sprint("p", i))
	}
	return titles
}

// tick does what the daemon does each second.
func (w *world) tick() (deliveries []Delivery) {
	w.t.Helper()
	due, err := w.Due(w.t.Context(), w.time())
	w.must(err)
	for _, subscription := range due {
		done, err := w.Deliver(w.t.Context(), subscription.ID)
		w.must(err)
		deliveries = append(deliveries, done...)
	}
	return deliveries
}

// check delivers as the command does, and returns the failures.
func (w *world) check() (failures []string) {
	w.t.Helper()
	deliveries, err := w.DeliverAll(w.t.Context())
	w.must(err)
	for _, d := range deliveries {
		if d.Err != nil {
			failures = append(failures, d.Subscription+": "+d.Err.Error())
		}
	}
	return failures
}

func (w *world) status(name string) Status {
	w.t.Helper()
	statuses, err := w.Status(w.t.Context())
	w.must(err)
	at := slices.IndexFunc(statuses, func(s Status) bool { return s.Name == name })
	if at < 0 {
		w.t.Fatalf("no status for %s in %v", name, statuses)
	}
	return statuses[at]
}

func (w *world) subjects(address string) (subjects []string) {
	for _, m := range w.mail.To(address) {
		subjects = append(subjects, m.Subject)
	}
	return subjects
}

func cron(t testing.TB, text string) schedule.Schedule {
	t.Helper()
	s, err := schedule.Parse(text, time.UTC)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// expect compares what two values print as.
func expect(t testing.TB, what string, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// receiver is a webhook receiver.
type receiver struct {
	url string

	mu     sync.Mutex
	posts  []post
	answer func(http.ResponseWriter, *http.Request) // nil accepts
}

type post struct {
	id, body string
	titles   []string
	minor    int
}

func newReceiver(t testing.TB) *receiver {
	r := &receiver{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		var payload struct {
			Data struct {
				Minor   int
				Changes []struct{ Title string }
			}
		}
		if json.Unmarshal(body, &payload) != nil {
			return // the sender was cut off
		}
		p := post{id: request.Header.Get("webhook-id"), body: string(body), minor: payload.Data.Minor}
		for _, change := range payload.Data.Changes {
			p.titles = append(p.titles, change.Title)
		}
		r.mu.Lock()
		r.posts = append(r.posts, p)
		answer := r.answer
		r.mu.Unlock()
		if answer != nil {
			answer(w, request)
		}
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func (r *receiver) subscription(name string) Subscription {
	return Subscription{Name: name, Webhook: webhook.Settings{URL: secret.Text(r.url + "/" + name)}}
}

func (r *receiver) handle(answer func(http.ResponseWriter, *http.Request)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

func (r *receiver) respond(status int) {
	r.handle(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
}

func (r *receiver) all() []post {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.posts)
}

// titles returns what each post held, accepted or not.
func (r *receiver) titles() (titles [][]string) {
	for _, p := range r.all() {
		titles = append(titles, p.titles)
	}
	return titles
}
