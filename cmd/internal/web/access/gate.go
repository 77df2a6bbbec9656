// Package access decides who gets in: the token, the sessions and feed links that stand
// for it, and the limit on guessing it.
package access

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net/http"
	"strings"
	"time"

	"whatsnew/store"
)

const (
	cookieName  = "whatsnew_session"
	sessionLife = 30 * 24 * time.Hour

	// A token of this length is not found by guessing at any rate, so scripts that bear
	// it need not be shut out along with a guesser who shares their address.
	unguessable = 24
)

// The reasons for a refusal.
var (
	ErrNoToken    = errors.New("this needs the token: send `Authorization: Bearer TOKEN`; `whatsnew token` prints it")
	ErrWrongToken = errors.New("that is not the token; `whatsnew token` prints it")
	ErrTooMany    = errors.New("too many wrong tokens; try again in a minute")
)

// Gate checks requests. It is safe for concurrent use.
type Gate struct {
	store      *store.Store
	configured func() string
	secrets    store.WebSecrets
	guesses    *Limiter
}

// NewGate returns a gate that asks for the configured token or, while that is empty, the kept one.
func NewGate(ctx context.Context, st *store.Store, configured func() string) (*Gate, error) {
	secrets, err := st.WebSecrets(ctx)
	if err != nil {
		return nil, err
	}
	return &Gate{store: st, configured: configured, secrets: secrets, guesses: NewLimiter(10, 300, time.Minute)}, nil
}

// Token returns the token in force.
func (g *Gate) Token() string {
	if token := g.configured(); token != "" {
		return token
	}
	return g.secrets.Token
}

func (g *Gate) hash(parts ...string) []byte {
	mac := hmac.New(sha256.New, []byte(g.secrets.Key))
	mac.Write([]byte(strings.Join(parts, "\x00")))
	return mac.Sum(nil)
}

// Admit returns nil for a request that bears the token or belongs to a session.
func (g *Gate) Admit(r *http.Request) error {
	// Another scheme may be meant for a proxy in front of us.
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return g.try(r, token, len(g.Token()) >= unguessable)
	}
	for _, cookie := range r.CookiesNamed(cookieName) {
		if found, err := g.store.HasSession(r.Context(), g.sessionName(cookie.Value), time.Now()); found || err != nil {
			return err
		}
	}
	return ErrNoToken
}

func (g *Gate) try(r *http.Request, token string, pastLimit bool) error {
	guess := g.hash(strings.TrimSpace(token))
	right := hmac.Equal(guess, g.hash(g.Token()))
	if right && pastLimit {
		return nil
	}
	// A scraper that repeats an old token makes one guess, not many.
	spent := string(guess)
	if right {
		spent = ""
	}
	switch {
	case !g.guesses.Allow(Client(r), spent, time.Now()):
		return ErrTooMany
	case !right:
		return ErrWrongToken
	}
	return nil
}

// sessionName depends on the token, so that changing it ends every session.
func (g *Gate) sessionName(cookie string) []byte { return g.hash("session", g.Token(), cookie) }

// SignIn starts a session if token is right, and returns its cookie, for the caller to scope.
func (g *Gate) SignIn(r *http.Request, token string) (*http.Cookie, error) {
	if err := g.try(r, token, false); err != nil {
		return nil, err
	}
	value, now := rand.Text(), time.Now()
	return sessionCookie(value, int(sessionLife.Seconds())),
		g.store.StartSession(r.Context(), g.sessionName(value), now, now.Add(sessionLife))
}

// SignOut ends the request's session, and returns the cookie that clears it.
func (g *Gate) SignOut(r *http.Request) (*http.Cookie, error) {
	for _, cookie := range r.CookiesNamed(cookieName) {
		if err := g.store.EndSession(r.Context(), g.sessionName(cookie.Value)); err != nil {
			return nil, err
		}
	}
	return sessionCookie("", -1), nil
}

func sessionCookie(value string, maxAge int) *http.Cookie {
	return &http.Cookie{Name: cookieName, Value: value, MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteLaxMode}
}

// FeedKey returns the signature that opens the feed of the named site, or with "" that of
// all sites, and nothing else. It lasts as long as the token.
func (g *Gate) FeedKey(site string) string {
	return base64.RawURLEncoding.EncodeToString(g.hash("feed", g.Token(), site)[:18])
}

// OpensFeed reports whether key is the FeedKey of site.
func (g *Gate) OpensFeed(key, site string) bool {
	return hmac.Equal([]byte(key), []byte(g.FeedKey(site)))
}
