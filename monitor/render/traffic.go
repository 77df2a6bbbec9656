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
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

const (
	pictureTimeout = 15 * time.Second
	maxConcurrent  = 6 // as a browser has for one host
	// maxBody keeps a body, in base64, under the 100 MB that Chromium takes in one message.
	maxBody = 64 << 20
)

// traffic answers the requests of one tab.
type traffic struct {
	frame cdp.FrameID
	via   http.RoundTripper
	fail  func(error) // ends the load
	slots chan struct{}

	mu         sync.Mutex
	policy     policy
	submission submission
	started    int
	open       map[*exchange]bool
	seen       map[uint64]bool
	failures   map[uint64]string
}

// exchange is a request that is passed on.
type exchange struct {
	request *http.Request
	key     uint64 // equal for the requests of a page that polls
	first   bool
	main    bool // it is for the page itself
	needed  bool // it is for a script or data from the page's own origin
	picture bool // it is for an image or a font
	submits bool // it may carry the password
}

func newTraffic(page string, frame cdp.FrameID, via http.RoundTripper, rules policy, fail func(error)) *traffic {
	var err error
	if rules.page, err = url.Parse(page); err != nil {
		fail(err)
	}
	return &traffic{
		policy: rules, frame: frame, via: via, fail: fail, slots: make(chan struct{}, maxConcurrent),
		open: map[*exchange]bool{}, seen: map[uint64]bool{}, failures: map[uint64]string{},
	}
}

// serve answers a request in the background, or blocks it.
func (t *traffic) serve(ctx context.Context, handlers *sync.WaitGroup, event fetch.EventRequestPaused) {
	// An answer fails only if the page has given up the request, or the load has ended.
	refuse := func() {
		_, _ = chromedp.Call(ctx, fetch.FailRequest,
			fetch.FailRequestParams{RequestID: event.RequestID, ErrorReason: network.ErrorReasonAborted})
	}
	x := t.admit(ctx, event)
	if x == nil {
		refuse()
		return
	}
	handlers.Go(func() {
		answer, err := t.forward(ctx, x)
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
	var body []byte
	for _, entry := range event.Request.PostDataEntries {
		body = append(body, entry.Bytes...)
	}
	request, key, err := newRequest(ctx, event.Request, body)
	if err != nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	x := &exchange{request: request, key: key, first: !t.seen[key]}
	x.main = event.ResourceType == network.ResourceTypeDocument && event.FrameID == t.frame
	passes, err := t.policy.admit(x, event.ResourceType, body)
	if err != nil {
		t.fail(err)
	}
	if !passes {
		return nil
	}
	t.started++
	t.seen[key], t.open[x] = true, true
	return x
}

func newRequest(ctx context.Context, from *network.Request, body []byte) (request *http.Request, key uint64, err error) {
	request, err = http.NewRequestWithContext(ctx, from.Method, from.URL, bytes.NewReader(body))
	if err != nil {
		return nil, 0, err
	}
	for name, value := range from.Headers {
		// Who is asking, and in which encodings, is for via to say.
		if name = http.CanonicalHeaderKey(name); name != "User-Agent" && name != "Accept-Encoding" &&
			!strings.HasPrefix(name, "Sec-Ch-Ua") {
			request.Header.Set(name, fmt.Sprint(value))
		}
	}
	// Without the query, which polling varies to get past caches.
	return request, xxhash.Sum64(append([]byte(request.URL.Host+request.URL.Path), body...)), nil
}

func (t *traffic) forward(ctx context.Context, x *exchange) (fetch.FulfillRequestParams, error) {
	var answer fetch.FulfillRequestParams
	select {
	case t.slots <- struct{}{}:
		defer func() { <-t.slots }()
	case <-ctx.Done():
		return answer, ctx.Err()
	}
	request := x.request
	if x.picture {
		limited, cancel := context.WithTimeout(ctx, pictureTimeout)
		defer cancel()
		request = request.WithContext(limited)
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
			answer.ResponseHeaders = append(answer.ResponseHeaders,
				&fetch.HeaderEntry{Name: name, Value: strings.ToValidUTF8(value, "")})
		}
	}
	return answer, nil
}

func (t *traffic) finish(x *exchange, status int, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.open, x)
	path := x.request.URL.EscapedPath()
	if x.submits {
		t.submission.record(x.main, status, err)
	}
	switch {
	case x.main && err != nil:
		t.fail(err)
	case x.main && status >= http.StatusBadRequest && !t.policy.toleratesStatus(status):
		t.fail(fmt.Errorf("the browser got HTTP %d for %s", status, path))
	case x.needed && err != nil:
		t.failures[x.key] = fmt.Sprintf("%s failed: %v", path, err)
	case x.needed && (status >= http.StatusInternalServerError || status == http.StatusTooManyRequests):
		t.failures[x.key] = fmt.Sprintf("%s got HTTP %d", path, status)
	default:
		delete(t.failures, x.key) // the page tried again
	}
}

// adjust changes the policy for the requests from now on.
func (t *traffic) adjust(change func(*policy)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.policy)
}

func (t *traffic) state() trafficState {
	t.mu.Lock()
	defer t.mu.Unlock()
	state := trafficState{started: t.started, open: len(t.open), submission: t.submission}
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
