package fetch

import (
	"errors"
	"net"
	"net/http"
)

// GuardedTransport makes requests other than a site's, through the same address guard.
type GuardedTransport struct {
	limit           reach
	direct, proxied *http.Transport
}

// NewGuardedTransport returns copies of a transport that never reach a link-local address,
// and a private one only if that is allowed.
func NewGuardedTransport(base *http.Transport, allowPrivate bool) *GuardedTransport {
	t := &GuardedTransport{limit: public, direct: base.Clone(), proxied: base.Clone()}
	if allowPrivate {
		t.limit = private
	}
	t.direct.Proxy, t.direct.DialContext = nil, (&net.Dialer{Control: t.limit.control}).DialContext
	return t
}

// RoundTrip implements http.RoundTripper.
func (t *GuardedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.proxied.Proxy == nil {
		return t.direct.RoundTrip(request)
	}
	proxy, err := t.proxied.Proxy(request)
	if err == nil && proxy == nil {
		return t.direct.RoundTrip(request)
	}
	if err == nil {
		err = t.limit.admitName(request.Context(), net.DefaultResolver, request.URL.Hostname())
	}
	if err != nil {
		return nil, err
	}
	return t.proxied.RoundTrip(request)
}

// CloseIdleConnections is what http.Client's method of that name calls.
func (t *GuardedTransport) CloseIdleConnections() {
	t.direct.CloseIdleConnections()
	t.proxied.CloseIdleConnections()
}

// RefusedAsPrivate reports whether the guard stopped a request that would pass if private addresses were allowed.
func RefusedAsPrivate(err error) bool {
	refused, ok := errors.AsType[*refusedError](err)
	return ok && reachOf(refused.ip) == private
}
