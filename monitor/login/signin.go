package login

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const maxRedirects = 10

// ErrNoForm is wrapped by the error for a page without a form that can be submitted. Nothing was sent.
var ErrNoForm = errors.New("no sign-in form was found at `login.url`")

// Request is one request of a sign-in.
type Request struct {
	Method, URL string
	Header      http.Header
	Body        []byte
}

// Response is the answer to a Request.
type Response struct {
	Status int
	Header http.Header
	Body   []byte // as UTF-8
}

// Do makes one request. It keeps cookies, and follows no redirect.
type Do func(context.Context, Request) (Response, error)

// page is where a request and its redirects ended.
type page struct {
	Response
	url      *whatwg.Url
	document *html.Node
	posted   bool // it is the answer to the POST itself
}

// SignIn fills in the sign-in form at settings.URL and submits it, once. The
// error is a *RefusedError if the site turns the request down or shows the
// form again. No error proves little: only a page for members can tell.
func SignIn(ctx context.Context, settings Settings, do Do) error {
	first, err := follow(ctx, settings, do, Request{Method: http.MethodGet, URL: settings.URL})
	if err != nil {
		return fmt.Errorf("loading the sign-in page: %w", err)
	}
	form := FindForm(first.document, settings)
	switch {
	case IsPassing(first.Status) || form == nil && first.Status >= http.StatusBadRequest:
		return fmt.Errorf("the sign-in page gave HTTP %d", first.Status)
	case !settings.Trusts(first.url.String()):
		return fmt.Errorf("`login.url` leads to %s, and the password goes only to its own origin", originOf(first.url))
	case form == nil:
		return fmt.Errorf("%w; if scripts draw it, set `render: true`", ErrNoForm)
	}
	request, err := form.request(first, settings)
	if err != nil {
		return err
	}
	answer, err := follow(ctx, settings, do, request)
	if err != nil {
		return fmt.Errorf("signing in: %w", err)
	}

	switch status := answer.Status; {
	case IsPassing(status):
		return fmt.Errorf("signing in gave HTTP %d", status)
	case FindForm(answer.document, settings) != nil,
		status == http.StatusUnauthorized, answer.posted && IsRefusal(status):
		return Refusal(first.document, answer.document, settings)
	case answer.posted && status >= http.StatusBadRequest:
		return fmt.Errorf("signing in gave HTTP %d", status)
	}
	return nil
}

// IsPassing says whether a status is of a failure that has nothing to do with the password.
func IsPassing(status int) bool {
	return status >= http.StatusInternalServerError || status == http.StatusTooManyRequests ||
		status == http.StatusRequestTimeout
}

// IsRefusal says whether a status, in answer to a password, turns it down.
func IsRefusal(status int) bool {
	return slices.Contains([]int{
		http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden,
		http.StatusUnprocessableEntity, http.StatusLocked,
	}, status)
}

// Trusts says whether the password may go to an address: one on the origin of
// s.URL, or on its https upgrade.
func (s Settings) Trusts(address string) bool {
	own, err := whatwg.Parse(s.URL)
	if err != nil {
		return false
	}
	to, err := whatwg.Parse(address)
	return err == nil && to.Host() == own.Host() && (to.Scheme() == own.Scheme() || to.Scheme() == "https")
}

func originOf(u *whatwg.Url) string { return u.Scheme() + "://" + u.Host() }

func checkDestination(settings Settings, from, to *whatwg.Url) error {
	if !settings.Trusts(to.String()) || from.Scheme() == "https" && to.Scheme() != "https" {
		return fmt.Errorf("the site asks for the password to be sent to %s, and it goes only to %s",
			originOf(to), originOf(from))
	}
	return nil
}

// request gives the request that submits a form of a page.
func (f *Form) request(on page, settings Settings) (Request, error) {
	action := f.setting("action")
	if !strings.EqualFold(f.setting("method"), http.MethodPost) || attribute(f.Password, "name") == "" ||
		strings.HasPrefix(strings.ToLower(action), "javascript:") {
		return Request{}, fmt.Errorf("%w that is sent by POST; if scripts send it, set `render: true`", ErrNoForm)
	}
	target := on.url
	if action != "" {
		var err error
		if target, err = on.base().Parse(action); err != nil {
			return Request{}, errors.New("the sign-in form's action is not an address")
		}
	}
	if err := checkDestination(settings, on.url, target); err != nil {
		return Request{}, err
	}
	_, parameters, _ := mime.ParseMediaType(on.Header.Get("Content-Type")) // without them it is UTF-8
	contentType, body, err := f.encode(settings, parameters["charset"])
	header := http.Header{"Content-Type": {contentType}, "Origin": {originOf(on.url)}, "Referer": {on.url.Href(true)}}
	return Request{http.MethodPost, target.Href(true), header, body}, err
}

func (p page) base() *whatwg.Url {
	for n := range p.document.Descendants() {
		if href, ok := lookUp(n, "href"); ok && n.DataAtom == atom.Base {
			if base, err := p.url.Parse(href); err == nil {
				return base
			}
			break
		}
	}
	return p.url
}

// follow makes a request and follows its redirects, by GET unless they ask for the same request again.
func follow(ctx context.Context, settings Settings, do Do, request Request) (page, error) {
	address, err := whatwg.Parse(request.URL)
	if err != nil {
		return page{}, errors.New("`login.url` is not an address")
	}
	for range maxRedirects {
		request.URL = address.Href(true)
		response, err := do(ctx, request)
		if err != nil {
			return page{}, settings.RedactError(err)
		}
		location := response.Header.Get("Location")
		if response.Status/100 != 3 || location == "" {
			document, err := html.ParseWithOptions(bytes.NewReader(response.Body), html.ParseOptionEnableScripting(false))
			return page{response, address, document, request.Method == http.MethodPost}, err
		}

		next, err := address.Parse(location)
		switch {
		case err != nil || next.Scheme() != "http" && next.Scheme() != "https":
			return page{}, errors.New("the site redirects to something that is not a web address")
		case settings.IsInQuery(next.Query()):
			return page{}, errors.New("the site redirects to an address that holds the password")
		case request.Body != nil &&
			(response.Status == http.StatusTemporaryRedirect || response.Status == http.StatusPermanentRedirect):
			if err := checkDestination(settings, address, next); err != nil {
				return page{}, err
			}
		default:
			request = Request{Method: http.MethodGet}
		}
		address = next
	}
	return page{}, fmt.Errorf("over %d redirects", maxRedirects)
}

// IsInQuery says whether the password is one of the values of a query.
func (s Settings) IsInQuery(query string) bool {
	values, _ := url.ParseQuery(query) // it gives all that it can read
	for _, list := range values {
		if s.Password != "" && slices.Contains(list, s.Password.Reveal()) {
			return true
		}
	}
	return false
}
