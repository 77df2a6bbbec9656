package monitor

import (
	"context"
	"log/slog"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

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

// Monitor runs the passes of one process. It is safe for concurrent use.
type Monitor struct {
	options  Options
	store    *store.Store
	clients  *fetch.Pool
	resolver *scope.Resolver
	formats  *formats.Reader
	reader   *extract.Reader
	browser  *render.Browser

	comparing *semaphore.Weighted // bytes of large bodies

	now         func() time.Time
	sliceLength time.Duration
	roundBytes  int

	mu     sync.Mutex
	hosts  map[string]*host
	passes map[int64]*pass // unfinished, by site; kept from one slice to the next
	swept  time.Time

	visits, finished atomic.Int64 // for Visits

	slices     atomic.Int64 // under way
	asking     atomic.Int64 // requests that are waiting for their turn or their answer
	lastActive atomic.Int64 // Unix time
}

// New returns a Monitor that records in st. Preview alone works without a store.
func New(st *store.Store, options Options) *Monitor {
	m := &Monitor{
		options:     options,
		store:       st,
		clients:     fetch.NewPool(),
		resolver:    scope.NewResolver(),
		formats:     formats.NewReader(options.CacheDir),
		browser:     render.New(options.Chromium),
		comparing:   semaphore.NewWeighted(comparedAtOnce),
		now:         time.Now,
		sliceLength: 30 * time.Second,
		roundBytes:  roundBytes,
		hosts:       map[string]*host{},
		passes:      map[int64]*pass{},
	}
	m.reader = extract.NewReader(m.formats, m.resolver)
	return m
}

// Close stops the browser and the PDF engine, and closes idle connections.
func (m *Monitor) Close() {
	m.browser.Close()
	m.formats.Close()
	m.clients.Close()
}

// Stalled reports whether passes are under way and yet, for the given time, none has
// made a request or been waiting for one. Those waits are bounded, so they are progress.
func (m *Monitor) Stalled(after time.Duration) bool {
	return m.slices.Load() > 0 && m.asking.Load() == 0 && m.now().Sub(time.Unix(m.lastActive.Load(), 0)) > after
}

// Progress returns how many addresses a site's pass has dealt with and how many it knows
// to be left, if this process is running one.
func (m *Monitor) Progress(siteID int64) (done, left int) {
	m.mu.Lock()
	p := m.passes[siteID]
	m.mu.Unlock()
	if p == nil {
		return 0, 0
	}
	return int(p.done.Load()), int(p.left.Load())
}

// Visits returns how many visits this process has made, and how many it knows to be left
// in its passes; one that has not begun counts as one.
func (m *Monitor) Visits(passes int) (done, left int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, p := range m.passes {
		left += int(p.left.Load())
	}
	return int(m.visits.Load()), left + max(passes-len(m.passes)-int(m.finished.Load()), 0)
}

// sweep forgets the passes that other processes have carried on, and the hosts that
// have not been asked for a long time.
func (m *Monitor) sweep() {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := m.now()
	if now.Sub(m.swept) < time.Minute {
		return
	}
	m.swept = now
	maps.DeleteFunc(m.passes, func(_ int64, p *pass) bool {
		return !p.pausedAt.IsZero() && now.Sub(p.pausedAt) > 5*time.Minute
	})
	maps.DeleteFunc(m.hosts, func(_ string, h *host) bool { return now.Sub(h.usedAt) > robotsLife })
}

// detached returns a context for saving what is done, which outlasts ctx by a little.
func detached(ctx context.Context) (context.Context, context.CancelFunc) {
	saving, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(5*time.Second, cancel) })
	return saving, func() { stop(); cancel() }
}
