// Package render loads pages in headless Chromium.
//
// The browser has no network of its own. Each request that it makes is either
// handed to the caller's http.RoundTripper, and so obeys the same rules as any
// other request of whatsnew's, or fails.
package render

import (
	"context"
	"errors"
	"net/http"
	"time"

	"whatsnew/monitor/ondemand"
)

const (
	maxTabs  = 4
	idleTime = time.Minute
)

// Browser is one Chromium, started on demand and stopped when idle. It is safe
// for concurrent use.
type Browser struct {
	shared *ondemand.Shared[*chromium]
}

// New returns a Browser that runs the program at path, or with "" the Chromium
// that it finds on PATH. It starts nothing.
func New(path string) *Browser {
	return &Browser{shared: ondemand.New(maxTabs, idleTime, func(ctx context.Context) (*chromium, func(), error) {
		return start(ctx, path)
	})}
}

// Close stops the browser, once the loads that are under way have ended.
func (b *Browser) Close() {
	b.shared.Close()
}

// Load gives the page at url as UTF-8 HTML, once its scripts have filled it and
// the CSS selector waitFor, unless that is "", matches. Every load starts with
// no cookies, cache or storage. via gets all its requests, the one for url
// first, and is no longer in use when Load returns. The timeout does not count
// the wait for the browser.
func (b *Browser) Load(ctx context.Context, url string, via http.RoundTripper, waitFor string, timeout time.Duration) ([]byte, error) {
	var html []byte
	load := func(c *chromium) (err error) {
		html, err = c.load(ctx, url, via, waitFor, timeout)
		return err
	}
	err := b.shared.Use(ctx, load)
	if errors.Is(err, ondemand.ErrBroken) {
		// It may have died while idle, or of another page.
		err = b.shared.Use(ctx, load)
	}
	return html, err
}
