package monitor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"whatsnew/monitor/fetch"
	"whatsnew/monitor/formats"
	"whatsnew/monitor/scope"
)

const (
	maxRedirects = 10
	maxIndexSize = 50 << 20 // the sitemap protocol's limit
)

// answer is where asking for an address led.
type answer struct {
	*fetch.Response        // nil if the asking failed or stopped short
	url             string // the address that answered, or that was not asked
	elsewhere       bool   // url is another page's than the one asked for
	permanent       bool   // and every redirect on the way there said so
	conditional     bool   // the validators were sent
	head            bool
	forbidden       string // the line of robots.txt that stopped the asking
	err             error
}

func (a *answer) release() {
	if a != nil && a.Response != nil {
		a.Release()
		a.Response = nil
	}
}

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

// follow asks a question of url, and of each address that it redirects to for as long as
// robots.txt and goOn allow. The error is one that endsVisit; any other is in the answer.
func (s *session) follow(ctx context.Context, url string, q question, goOn func(*answer) bool) (*answer, error) {
	a := &answer{url: url, permanent: true, head: q.head}
	if a.err = s.hops(ctx, a, q, goOn); a.err != nil && endsVisit(ctx, a.err) {
		return nil, a.err
	}
	return a, nil
}

func (s *session) hops(ctx context.Context, a *answer, q question, goOn func(*answer) bool) (err error) {
	var (
		address = a.url
		first   = scope.Key(a.url)
		key     = first
		asked   []string
	)
	for {
		if a.forbidden, err = s.forbids(ctx, a.url); a.forbidden != "" || err != nil {
			return err
		}
		request := q.request(address)
		// Another address's date would get a 304 from any page that is older.
		if a.conditional = !q.head && q.validates(key^s.salt); a.conditional {
			request.ETag, request.LastModified = q.etag, q.lastModified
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
		permanent := response.Status == http.StatusMovedPermanently || response.Status == http.StatusPermanentRedirect
		response.Release()

		// A server may send us round once to set a cookie; twice is a loop.
		if slices.Contains(asked, address) && slices.Contains(asked, next) {
			return errors.New("it redirects in a loop")
		}
		if asked = append(asked, address); len(asked) > maxRedirects {
			return fmt.Errorf("it redirects more than %d times", maxRedirects)
		}
		address, a.url = next, s.client.Conceal(url)
		from := key
		key = scope.Key(a.url)
		a.elsewhere, a.permanent = key != first, a.permanent && (permanent || key == from)
		if a.elsewhere && !goOn(a) {
			return nil
		}
	}
}

func (q question) request(url string) fetch.Request {
	request := fetch.Request{Method: http.MethodGet, URL: url}
	if q.head {
		request.Method = http.MethodHead
	}
	if q.index {
		request.MaxSize = maxIndexSize
		return request
	}
	request.Wanted = func(contentType string) bool {
		kind := formats.Detect(contentType, url, nil)
		return kind != formats.Archive && (kind != formats.Asset || q.start)
	}
	return request
}
