package fetch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"whatsnew/monitor/scope"
)

const (
	defaultTimeout = time.Minute
	defaultMaxSize = 32 << 20
	// maxDestinations bounds what a rendered page that asks many hosts can make a Client remember.
	maxDestinations = 256
)

// Request is one request to a site.
type Request struct {
	Method       string      // GET if empty
	URL          string      // canonical
	ETag         string      // echoed in If-None-Match
	LastModified string      // echoed in If-Modified-Since
	Body         []byte      // of a POST
	Header       http.Header // of a POST; without a Content-Type here or among the site's, it is JSON or a form as Body looks
	// MaxSize asks for the first so many bytes of the body. With 0 the site's
	// limit applies, and a body that is known to exceed it is not read at all.
	MaxSize int64
	// Wanted, if set, is asked before the body of a 2xx answer is read.
	Wanted func(contentType string) bool
}

// Client makes the requests of one pass over one site, and keeps its cookies.
// It is safe for concurrent use.
type Client struct {
	pool           *Pool
	start          string
	startIsPrivate bool
	settings       Settings
	certificates   certificates
	variables      variables

	own, other identity

	mu           sync.Mutex
	destinations map[string]*destination
}

// identity is what a request says about who is asking.
type identity struct {
	header  http.Header
	cookies *jar
}

// destination is how requests reach one origin.
type destination struct {
	*identity
	scheme, host string
	route        route
	transport    *http.Transport
}

// Client returns a client for the site whose configured URL is start.
// startIsPrivate lets requests reach that URL's host and port at a private
// address. An error names the setting at fault.
func (p *Pool) Client(start string, startIsPrivate bool, s Settings) (*Client, error) {
	s.Timeout, s.MaxSize = cmp.Or(s.Timeout, defaultTimeout), cmp.Or(s.MaxSize, defaultMaxSize)
	c := &Client{
		pool: p, start: start, startIsPrivate: startIsPrivate, settings: s,
		variables: newVariables(s.Variables), destinations: map[string]*destination{},
	}
	c.other = identity{cookies: &jar{}, header: http.Header{
		"User-Agent": {cmp.Or(s.UserAgent, "whatsnew")},
		"Accept":     {"text/html,application/xhtml+xml,*/*;q=0.8"},
		// The same on GET and HEAD, or their ETags and lengths would differ.
		"Accept-Encoding": {"gzip, br, zstd"},
	}}
	c.own = c.other
	if len(s.Headers) > 0 || s.Username != "" || s.Password != "" || s.ClientCert != "" || s.LoginURL != "" {
		header, err := credentialHeader(c.other.header, s)
		if err != nil {
			return nil, err
		}
		c.own = identity{header, &jar{}} // a cookie won with credentials is one itself
	}
	var err error
	if c.certificates, err = readCertificates(s); err != nil {
		return nil, err
	}
	if _, err := c.destination(scope.Origin(start)); err != nil {
		return nil, err
	}
	return c, nil
}

func credentialHeader(common http.Header, s Settings) (http.Header, error) {
	header := maps.Clone(common)
	if s.Username != "" || s.Password != "" {
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(s.Username+":"+s.Password.Reveal())))
	}
	for name, secret := range s.Headers {
		value := strings.TrimSpace(secret.Reveal())
		if err := CheckHeader(name, value); err != nil {
			return nil, err
		}
		header.Set(name, value)
	}
	return header, nil
}

// IsOwn reports whether origin is that of the site's URL, or its https upgrade.
func (c *Client) IsOwn(origin string) bool {
	own := scope.Origin(c.start)
	host, isHTTP := strings.CutPrefix(own, "http://")
	return origin == own || isHTTP && origin == "https://"+host
}

func (c *Client) destination(origin string) (*destination, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if d, ok := c.destinations[origin]; ok {
		return d, nil
	}

	d := &destination{identity: &c.other, route: route{proxy: c.settings.Proxy.Reveal()}}
	d.scheme, d.host, _ = strings.Cut(origin, "://")
	if d.scheme != "http" && d.scheme != "https" {
		return nil, errors.New("only http and https addresses are fetched")
	}
	d.route.ca = c.certificates.ca
	if c.IsOwn(origin) {
		d.identity, d.route.certificates = &c.own, c.certificates
	} else if origin == scope.Origin(c.settings.LoginURL) {
		d.identity = &identity{c.other.header, c.own.cookies}
	}
	if c.settings.AllowPrivate || c.startIsPrivate && c.IsOwn(origin) {
		d.route.reach = private
	}
	if d.route.proxy == "" {
		if proxy, err := c.pool.environmentProxy(&url.URL{Scheme: d.scheme, Host: d.host}); err == nil && proxy != nil {
			d.route.proxy = proxy.String()
		}
	}
	var err error
	if d.transport, err = c.pool.transport(d.route); err != nil {
		return nil, err
	}
	if len(c.destinations) < maxDestinations {
		c.destinations[origin] = d
	}
	return d, nil
}

// Do makes one request and follows no redirect. A 2xx body that is cut off is
// an error. An error is ctx's, or a short cause that holds no secret.
func (c *Client) Do(ctx context.Context, r Request) (*Response, error) {
	origin, path, query := scope.Split(c.reveal(r.URL))
	d, err := c.destination(origin)
	if err != nil {
		return nil, err
	}
	header := d.header // net/http only reads it
	if r.ETag != "" || r.LastModified != "" {
		header = maps.Clone(header)
		if r.ETag != "" {
			header["If-None-Match"] = []string{r.ETag}
		}
		if r.LastModified != "" {
			header["If-Modified-Since"] = []string{r.LastModified}
		}
	}
	request := http.Request{Method: cmp.Or(r.Method, http.MethodGet), URL: d.url(path, query), Header: header}
	if r.Method == http.MethodPost {
		setBody(&request, r)
	}
	return c.exchange(ctx, d, &request, r)
}

func setBody(request *http.Request, r Request) {
	guessed := "application/x-www-form-urlencoded"
	if json.Valid(r.Body) {
		guessed = "application/json"
	}
	request.Header = maps.Clone(request.Header)
	maps.Copy(request.Header, r.Header)
	request.Header.Set("Content-Type", cmp.Or(request.Header.Get("Content-Type"), guessed))
	if len(r.Body) > 0 {
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(r.Body)), nil }
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(r.Body)), int64(len(r.Body))
	}
}

// url keeps the path as the site wrote it, which net/url does only if all of it is validly encoded.
func (d *destination) url(path, query string) *url.URL {
	path = escape(path, `"<>\^{|}`+"`")
	decoded, err := url.PathUnescape(path)
	if err != nil {
		decoded = path
	}
	return &url.URL{Scheme: d.scheme, Host: d.host, Path: decoded, RawPath: path, RawQuery: query}
}

// exchange sends request and reads its answer within the site's limits.
func (c *Client) exchange(ctx context.Context, d *destination, request *http.Request, r Request) (*Response, error) {
	began := time.Now()
	limited, cancel := context.WithDeadline(ctx, began.Add(c.settings.Timeout))
	defer cancel()

	response, err := c.send(limited, d, request, r)
	if err != nil && (request.Body == nil || request.GetBody != nil) {
		if completed := c.completeChain(limited, d, err); completed != nil {
			if request.GetBody != nil {
				request.Body, _ = request.GetBody() // it reads from memory
			}
			response, err = c.send(limited, completed, request, r)
		}
	}
	switch {
	case err == nil:
		response.Took = time.Since(began)
		return response, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil:
		return nil, &requestError{fmt.Sprintf("timed out: no complete answer within %s (`timeout`)%s", c.settings.Timeout, d.route.through()), err}
	}
	return nil, &requestError{c.variables.conceal(cause(err)) + d.route.through(), err}
}

func (c *Client) send(ctx context.Context, d *destination, request *http.Request, r Request) (*Response, error) {
	if d.route.proxy != "" {
		if err := d.route.reach.admitName(ctx, c.pool.resolver, request.URL.Hostname()); err != nil {
			return nil, err
		}
	}
	request = request.WithContext(ctx)
	if host := d.header["Host"]; host != nil {
		request.Host = host[0]
	}
	d.cookies.addTo(request)
	answer, err := d.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	d.cookies.takeFrom(request.URL, answer)
	return readResponse(answer, r, c.settings.MaxSize)
}

// reveal puts values in place of placeholders, within the site's domain and never from https to http.
func (c *Client) reveal(url string) string {
	if len(c.variables) == 0 || !scope.SameDomain(url, c.start) ||
		strings.HasPrefix(c.start, "https:") && !strings.HasPrefix(url, "https:") {
		return url
	}
	for _, sp := range c.variables {
		if sp.isSent {
			url = strings.ReplaceAll(url, sp.placeholder, sp.text)
		}
	}
	return url
}

// ForgetCookies ends the site's session, as far as this client is concerned.
func (c *Client) ForgetCookies() {
	c.own.cookies.mu.Lock()
	defer c.own.cookies.mu.Unlock()
	c.own.cookies.known = nil
	c.own.cookies.cookies.Store(nil)
}
