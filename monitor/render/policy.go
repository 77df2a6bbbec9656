package render

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/network"

	"whatsnew/monitor/login"
)

const (
	maxRequests = 1000
	maxPictures = 500 // images and fonts; those past it are left out of the screenshot
)

// policy decides which of a tab's requests are passed on.
type policy struct {
	page     *url.URL
	pictures bool // images and fonts are loaded
	clicking bool // a step clicks, and so may submit a form

	login      *login.Settings // while signing in
	isFilledIn bool            // the page has the password

	requestCount, pictureCount int
}

// admit says whether a request is passed on, and notes in x what it is for. An error ends the load.
func (p *policy) admit(x *exchange, kind network.ResourceType, body []byte) (bool, error) {
	to, isGet := x.request.URL, x.request.Method == http.MethodGet
	if x.main && p.login != nil && to.Scheme == "https" && p.login.Trusts(to.String()) {
		p.page = to // once on https, it stays there
	}
	own := to.Scheme == p.page.Scheme && to.Host == p.page.Host
	if p.isFilledIn {
		if ok, err := p.guardPassword(x.request, own, body); !ok {
			return false, err
		}
		x.submits = own && (!isGet || x.request.Header.Get("Authorization") != "")
	}

	switch kind {
	case network.ResourceTypeDocument:
		switch {
		case x.main && p.isFilledIn: // signing in may end on another origin
		case x.main && !own:
			return false, fmt.Errorf("the page sends the browser on to %s://%s", to.Scheme, to.Host)
		case !own || !isGet && !p.clicking:
			return false, nil // the text of a frame is not the page's, and no form submits itself
		}
	case network.ResourceTypeScript, network.ResourceTypeXHR, network.ResourceTypeFetch:
		x.needed = own
	case network.ResourceTypeStylesheet, network.ResourceTypePreflight, network.ResourceTypeOther:
	case network.ResourceTypeImage, network.ResourceTypeFont:
		x.picture = true
		p.pictureCount++
		return p.pictures && p.pictureCount <= maxPictures && isPlain(x.request), nil
	default:
		return false, nil // media, beacons, prefetches and streams add no text
	}
	if !isPlain(x.request) || strings.HasPrefix(x.request.Header.Get("Accept"), "image/") {
		return false, nil
	}
	if p.requestCount++; p.requestCount > maxRequests {
		return false, fmt.Errorf("the page makes over %d requests", maxRequests)
	}
	return true, nil
}

// isPlain is false for streams, guesses at what is needed next, and methods that only write.
func isPlain(request *http.Request) bool {
	if request.Header.Get("Accept") == "text/event-stream" || request.Header.Get("Sec-Purpose") != "" {
		return false
	}
	switch request.Method {
	case http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodPost: // GraphQL reads by POST
		return request.URL.Scheme == "http" || request.URL.Scheme == "https"
	}
	return false
}

// guardPassword keeps the password out of addresses, and lets other origins have nothing but a bare GET.
func (p *policy) guardPassword(request *http.Request, own bool, body []byte) (bool, error) {
	switch {
	case p.login.IsInQuery(request.URL.RawQuery):
		return false, errors.New("the page would put the password in an address")
	case own:
		return true, nil
	case login.Settings{Password: p.login.Password}.Redact(string(body)) != string(body):
		return false, fmt.Errorf("the page would send the password to %s://%s, which is not the origin of `login.url`",
			request.URL.Scheme, request.URL.Host)
	case request.Method == http.MethodOptions:
		return true, nil // a preflight has no content
	}
	for _, values := range request.Header {
		if slices.Contains(values, p.login.Password.Reveal()) {
			return false, nil
		}
	}
	return request.Method == http.MethodGet && request.Header.Get("Authorization") == "", nil
}

// toleratesStatus says whether the page itself may have an error status.
func (p *policy) toleratesStatus(status int) bool {
	return p.isFilledIn && status < http.StatusInternalServerError && status != http.StatusTooManyRequests ||
		p.login != nil && (status == http.StatusUnauthorized || status == http.StatusForbidden)
}
