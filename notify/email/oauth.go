package email

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"whatsnew/monitor/secret"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// microsoftScope asks for the permissions that an application has been granted in Exchange Online.
const microsoftScope = "https://outlook.office365.com/.default"

// tokenCache gets access tokens for XOAUTH2, and keeps each until it expires or is refused.
type tokenCache struct {
	settings OAuth

	mu      sync.Mutex
	current *oauth2.Token
	refresh string // the latest refresh token, if the provider has sent another
}

// get returns an access token, or "" if the settings have no OAuth.
func (c *tokenCache) get(ctx context.Context) (string, error) {
	if c.settings.TokenURL == "" {
		return "", nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.current.Valid() {
		token, err := c.request(ctx)
		if err != nil {
			return "", fmt.Errorf("no access token from smtp.oauth.token_url: %s", c.explain(err))
		}
		c.current, c.refresh = token, token.RefreshToken
	}
	return c.current.AccessToken, nil
}

// forget makes the next get ask for a new token.
func (c *tokenCache) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.current = nil
}

func (c *tokenCache) request(ctx context.Context) (*oauth2.Token, error) {
	ctx = context.WithValue(ctx, oauth2.HTTPClient, &http.Client{
		Timeout:       connectTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})
	s := c.settings
	if s.RefreshToken != "" {
		config := oauth2.Config{
			ClientID: s.ClientID, ClientSecret: s.ClientSecret.Reveal(), Endpoint: oauth2.Endpoint{TokenURL: s.TokenURL},
		}
		return config.TokenSource(ctx, &oauth2.Token{RefreshToken: cmp.Or(c.refresh, s.RefreshToken.Reveal())}).Token()
	}
	config := clientcredentials.Config{
		ClientID: s.ClientID, ClientSecret: s.ClientSecret.Reveal(), TokenURL: s.TokenURL, Scopes: s.Scopes,
	}
	if len(config.Scopes) == 0 {
		config.Scopes = []string{microsoftScope}
	}
	return config.Token(ctx)
}

// explain gives the provider's reason without any secret that it repeats.
func (c *tokenCache) explain(err error) string {
	reason := err.Error()
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		reason = strings.Join(strings.Fields(refusal.Response.Status+" "+refusal.ErrorCode+" "+refusal.ErrorDescription), " ")
	}
	for _, hidden := range []string{c.settings.ClientSecret.Reveal(), c.settings.RefreshToken.Reveal(), c.refresh} {
		if hidden != "" {
			reason = strings.ReplaceAll(reason, hidden, secret.Text(hidden).String())
		}
	}
	return reason
}
