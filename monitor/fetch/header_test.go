package fetch

import (
	"errors"
	"net"
	"net/http"
	"os"
	"syscall"
	"testing"
	"time"
)

func TestRetryAfter(t *testing.T) {
	now := time.Date(2030, 1, 7, 10, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		value, date string
		want        time.Duration
	}{
		{"120", "", 2 * time.Minute},
		{"1e400", "", 365 * 24 * time.Hour},
		{"-5", "", 0},
		{"NaN", "", 0},
		{"Mon, 07 Jan 2030 10:01:00 GMT", "", time.Minute},
		{"Mon, 7 Jan 2030 11:01:00 +0100", "", time.Minute},
		{"Mon, 07 Jan 2030 09:00:00 GMT", "", 0},
		{"Mon, 07 Jan 2030 09:00:05 GMT", "Mon, 07 Jan 2030 09:00:00 GMT", 5 * time.Second},
	} {
		if got := RetryAfter(http.Header{"Retry-After": {c.value}, "Date": {c.date}}, now); got != c.want {
			t.Errorf("%q: %v, want %v", c.value, got, c.want)
		}
	}
}

func TestCausesHoldNothingThatVaries(t *testing.T) {
	refused := &net.OpError{Op: "dial", Addr: &net.TCPAddr{Port: 40001}, Err: os.NewSyscallError("connect", syscall.ECONNREFUSED)}
	for want, err := range map[string]error{
		"connection refused":                             refused,
		"the proxy can't be reached: connection refused": &net.OpError{Op: "proxyconnect", Err: refused},
		"no such host: a.example":                        &net.DNSError{Name: "a.example", Server: "192.0.2.1:53", IsNotFound: true},
		"DNS gave no answer for a.example":               &net.DNSError{Name: "a.example", IsTimeout: true},
		"timed out while connecting":                     &net.OpError{Op: "dial", Err: os.ErrDeadlineExceeded},
		"odd [2J":                                        errors.New("net/http: odd \x1b[2J"),
	} {
		if got := cause(err); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
