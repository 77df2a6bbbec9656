package access

import (
	"net/http"
	"testing"
	"time"
)

func TestLimiter(t *testing.T) {
	l, now := NewLimiter(2, 3, time.Minute), time.Now()
	for i, step := range []struct {
		client, attempt string
		after           time.Duration
		want            bool
	}{
		{"a", "x", 0, true}, {"a", "x", 0, true}, {"a", "", 0, true}, {"a", "y", 0, true},
		{"a", "z", 0, false}, {"a", "", 59 * time.Second, false},
		{"b", "x", 0, true}, {"c", "x", 0, false},
		{"a", "z", time.Second, true},
	} {
		if now = now.Add(step.after); l.Allow(step.client, step.attempt, now) != step.want {
			t.Errorf("step %d: want %t", i, step.want)
		}
	}
}

func TestClient(t *testing.T) {
	for _, c := range [][3]string{
		{"192.0.2.1:1", "198.51.100.1", "192.0.2.1"},
		{"127.0.0.1:1", "", "127.0.0.1"},
		{"10.0.0.1:1", "198.51.100.1, 192.0.2.7", "192.0.2.7"},
		{"[::1]:1", "nonsense", "::/64"},
		{"[::ffff:192.0.2.1]:1", "", "192.0.2.1"},
		{"[2001:db8::1:2]:1", "", "2001:db8::/64"},
	} {
		if got := Client(&http.Request{RemoteAddr: c[0], Header: http.Header{"X-Forwarded-For": {c[1]}}}); got != c[2] {
			t.Errorf("%s: got %s", c, got)
		}
	}
}
