package monitor

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"whatsnew/monitor/pace"
	"whatsnew/monitor/robots"
	"whatsnew/store"
)

const (
	robotsLife = time.Hour // RFC 9309 allows a day
	restAfter  = 20 * time.Second
)

// hosts holds what the sites on each host share.
type hosts struct {
	store *store.Store

	mu     sync.Mutex
	byName map[string]*host
}

type host struct {
	pace       *pace.Host
	crawlDelay atomic.Int64 // the longest that its robots.txt files ask for

	// Guarded by the lock of hosts.
	usedAt time.Time
	robots map[robotsKey]*robotsFile
}

// robotsKey sets apart the sites that have credentials: they may be shown another file.
type robotsKey struct {
	origin string
	siteID int64
}

type robotsFile struct {
	reading sync.Mutex
	current atomic.Pointer[robotsRules]
}

type robotsRules struct {
	*robots.Rules
	hash   uint64
	readAt time.Time
}

func (hs *hosts) get(name string) *host {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	h := hs.byName[name]
	if h == nil {
		if hs.byName == nil {
			hs.byName = map[string]*host{}
		}
		h = &host{pace: pace.NewHost(time.Time{}), robots: map[robotsKey]*robotsFile{}}
		hs.byName[name] = h
	}
	h.usedAt = time.Now()
	return h
}

// forget drops the hosts that were last used before a time.
func (hs *hosts) forget(before time.Time) {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	kept := map[string]*host{} // a map never shrinks
	for name, h := range hs.byName {
		if h.usedAt.After(before) || h.pace.NotBefore().After(time.Now()) {
			kept[name] = h
		}
	}
	hs.byName = kept
}

func (hs *hosts) robotsFile(h *host, key robotsKey) *robotsFile {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	if h.robots[key] == nil {
		h.robots[key] = new(robotsFile)
	}
	return h.robots[key]
}

// setRobots gives a host's file new rules, and the host its longest Crawl-delay.
func (hs *hosts) setRobots(h *host, file *robotsFile, rules *robotsRules) {
	file.current.Store(rules)
	hs.mu.Lock()
	defer hs.mu.Unlock()
	var longest time.Duration
	for _, other := range h.robots {
		if known := other.current.Load(); known != nil {
			longest = max(longest, known.CrawlDelay)
		}
	}
	h.crawlDelay.Store(int64(longest))
}

// loadHold makes this process keep to the pause that another has promised a host.
func (hs *hosts) loadHold(ctx context.Context, name string) error {
	notBefore, err := hs.store.HostNotBefore(ctx, name)
	if err == nil {
		hs.get(name).pace.Hold(notBefore)
	}
	return err
}

// saveHold passes a host's next permitted time on to other processes.
func (hs *hosts) saveHold(ctx context.Context, name string) error {
	notBefore := hs.get(name).pace.NotBefore()
	if !notBefore.After(time.Now()) {
		return nil
	}
	return hs.store.HoldHost(ctx, name, notBefore)
}
