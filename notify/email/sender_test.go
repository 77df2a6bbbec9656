package email_test

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"whatsnew/notify/email"
	"whatsnew/notify/failure"
	"whatsnew/notify/mailtest"
)

const reader = "reader@example.org"

func hello(to string) email.Message {
	return email.Message{Letter: email.Letter{Subject: "Hello", Text: "Hello.\n", HTML: "<p>Hello."}, To: to, ID: "msg_1", Date: time.Now()}
}

func newSender(t *testing.T, settings email.Settings) *email.Sender {
	sender := email.NewSender(settings)
	t.Cleanup(sender.Close)
	return sender
}

func isPermanent(err error) bool {
	advice, is := errors.AsType[*failure.Error](err)
	return is && advice.Permanent
}

func TestEachKindOfConnection(t *testing.T) {
	for _, security := range []email.TLS{email.StartTLS, email.ImplicitTLS, email.NoTLS} {
		server := mailtest.New(t, security)
		sender := newSender(t, server.Settings)
		for range 3 {
			if err := sender.Send(t.Context(), hello(reader)); err != nil {
				t.Fatalf("%s: %v", security, err)
			}
		}
		if mails, sessions := len(server.To(reader)), server.Sessions.Load(); mails != 3 || sessions != 1 {
			t.Errorf("%s: %d mails in %d sessions", security, mails, sessions)
		}
	}
}

func TestWrongSettingsAreExplainedAndRetried(t *testing.T) {
	for want, c := range map[string]struct {
		server email.TLS
		spoil  func(*email.Settings)
	}{
		"check smtp.username and smtp.password": {email.StartTLS, func(s *email.Settings) { s.Password = "incorrect horse" }},
		"name that in smtp.ca_file":             {email.StartTLS, func(s *email.Settings) { s.CAFile = "" }},
		"refused the sender: 502":               {email.StartTLS, func(s *email.Settings) { s.Username = "" }},
		"does not offer STARTTLS":               {email.NoTLS, func(s *email.Settings) { s.TLS = email.StartTLS }},
		"try tls: starttls":                     {email.StartTLS, func(s *email.Settings) { s.TLS = email.ImplicitTLS }},
	} {
		server := mailtest.New(t, c.server)
		settings := server.Settings
		c.spoil(&settings)
		err := newSender(t, settings).Send(t.Context(), hello(reader))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "horse") || isPermanent(err) || len(server.To(reader)) > 0 {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestOnlyARefusedRecipientOrMessageIsPermanent(t *testing.T) {
	server := mailtest.New(t, email.StartTLS)
	sender := newSender(t, server.Settings)
	for _, c := range []struct {
		command   string
		code      int
		permanent bool
	}{
		{"RCPT", 451, false}, {"RCPT", 550, true}, {"RCPT", 530, false}, {"DATA", 452, false}, {"DATA", 554, true}, {"MAIL", 421, false}, {"MAIL", 553, false},
	} {
		server.Answer(func(command, _ string) int { return map[string]int{c.command: c.code}[command] })
		if err := sender.Send(t.Context(), hello(reader)); err == nil || isPermanent(err) != c.permanent {
			t.Errorf("%+v: %v", c, err)
		}
		server.Answer(nil)
		if err := sender.Send(t.Context(), hello("next@example.org")); err != nil {
			t.Errorf("after %+v: %v", c, err)
		}
	}
}

func TestServerThatLimitsMessagesPerConnection(t *testing.T) {
	server := mailtest.New(t, email.NoTLS)
	var offered atomic.Int32
	server.Answer(func(command, _ string) int {
		if command == "MAIL" && offered.Add(1)%3 == 0 {
			return 421
		}
		return 0
	})
	sender := newSender(t, server.Settings)
	for range 6 {
		if err := sender.Send(t.Context(), hello(reader)); err != nil {
			t.Fatal(err)
		}
	}
	if mails, sessions := len(server.To(reader)), server.Sessions.Load(); mails != 6 || sessions != 3 {
		t.Errorf("%d mails in %d sessions", mails, sessions)
	}
}

func TestWrongPasswordIsNotTriedForEveryMessage(t *testing.T) {
	server := mailtest.New(t, email.StartTLS)
	var tries atomic.Int32
	server.Answer(func(string, string) int { tries.Add(1); return 535 })
	sender := newSender(t, server.Settings)
	var all sync.WaitGroup
	for range 60 {
		all.Go(func() {
			if sender.Send(t.Context(), hello(reader)) == nil {
				t.Error("sent without signing in")
			}
		})
	}
	all.Wait()
	if tries.Load() > 20 {
		t.Errorf("%d tries", tries.Load())
	}
}

func TestCancellingEndsASendThatHangs(t *testing.T) {
	server := mailtest.New(t, email.NoTLS)
	ctx, cancel := context.WithCancel(t.Context())
	server.Answer(func(string, string) int { cancel(); <-t.Context().Done(); return 0 })
	if err := newSender(t, server.Settings).Send(ctx, hello(reader)); err == nil || strings.Contains(err.Error(), "no answer in time") {
		t.Error(err)
	}
}

func TestHeaders(t *testing.T) {
	server := mailtest.New(t, email.StartTLS)
	settings := server.Settings
	settings.From = "Büro Nord <post@bücher.example>"
	m := hello(`"Łukasz, Jr." <lukasz@köln.example>`)
	m.Subject = strings.Repeat("Größe 東京 ", 12) + "=?utf-8?q?forged?="
	m.Text = "First\n.\nStill here, " + strings.Repeat("süß ", 500) + "end\n"
	m.Date, m.List = time.Date(2027, time.March, 1, 8, 0, 0, 0, time.FixedZone("", 3600)), "team"
	m.UnsubscribeURL = "http://news.example.org/unsubscribe/" + strings.Repeat("a", 60)
	if err := newSender(t, settings).Send(t.Context(), m); err != nil {
		t.Fatal(err)
	}

	got := server.To("lukasz@xn--kln-sna.example")[0]
	for name, want := range map[string]string{
		"Message-Id":            "<msg_1@xn--bcher-kva.example>",
		"Date":                  "Mon, 01 Mar 2027 08:00:00 +0100",
		"List-Id":               "whatsnew <team.whatsnew.xn--bcher-kva.example>",
		"Auto-Submitted":        "auto-generated",
		"List-Unsubscribe":      "<" + m.UnsubscribeURL + ">",
		"List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
	} {
		if values := got.Header[name]; len(values) != 1 || values[0] != want {
			t.Errorf("%s: %q, want %q", name, values, want)
		}
	}
	for name, want := range map[string]string{"From": "Büro Nord", "To": "Łukasz, Jr."} {
		if list, err := got.Header.AddressList(name); err != nil || len(list) != 1 || list[0].Name != want {
			t.Errorf("%s: %v, %v", name, list, err)
		}
	}
	if want := strings.Replace(m.Subject, "=?", "= ?", 1); got.Subject != want {
		t.Errorf("subject %q", got.Subject)
	}
	if !strings.HasPrefix(got.Text, m.Text) {
		t.Errorf("text %q", got.Text)
	}
	for line := range bytes.Lines(got.Raw) {
		if len(line) > 998 || bytes.ContainsFunc(line, func(r rune) bool { return r > 127 }) {
			t.Errorf("not a line of 7-bit mail: %q", line)
		}
	}
}
