package fetch

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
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

// certificates holds the contents of PEM files, so that a renewed one makes a new route.
type certificates struct{ ca, cert, key string }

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
		proxy, err := parseProxy(r.proxy)
		if err != nil {
			return nil, err
		}
		transport.Proxy = http.ProxyURL(proxy)
		dialer.Control = private.control // only the proxy is dialled, and it is usually inside
	}
	p.transports[r] = transport
	return transport, nil
}

func parseProxy(text string) (*url.URL, error) {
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

func readCertificates(s Settings) (certificates, error) {
	if s.ClientKey != "" && s.ClientCert == "" {
		return certificates{}, errors.New("client_key is set without client_cert; name the certificate too")
	}
	ca, caErr := readPEM("ca_file", s.CAFile)
	cert, certErr := readPEM("client_cert", s.ClientCert)
	key, keyErr := readPEM("client_key", s.ClientKey)
	return certificates{ca, cert, cmp.Or(key, cert)}, cmp.Or(caErr, certErr, keyErr) // one file may hold both
}

func readPEM(setting, path string) (string, error) {
	if path == "" {
		return "", nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("%s: %w", setting, err)
	}
	if !strings.Contains(string(content), "-----BEGIN ") {
		return "", fmt.Errorf("%s: %s is not a PEM file; convert it with openssl", setting, path)
	}
	return strings.TrimPrefix(string(content), "\ufeff"), nil
}

func (c certificates) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12, ClientSessionCache: tls.NewLRUClientSessionCache(maxIdle)}
	if c.ca != "" {
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		if !roots.AppendCertsFromPEM([]byte(c.ca)) {
			return nil, errors.New("ca_file holds no certificate; name the PEM file of the authority that signed the site's")
		}
		config.RootCAs = roots
	}
	if c.cert != "" {
		pair, err := tls.X509KeyPair([]byte(c.cert), []byte(c.key))
		if err != nil {
			return nil, fmt.Errorf("client_cert and client_key must be a certificate and its unencrypted key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
