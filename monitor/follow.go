package monitor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync/atomic"

	"whatsnew/monitor/fetch"
	"whatsnew/monitor/formats"
	"whatsnew/monitor/render"
	"whatsnew/monitor/scope"
	"whatsnew/monitor/visit"
	"whatsnew/store"
)

const maxRedirects = 10

// redirection returns the address to ask for next and its page's URL, if a response names one.
func redirection(from string, response *fetch.Response) (request, url string, ok bool) {
	switch response.Status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		if location := response.Header.Get("Location"); location != "" {
			return scope.Redirect(from, location)
		}
	}
	return "", "", false
}

// follow asks for url, and for each address that it redirects to for as long as robots.txt and goOn
// allow. The error is one that endsVisit; any other is in the answer.
func (s *session) follow(ctx context.Context, url string, plan visit.Plan, goOn func(*visit.Answer) bool) (*visit.Answer, error) {
	a := &visit.Answer{URL: url, Permanent: true, Head: plan.Head}
	if a.Err = s.hops(ctx, a, plan, goOn); a.Err == nil && s.site.Render && plan.Role == store.RolePage {
		a.Err = s.render(ctx, a, plan.Start)
	}
	if a.Err != nil && endsVisit(ctx, a.Err) {
		return nil, a.Err
	}
	return a, nil
}

func (s *session) hops(ctx context.Context, a *visit.Answer, plan visit.Plan, goOn func(*visit.Answer) bool) (err error) {
	var (
		address = a.URL
		first   = scope.Key(a.URL)
		key     = first
		posts   = plan.Start && s.site.Fetch.Method == http.MethodPost
		asked   []string
	)
	for {
		if a.Forbidden, err = s.forbids(ctx, a.URL); a.Forbidden != "" || err != nil {
			return err
		}
		request := requestOf(plan, address)
		if posts {
			request.Method, request.Body, a.Head = http.MethodPost, []byte(s.site.Fetch.Body.Reveal()), false
		}
		// Another address's date would get a 304 from any page that is older.
		if a.Conditional = !plan.Head && !posts && plan.HasValidators(key^s.site.salt()); a.Conditional {
			request.ETag, request.LastModified = plan.ETag, plan.LastModified
		}
		response, err := s.request(ctx, request)
		if err != nil {
			return err
		}
		next, url, ok := redirection(address, response)
		if !ok {
			a.Response = response
			return nil
		}
		// A server may send us round once to set a cookie; twice is a loop.
		if slices.Contains(asked, address) && slices.Contains(asked, next) {
			return errors.New("it redirects in a loop")
		}
		if asked = append(asked, address); len(asked) > maxRedirects {
			return fmt.Errorf("it redirects more than %d times", maxRedirects)
		}
		// Only 307 and 308 ask for the body again (RFC 9110, 15.4), and it goes nowhere but to the site.
		posts = posts && response.Status >= http.StatusTemporaryRedirect && s.client.IsOwn(scope.Origin(next))
		permanent, from := response.Status == http.StatusMovedPermanently || response.Status == http.StatusPermanentRedirect, key
		address, a.URL = next, fetch.ConcealURL(s.site.Fetch.Variables, url)
		key = scope.Key(a.URL)
		a.Elsewhere, a.Permanent = key != first, a.Permanent && (permanent || key == from) && s.site.Fetch.Method != http.MethodPost
		if a.Elsewhere && !goOn(a) {
			return nil
		}
	}
}

func requestOf(plan visit.Plan, url string) fetch.Request {
	request := fetch.Request{Method: http.MethodGet, URL: url}
	if plan.Head {
		request.Method = http.MethodHead
	}
	switch plan.Role {
	case store.RoleSitemap, store.RoleFeed:
		request.MaxSize = formats.MaxSitemapSize
	case store.RolePicture:
		request.MaxSize = visit.MaxPictureSize
	default:
		request.Wanted = func(contentType string) bool {
			kind := formats.Detect(contentType, url, nil)
			return kind != formats.Archive && (kind != formats.Asset || plan.Start)
		}
	}
	return request
}

// render has the browser load an answer that is a page of HTML.
func (s *session) render(ctx context.Context, a *visit.Answer, isStart bool) error {
	if a.Response == nil || a.Status != http.StatusOK || len(a.Body) == 0 || a.TooLarge ||
		formats.Detect(a.Header.Get("Content-Type"), a.URL, a.Body) != formats.HTML {
		return nil
	}
	defer s.wait()()
	options := render.Options{WaitFor: s.site.WaitFor, Timeout: s.site.Fetch.Timeout, Screenshot: s.site.Screenshot, Session: s.browserSession.Load()}
	if isStart {
		options.Steps = s.site.Steps
	}
	page, err := s.browser.Load(ctx, a.URL, &browserTransport{first: a.Response, rest: s.client}, options)
	if err != nil && ctx.Err() == nil {
		return errors.New(string(fetch.ConcealText(s.site.Fetch.Variables, []byte(err.Error()))))
	}
	if page.ScreenshotError != nil {
		s.log.Warn("no screenshot was taken", "url", a.URL, "cause", page.ScreenshotError)
	}
	a.Rendered = &page
	return err
}

// browserTransport answers the browser's first request with the page that was fetched in its turn.
type browserTransport struct {
	first  *fetch.Response
	served atomic.Bool
	rest   http.RoundTripper
}

func (t *browserTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.served.Swap(true) {
		return t.rest.RoundTrip(request)
	}
	header := t.first.Header.Clone()
	header.Del("Content-Encoding")
	header.Del("Content-Length")
	return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(bytes.NewReader(t.first.Body)), Request: request}, nil
}
