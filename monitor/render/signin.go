package render

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"whatsnew/monitor/login"
	"whatsnew/monitor/ondemand"
	"whatsnew/monitor/secret"
)

const (
	// numberAttribute ties a control in a snapshot to the one in the page.
	numberAttribute = "data-whatsnew"
	// A page at rest is given this long to draw the form, and to take it away.
	formPatience = 4 * time.Second
)

//go:embed controls.js
var controlsScript string

// submission is what became of the requests that may have carried the password.
type submission struct {
	sent          bool
	refused       bool
	refusedByPage bool  // the refusal is now the page itself
	failure       error // of the kind that passes
}

func (s *submission) record(isPage bool, status int, err error) {
	s.sent, s.refused = true, s.refused || login.IsRefusal(status)
	s.refusedByPage = s.refusedByPage || isPage && login.IsRefusal(status)
	if err != nil {
		s.failure = err
	} else if login.IsPassing(status) {
		s.failure = fmt.Errorf("HTTP %d", status)
	}
}

// SignIn is login.SignIn for a form that scripts draw or send, and has the same
// errors. Later loads are signed in if they use the same transport, which must
// keep cookies, and the session.
func (b *Browser) SignIn(
	ctx context.Context, settings login.Settings, via http.RoundTripper, timeout time.Duration,
) (*Session, error) {
	attempt := signIn{settings: settings, session: &Session{storages: map[string]json.RawMessage{}}}
	run := func(c *chromium) error {
		return c.withTab(ctx, settings.URL, via, policy{login: &settings}, func(ctx context.Context, t *tab) error {
			attempt.tab = t
			return within(ctx, timeout, attempt.run)
		})
	}
	err := b.shared.Use(ctx, run)
	if errors.Is(err, ondemand.ErrBroken) && !attempt.isFilledIn {
		err = b.shared.Use(ctx, run)
	}
	if err != nil {
		return nil, settings.RedactError(err)
	}
	return attempt.session, nil
}

// signIn is one attempt to sign in.
type signIn struct {
	settings   login.Settings
	session    *Session
	tab        *tab
	isFilledIn bool
}

func (s *signIn) run(ctx context.Context, deadline time.Time) error {
	if err := s.tab.navigate(ctx); err != nil {
		return err
	}
	before, form, err := s.awaitForm(ctx, true, deadline)
	if err != nil {
		return err
	} else if form == nil {
		return login.ErrNoForm
	}
	if err := s.fillIn(ctx, form, deadline); err != nil {
		return fmt.Errorf("filling in the sign-in form: %w", err)
	}
	if err := s.submit(ctx, deadline); err != nil {
		return fmt.Errorf("submitting the sign-in form: %w", err)
	}
	after, form, err := s.awaitForm(ctx, false, deadline)
	if err != nil {
		return err
	}

	switch traffic := s.tab.traffic.state(); {
	case form == nil && !traffic.submission.refusedByPage:
		return s.session.save(ctx, s.tab)
	case traffic.submission.failure != nil && !traffic.submission.refused:
		return fmt.Errorf("signing in failed: %w", traffic.submission.failure)
	case traffic.awaited != "":
		return fmt.Errorf("signing in failed: %s gave no answer", traffic.awaited)
	case !traffic.submission.sent:
		return fmt.Errorf("the sign-in form sent nothing to the origin of `login.url`; it says %q",
			login.Refusal(before, after, s.settings).Message)
	}
	return login.Refusal(before, after, s.settings)
}

// awaitForm waits for the page to come to rest with a sign-in form, or without, and gives it as it then is.
func (s *signIn) awaitForm(ctx context.Context, wanted bool, deadline time.Time) (*html.Node, *login.Form, error) {
	for giveUp := time.Now().Add(formPatience); ; {
		s.tab.pause(ctx, deadline)
		page, err := s.look(ctx)
		var form *login.Form
		if err == nil {
			form = login.FindForm(page, s.settings)
		}
		isBusy := s.tab.traffic.state().awaited != ""
		if isBusy {
			giveUp = time.Now().Add(formPatience)
		}
		// A form may be hidden while it is being sent.
		isAsWanted := err == nil && (form != nil) == wanted && (wanted || !isBusy)
		if now := time.Now(); isAsWanted || ctx.Err() != nil || now.After(giveUp) || now.After(deadline) {
			return page, form, err
		}
	}
}

// look gives the page with the controls that can be seen, numbered, and no others.
func (s *signIn) look(ctx context.Context) (*html.Node, error) {
	if err := s.tab.call(ctx, nil, controlsScript, numberAttribute); err != nil {
		return nil, err
	}
	snapshot, err := s.tab.snapshot(ctx, nil)
	if err != nil {
		return nil, err
	}
	page, err := html.Parse(bytes.NewReader(snapshot))
	if err != nil {
		return nil, err
	}
	for n := range page.Descendants() {
		if n.DataAtom != atom.Input && n.DataAtom != atom.Button {
			continue
		}
		// One that is disabled may only be waiting for the others.
		n.Attr = slices.DeleteFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "disabled" })
		if selectorOf(n) == "" {
			n.Attr = append(n.Attr, html.Attribute{Key: "disabled"})
		}
	}
	return page, nil
}

func selectorOf(control *html.Node) string {
	for _, a := range control.Attr {
		if a.Key == numberAttribute {
			return fmt.Sprintf("[%s=%q]", a.Key, a.Val)
		}
	}
	return ""
}

func (s *signIn) fillIn(ctx context.Context, form *login.Form, deadline time.Time) error {
	s.isFilledIn = true
	s.tab.traffic.adjust(func(p *policy) { p.isFilledIn = true })
	if form.Username != nil && s.settings.Username != "" {
		step := Step{Fill, selectorOf(form.Username), secret.Text(s.settings.Username)}
		if err := step.run(ctx, s.tab, deadline); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.settings.Fields)) {
		step := Step{Fill, fmt.Sprintf("[name=%q]", name), s.settings.Fields[name]}
		if err := step.run(ctx, s.tab, deadline); err != nil {
			return fmt.Errorf("the field %q: %w", name, err)
		}
	}
	return Step{Fill, selectorOf(form.Password), s.settings.Password}.run(ctx, s.tab, deadline)
}

// submit clicks the form's button, or else presses Enter in the password's field.
func (s *signIn) submit(ctx context.Context, deadline time.Time) error {
	page, err := s.look(ctx) // again, since typing may have redrawn the form
	if err != nil {
		return err
	}
	if form := login.FindForm(page, s.settings); form != nil && form.Button != nil {
		return Step{Action: Click, Target: selectorOf(form.Button)}.run(ctx, s.tab, deadline)
	}
	enter := input.DispatchKeyEventParams{Key: "Enter", Code: "Enter", WindowsVirtualKeyCode: '\r', Text: "\r"}
	for _, enter.Type = range []input.DispatchKeyEventType{
		input.DispatchKeyEventTypeKeyDown, input.DispatchKeyEventTypeKeyUp,
	} {
		if _, err := chromedp.Call(ctx, input.DispatchKeyEvent, enter); err != nil {
			return err
		}
	}
	return nil
}
