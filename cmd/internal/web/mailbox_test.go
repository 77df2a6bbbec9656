package web

import (
	"io"
	"net"
	"slices"
	"sync"
	"testing"

	"github.com/emersion/go-smtp"
	"github.com/wneessen/go-mail"

	"whatsnew/cmd/internal/rig"
)

// mailbox is an SMTP server that keeps the text part of each mail by its recipient.
type mailbox struct {
	port  int
	mu    sync.Mutex
	texts map[string][]string
}

func newMailbox(t testing.TB) *mailbox {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	m := &mailbox{port: listener.Addr().(*net.TCPAddr).Port, texts: map[string][]string{}}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &session{box: m}, nil }))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })
	return m
}

func (m *mailbox) keys() rig.Keys {
	return rig.Keys{"host": "127.0.0.1", "port": m.port, "tls": "none", "from": "news@example.org", "min_gap": "0s"}
}

func (m *mailbox) to(address string) []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.texts[address])
}

type session struct {
	box       *mailbox
	recipient string
}

func (*session) Reset()                               {}
func (*session) Logout() error                        { return nil }
func (*session) Mail(string, *smtp.MailOptions) error { return nil }

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.recipient = to
	return nil
}

func (s *session) Data(r io.Reader) error {
	message, err := mail.EMLToMsgFromReader(r)
	if err != nil {
		return err
	}
	text, err := message.GetParts()[0].GetContent()
	s.box.mu.Lock()
	defer s.box.mu.Unlock()
	s.box.texts[s.recipient] = append(s.box.texts[s.recipient], string(text))
	return err
}
