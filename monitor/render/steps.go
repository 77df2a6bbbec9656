package render

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"whatsnew/monitor/secret"
)

// Action is what a step does.
type Action string

// The actions.
const (
	Click  Action = "click"
	Fill   Action = "fill"
	Wait   Action = "wait"
	Scroll Action = "scroll"
)

// Step is one thing that is done to a page before it is read.
type Step struct {
	Action Action
	Target string      // a CSS selector, or XPath if it starts with / or (; for Scroll, also "end"
	With   secret.Text // what Fill types
}

//go:embed step.js
var stepScript string

// stepState is what step.js reports.
type stepState struct {
	Problem    string  `json:"problem"`
	IsFinal    bool    `json:"final"` // waiting would not mend the problem
	NeedsKeys  bool    `json:"keys"`  // the field has the focus, and its text is selected
	NeedsMouse bool    `json:"mouse"` // at X, Y
	X          float64 `json:"x"`
	Y          float64 `json:"y"`
}

func typedBy(steps []Step) (typed []string) {
	for _, step := range steps {
		if step.Action == Fill && step.With != "" {
			typed = append(typed, step.With.Reveal())
		}
	}
	return typed
}

func runSteps(ctx context.Context, t *tab, steps []Step, deadline time.Time) error {
	for i, step := range steps {
		// A button that is there may not work until the page's scripts have run.
		if step.Action != Wait {
			t.pause(ctx, deadline)
		}
		t.traffic.adjust(func(p *policy) { p.clicking = step.Action == Click || p.clicking && step.Action == Wait })
		if err := step.run(ctx, t, deadline); err != nil {
			return fmt.Errorf("step %d (`%s: %s`) failed: %w", i+1, step.Action, step.Target, err)
		}
	}
	return nil
}

// run does the step as soon as its target can be seen.
func (s Step) run(ctx context.Context, t *tab, deadline time.Time) error {
	for {
		var state stepState
		if t.call(ctx, &state, stepScript, s.Action, s.Target, s.With.Reveal()) != nil {
			state = stepState{Problem: "the page is still loading"}
		}
		switch {
		case state.NeedsKeys:
			_, err := chromedp.Call(ctx, input.InsertText, input.InsertTextParams{Text: s.With.Reveal()})
			return err
		case state.NeedsMouse:
			return clickAt(ctx, state.X, state.Y)
		case state.Problem == "":
			return nil
		case state.IsFinal || time.Now().After(deadline):
			return errors.New(state.Problem)
		}
		if err := sleep(ctx); err != nil {
			return err
		}
	}
}

func clickAt(ctx context.Context, x, y float64) error {
	for _, event := range []input.DispatchMouseEventParams{
		{Type: input.DispatchMouseEventTypeMouseMoved},
		{Type: input.DispatchMouseEventTypeMousePressed, Button: input.MouseButtonLeft, ClickCount: 1},
		{Type: input.DispatchMouseEventTypeMouseReleased, Button: input.MouseButtonLeft, ClickCount: 1},
	} {
		event.X, event.Y = x, y
		if _, err := chromedp.Call(ctx, input.DispatchMouseEvent, event); err != nil {
			return err
		}
	}
	return nil
}
