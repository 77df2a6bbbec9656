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

// Options say how a page is loaded.
type Options struct {
	WaitFor    string        // a CSS selector that matches once the page is complete, after the steps
	Timeout    time.Duration // without the wait for the browser, and without the screenshot
	Steps      []Step
	Screenshot bool
	Session    *Session // from SignIn, or nil
}

// Page is a rendered page.
type Page struct {
	HTML []byte // in UTF-8

	// Screenshot is a PNG of at most 8 MB and 1280 × 10,000 pixels, from the top.
	// A failure to take it is no failure of the load.
	Screenshot      []byte
	ScreenshotError error
}

// Load gives the page at url, once its scripts have filled it and the steps are
// done. Every load starts with no cache, and no cookies or storage but the
// session's. via gets all its requests, the one for url first, and is no longer
// in use when Load returns.
func (b *Browser) Load(ctx context.Context, url string, via http.RoundTripper, options Options) (Page, error) {
	var page Page
	load := func(c *chromium) error {
		return c.withTab(ctx, url, via, policy{pictures: options.Screenshot}, func(ctx context.Context, t *tab) (err error) {
			page, err = t.load(ctx, options)
			return err
		})
	}
	err := b.shared.Use(ctx, load)
	if errors.Is(err, ondemand.ErrBroken) {
		// It may have died while idle, or of another page.
		err = b.shared.Use(ctx, load)
	}
	return page, err
}
