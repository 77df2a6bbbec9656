package fetch

import (
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"
)

const (
	connectTimeout = 30 * time.Second
	idleTimeout    = 30 * time.Second
	pingAfter      = 15 * time.Second
	maxIdle        = 512
	maxIdlePerHost = 64
	maxHeaderBytes = 256 << 10
)

// Pool holds the connections that sites share. It is safe for concurrent use.
type Pool struct {
	resolver         *net.Resolver
	environmentProxy func(*url.URL) (*url.URL, error)

	mu         sync.Mutex
	transports map[route]*http.Transport
}

// route is all that decides whether a connection may carry a request. Requests
// share connections only if their routes are equal, so one that was let through
// to a private address, or that showed a certificate, serves no other site.
type route struct {
	reach reach
	proxy string
	certificates
}

// NewPool returns an empty Pool. Sites with no proxy of their own use
// HTTPS_PROXY, HTTP_PROXY and NO_PROXY as they are now.
func NewPool() *Pool {
	return &Pool{
		resolver:         net.DefaultResolver,
		environmentProxy: httpproxy.FromEnvironment().ProxyFunc(),
		transports:       map[route]*http.Transport{},
	}
}

// Close closes the idle connections. The Pool can still be used.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, transport := range p.transports {
		transport.CloseIdleConnections()
	}
}

func (p *Pool) transport(r route) (*http.Transport, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if transport, ok := p.transports[r]; ok {
		return transport, nil
	}
	config, err := r.tlsConfig()
	if err != nil {
		return nil, err
	}
	dialer := &net.Dialer{Timeout: connectTimeout, Resolver: p.resolver, Control: r.reach.control}
	transport := &http.Transport{
		DialContext:            dialer.DialContext,
		TLSClientConfig:        config,
		TLSHandshakeTimeout:    connectTimeout,
		ForceAttemptHTTP2:      true,
		HTTP2:                  &http.HTTP2Config{SendPingTimeout: pingAfter}, // or a dead connection takes every request with it
		DisableCompression:     true,
		IdleConnTimeout:        idleTimeout,
		MaxIdleConns:           maxIdle,
		MaxIdleConnsPerHost:    maxIdlePerHost,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
	if r.proxy != "" {
		proxy, err := ParseProxy(r.proxy)
		if err != nil {
			return nil, err
		}
		transport.Proxy = http.ProxyURL(proxy)
		dialer.Control = private.control // only the proxy is dialled, and it is usually inside
	}
	p.transports[r] = transport
	return transport, nil
}

// ParseProxy reads the address of a proxy.
func ParseProxy(text string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	if proxy, err := url.Parse(text); err == nil && proxy.Hostname() != "" {
		switch proxy.Scheme {
		case "http", "https", "socks5", "socks5h":
			return proxy, nil
		}
	}
	// The text may hold a password, so it is not repeated.
	return nil, errors.New("proxy is not an address such as http://proxy.example.org:3128 or socks5://localhost:1080")
}

// through names the proxy, without its password, for the end of an error's text.
func (r route) through() string {
	if proxy, err := ParseProxy(r.proxy); err == nil {
		return " (through the proxy " + proxy.Host + ")"
	}
	return ""
}
