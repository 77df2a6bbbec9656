// Package ui serves the pages. They are rendered on the server and have no scripts. Their
// links are relative to a <base> that leads back to the root, so they work under any prefix.
package ui

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"whatsnew/cmd/internal/web/access"
	"whatsnew/cmd/internal/web/backend"
)

// UI is the pages.
type UI struct {
	*backend.Backend
	gate      *access.Gate
	signups   *access.Limiter
	templates func() templates
}

type handler func(*visit) error

// New adds the pages to mux.
func New(b *backend.Backend, gate *access.Gate, mux *http.ServeMux) *UI {
	u := &UI{Backend: b, gate: gate, signups: newSignupLimiter()}
	u.templates = lazyTemplates(b.Zone)
	mux.HandleFunc("GET /assets/{name}", serveAsset)
	for pattern, handle := range u.open() {
		mux.Handle(pattern, u.serve(handle))
	}
	for pattern, handle := range u.guarded() {
		mux.Handle(pattern, u.serve(u.guard(handle)))
	}
	return u
}

// open returns the pages that need no token.
func (u *UI) open() map[string]handler {
	return map[string]handler{
		"/":              func(*visit) error { return backend.Refuse(http.StatusNotFound, "there is no page at this address") },
		"GET /sign-in":   u.signInForm,
		"POST /sign-in":  u.signIn,
		"POST /sign-out": u.signOut,

		"GET /subscribe":            u.subscribeForm,
		"POST /subscribe":           u.subscribe,
		"GET /confirm/{token}":      u.showSubscriber("confirm", u.Notifier.Signup),
		"POST /confirm/{token}":     u.showSubscriber("confirm", u.Notifier.Confirm),
		"GET /manage/{token}":       u.showSubscriber("manage", u.Notifier.Choices),
		"POST /manage/{token}":      u.manage,
		"GET /unsubscribe/{token}":  u.showSubscriber("unsubscribe", u.Notifier.Subscriber),
		"POST /unsubscribe/{token}": u.unsubscribe,
		"GET /change/{token}":       u.linkedChange,
	}
}

func (u *UI) guarded() map[string]handler {
	return map[string]handler{
		"GET /{$}":          u.timeline,
		"GET /changes/{id}": u.change,
		"GET /search":       u.search,

		"GET /sites":                u.sites,
		"GET /sites/new":            func(v *visit) error { return u.siteForm(v, backend.Site{}) },
		"POST /sites/new":           func(v *visit) error { return u.submitSite(v, backend.Site{}) },
		"GET /sites/{site}":         u.ofSite(u.site),
		"GET /sites/{site}/pages":   u.ofSite(u.sitePages),
		"GET /sites/{site}/passes":  u.ofSite(u.sitePasses),
		"GET /sites/{site}/edit":    u.ofSite(u.siteForm),
		"POST /sites/{site}/edit":   u.ofSite(u.submitSite),
		"GET /sites/{site}/delete":  u.ofSite(u.deleteForm),
		"POST /sites/{site}/delete": u.ofSite(u.deleteSite),
		"POST /sites/{site}/check":  u.ofSite(u.checkSite),
		"POST /sites/{site}/pause":  u.ofSite(u.pauseSite),
		"POST /sites/{site}/ignore": u.ofSite(u.ignore),
		// Not GET, as it makes a request to the site.
		"POST /sites/{site}/preview": u.ofSite(u.previewSite),

		"GET /pages/{id}":                        u.ofPage(u.history),
		"GET /pages/{id}/versions/{version}":     u.ofPage(u.version),
		"GET /pages/{id}/versions/{version}/raw": u.ofPage(u.raw),

		"GET /subscriptions":              u.subscriptions,
		"GET /subscriptions/{id}/remove":  u.removeForm,
		"POST /subscriptions/{id}/remove": u.removeSubscription,
		"GET /deliveries":                 u.deliveries,
		"POST /deliveries/{id}/resend":    u.resend,
	}
}

func (u *UI) serve(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := u.newVisit(w, r)
		err := v.readForm()
		if err == nil {
			err = handle(v)
		}
		if err != nil {
			v.fail(err)
		}
	}
}

// Fail answers with the page for an error.
func (u *UI) Fail(w http.ResponseWriter, r *http.Request, err error) { u.newVisit(w, r).fail(err) }

func (u *UI) guard(next handler) handler {
	return func(v *visit) error {
		err := u.gate.Admit(v.request)
		if errors.Is(err, access.ErrNoToken) {
			if v.request.Method == http.MethodPost || v.Here() == "" {
				return v.redirect("sign-in")
			}
			return v.redirect("sign-in?next=%s", url.QueryEscape(v.Here()))
		}
		if err != nil {
			return err
		}
		v.SignedIn = true
		return next(v)
	}
}

func (u *UI) ofSite(next func(*visit, backend.Site) error) handler {
	return func(v *visit) error {
		site, err := u.Site(v.ctx(), v.request.PathValue("site"))
		if err != nil {
			return err
		}
		return next(v, site)
	}
}

func (u *UI) ofPage(next func(*visit, backend.Page) error) handler {
	return func(v *visit) error {
		page, err := u.Page(v.ctx(), v.id("id"))
		if err != nil {
			return err
		}
		return next(v, page)
	}
}

func (u *UI) signInForm(v *visit) error { return u.showSignIn(v, nil) }

func (u *UI) showSignIn(v *visit, problem error) error {
	public, err := u.Store.PublicSites(v.ctx())
	if err != nil {
		return err
	}
	return v.refusing(problem).show("sign-in", view{"Public": len(public) > 0})
}

func (u *UI) signIn(v *visit) error {
	cookie, err := u.gate.SignIn(v.request, v.form("token"))
	if err != nil {
		return u.showSignIn(v, err)
	}
	u.setCookie(v, cookie)
	// Whatever next is, behind the root it is a path on this server.
	return v.redirect("%s", strings.TrimLeft(v.Query.Get("next"), `/\.`))
}

func (u *UI) signOut(v *visit) error {
	cookie, err := u.gate.SignOut(v.request)
	if err != nil {
		return err
	}
	u.setCookie(v, cookie)
	return v.redirect("sign-in")
}

// setCookie gives the cookie no path, so the browser scopes it to the folder of the
// address that set it, which is our root under whatever prefix.
func (u *UI) setCookie(v *visit, cookie *http.Cookie) {
	header := v.request.Header
	cookie.Secure = strings.HasPrefix(header.Get("Origin"), "https:") || header.Get("X-Forwarded-Proto") == "https"
	http.SetCookie(v.writer, cookie)
}
