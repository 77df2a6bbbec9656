package render

import (
	"context"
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

const openTimeout = 30 * time.Second

// tab is one load, in a browser context of its own.
type tab struct {
	url     string
	frame   cdp.FrameID
	traffic *traffic
}

// tabJob is work with a tab. Its context ends, with the cause, when the page fails.
type tabJob func(context.Context, *tab) error

// withTab opens an empty tab for the page at url, does a job with it and closes it.
func (c *chromium) withTab(ctx context.Context, url string, via http.RoundTripper, rules policy, job tabJob) error {
	tabCtx, closeTab := chromedp.NewContext(c.ctx, chromedp.WithNewBrowserContext())
	defer closeTab()
	defer context.AfterFunc(ctx, closeTab)()

	// A browser that can't open a tab in this time hangs.
	watchdog := time.AfterFunc(openTimeout, closeTab)
	err := prepare(tabCtx)
	watchdog.Stop()
	if err != nil {
		err = fmt.Errorf("the browser %w: %w", ondemand.ErrBroken, err)
	} else {
		err = runJob(tabCtx, url, via, rules, job)
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case c.ctx.Err() != nil || errors.Is(err, context.Canceled):
		return fmt.Errorf("the browser %w", ondemand.ErrBroken)
	}
	return err
}

func runJob(ctx context.Context, url string, via http.RoundTripper, rules policy, job tabJob) error {
	var handlers sync.WaitGroup
	defer handlers.Wait()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)

	// A tab's main frame has the tab's id.
	frame := cdp.FrameID(chromedp.FromContext(ctx).Target.TargetID)
	t := &tab{url: url, frame: frame, traffic: newTraffic(url, frame, via, rules, fail)}
	handle(ctx, &handlers, fetch.RequestPaused, func(event fetch.EventRequestPaused) {
		t.traffic.serve(ctx, &handlers, event)
	})
	handle(ctx, &handlers, page.JavascriptDialogOpening, func(page.EventJavascriptDialogOpening) {
		_, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{})
	})
	handle(ctx, &handlers, inspector.TargetCrashed, func(inspector.EventTargetCrashed) {
		fail(errors.New("the page crashed its browser tab, perhaps by using too much memory"))
	})

	return job(ctx, t)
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

// call runs a function of ours, and decodes its value into result unless that is nil. It runs
// where the page's scripts can neither see nor alter it.
func (t *tab) call(ctx context.Context, result any, function string, arguments ...any) error {
	world, err := chromedp.Call(ctx, page.CreateIsolatedWorld,
		page.CreateIsolatedWorldParams{FrameID: t.frame, WorldName: "whatsnew"})
	if err != nil {
		return err
	}
	list, err := json.Marshal(append([]any{}, arguments...))
	if err != nil {
		return err
	}
	answer, err := chromedp.Call(ctx, runtime.Evaluate, runtime.EvaluateParams{
		Expression:    fmt.Sprintf("(%s)(...%s)", function, list),
		ContextID:     world.ExecutionContextID,
		ReturnByValue: new(true),
		AwaitPromise:  new(true),
	})
	if err != nil {
		return err
	}
	if answer.ExceptionDetails != nil {
		return &chromedp.ExceptionError{ExceptionDetails: answer.ExceptionDetails}
	}
	if result == nil {
		return nil
	}
	return json.Unmarshal(answer.Result.Value, result)
}
