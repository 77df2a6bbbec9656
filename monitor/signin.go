package monitor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"whatsnew/monitor/fetch"
	"whatsnew/monitor/login"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/text"
	"whatsnew/monitor/visit"
)

// So that no account is locked, a refused password is tried this often, until the settings change or the pause is over.
const (
	mostPasswordTries = 3
	refusalPause      = 24 * time.Hour
)

// mostFruitless is how often in a pass a sign may prove to be no end of the session before it is disregarded.
const mostFruitless = 5

// loginState is what is stored of a site's refused sign-ins.
type loginState struct {
	Settings uint16    `json:"settings"` // too few bits of a hash to guess the password from
	Refusals int       `json:"refusals"`
	LastAt   time.Time `json:"last_at"`
	Cause    string    `json:"cause"`
}

// signInError says why a site's pages can't be seen.
type signInError struct{ cause string }

func (e *signInError) Error() string { return e.cause }

// A sign suggests that an answer was given to a visitor who is not signed in.
type sign int

const (
	noSign      sign = iota
	linksToForm      // as the public view of a page does
	isRefused        // with 401 or 403
	isForm           // or leads to it
)

// account keeps a session signed in. Its methods are safe for concurrent use.
type account struct {
	*session
	reading *visit.Reading

	mu        sync.RWMutex // held for reading during each request, so that none falls between two sessions
	state     loginState
	signIns   int
	fruitless [isForm + 1]int // sign-ins in a row after which the sign was still there
	failure   error
}

func newAccount(s *session, reading *visit.Reading, state loginState) *account {
	settings := s.site.Login
	secrets := []string{settings.URL, settings.Username, settings.Password.Reveal()}
	for name, value := range settings.Fields {
		secrets = append(secrets, name+"="+value.Reveal())
	}
	slices.Sort(secrets)
	hash := uint16(xxhash.Sum64String(strings.Join(secrets, "\n")))
	if state.Settings != hash || s.now().Sub(state.LastAt).Abs() >= refusalPause {
		state = loginState{Settings: hash}
	}
	return &account{session: s, reading: reading, state: state}
}

// stored returns the state that is to be kept.
func (c *account) stored() loginState {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if c.state.Refusals == 0 {
		return loginState{}
	}
	return c.state
}

// fetch is follow as one who is signed in. It signs in first, and again if the answer suggests that the
// session has ended. A page that can't be had signed in gives a *signInError or a failed answer.
func (c *account) fetch(ctx context.Context, url string, plan visit.Plan, goOn func(*visit.Answer) bool) (*visit.Answer, error) {
	if c.site.Login.URL == "" {
		return c.follow(ctx, url, plan, goOn)
	}
	for stale, tries := 0, 0; ; tries++ {
		fresh, err := c.signInAfter(ctx, stale)
		if err != nil {
			return nil, err
		}
		c.mu.RLock()
		stale = c.signIns
		a, err := c.follow(ctx, url, plan, goOn)
		c.mu.RUnlock()
		if err != nil {
			return nil, err
		}
		found := c.signOf(ctx, url, a)
		if again, err := c.weigh(found, fresh || tries > 0, plan.Start); !again {
			if found == isForm {
				a.Err = errors.New("it asks to sign in, though whatsnew has")
			}
			return a, err
		}
	}
}

// weigh decides whether a sign is worth signing in again for. Fresh says that the session had only just begun.
func (c *account) weigh(found sign, fresh, isStart bool) (again bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case found == isForm && fresh && isStart:
		c.failure = c.refuse("the site took the password, and still asks to sign in")
		return false, c.failure
	case fresh && isStart:
		c.state.Refusals = 0
	}
	if found == noSign {
		if fresh {
			c.fruitless[isForm] = 0
		}
		return false, nil
	}
	if fresh {
		if c.fruitless[found]++; isStart { // the site's template has it
			c.fruitless[found] = mostFruitless
		}
	}
	return !fresh && (c.fruitless[found] == 0 || found != isRefused && c.fruitless[found] < mostFruitless), nil
}

func (c *account) signOf(ctx context.Context, asked string, a *visit.Answer) sign {
	switch {
	case c.isFormAddress(asked) && asked != c.site.URL:
		return noSign
	case a.Elsewhere && c.isFormAddress(a.URL) && a.URL != c.site.URL, c.reading.IsSignInForm(ctx, a):
		return isForm
	case a.Response != nil && (a.Status == http.StatusUnauthorized || a.Status == http.StatusForbidden):
		return isRefused
	case c.reading.LinksTo(a, c.isFormAddress):
		return linksToForm
	}
	return noSign
}

// isFormAddress reports whether an address is the form's, with or without more parameters.
func (c *account) isFormAddress(url string) bool {
	origin, path, query := scope.Split(url)
	formOrigin, formPath, formQuery := scope.Split(c.site.Login.URL)
	has := strings.Split(query, "&")
	return origin == formOrigin && path == formPath && !strings.Contains(strings.ToLower(query), "logout") &&
		(formQuery == "" || !slices.ContainsFunc(strings.Split(formQuery, "&"), func(pair string) bool { return !slices.Contains(has, pair) }))
}

// signInAfter signs in, unless that has been done more than stale times. It reports whether it did.
func (c *account) signInAfter(ctx context.Context, stale int) (did bool, err error) {
	c.mu.RLock()
	signIns, failure := c.signIns, c.failure
	c.mu.RUnlock()
	if signIns > stale || failure != nil {
		return false, failure
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.signIns > stale || c.failure != nil:
		return false, c.failure
	case c.state.Refusals >= mostPasswordTries:
		c.failure = &signInError{c.state.Cause + "; it is tried again when `login` is edited, or after a day"}
		return false, c.failure
	}
	err = c.submit(ctx)
	if refused, ok := errors.AsType[*login.RefusedError](err); ok {
		c.failure = c.refuse(refused.Error())
	} else if err != nil && !endsVisit(ctx, err) {
		c.failure = &signInError{"signing in failed: " + err.Error()}
	} else if err != nil {
		return false, err
	}
	c.signIns++
	return true, c.failure
}

func (c *account) refuse(cause string) error {
	c.state.Refusals, c.state.LastAt, c.state.Cause = c.state.Refusals+1, c.now(), text.Line(cause)
	return &signInError{c.state.Cause}
}

func (c *account) submit(ctx context.Context) error {
	c.client.ForgetCookies()
	err := login.SignIn(ctx, c.site.Login, func(ctx context.Context, r login.Request) (login.Response, error) {
		url, _, ok := scope.Redirect(c.site.Login.URL, r.URL)
		if !ok {
			return login.Response{}, fmt.Errorf("%.40q is no web address", r.URL)
		}
		response, err := c.request(ctx, fetch.Request{Method: r.Method, URL: url, Header: r.Header, Body: r.Body})
		if err != nil {
			return login.Response{}, err
		}
		charset, _ := text.Charset(c.site.Extract.Charset, text.Label(response.Header.Get("Content-Type")))
		body, _ := text.Decode(response.Body, charset)
		return login.Response{Status: response.Status, Header: response.Header, Body: body}, nil
	})
	if !errors.Is(err, login.ErrNoForm) || !c.site.Render {
		return err
	}
	defer c.wait()()
	browserSession, err := c.browser.SignIn(ctx, c.site.Login, c.client, c.site.Fetch.Timeout)
	c.browserSession.Store(browserSession)
	return err
}
