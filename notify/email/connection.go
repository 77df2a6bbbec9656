package email

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	gomail "github.com/wneessen/go-mail"
	"github.com/wneessen/go-mail/smtp"
	"golang.org/x/net/idna"
)

const (
	connectTimeout = 20 * time.Second // to connect, and again to greet and sign in
	commandTimeout = 30 * time.Second
	dataTimeout    = 3 * time.Minute // long, as giving up on a server that has the message sends it twice
	quitTimeout    = time.Second
)

// connection is an SMTP session that is ready for a message.
type connection struct {
	socket net.Conn
	client *smtp.Client
	used   bool
}

// connect greets the server and signs in, by XOAUTH2 if it is given an access token.
func connect(ctx context.Context, s Settings, accessToken string) (*connection, error) {
	config, err := s.tlsConfig()
	if err != nil {
		return nil, err
	}
	dialer := net.Dialer{Timeout: connectTimeout}
	socket, err := dialer.DialContext(ctx, "tcp", s.address())
	if err != nil {
		return nil, err
	}
	c := &connection{socket: socket}
	defer context.AfterFunc(ctx, c.abort)()

	policy, plain, login := gomail.NoTLS, gomail.SMTPAuthPlain, gomail.SMTPAuthLogin
	switch s.TLS {
	case ImplicitTLS:
		socket = tls.Client(socket, config)
	case NoTLS:
		plain, login = gomail.SMTPAuthPlainNoEnc, gomail.SMTPAuthLoginNoEnc
	default:
		policy = gomail.TLSMandatory
	}
	machine, _ := os.Hostname() // without one, the address serves
	options := []gomail.Option{
		gomail.WithHELO(cmp.Or(s.HELO, greeting(machine, c.socket.LocalAddr().(*net.TCPAddr)))),
		gomail.WithTLSPolicy(policy), gomail.WithTLSConfig(config), gomail.WithTimeout(connectTimeout),
		gomail.WithDialContextFunc(func(context.Context, string, string) (net.Conn, error) { return socket, nil }),
	}
	if accessToken != "" {
		options = append(options, gomail.WithUsername(s.Username), gomail.WithPassword(accessToken),
			gomail.WithSMTPAuth(gomail.SMTPAuthXOAUTH2))
	} else if s.Username != "" {
		options = append(options, gomail.WithUsername(s.Username), gomail.WithPassword(s.Password.Reveal()),
			gomail.WithOpportunisticSMTPAuth(plain, login))
	}
	client, err := gomail.NewClient(s.Host, options...)
	if err == nil {
		c.client, err = client.DialToSMTPClientWithContext(ctx)
	}
	if err != nil {
		c.abort()
		return nil, err
	}
	return c, nil
}

// greeting returns the name for EHLO, which RFC 5321 (4.1.4) wants fully qualified, or else our address in brackets.
func greeting(machine string, local *net.TCPAddr) string {
	name, err := idna.Lookup.ToASCII(machine)
	switch domain := filepath.Ext(name); {
	case err == nil && !slices.Contains([]string{"", ".", ".local", ".localdomain"}, domain) && net.ParseIP(name) == nil:
		return name
	case local.IP.To4() == nil:
		return "[IPv6:" + local.IP.String() + "]"
	}
	return "[" + local.IP.String() + "]"
}

func (s Settings) address() string { return net.JoinHostPort(s.Host, strconv.Itoa(s.Port)) }

func (s Settings) tlsConfig() (*tls.Config, error) {
	config := &tls.Config{ServerName: s.Host}
	if s.CAFile == "" {
		return config, nil
	}
	certificates, err := os.ReadFile(s.CAFile)
	if err != nil {
		return nil, fmt.Errorf("ca_file: %w", err)
	}
	if config.RootCAs, err = x509.SystemCertPool(); err != nil {
		return nil, err
	}
	config.RootCAs.AppendCertsFromPEM(certificates)
	return config, nil
}

// send runs one mail transaction, and says how far it came.
func (c *connection) send(ctx context.Context, from, to string, wire []byte) (stage, error) {
	defer context.AfterFunc(ctx, c.abort)()
	c.used = true
	c.allow(commandTimeout)
	c.client.SkipSMTPUTF8(utf8.RuneCountInString(from+to) == len(from+to))
	if err := c.client.Mail(from); err != nil {
		return stageSender, err
	}
	if err := c.client.Rcpt(to); err != nil {
		return stageRecipient, err
	}
	c.allow(dataTimeout)
	data, err := c.client.Data()
	if err == nil {
		_, err = data.Write(wire)
	}
	if err == nil {
		err = data.Close()
	}
	return stageMessage, err
}

// reset abandons a refused transaction and reports whether the session goes on.
func (c *connection) reset() bool {
	c.allow(commandTimeout)
	return c.client.Reset() == nil
}

func (c *connection) quit() {
	c.allow(quitTimeout)
	_ = c.client.Quit() // a courtesy: every message has had its answer
	c.abort()
}

func (c *connection) abort() { _ = c.socket.Close() }

// allow sets a deadline. That fails only on a closed socket, as the next command will.
func (c *connection) allow(d time.Duration) { _ = c.socket.SetDeadline(time.Now().Add(d)) }

// describe names the server in an error of the connection, and adds the likely way out.
func (s *Sender) describe(err error) error {
	var (
		unknown x509.UnknownAuthorityError
		notTLS  tls.RecordHeaderError
		hint    string
	)
	switch {
	case errors.As(err, &unknown):
		hint = "; if it has a certificate authority of its own, name that in smtp.ca_file"
	case errors.As(err, &notTLS):
		hint = "; this port does not start with TLS, so try tls: starttls"
	case strings.Contains(err.Error(), "does not support STARTTLS"):
		err, hint = errors.New("it does not offer STARTTLS"), "; use its TLS port, or tls: none on a network that you trust"
	case strings.Contains(err.Error(), "SMTP AUTH failed") && s.settings.OAuth.TokenURL != "":
		hint = "; check that the client in smtp.oauth may send as smtp.username"
	case strings.Contains(err.Error(), "SMTP AUTH failed"):
		hint = "; check smtp.username and smtp.password"
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = errors.New("no answer in time")
	}
	return fmt.Errorf("mail server %s: %w%s", s.settings.address(), err, hint)
}
