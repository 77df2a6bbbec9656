// Package mailtest runs an SMTP server on loopback for tests, and reads what it receives.
package mailtest

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"mime"
	"mime/multipart"
	"net"
	"net/http/httptest"
	"net/mail"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"whatsnew/notify/email"
)

// Server receives mail. Unless it has no TLS, it demands that clients sign in.
type Server struct {
	Settings email.Settings // that reach it
	Sessions atomic.Int32   // that have offered a message

	t        testing.TB
	mu       sync.Mutex
	received []received
	answer   func(command, argument string) int
}

type received struct {
	to  string
	raw []byte
}

// New starts a server, which stops when the test ends.
func New(t testing.TB, security email.TLS) *Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{t: t, Settings: email.Settings{
		Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, TLS: security, From: "news@example.org",
	}}
	server := smtp.NewServer(
		smtp.BackendFunc(
			func(*smtp.Conn) (smtp.Session, error) { return &session{Server: s, open: security == email.NoTLS}, nil }),
	)
	server.Domain, server.EnableSMTPUTF8, server.ErrorLog = "localhost", true, log.New(io.Discard, "", 0)
	if security != email.NoTLS {
		s.Settings.Username, s.Settings.Password = user, password
		server.TLSConfig, s.Settings.CAFile = certificate(t)
	}
	if security == email.ImplicitTLS {
		listener = tls.NewListener(listener, server.TLSConfig)
	}
	go server.Serve(listener) //nolint:errcheck // it ends with an error when it is closed
	t.Cleanup(func() { server.Close() })
	return s
}

// certificate borrows httptest's certificate for 127.0.0.1.
func certificate(t testing.TB) (config *tls.Config, caFile string) {
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	caFile = filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		0o600); err != nil {
		t.Fatal(err)
	}
	return &tls.Config{Certificates: lender.TLS.Certificates}, caFile
}

// Chain returns a key and its certificate for 127.0.0.1 as PEM, and a file with which to trust them.
func Chain(t testing.TB) (chain, caFile string) {
	config, caFile := certificate(t)
	key, err := x509.MarshalPKCS8PrivateKey(config.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})) +
		string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: config.Certificates[0].Certificate[0]})), caFile
}

// Answer has the server ask a function for the reply code to each AUTH, MAIL, RCPT and DATA,
// with the user, the sender or the recipient. 0 accepts, and so does a nil function.
func (s *Server) Answer(answer func(command, argument string) (code int)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer = answer
}

func (s *Server) reply(command, argument string) error {
	s.mu.Lock()
	answer := s.answer
	s.mu.Unlock()
	if answer != nil {
		if code := answer(command, argument); code != 0 {
			return &smtp.SMTPError{Code: code, Message: "not here"}
		}
	}
	return nil
}

// Mail is a message that was accepted, decoded.
type Mail struct {
	Raw         []byte
	Header      mail.Header
	Subject     string
	Text, HTML  string
	Attachments map[string][]byte // by name
}

// To returns the mail that was accepted for an address, in order.
func (s *Server) To(address string) []Mail {
	s.mu.Lock()
	all := slices.Clone(s.received)
	s.mu.Unlock()
	var mails []Mail
	for _, r := range all {
		if r.to == address {
			mails = append(mails, s.decode(r.raw))
		}
	}
	return mails
}

func (s *Server) decode(raw []byte) Mail {
	message, err := mail.ReadMessage(bytes.NewReader(raw))
	s.check(err)
	m := Mail{Raw: raw, Header: message.Header, Attachments: map[string][]byte{}}
	m.Subject, err = new(mime.WordDecoder).DecodeHeader(m.Header.Get("Subject"))
	s.check(err)
	s.readParts(&m, m.Header.Get("Content-Type"), message.Body)
	return m
}

func (s *Server) readParts(m *Mail, contentType string, body io.Reader) {
	_, parameters, err := mime.ParseMediaType(contentType)
	s.check(err)
	for parts := multipart.NewReader(body, parameters["boundary"]); ; {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return
		}
		s.check(err)
		content, err := io.ReadAll(part)
		s.check(err)
		switch kind := part.Header.Get("Content-Type"); {
		case strings.HasPrefix(kind, "multipart/"):
			s.readParts(m, kind, bytes.NewReader(content))
		case part.FileName() != "":
			m.Attachments[part.FileName()], err = base64.StdEncoding.DecodeString(string(content))
			s.check(err)
		case strings.HasPrefix(kind, "text/html"):
			m.HTML = string(content)
		default:
			m.Text = strings.ReplaceAll(string(content), "\r\n", "\n")
		}
	}
}

func (s *Server) check(err error) {
	if err != nil {
		s.t.Fatalf("malformed mail: %v", err)
	}
}

const user, password = "postie", "correct horse"

// AccessToken is the one that the server takes by XOAUTH2.
const AccessToken = "an-access-token"

type session struct {
	*Server
	open, counted bool
	to            string
}

func (s *session) AuthMechanisms() []string { return []string{sasl.Plain, "XOAUTH2"} }

func (s *session) Auth(mechanism string) (sasl.Server, error) {
	if mechanism != sasl.Plain {
		return xoauth2{s}, nil
	}
	return sasl.NewPlainServer(func(_, name, word string) error { return s.signIn(name, name == user && word == password) }), nil
}

func (s *session) signIn(name string, right bool) error {
	if err := s.reply("AUTH", name); err != nil {
		return err
	}
	if s.open = right; !right {
		return smtp.ErrAuthFailed
	}
	return nil
}

type xoauth2 struct{ *session }

func (x xoauth2) Next(response []byte) (challenge []byte, done bool, err error) {
	return nil, true, x.signIn(user, string(response) == "user="+user+"\x01auth=Bearer "+AccessToken+"\x01\x01")
}

func (s *session) Mail(from string, _ *smtp.MailOptions) error {
	if !s.open {
		return smtp.ErrAuthRequired
	}
	if !s.counted {
		s.counted = true
		s.Sessions.Add(1)
	}
	return s.reply("MAIL", from)
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.to = to
	return s.reply("RCPT", to)
}

func (s *session) Data(r io.Reader) error {
	raw, err := io.ReadAll(r)
	if err == nil {
		err = s.reply("DATA", s.to)
	}
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.received = append(s.received, received{s.to, raw})
	}
	return err
}

func (s *session) Reset()        {}
func (s *session) Logout() error { return nil }
