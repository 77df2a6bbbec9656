package render

import (
	"context"
	_ "embed"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

const (
	pollInterval = 100 * time.Millisecond
	longestPause = 5 * time.Second
	maxHTML      = 64 << 20
)

var (
	//go:embed probe.js
	probeScript string
	//go:embed snapshot.js
	snapshotScript string
)

// within does work in a time limit. The deadline that work gets keeps the last
// part of the time for taking the page as it then is.
func within(ctx context.Context, timeout time.Duration, work func(ctx context.Context, deadline time.Time) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout,
		fmt.Errorf("the page did not finish loading in %s (`timeout`)", timeout))
	defer cancel()
	err := work(ctx, time.Now().Add(timeout-min(timeout/5, 5*time.Second)))
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func sleep(ctx context.Context) error {
	select {
	case <-time.After(pollInterval):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t *tab) load(ctx context.Context, options Options) (Page, error) {
	var result Page
	if options.Screenshot {
		if err := setViewport(ctx); err != nil {
			return result, err
		}
	}
	err := within(ctx, options.Timeout, func(ctx context.Context, deadline time.Time) (err error) {
		if err := options.Session.restore(ctx); err != nil {
			return err
		}
		if err := t.navigate(ctx); err != nil {
			return err
		}
		if err := runSteps(ctx, t, options.Steps, deadline); err != nil {
			return err
		}
		if err := t.await(ctx, waiter{waitFor: options.WaitFor, timeout: options.Timeout, deadline: deadline}); err != nil {
			return err
		}
		if result.HTML, err = t.snapshot(ctx, typedBy(options.Steps)); err != nil {
			return err
		}
		return options.Session.save(ctx, t)
	})
	if err != nil {
		return Page{}, err
	}
	if options.Screenshot {
		result.Screenshot, result.ScreenshotError = takeScreenshot(ctx, t)
	}
	return result, nil
}

func (t *tab) navigate(ctx context.Context) error {
	navigation, err := chromedp.Call(ctx, page.Navigate, page.NavigateParams{URL: t.url})
	if err == nil && navigation.ErrorText != "" {
		return fmt.Errorf("the browser can't show the page: %s", navigation.ErrorText)
	}
	return err
}

func (t *tab) await(ctx context.Context, wait waiter) error {
	for {
		if err := sleep(ctx); err != nil {
			return err
		}
		var state pageState
		if err := t.call(ctx, &state, probeScript, wait.waitFor); err != nil {
			state = pageState{} // it is between two documents
		}
		if done, err := wait.done(time.Now(), state, t.traffic.state()); done || err != nil {
			return err
		}
	}
}

// pause gives the page a short while to come to rest. What comes next judges whether it has.
func (t *tab) pause(ctx context.Context, deadline time.Time) {
	_ = t.await(ctx, waiter{deadline: time.Now().Add(min(longestPause, time.Until(deadline)))})
}

func (t *tab) snapshot(ctx context.Context, typed []string) ([]byte, error) {
	var html string
	if err := t.call(ctx, &html, snapshotScript, t.url, maxHTML, append([]string{}, typed...)); err != nil {
		return nil, fmt.Errorf("reading the rendered page: %w", err)
	}
	if html == "" {
		return nil, fmt.Errorf("the rendered page is over %d MB", maxHTML>>20)
	}
	return []byte(html), nil
}
