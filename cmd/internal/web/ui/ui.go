// Package ui serves the pages. They are rendered on the server and have no scripts. Their
// links are relative to a <base> that leads back to the root, so they work under any prefix.
package ui

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"whatsnew/cmd/internal/service"
	"whatsnew/cmd/internal/web/access"
)

// UI is the pages.
type UI struct {
	*service.Service
	gate      *access.Gate
	templates func() templates
}

type handler func(*visit) error

// New adds the pages to mux.
func New(b *service.Service, gate *access.Gate, mux *http.ServeMux) *UI {
	u := &UI{Service: b, gate: gate}
	u.templates = lazyTemplates(b.Zone)
	mux.HandleFunc("GET /assets/{name}", serveAsset)
	r := router{u, mux}
	r.open("/", func(*visit) error { return service.Refuse(http.StatusNotFound, "there is no page at this address") })
	r.open("GET /sign-in", signInForm)
	r.open("POST /sign-in", signIn)
	r.open("POST /sign-out", signOut)
	changeRoutes(r)
	siteRoutes(r)
	filterRoutes(r)
	siteListRoutes(r)
	pageRoutes(r)
	deliveryRoutes(r)
	selfServiceRoutes(r)
	return u
}

// router adds pages to the server.
type router struct {
	ui  *UI
	mux *http.ServeMux
}

// open adds a page that needs no token.
func (r router) open(pattern string, handle handler) { r.mux.Handle(pattern, r.ui.serve(handle)) }

// guarded adds a page that needs the token.
func (r router) guarded(pattern string, handle handler) { r.open(pattern, guard(handle)) }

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

func guard(next handler) handler {
	return func(v *visit) error {
		err := v.gate.Admit(v.request)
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

func ofSite(next func(*visit, service.Site) error) handler {
	return func(v *visit) error {
		site, err := v.Sites.Get(v.ctx(), v.request.PathValue("site"))
		if err != nil {
			return err
		}
		return next(v, site)
	}
}

func ofPage(next func(*visit, service.Page) error) handler {
	return func(v *visit) error {
		page, err := v.Pages.Get(v.ctx(), v.id("id"))
		if err != nil {
			return err
		}
		return next(v, page)
	}
}

func signInForm(v *visit) error { return showSignIn(v, nil) }

func showSignIn(v *visit, problem error) error {
	public, err := v.Notifier.PublicSites(v.ctx())
	if err != nil {
		return err
	}
	return v.refusing(problem).show("sign-in", view{"Public": len(public) > 0})
}

func signIn(v *visit) error {
	cookie, err := v.gate.SignIn(v.request, v.form("token"))
	if err != nil {
		return showSignIn(v, err)
	}
	setCookie(v, cookie)
	// Whatever next is, behind the root it is a path on this server.
	return v.redirect("%s", strings.TrimLeft(v.Query.Get("next"), `/\.`))
}

func signOut(v *visit) error {
	cookie, err := v.gate.SignOut(v.request)
	if err != nil {
		return err
	}
	setCookie(v, cookie)
	return v.redirect("sign-in")
}

// setCookie gives the cookie no path, so the browser scopes it to the folder of the
// address that set it, which is our root under whatever prefix.
func setCookie(v *visit, cookie *http.Cookie) {
	header := v.request.Header
	cookie.Secure = strings.HasPrefix(header.Get("Origin"), "https:") || header.Get("X-Forwarded-Proto") == "https"
	http.SetCookie(v.writer, cookie)
}
