package render

import (
	"context"
	_ "embed"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

const (
	viewportWidth, viewportHeight = 1280, 900

	maxScreenshotHeight = 10_000
	maxScreenshotBytes  = 8 << 20
	screenshotTimeout   = 40 * time.Second
)

var (
	//go:embed reveal.js
	revealScript string
	//go:embed still.js
	stillScript string
)

func setViewport(ctx context.Context) error {
	_, err := chromedp.Call(ctx, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
		Width: viewportWidth, Height: viewportHeight, DeviceScaleFactor: 1,
	})
	if err == nil {
		_, err = chromedp.Call(ctx, emulation.SetScrollbarsHidden, emulation.SetScrollbarsHiddenParams{Hidden: true})
	}
	return err
}

// takeScreenshot gives a PNG of the whole page, or of as much of its top as the limits allow.
func takeScreenshot(ctx context.Context, t *tab) (picture []byte, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, screenshotTimeout, fmt.Errorf("it took over %s", screenshotTimeout))
	defer cancel()
	defer func() {
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		if err != nil {
			err = fmt.Errorf("taking the screenshot: %w", err)
		}
	}()

	if err := t.call(ctx, nil, revealScript, maxScreenshotHeight); err != nil {
		return nil, err
	}
	// A picture that fails to come is left out.
	_ = t.await(ctx, waiter{deadline: time.Now().Add(pictureTimeout)})
	var height int
	if err := t.call(ctx, &height, stillScript); err != nil {
		return nil, err
	}
	for height = min(max(height, viewportHeight), maxScreenshotHeight); ; {
		shot, err := chromedp.Call(ctx, page.CaptureScreenshot, page.CaptureScreenshotParams{
			Clip:                  &page.Viewport{Width: viewportWidth, Height: float64(height), Scale: 1},
			CaptureBeyondViewport: new(true),
		})
		if err != nil {
			return nil, err
		}
		if len(shot.Data) <= maxScreenshotBytes {
			return shot.Data, nil
		}
		height = height * 9 / 10 * (maxScreenshotBytes >> 10) / (len(shot.Data) >> 10)
	}
}
