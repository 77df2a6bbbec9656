package render

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

const (
	maxRequests   = 1000
	maxConcurrent = 6 // as a browser has for one host
	// maxBody keeps a body, in base64, under the 100 MB that Chromium takes in one message.
	maxBody = 64 << 20
)

// traffic answers the requests of one tab.
type traffic struct {
	frame cdp.FrameID
	via   http.RoundTripper
	fail  func(error) // ends the load
	slots chan struct{}

	mu       sync.Mutex
	page     *url.URL
	started  int
	open     map[*exchange]bool
	seen     map[uint64]bool
	failures map[uint64]string
}

// exchange is a request that is passed on.
type exchange struct {
	request *http.Request
	key     uint64 // equal for the requests of a page that polls
	first   bool
	main    bool // it is for the page itself
	needed  bool // it is for a script or data from the page's own origin
}

func newTraffic(page string, frame cdp.FrameID, via http.RoundTripper, fail func(error)) *traffic {
	parsed, err := url.Parse(page)
	if err != nil {
		fail(err)
	}
	return &traffic{
		page: parsed, frame: frame, via: via, fail: fail, slots: make(chan struct{}, maxConcurrent),
		open: map[*exchange]bool{}, seen: map[uint64]bool{}, failures: map[uint64]string{},
	}
}

// serve answers a request in the background, or blocks it.
func (t *traffic) serve(ctx context.Context, handlers *sync.WaitGroup, event fetch.EventRequestPaused) {
	// An answer fails only if the page has given up the request, or the load has ended.
	refuse := func() {
		_, _ = chromedp.Call(ctx, fetch.FailRequest, fetch.FailRequestParams{RequestID: event.RequestID, ErrorReason: network.ErrorReasonAborted})
	}
	x := t.admit(ctx, event)
	if x == nil {
		refuse()
		return
	}
	handlers.Go(func() {
		answer, err := t.forward(ctx, x.request)
		defer t.finish(x, int(answer.ResponseCode), err)
		if err != nil {
			refuse()
			return
		}
		answer.RequestID = event.RequestID
		_, _ = chromedp.Call(ctx, fetch.FulfillRequest, answer)
	})
}

// admit gives nil for a request that is not passed on.
func (t *traffic) admit(ctx context.Context, event fetch.EventRequestPaused) *exchange {
	request, key, err := newRequest(ctx, event.Request)
	if err != nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	own := request.URL.Scheme == t.page.Scheme && request.URL.Host == t.page.Host
	x := &exchange{request: request, key: key, first: !t.seen[key]}

	switch event.ResourceType {
	case network.ResourceTypeDocument:
		x.main = event.FrameID == t.frame
		if x.main && !own {
			t.fail(fmt.Errorf("the page sends the browser on to %s://%s", request.URL.Scheme, request.URL.Host))
		}
		// Forms are never submitted, and the text of a frame is not the page's.
		if !own || request.Method != http.MethodGet {
			return nil
		}
	case network.ResourceTypeScript, network.ResourceTypeXHR, network.ResourceTypeFetch:
		x.needed = own
	case network.ResourceTypeStylesheet, network.ResourceTypePreflight, network.ResourceTypeOther:
	default:
		return nil // images, media, fonts, beacons, prefetches and streams add no text
	}
	if !wanted(request) {
		return nil
	}
	if t.started++; t.started > maxRequests {
		t.fail(fmt.Errorf("the page makes over %d requests", maxRequests))
		return nil
	}
	t.seen[key], t.open[x] = true, true
	return x
}

func wanted(request *http.Request) bool {
	accept := request.Header.Get("Accept")
	if accept == "text/event-stream" || strings.HasPrefix(accept, "image/") || request.Header.Get("Sec-Purpose") != "" {
		return false
	}
	switch request.Method {
	case http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodPost: // GraphQL reads by POST
		return request.URL.Scheme == "http" || request.URL.Scheme == "https"
	}
	return false
}

func newRequest(ctx context.Context, from *network.Request) (request *http.Request, key uint64, err error) {
	var body []byte
	for _, entry := range from.PostDataEntries {
		body = append(body, entry.Bytes...)
	}
	request, err = http.NewRequestWithContext(ctx, from.Method, from.URL, bytes.NewReader(body))
	if err != nil {
		return nil, 0, err
	}
	for name, value := range from.Headers {
		// Who is asking, and in which encodings, is for via to say.
		if name = http.CanonicalHeaderKey(name); name != "User-Agent" && name != "Accept-Encoding" && !strings.HasPrefix(name, "Sec-Ch-Ua") {
			request.Header.Set(name, fmt.Sprint(value))
		}
	}
	// Without the query, which polling varies to get past caches.
	return request, xxhash.Sum64(append([]byte(request.URL.Host+request.URL.Path), body...)), nil
}

func (t *traffic) forward(ctx context.Context, request *http.Request) (fetch.FulfillRequestParams, error) {
	var answer fetch.FulfillRequestParams
	select {
	case t.slots <- struct{}{}:
		defer func() { <-t.slots }()
	case <-ctx.Done():
		return answer, ctx.Err()
	}
	response, err := t.via.RoundTrip(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	if answer.Body, err = io.ReadAll(io.LimitReader(response.Body, maxBody+1)); err != nil {
		return answer, err
	}
	if len(answer.Body) > maxBody {
		return answer, fmt.Errorf("the answer is over %d MB", maxBody>>20)
	}

	answer.ResponseCode = int64(response.StatusCode)
	answer.ResponsePhrase = "-" // Chromium wants one for a status that it doesn't know
	for name, values := range response.Header {
		if name == "Content-Length" || name == "Content-Encoding" {
			continue // the body is decoded
		}
		for _, value := range values {
			answer.ResponseHeaders = append(answer.ResponseHeaders, &fetch.HeaderEntry{Name: name, Value: strings.ToValidUTF8(value, "")})
		}
	}
	return answer, nil
}

func (t *traffic) finish(x *exchange, status int, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.open, x)
	path := x.request.URL.EscapedPath()
	switch {
	case x.main && err != nil:
		t.fail(err)
	case x.main && status >= http.StatusBadRequest:
		t.fail(fmt.Errorf("the browser got HTTP %d for %s", status, path))
	case x.needed && err != nil:
		t.failures[x.key] = fmt.Sprintf("%s failed: %v", path, err)
	case x.needed && (status >= http.StatusInternalServerError || status == http.StatusTooManyRequests):
		t.failures[x.key] = fmt.Sprintf("%s got HTTP %d", path, status)
	default:
		delete(t.failures, x.key) // the page tried again
	}
}

func (t *traffic) state() trafficState {
	t.mu.Lock()
	defer t.mu.Unlock()
	state := trafficState{started: t.started, open: len(t.open)}
	for x := range t.open {
		if x.first {
			state.openFirsts++
		}
		if x.first && (x.needed || x.main) {
			state.awaited = max(state.awaited, x.request.URL.EscapedPath())
		}
	}
	for _, failure := range t.failures {
		state.failure = max(state.failure, failure) // the same one each time
	}
	return state
}
