package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"whatsnew/monitor/fetch"
	"whatsnew/monitor/secret"
	"whatsnew/monitor/text"
	"whatsnew/notify/failure"
)

const (
	// timeout is within the 15 to 30 s that Standard Webhooks recommends.
	timeout = 20 * time.Second

	maxAnswerRead   = 16 << 10 // bytes
	maxAnswerQuoted = 160      // characters
)

// Message is the content of one request.
type Message struct {
	Header http.Header
	Body   []byte
}

// Client posts messages. It is safe for concurrent use.
type Client struct {
	byGuard map[Guard]*http.Client
}

// NewClient returns a client that never follows a redirect.
func NewClient() *Client {
	base := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: 30 * time.Second}
	client := func(transport http.RoundTripper) *http.Client {
		return &http.Client{
			Transport: transport, Timeout: timeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}
	}
	return &Client{map[Guard]*http.Client{
		Unguarded:  client(base),
		PublicOnly: client(fetch.NewGuardedTransport(base, false)),
		PrivateToo: client(fetch.NewGuardedTransport(base, true)),
	}}
}

// Close ends the idle connections.
func (c *Client) Close() {
	for _, client := range c.byGuard {
		client.CloseIdleConnections()
	}
}

// Post sends a message under an id that stays the same on a retry. Only a 2xx answer
// counts. An error holds nothing of the address but its host, and no other secret.
func (c *Client) Post(ctx context.Context, to Settings, userAgent, id string, m Message) error {
	request, err := newRequest(ctx, to, userAgent, id, m)
	if err != nil {
		return withoutAddress(err)
	}
	response, err := c.byGuard[to.Guard].Do(request)
	if fetch.RefusedAsPrivate(err) {
		return errors.New(
			"its host has a private address now, and had none when it was entered; if that is right, enter the webhook again")
	} else if err != nil {
		return errors.New(to.mask(withoutAddress(err).Error()))
	}
	defer response.Body.Close()
	if to.Format == Apprise && response.StatusCode == http.StatusNoContent {
		return errors.New("HTTP 204 No Content: Apprise has nowhere to send it; check the key at the end of the address")
	}
	if response.StatusCode/100 == 2 {
		if response.ContentLength >= 0 { // so that the connection can be reused
			_, _ = io.CopyN(io.Discard, response.Body, maxAnswerRead)
		}
		return nil
	}

	cause := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode)))
	answer, _ := io.ReadAll(io.LimitReader(response.Body, maxAnswerRead)) // whatever came is enough to quote
	partial := to.Format == Apprise && response.StatusCode == http.StatusFailedDependency
	switch said := strings.Join(strings.Fields(to.mask(string(answer))), " "); {
	case response.StatusCode/100 == 3:
		cause += "; redirects are not followed, so give the final address"
	case partial:
		cause += "; Apprise failed to reach one or more of its destinations. Others may have it, so it is not retried"
	case said != "" && !strings.HasPrefix(said, "<"):
		cause += ": " + text.Clip(said, maxAnswerQuoted)
	}
	return &failure.Error{
		Cause:      errors.New(cause),
		Permanent:  response.StatusCode == http.StatusGone,
		Partial:    partial,
		RetryAfter: fetch.RetryAfter(response.Header, time.Now()),
	}
}

func newRequest(ctx context.Context, to Settings, userAgent, id string, m Message) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL.Reveal(), bytes.NewReader(m.Body))
	if err != nil {
		return nil, err
	}
	if query := request.URL.Query(); to.Format == Discord && strings.Contains(request.URL.Path, "/webhooks/") {
		query.Set("wait", "true") // or Discord answers 204 also for a message that it fails to save
		request.URL.RawQuery = query.Encode()
	}
	request.Header = m.Header.Clone()
	request.Header.Set("User-Agent", userAgent)
	for name, value := range to.Headers {
		request.Header.Set(name, value.Reveal())
	}
	now := time.Now()
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	if to.Secret == "" {
		return request, nil
	}
	signer, err := standardwebhooks.NewWebhook(to.Secret.Reveal())
	if err != nil {
		return nil, err
	}
	signature, err := signer.Sign(id, now, m.Body)
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return request, err
}

// withoutAddress unwraps the errors that quote the whole URL.
func withoutAddress(err error) error {
	var quoting *url.Error
	switch {
	case !errors.As(err, &quoting):
		return err
	case quoting.Timeout():
		return fmt.Errorf("no answer within %s", timeout)
	}
	return quoting.Err
}

// mask hides what a receiver echoes of the address and the headers.
func (s Settings) mask(text string) string {
	const shortestSecret = 6 // shorter parts, such as "api" or "v1", would mask ordinary words
	var secrets []string
	if address, err := url.Parse(s.URL.Reveal()); err == nil {
		password, _ := address.User.Password()
		query, _ := url.QueryUnescape(address.RawQuery)
		secrets = append(secrets, address.User.Username(), password, address.EscapedPath(), address.Path, address.RawQuery, query)
	}
	for _, value := range s.Headers {
		secrets = append(secrets, value.Reveal())
	}
	for _, whole := range secrets {
		for _, part := range strings.FieldsFunc(whole, func(r rune) bool { return strings.ContainsRune("/&= ", r) }) {
			if len(part) >= shortestSecret {
				text = strings.ReplaceAll(text, part, secret.Text(part).String())
			}
		}
	}
	return text
}
