package webhook

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"whatsnew/monitor/secret"
	"whatsnew/notify/failure"
)

func post(t *testing.T, to Settings, path string, receiver http.HandlerFunc) error {
	t.Helper()
	server := httptest.NewServer(receiver)
	defer server.Close()
	client := NewClient()
	defer client.Close()
	to.URL = secret.Text(server.URL + path)
	return client.Post(t.Context(), to, "whatsnew", "msg_1", messagesOf(t, to, edited("Fees", 1))[0])
}

func TestSignatureIsAcceptedByTheStandardsLibrary(t *testing.T) {
	const key = "whsec_c2V2ZW4gaGVyb25zIG9uIHRoZSBoYXJib3VyIHdhbGw="
	verifier, err := standardwebhooks.NewWebhook(key)
	if err != nil {
		t.Fatal(err)
	}
	receiver := func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Header.Get("Webhook-Id") != "msg_1" || verifier.Verify(body, r.Header) != nil {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}
	for _, format := range Formats() {
		if err := post(t, Settings{Secret: key, Format: format}, "/", receiver); err != nil {
			t.Errorf("%s: %v", format, err)
		}
	}
	if post(t, Settings{Secret: "whsec_YW5vdGhlciBrZXk="}, "/", receiver) == nil {
		t.Error("another key's signature was accepted")
	}
}

func TestWhatEachAnswerMeans(t *testing.T) {
	for _, c := range []struct {
		status    int
		header    string
		cause     string
		permanent bool
		wait      time.Duration
	}{
		{status: 204},
		{status: 302, header: "Location: /elsewhere", cause: "redirects are not followed"},
		{status: 404, cause: "HTTP 404"},
		{status: 410, cause: "HTTP 410", permanent: true},
		{status: 429, header: "Retry-After: 90", cause: "HTTP 429", wait: 90 * time.Second},
		{status: 500, cause: "HTTP 500"},
	} {
		err := post(t, Settings{}, "/in", func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/in" {
				t.Errorf("%d led to %s", c.status, r.URL)
			}
			if name, value, found := strings.Cut(c.header, ": "); found {
				w.Header().Set(name, value)
			}
			w.WriteHeader(c.status)
		})
		advice := &failure.Error{}
		errors.As(err, &advice)
		if (err == nil) != (c.cause == "") || !strings.Contains(fmt.Sprint(err), c.cause) || advice.Permanent != c.permanent || advice.RetryAfter != c.wait {
			t.Errorf("%d gave %v, %+v", c.status, err, advice)
		}
	}
}

func TestErrorsHoldNoSecretThatTheReceiverEchoes(t *testing.T) {
	to := Settings{Headers: map[string]secret.Text{"Authorization": "Bearer hush-header"}}
	for name, receiver := range map[string]http.HandlerFunc{
		"echo": func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, "no route for "+r.RequestURI+" as "+r.Header.Get("Authorization"), http.StatusBadRequest)
		},
		"dropped connection": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		if err := post(t, to, "/services/hush-path?key=hush-query", receiver); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWebhookThatWasPublicCannotTurnInward(t *testing.T) {
	for guard, reaches := range map[Guard]bool{Unguarded: true, PrivateToo: true, PublicOnly: false} {
		reached := false
		err := post(t, Settings{Guard: guard}, "/", func(http.ResponseWriter, *http.Request) { reached = true })
		if reached != reaches || !reaches && !strings.Contains(fmt.Sprint(err), "private address") {
			t.Errorf("guard %d: reached loopback: %v, %v", guard, reached, err)
		}
	}
}
