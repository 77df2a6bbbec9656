package email_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"whatsnew/notify/email"
	"whatsnew/notify/mailtest"
)

func TestXOAUTH2(t *testing.T) {
	for want, oauth := range map[string]email.OAuth{
		"[client_credentials https://outlook.office365.com/.default client_credentials https://outlook.office365.com/.default]": {},
		"[refresh_token first refresh_token second]": {RefreshToken: "first"},
	} {
		var grants []string
		provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			if _, secret, _ := r.BasicAuth(); secret != "hush-right" {
				w.WriteHeader(http.StatusUnauthorized)
				fmt.Fprint(w, `{"error": "invalid_client", "error_description": "hush-wrong is not it"}`)
				return
			}
			grants = append(grants, r.FormValue("grant_type"), r.FormValue("scope")+r.FormValue("refresh_token"))
			fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer", "expires_in": 3600, "refresh_token": "second"}`, mailtest.AccessToken)
		}))
		defer provider.Close()
		server := mailtest.New(t, email.StartTLS)
		settings := server.Settings
		oauth.TokenURL, oauth.ClientID, oauth.ClientSecret = provider.URL, "app", "hush-right"
		settings.Password, settings.OAuth = "", oauth

		sender := newSender(t, settings)
		send := func() error {
			defer sender.Close() // so that each message signs in
			return sender.Send(t.Context(), hello(reader))
		}
		if first, second := send(), send(); first != nil || second != nil || len(grants) != 2 {
			t.Fatalf("two mails: %v, %v, with the grants %q", first, second, grants)
		}
		server.Answer(func(command, _ string) int { return map[string]int{"AUTH": 535}[command] })
		if err := send(); err == nil || isPermanent(err) || !strings.Contains(err.Error(), "smtp.oauth") {
			t.Errorf("a revoked token: %v", err)
		}
		server.Answer(nil)
		sender.ForgetOutage()
		if err := send(); err != nil || fmt.Sprint(grants) != want {
			t.Errorf("after it: %v, with the grants %q", err, grants)
		}

		settings.OAuth.ClientSecret = "hush-wrong"
		err := newSender(t, settings).Send(t.Context(), hello(reader))
		if text := fmt.Sprint(err); !strings.Contains(text, "invalid_client") || strings.Contains(text, "hush") || isPermanent(err) {
			t.Errorf("a wrong secret: %v", err)
		}
	}
}
