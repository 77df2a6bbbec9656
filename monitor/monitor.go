package monitor

import (
	"context"
	"log/slog"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"whatsnew/monitor/extract"
	"whatsnew/monitor/fetch"
	"whatsnew/monitor/formats"
	"whatsnew/monitor/render"
	"whatsnew/monitor/scope"
	"whatsnew/store"
)

// Options are the settings that all sites share.
type Options struct {
	Log      *slog.Logger
	CacheDir string // for the compiled PDF engine; "" for none
	Chromium string // "" finds it on PATH
	// Finished, if set, hears of each pass that this process ends.
	Finished func(*Site, store.Pass)
}

// shared is what all of a process's passes and previews work with.
type shared struct {
	log      *slog.Logger
	store    *store.Store
	clients  *fetch.Pool
	resolver *scope.Resolver
	formats  *formats.Reader
	reader   *extract.Reader
	browser  *render.Browser
	memory   *memoryLimit
	hosts    *hosts

	now        func() time.Time
	roundBytes int // of pending differences that are settled together

	visits     atomic.Int64
	waiting    atomic.Int64 // requests that are waiting for their turn or their answer
	lastActive atomic.Int64 // Unix time
}

func (s *shared) noteActivity() { s.lastActive.Store(s.now().Unix()) }

// Monitor runs the passes of one process. It is safe for concurrent use.
type Monitor struct {
	Inspector
	finished    func(*Site, store.Pass)
	sliceLength time.Duration

	mu     sync.Mutex
	passes map[int64]*pass // unfinished, by site; kept from one slice to the next
	paused map[int64]time.Time
	swept  time.Time

	passesEnded atomic.Int64
	slices      atomic.Int64 // under way
}

// New returns a Monitor that records in st. Preview alone works without a store.
func New(st *store.Store, options Options) *Monitor {
	s := &shared{
		log: options.Log, store: st, clients: fetch.NewPool(), resolver: scope.NewResolver(), formats: formats.NewReader(options.CacheDir),
		browser: render.New(options.Chromium), memory: newMemoryLimit(), hosts: &hosts{store: st}, now: time.Now, roundBytes: roundBytes,
	}
	s.reader = extract.NewReader(s.formats, s.resolver)
	return &Monitor{
		Inspector: Inspector{s}, finished: options.Finished, sliceLength: 30 * time.Second, passes: map[int64]*pass{}, paused: map[int64]time.Time{},
	}
}

// Close stops the browser and the PDF engine, and closes idle connections.
func (m *Monitor) Close() {
	m.browser.Close()
	m.formats.Close()
	m.clients.Close()
}

// Rest lets go of what is kept of hosts and of their connections, if no slice is under way.
func (m *Monitor) Rest() {
	if m.slices.Load() == 0 && m.waiting.Load() == 0 {
		m.hosts.forget(m.now().Add(-restAfter))
		m.clients.Close()
	}
}

// Stalled reports whether passes are under way and yet, for the given time, none has
// made a request or been waiting for one. Those waits are bounded, so they are progress.
func (m *Monitor) Stalled(after time.Duration) bool {
	return m.slices.Load() > 0 && m.waiting.Load() == 0 && m.now().Sub(time.Unix(m.lastActive.Load(), 0)) > after
}

// Progress returns how many addresses a site's pass has dealt with and how many it knows
// to be left, if this process is running one.
func (m *Monitor) Progress(siteID int64) (done, left int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if p := m.passes[siteID]; p != nil {
		return int(p.done.Load()), int(p.left.Load())
	}
	return 0, 0
}

// Visits returns how many visits this process has made, and how many it knows to be left
// in its passes; one that has not begun counts as one.
func (m *Monitor) Visits(passes int) (done, left int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range m.passes {
		left += int(p.left.Load())
	}
	return int(m.visits.Load()), left + max(passes-len(m.passes)-int(m.passesEnded.Load()), 0)
}

// sweep forgets the passes that other processes have carried on, and the hosts that
// have not been asked for a long time.
func (m *Monitor) sweep() {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := m.now()
	if now.Sub(m.swept).Abs() < time.Minute {
		return
	}
	m.swept = now
	maps.DeleteFunc(m.paused, func(siteID int64, at time.Time) bool {
		if now.Sub(at) > 5*time.Minute {
			delete(m.passes, siteID)
		}
		return m.passes[siteID] == nil
	})
	m.hosts.forget(now.Add(-robotsLife))
}

// detached returns a context for saving what is done, which outlasts ctx by a little.
func detached(ctx context.Context) (context.Context, context.CancelFunc) {
	saving, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(5*time.Second, cancel) })
	return saving, func() { stop(); cancel() }
}
