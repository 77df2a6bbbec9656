package render

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"whatsnew/monitor/ondemand"
)

const (
	openTimeout  = 30 * time.Second
	pollInterval = 100 * time.Millisecond
	maxHTML      = 64 << 20
)

var (
	//go:embed probe.js
	probeScript string
	//go:embed snapshot.js
	snapshotScript string
)

// tab is one load, in a browser context of its own.
type tab struct {
	frame   cdp.FrameID
	traffic *traffic
}

func (c *chromium) load(ctx context.Context, url string, via http.RoundTripper, waitFor string, timeout time.Duration) ([]byte, error) {
	tabCtx, closeTab := chromedp.NewContext(c.ctx, chromedp.WithNewBrowserContext())
	defer closeTab()
	defer context.AfterFunc(ctx, closeTab)()

	html, err := c.loadIn(tabCtx, closeTab, url, via, waitFor, timeout)
	switch {
	case err == nil:
		return html, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case c.ctx.Err() != nil || errors.Is(err, context.Canceled):
		return nil, fmt.Errorf("the browser %w", ondemand.ErrBroken)
	}
	return nil, err
}

func (c *chromium) loadIn(ctx context.Context, closeTab func(), url string, via http.RoundTripper, waitFor string, timeout time.Duration) ([]byte, error) {
	// A browser that can't open a tab in this time hangs.
	watchdog := time.AfterFunc(openTimeout, closeTab)
	err := prepare(ctx)
	watchdog.Stop()
	if err != nil {
		return nil, fmt.Errorf("the browser %w: %w", ondemand.ErrBroken, err)
	}

	var handlers sync.WaitGroup
	defer handlers.Wait()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the page did not finish loading in %s (`timeout`)", timeout))
	defer cancel()

	// A tab's main frame has the tab's id.
	frame := cdp.FrameID(chromedp.FromContext(ctx).Target.TargetID)
	t := &tab{frame: frame, traffic: newTraffic(url, frame, via, fail)}
	handle(ctx, &handlers, fetch.RequestPaused, func(event fetch.EventRequestPaused) {
		t.traffic.serve(ctx, &handlers, event)
	})
	handle(ctx, &handlers, page.JavascriptDialogOpening, func(page.EventJavascriptDialogOpening) {
		_, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{})
	})
	handle(ctx, &handlers, inspector.TargetCrashed, func(inspector.EventTargetCrashed) {
		fail(errors.New("the page crashed its browser tab, perhaps by using too much memory"))
	})

	html, err := t.read(ctx, url, waitFor, timeout)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return html, err
}

func prepare(ctx context.Context) error {
	if _, err := chromedp.Call(ctx, fetch.Enable, fetch.EnableParams{}); err != nil {
		return err
	}
	_, err := chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior:         browser.SetDownloadBehaviorBehaviorDeny,
		BrowserContextID: chromedp.FromContext(ctx).BrowserContextID,
	})
	return err
}

// handle calls f for each event from now until ctx ends.
func handle[E any](ctx context.Context, handlers *sync.WaitGroup, event cdp.Event[E], f func(E)) {
	events := chromedp.Events(ctx, event)
	handlers.Go(func() {
		for event, err := range events {
			if err == nil {
				f(event)
			}
		}
	})
}

func (t *tab) read(ctx context.Context, url, waitFor string, timeout time.Duration) ([]byte, error) {
	// The last part of the time is kept for taking the page as it then is.
	wait := waiter{waitFor: waitFor, timeout: timeout, deadline: time.Now().Add(timeout - min(timeout/5, 5*time.Second))}
	navigation, err := chromedp.Call(ctx, page.Navigate, page.NavigateParams{URL: url})
	if err != nil {
		return nil, err
	}
	if navigation.ErrorText != "" {
		return nil, fmt.Errorf("the browser can't show the page: %s", navigation.ErrorText)
	}

	for done := false; !done; {
		select {
		case <-time.After(pollInterval):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		var state pageState
		if err := t.call(ctx, &state, probeScript, waitFor); err != nil {
			state = pageState{} // it is between two documents
		}
		if done, err = wait.done(time.Now(), state, t.traffic.state()); err != nil {
			return nil, err
		}
	}

	var html string
	if err := t.call(ctx, &html, snapshotScript, url, maxHTML); err != nil {
		return nil, fmt.Errorf("reading the rendered page: %w", err)
	}
	if html == "" {
		return nil, fmt.Errorf("the rendered page is over %d MB", maxHTML>>20)
	}
	return []byte(html), nil
}

// call runs a function of ours where the page's scripts can neither see nor alter it.
func (t *tab) call(ctx context.Context, result any, function string, arguments ...any) error {
	world, err := chromedp.Call(ctx, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: t.frame, WorldName: "whatsnew"})
	if err != nil {
		return err
	}
	list, err := json.Marshal(arguments)
	if err != nil {
		return err
	}
	answer, err := chromedp.Call(ctx, runtime.Evaluate, runtime.EvaluateParams{
		Expression:    fmt.Sprintf("(%s)(...%s)", function, list),
		ContextID:     world.ExecutionContextID,
		ReturnByValue: new(true),
	})
	if err != nil {
		return err
	}
	if answer.ExceptionDetails != nil {
		return &chromedp.ExceptionError{ExceptionDetails: answer.ExceptionDetails}
	}
	return json.Unmarshal(answer.Result.Value, result)
}
