// Package web is the daemon's web server: the pages, the API, feeds and metrics.
package web

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"whatsnew/cmd/internal/service"
	"whatsnew/cmd/internal/web/access"
	"whatsnew/cmd/internal/web/api"
	"whatsnew/cmd/internal/web/reply"
	"whatsnew/cmd/internal/web/ui"
	"whatsnew/monitor/scope"
)

const maxBody = 256 << 10

// The pages have no scripts at all.
const contentSecurityPolicy = "default-src 'none'; style-src 'self'; img-src 'self' data:; " +
	"form-action 'self'; base-uri 'self'; frame-ancestors 'none'"

// Server answers every request. It is safe for concurrent use.
type Server struct {
	*service.Service
	gate  *access.Gate
	api   *api.API
	pages *ui.UI
	mux   *http.ServeMux
}

// New returns the server. health says what keeps the daemon from working, if anything does.
func New(ctx context.Context, b *service.Service, totals *Totals, health func() error) (*Server, error) {
	gate, err := access.NewGate(ctx, b.Store, func() string { return b.Catalog.Config().Web.Token.Reveal() })
	if err != nil {
		return nil, err
	}
	s := &Server{Service: b, gate: gate, api: api.New(b, gate), mux: http.NewServeMux()}
	s.pages = ui.New(b, gate, s.mux)
	s.mux.Handle("/api/", s.api)
	s.mux.HandleFunc("GET /feed.atom", s.feed)
	s.mux.HandleFunc("GET /metrics", s.metrics(totals))
	s.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, r *http.Request) {
		status, text := http.StatusOK, "ok"
		if err := health(); err != nil {
			status, text = http.StatusServiceUnavailable, err.Error()
		}
		plain(w, status, text)
	})
	s.mux.HandleFunc("GET /robots.txt", func(w http.ResponseWriter, _ *http.Request) {
		plain(w, http.StatusOK, "User-agent: *\nDisallow: /\nAllow: /feed.atom")
	})
	return s, nil
}

func plain(w http.ResponseWriter, status int, text string) {
	reply.WriteStatus(w, "text/plain; charset=utf-8", status)
	_, _ = w.Write([]byte(text + "\n")) // the client has gone
}

func (s *Server) failPlainly(w http.ResponseWriter, r *http.Request, err error) {
	status, message := reply.Explain(s.Log, r, err)
	plain(w, status, message)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentSecurityPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin") // addresses hold signed links
	header.Set("Cache-Control", "no-store")

	if base, err := url.Parse(s.baseURL()); err == nil && base.Path != "" {
		if r.URL.Path == base.Path && !s.routes(r) {
			http.Redirect(w, r, base.EscapedPath()+"/", http.StatusMovedPermanently)
			return
		}
		r = s.withoutPrefix(r, base)
	}
	limit := int64(maxBody)
	if r.URL.Path == ui.UploadPath && strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		limit = ui.MaxUpload // such a body is read only once the token is checked
	}
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	if err := s.vet(r); err == nil {
		s.mux.ServeHTTP(w, r)
	} else if strings.HasPrefix(r.URL.Path, "/api/") {
		s.api.Fail(w, r, err)
	} else {
		s.pages.Fail(w, r, err)
	}
}

func (s *Server) baseURL() string { return s.Catalog.Config().Web.BaseURL }

// withoutPrefix takes base_url's path off a request, unless a proxy has done so. Links
// are all relative, so nothing else needs to know of the prefix.
func (s *Server) withoutPrefix(r *http.Request, base *url.URL) *http.Request {
	path, found := strings.CutPrefix(r.URL.Path, base.Path+"/")
	if !found {
		return r
	}
	stripped := r.Clone(r.Context())
	stripped.URL.Path, stripped.URL.RawPath = "/"+path, strings.TrimPrefix(r.URL.RawPath, base.EscapedPath())
	// Under the prefix /changes, /changes/12 has lost it already.
	if !s.routes(stripped) && s.routes(r) {
		return r
	}
	return stripped
}

func (s *Server) routes(r *http.Request) bool {
	_, pattern := s.mux.Handler(r)
	return pattern != "/"
}

// vet refuses writes from other origins, and addresses that are not text.
func (s *Server) vet(r *http.Request) error {
	query, err := url.ParseQuery(r.URL.RawQuery)
	texts := []string{r.URL.Path}
	for _, values := range query {
		texts = append(texts, values...)
	}
	if err != nil || slices.ContainsFunc(texts, func(text string) bool { return !service.IsText(text) }) {
		return service.Refuse(http.StatusBadRequest, "the address is not percent-encoded UTF-8 text")
	}
	// Webmail posts one-click unsubscribes from its own origin, and they rest on no cookie.
	// A proxy may have replaced Host, so base_url says what our own origin is.
	if strings.HasPrefix(r.URL.Path, "/unsubscribe/") || s.baseURL() != "" && r.Header.Get("Origin") == scope.Origin(s.baseURL()) {
		return nil
	}
	if http.NewCrossOriginProtection().Check(r) != nil {
		return service.Refuse(http.StatusForbidden,
			"this request came from another site's page; if whatsnew is behind a proxy, set web.base_url to its public address")
	}
	return nil
}
