package access

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"
)

// Limiter bounds the distinct attempts that each client, and all of them together, may
// make in a period. The second bound also bounds its memory.
type Limiter struct {
	each, all int
	period    time.Duration

	mu       sync.Mutex
	began    time.Time
	attempts map[string][]string
	total    int
}

// NewLimiter returns a limiter with no attempts made.
func NewLimiter(each, all int, period time.Duration) *Limiter {
	return &Limiter{each: each, all: all, period: period}
}

// Allow reports whether the client may make another attempt, and counts it unless it is "" or a repeat.
func (l *Limiter) Allow(client, attempt string, now time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.Sub(l.began) >= l.period || l.total == 0 {
		l.began, l.attempts, l.total = now, map[string][]string{}, 0
	}
	made := l.attempts[client]
	if len(made) >= l.each || l.total >= l.all {
		return false
	}
	if attempt != "" && !slices.Contains(made, attempt) {
		l.attempts[client] = append(made, attempt)
		l.total++
	}
	return true
}

// Client names who is asking: the peer or, if that may be a reverse proxy, the address that
// it last added to X-Forwarded-For. An IPv6 client is its /64, all of which is one user's.
func Client(r *http.Request) string {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	address := peer.Addr().Unmap()
	if address.IsLoopback() || address.IsPrivate() {
		hops := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
		if last, err := netip.ParseAddr(strings.TrimSpace(hops[strings.LastIndexByte(hops, ',')+1:])); err == nil {
			address = last.Unmap()
		}
	}
	if address.Is6() {
		network, _ := address.Prefix(64)
		return network.String()
	}
	return address.String()
}
