package fetch

import (
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/net/publicsuffix"
)

const (
	// A site that sets a new cookie on every page would otherwise be sent ever
	// longer headers, until it refused them.
	maxCookies     = 100
	maxCookieBytes = 4096
	maxCookieLine  = 7 << 10
)

// jar keeps cookies for one pass. It costs nothing until one is set.
type jar struct {
	cookies atomic.Pointer[cookiejar.Jar]

	mu    sync.Mutex
	known map[[3]string]bool // name, domain and path
}

func (j *jar) takeFrom(u *url.URL, answer *http.Response) {
	if answer.Header["Set-Cookie"] == nil {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.known == nil {
		cookies, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // never fails
		j.cookies.Store(cookies)
		j.known = map[[3]string]bool{}
	}
	j.cookies.Load().SetCookies(u, slices.DeleteFunc(answer.Cookies(), func(c *http.Cookie) bool {
		id := [3]string{c.Name, c.Domain, c.Path}
		if c.Path == "" {
			id[2] = u.Path[:strings.LastIndexByte(u.Path, '/')+1]
		}
		if len(c.Name)+len(c.Value) > maxCookieBytes || !j.known[id] && len(j.known) >= maxCookies {
			return true
		}
		j.known[id] = true
		return false
	}))
}

// addTo adds the cookies that request does not carry yet, in a copy of its header.
func (j *jar) addTo(request *http.Request) {
	cookies := j.cookies.Load()
	if cookies == nil {
		return
	}
	carried := request.Cookies()
	request.Header = maps.Clone(request.Header)
	for _, cookie := range cookies.Cookies(request.URL) {
		fits := len(request.Header.Get("Cookie"))+len(cookie.Name)+len(cookie.Value) < maxCookieLine
		if fits && !slices.ContainsFunc(carried, func(c *http.Cookie) bool { return c.Name == cookie.Name }) {
			request.AddCookie(cookie)
		}
	}
}
